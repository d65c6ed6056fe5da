"""Finds the grammar's candidates that the gold accepts, where the two may segment a sentence differently."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import NamedTuple

from bootstrap_tn.evaluation.alignment import create_reading_checker
from bootstrap_tn.evaluation.gold import GoldSentence, GoldSpan
from bootstrap_tn.grammar.speech import SpokenForms
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.normalization.pipeline import LocatedSpan

_MAX_COMBINATIONS = 3000  # of readings that are checked for one cluster


class LabeledSpan(NamedTuple):
    sentence: GoldSentence
    span: LocatedSpan
    correct_readings: frozenset[str]  # empty on an oracle error
    gold_spans: tuple[GoldSpan, ...]  # those that overlap `span`, directly or transitively


@dataclass
class _Cluster:
    """Tagged spans and gold spans that overlap, directly or transitively."""

    start: int
    end: int
    tagged_spans: list[LocatedSpan] = field(default_factory=list)
    gold_spans: list[GoldSpan] = field(default_factory=list)


def _cluster_spans(tagged_spans: Sequence[LocatedSpan], gold_spans: Sequence[GoldSpan]) -> list[_Cluster]:
    all_spans: list[LocatedSpan | GoldSpan] = [*tagged_spans, *gold_spans]
    clusters: list[_Cluster] = []
    for span in sorted(all_spans, key=lambda span: span.start):
        if not clusters or span.start >= clusters[-1].end:
            clusters.append(_Cluster(span.start, span.end))
        cluster = clusters[-1]
        cluster.end = max(cluster.end, span.end)
        if isinstance(span, GoldSpan):
            cluster.gold_spans.append(span)
        else:
            cluster.tagged_spans.append(span)
    return clusters


def _substitute_readings(text: str, cluster: _Cluster, readings: Sequence[str]) -> str:
    """Return the cluster's part of `text`, with one of `readings` in place of each tagged span."""
    parts = []
    offset = cluster.start
    for span, reading in zip(cluster.tagged_spans, readings, strict=True):
        parts += [text[offset : span.start], reading]
        offset = span.end
    return " ".join([*parts, text[offset : cluster.end]])


def _find_correct_combinations(text: str, cluster: _Cluster, speech: SpokenForms) -> list[tuple[str, ...]]:
    """Return the combinations of one reading for each tagged span that the gold accepts."""
    is_correct = create_reading_checker(text, cluster.start, cluster.end, cluster.gold_spans, speech)
    distinct_readings = [dict.fromkeys(span.match.candidates.readings) for span in cluster.tagged_spans]
    combinations = islice(product(*distinct_readings), _MAX_COMBINATIONS)
    return [
        readings for readings in combinations if is_correct(_substitute_readings(text, cluster, readings))
    ]


def find_correct_readings(normalizer: Normalizer, sentence: GoldSentence) -> Iterator[LabeledSpan]:
    """Yield each span that `normalizer` tags in `sentence`, unless it overlaps an unlabeled gold span."""
    tagged_spans = list(normalizer.pipeline.locate_spans(sentence.text))
    for cluster in _cluster_spans(tagged_spans, sentence.spans):
        if not cluster.tagged_spans or not all(span.is_labeled for span in cluster.gold_spans):
            continue
        combinations = _find_correct_combinations(sentence.text, cluster, normalizer.language.speech)
        for i, span in enumerate(cluster.tagged_spans):
            correct_readings = frozenset(readings[i] for readings in combinations)
            yield LabeledSpan(sentence, span, correct_readings, tuple(cluster.gold_spans))
