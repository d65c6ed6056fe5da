"""A label directory: the output of weak labeling or pseudo-labeling, with a subdirectory for each domain.

DOMAIN/SHARD.SUFFIX        the encoded examples of one shard, for the network
DOMAIN/training.tsv.gz     n-gram counts
DOMAIN/held-out.tsv.gz     n-gram counts that fit the domain's interpolation weights
DOMAIN/tally.json          `LabelStatistics`
"""

import json
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bootstrap_tn.languages.features import NgramFeature, Observation
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.counts import FeatureCounts, read_counts, write_counts
from bootstrap_tn.training.hyperparameters import CountingConfig

TEXT_SUFFIX = ".text.safetensors"
WEAK_LABEL_SUFFIX = ".spelled.safetensors"
PSEUDO_LABEL_SUFFIX = ".readings.safetensors"
CONFIDENCE_SCALE = 10_000  # confidences are summed as integers
_TRAINING_FILE_NAME = "training.tsv.gz"
_HELD_OUT_FILE_NAME = "held-out.tsv.gz"
_STATISTICS_FILE_NAME = "tally.json"
# The fractions of `counting.max_entries` that remain after pruning.
_PRUNED_TRAINING_FRACTION = 1 / 2
_PRUNED_HELD_OUT_FRACTION = 1 / 8


@dataclass
class LabelStatistics:
    """All fields but `example_count` describe pseudo-labels only."""

    example_count: int = 0
    accepted_count: int = 0
    changed_count: int = 0  # where the ensemble's 1-best reading is not the log-linear model's
    total_confidence: int = 0  # in units of 1 / `CONFIDENCE_SCALE`

    def add_statistics(self, other: LabelStatistics) -> None:
        self.example_count += other.example_count
        self.accepted_count += other.accepted_count
        self.changed_count += other.changed_count
        self.total_confidence += other.total_confidence


@dataclass
class LabelCounts:
    """The counts of one shard or one domain. All are integers, so their sums are exact."""

    training: FeatureCounts = field(default_factory=FeatureCounts)
    held_out: FeatureCounts = field(default_factory=FeatureCounts)
    statistics: LabelStatistics = field(default_factory=LabelStatistics)

    def add_observation(
        self,
        features: tuple[NgramFeature, ...],
        observation: Observation,
        sentence: str,
        config: CountingConfig,
    ) -> None:
        """The checksum of `sentence` determines whether `observation` is held out."""
        is_held_out = zlib.crc32(sentence.encode()) % config.held_out_interval == 0
        counts = self.held_out if is_held_out else self.training
        counts.add_observation(features, observation, config.max_ambiguity)

    def add_counts(self, other: LabelCounts) -> None:
        self.training.add_counts(other.training)
        self.held_out.add_counts(other.held_out)
        self.statistics.add_statistics(other.statistics)


def get_examples_path(label_directory: Path, shard_path: Path, suffix: str) -> Path:
    shard_name, _, _ = shard_path.name.partition(".")
    return label_directory / shard_path.parent.name / (shard_name + suffix)


def merge_label_counts(shard_counts: Iterable[LabelCounts], max_entries: int) -> LabelCounts:
    """Sum `shard_counts`, pruning whenever they exceed `max_entries`, which bounds memory use."""
    total = LabelCounts()
    for counts in shard_counts:
        total.add_counts(counts)
        if len(total.training) + len(total.held_out) > max_entries:
            total.training = total.training.prune_to_size(int(max_entries * _PRUNED_TRAINING_FRACTION))
            total.held_out = total.held_out.prune_to_size(int(max_entries * _PRUNED_HELD_OUT_FRACTION))
    return total


def write_label_counts(counts: LabelCounts, domain_directory: Path, config: CountingConfig) -> None:
    """The n-gram counts are weighted and capped, ready to be added to the seed's."""
    for file_name, part in ((_TRAINING_FILE_NAME, counts.training), (_HELD_OUT_FILE_NAME, counts.held_out)):
        weighted = part.scale_counts(config.label_weight).cap_histories(config.max_history_count)
        write_counts(weighted, domain_directory / file_name)
    stored = {
        "lessons": counts.statistics.example_count,
        "accepted": counts.statistics.accepted_count,
        "changed": counts.statistics.changed_count,
        "confidence": counts.statistics.total_confidence,
    }
    (domain_directory / _STATISTICS_FILE_NAME).write_text(json.dumps(stored))


def read_label_statistics(domain_directory: Path) -> LabelStatistics:
    stored = json.loads((domain_directory / _STATISTICS_FILE_NAME).read_bytes())
    return LabelStatistics(stored["lessons"], stored["accepted"], stored["changed"], stored["confidence"])


def read_label_counts(domain_directory: Path) -> LabelCounts:
    return LabelCounts(
        read_counts(domain_directory / _TRAINING_FILE_NAME),
        read_counts(domain_directory / _HELD_OUT_FILE_NAME),
        read_label_statistics(domain_directory),
    )


def label_corpus(
    corpus: Corpus,
    label_shard: Callable[[Path, Path], LabelCounts],
    config: CountingConfig,
    executor: Executor,
    label_directory: Path,
) -> None:
    """Fill `label_directory`. `label_shard(label_directory, shard_path)` writes one shard's examples."""
    for domain in corpus.word_counts:
        shard_paths = corpus.list_shards(domain)
        shard_counts = executor.map(partial(label_shard, label_directory), shard_paths)
        progress = track_progress(shard_counts, f"labeling {domain}", len(shard_paths))
        write_label_counts(merge_label_counts(progress, config.max_entries), label_directory / domain, config)
