"""Weighted counts of (history, class symbols) for each n-gram feature, and their file format."""

from collections import Counter
from collections.abc import Container
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.candidates import Tag
from bootstrap_tn.languages.features import NgramFeature, Observation
from bootstrap_tn.storage.compressed_tables import read_rows, write_rows

# Counts are integers in hundredths, so that their sum does not depend on the order of the shards.
COUNT_SCALE = 100
SYMBOL_SEPARATOR = "|"
_HEADER = "# bootstrap_tn counts, format 1: view, far word, near word, classes, hundredths"
_FIRST_PRUNING_THRESHOLD = 2


class CountKey(NamedTuple):
    far_word: str  # "" if the history has one word
    near_word: str
    label: str  # the class symbols that the observation allows, joined by `SYMBOL_SEPARATOR`


type CountTable = Counter[CountKey]


@lru_cache(maxsize=16384)
def _create_labels(
    features: tuple[NgramFeature, ...], tags: tuple[Tag, ...], max_ambiguity: int
) -> list[str]:
    """Return the label of `tags` for each feature, or "" if a tag has no symbol or there are too many."""
    labels = []
    for feature in features:
        symbols = {feature.get_symbol(tag) for tag in tags}
        is_usable = "" not in symbols and len(symbols) <= max_ambiguity
        labels.append(SYMBOL_SEPARATOR.join(sorted(symbols)) if is_usable else "")
    return labels


def _sum_by_history(table: CountTable) -> Counter[tuple[str, str]]:
    totals = Counter[tuple[str, str]]()
    for key, count in table.items():
        totals[key.far_word, key.near_word] += count
    return totals


def _cap_table(table: CountTable, max_count: float) -> CountTable:
    totals = _sum_by_history(table)
    capped = Counter[CountKey]()
    for key, count in table.items():
        factor = min(1, max_count * COUNT_SCALE / totals[key.far_word, key.near_word])
        capped[key] = round(count * factor)
    return +capped


def _prune_table(table: CountTable, min_count: float) -> CountTable:
    threshold = min_count * COUNT_SCALE
    history_totals = _sum_by_history(table)
    near_word_totals = Counter[str]()
    for (_, near_word), total in history_totals.items():
        near_word_totals[near_word] += total
    pruned = Counter[CountKey]()
    for key, count in table.items():
        if history_totals[key.far_word, key.near_word] >= threshold:
            pruned[key] += count
        elif near_word_totals[key.near_word] >= threshold:
            pruned[CountKey("", key.near_word, key.label)] += count
    return pruned


class FeatureCounts:
    """A count table for each n-gram feature. Methods that return `FeatureCounts` return a new object."""

    def __init__(self, tables: dict[str, CountTable] | None = None) -> None:
        self.tables = tables or {}

    def __len__(self) -> int:
        return sum(map(len, self.tables.values()))

    def get_table(self, feature_name: str) -> CountTable:
        """Return the feature's table, which is added if it is missing."""
        if feature_name not in self.tables:
            self.tables[feature_name] = Counter()
        return self.tables[feature_name]

    def add_observation(
        self, features: tuple[NgramFeature, ...], observation: Observation, max_ambiguity: int
    ) -> None:
        count = round(observation.weight * COUNT_SCALE)
        labels = _create_labels(features, observation.tags, max_ambiguity)
        for feature, history, label in zip(features, observation.context.histories, labels, strict=True):
            if history and label and not feature.shared_model:
                far_word = history[0] if len(history) > 1 else ""
                self.get_table(feature.name)[CountKey(far_word, history[-1], label)] += count

    def add_counts(self, other: FeatureCounts) -> None:
        for feature_name, table in other.tables.items():
            self.get_table(feature_name).update(table)

    def select_features(self, feature_names: Container[str]) -> FeatureCounts:
        """The result shares its tables with this object."""
        return FeatureCounts({name: table for name, table in self.tables.items() if name in feature_names})

    def scale_counts(self, factor: float) -> FeatureCounts:
        return FeatureCounts(
            {
                name: +Counter({key: round(count * factor) for key, count in table.items()})
                for name, table in self.tables.items()
            }
        )

    def cap_histories(self, max_count: float) -> FeatureCounts:
        """Scale each history's counts down to a total of `max_count`, keeping their proportions."""
        return FeatureCounts({name: _cap_table(table, max_count) for name, table in self.tables.items()})

    def prune_histories(self, min_count: float) -> FeatureCounts:
        """Back off each history under `min_count` to its near word, or drop it if that is under it too."""
        return FeatureCounts({name: _prune_table(table, min_count) for name, table in self.tables.items()})

    def prune_to_size(self, max_entries: int) -> FeatureCounts:
        """Prune with a doubling threshold until at most `max_entries` remain."""
        counts = FeatureCounts(dict(self.tables))
        min_count = _FIRST_PRUNING_THRESHOLD
        while len(counts) > max_entries:
            counts = counts.prune_histories(min_count)
            min_count *= 2
        return counts


def write_counts(counts: FeatureCounts, path: Path) -> None:
    rows = (
        (feature_name, *key, table[key])
        for feature_name, table in sorted(counts.tables.items())
        for key in sorted(table, key=lambda key: (key.near_word, key))
    )
    write_rows(path, _HEADER, rows)


def read_counts(path: Path) -> FeatureCounts:
    counts = FeatureCounts()
    for line_number, row in enumerate(read_rows(path, _HEADER), 2):
        match row:
            case [feature_name, far_word, near_word, label, count] if count.isdecimal():
                counts.get_table(feature_name)[CountKey(far_word, near_word, label)] = int(count)
            case _:
                raise InputError(f"{path}, line {line_number}: damaged; rebuild it with `seed`")
    return counts
