"""Builds a seed model from spelled-out numbers alone, in a corpus or in published n-grams."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec import structs

from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.gold import GoldSentence, hash_sentence, read_gold
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.model.layout import GENERAL_DOMAIN
from bootstrap_tn.model.location import get_shipped_model_directory
from bootstrap_tn.model.manifest import Manifest
from bootstrap_tn.model.weights import ModelWeights, get_prior_weights
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.storage.outputs import write_output_directory
from bootstrap_tn.text.corpora import batch_by_length, read_paragraphs
from bootstrap_tn.text.unicode import normalize_unicode
from bootstrap_tn.training.corpus import hash_gold_sentences
from bootstrap_tn.training.counts import FeatureCounts, write_counts
from bootstrap_tn.training.estimation import write_ngram_models
from bootstrap_tn.training.examples import create_gold_instances, select_informative
from bootstrap_tn.training.hyperparameters import Hyperparameters, PublishedNgramConfig, WeightFittingConfig
from bootstrap_tn.training.published_ngrams import count_published_ngrams
from bootstrap_tn.training.weak_labels import extract_weak_labels
from bootstrap_tn.training.weight_fitting import LogLinearFitter, estimate_oracle_error_rates

SEED_COUNTS_FILE_NAME = "counts.tsv.gz"
# A seed accepts these domain names, and scores them all with its general model.
_STANDARD_DOMAINS = ("news", "sports", "weather", "recipes", "law", "parliament")


@dataclass(frozen=True)
class SeedConfig:
    language: str
    text_paths: Sequence[str]  # if empty, the language's published n-grams are counted
    gold_paths: Sequence[str]  # excluded from the text; their odd lines tune the weights
    weights: str  # the initial ones: "shipped" or "priors"
    encoding: str | None  # of the text; None to detect it
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters)
    published_ngrams: PublishedNgramConfig = field(default_factory=PublishedNgramConfig)


def _count_paragraphs(
    language_name: str, excluded_hashes: Set[bytes], config: Hyperparameters, paragraphs: list[str]
) -> FeatureCounts:
    language = load_language(language_name)
    counts = FeatureCounts()
    for paragraph in paragraphs:
        for sentence in language.split_sentences(normalize_unicode(paragraph)):
            for _, observation in extract_weak_labels(
                language, sentence, config.examples.weak_label_context_length
            ):
                if hash_sentence(sentence) not in excluded_hashes:
                    counts.add_observation(
                        language.ngram_features, observation, config.counting.max_ambiguity
                    )
    return counts


def count_weak_labels(
    language: Language,
    text_paths: Sequence[str],
    excluded_gold: Iterable[GoldSentence],
    config: Hyperparameters,
    executor: Executor,
    encoding: str | None = None,
) -> FeatureCounts:
    count_batch = partial(
        _count_paragraphs, language.name, hash_gold_sentences(language, excluded_gold), config
    )
    batch_counts = executor.map(count_batch, batch_by_length(read_paragraphs(text_paths, encoding)))
    total = FeatureCounts()
    for counts in track_progress(batch_counts, "counting weak labels"):
        total.add_counts(counts)
    if not total:
        raise InputError(f"{', '.join(text_paths)}: no spelled-out numbers to learn from; give more text")
    return total


def load_initial_weights(language: Language, source: str) -> ModelWeights:
    """Return the shipped model's weights if `source` is "shipped" and it is for `language`, else the priors.

    The shipped weights are tuned on more gold than most users have. Their ensemble weights are dropped.
    """
    if source == "shipped":
        manifest = Manifest.read(get_shipped_model_directory())
        if manifest.language == language.name:
            return structs.replace(manifest.weights, ensemble=None)
    return get_prior_weights(language)


def _tune_weights(
    normalizer: Normalizer,
    gold: Iterable[GoldSentence],
    initial_weights: ModelWeights,
    config: WeightFittingConfig,
) -> ModelWeights:
    instances = create_gold_instances(normalizer, gold)
    log_linear_model = normalizer.pipeline.get_ensemble(GENERAL_DOMAIN).log_linear
    fitter = LogLinearFitter(log_linear_model, select_informative(instances), config)
    return ModelWeights(
        log_linear=fitter.fit_weights(initial_weights.log_linear),
        oracle_error_rates=estimate_oracle_error_rates(instances, initial_weights, config),
    )


def build_seed(output_directory: Path, config: SeedConfig, executor: Executor) -> None:
    """Write a model with no network, and the counts from which an experiment can start."""
    language = load_language(config.language)
    hyperparameters = config.hyperparameters
    initial_weights = load_initial_weights(language, config.weights)
    gold = read_gold(config.gold_paths)
    with write_output_directory(output_directory) as model_directory:
        if config.text_paths:
            counts = count_weak_labels(
                language, config.text_paths, gold, hyperparameters, executor, config.encoding
            )
        else:
            max_ambiguity = hyperparameters.counting.max_ambiguity
            counts = count_published_ngrams(language, config.published_ngrams, max_ambiguity, executor)
        write_counts(counts, model_directory / SEED_COUNTS_FILE_NAME)
        write_ngram_models(model_directory, counts, {}, hyperparameters.estimation, executor)
        manifest = Manifest(language.name, initial_weights, {domain: {} for domain in _STANDARD_DOMAINS})
        manifest.write(model_directory)
        manifest.weights = _tune_weights(
            Normalizer(model=model_directory),
            read_gold(config.gold_paths, "tune"),
            initial_weights,
            hyperparameters.weight_fitting,
        )
        manifest.write(model_directory)
