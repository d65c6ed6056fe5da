"""Counts weak labels in a language's published n-grams, for a seed that needs no corpus."""

from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.storage.compressed_tables import read_rows, write_rows
from bootstrap_tn.training.counts import FeatureCounts
from bootstrap_tn.training.hyperparameters import PublishedNgramConfig

_SHARD_HEADER = "# bootstrap_tn n-grams, format 1: words, count"
_SHARD_COUNT = 64


def _extract_shard(language_name: str, cache_directory: Path, shard_index: int) -> Path:
    path = cache_directory / f"{shard_index:02}.tsv.gz"
    if not path.exists():
        ngrams = load_language(language_name).read_number_ngrams(shard_index, _SHARD_COUNT)
        write_rows(path, _SHARD_HEADER, ((*words, count) for words, count in ngrams))
    return path


def _extract_number_ngrams(language: Language, executor: Executor) -> list[Path]:
    """Return shards of the n-grams that contain a number word. The scan is slow, so they are cached."""
    cache_directory = user_cache_path("bootstrap_tn") / language.get_ngram_source_version()
    shard_paths = executor.map(partial(_extract_shard, language.name, cache_directory), range(_SHARD_COUNT))
    return list(track_progress(shard_paths, "reading n-grams (first time only)", _SHARD_COUNT))


def _count_shard(
    language_name: str, config: PublishedNgramConfig, max_ambiguity: int, shard_path: Path
) -> FeatureCounts:
    language = load_language(language_name)
    counts = FeatureCounts()
    for *words, frequency in read_rows(shard_path, _SHARD_HEADER):
        weight = float((int(frequency) / config.unit_frequency) ** config.frequency_exponent)
        for observation in language.observe_ngram(words):
            counts.add_observation(
                language.ngram_features, observation._replace(weight=weight), max_ambiguity
            )
    return counts


def count_published_ngrams(
    language: Language, config: PublishedNgramConfig, max_ambiguity: int, executor: Executor
) -> FeatureCounts:
    shard_paths = _extract_number_ngrams(language, executor)
    shard_counts = executor.map(partial(_count_shard, language.name, config, max_ambiguity), shard_paths)
    total = FeatureCounts()
    for counts in track_progress(shard_counts, "counting", len(shard_paths)):
        total.add_counts(counts)
    return total.prune_histories(config.min_history_count)
