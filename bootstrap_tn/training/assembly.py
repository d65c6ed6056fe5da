"""Writes the untuned model of a round: its n-gram models, domain classifier, lexicons and manifest."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bootstrap_tn.model.artifact import Model, copy_model
from bootstrap_tn.model.domains import compute_domain_log_odds
from bootstrap_tn.model.layout import GENERAL_DOMAIN, LEXICON_DIRECTORY, WORD_COUNTS_FILE
from bootstrap_tn.model.location import get_shipped_model_directory
from bootstrap_tn.model.manifest import Manifest
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.counts import FeatureCounts
from bootstrap_tn.training.estimation import write_ngram_models
from bootstrap_tn.training.experiment import Experiment
from bootstrap_tn.training.labels import LabelCounts, read_label_counts
from bootstrap_tn.training.seed import load_initial_weights


def _collect_counts(
    experiment: Experiment, corpus: Corpus, seed_counts: FeatureCounts, label_directories: Sequence[Path]
) -> tuple[FeatureCounts, dict[str, LabelCounts]]:
    """Return the counts of the general model, and those of each other domain."""
    min_count = experiment.config.assembly.min_domain_count
    general_counts = FeatureCounts()
    general_counts.add_counts(seed_counts)
    domain_counts = {name: LabelCounts() for name in experiment.config.domains if name != GENERAL_DOMAIN}
    for domain in corpus.word_counts:
        for label_directory in label_directories:
            counts = read_label_counts(label_directory / domain)
            if experiment.base_model is None:
                general_counts.add_counts(counts.training)
            if domain in domain_counts:
                domain_counts[domain].training.add_counts(counts.training.prune_histories(min_count))
                domain_counts[domain].held_out.add_counts(counts.held_out.prune_histories(min_count))
    return general_counts, domain_counts


def _count_words_by_domain(experiment: Experiment, corpus: Corpus) -> dict[str, Counter[str]]:
    word_counts = {name: Counter[str]() for name in experiment.config.domains}
    for domain, token_counts in corpus.token_counts.items():
        for token, count in token_counts.items():
            word_counts[domain][token.lower()] += count
    return word_counts


def _read_background_counts(base_model: Model) -> Counter[str] | None:
    """Return the base model's word counts. A seed has none, so the shipped model's are the fallback."""
    for model_directory in (base_model.directory, get_shipped_model_directory()):
        path = model_directory / GENERAL_DOMAIN / WORD_COUNTS_FILE
        if path.exists():
            return Counter(json.loads(path.read_bytes()))
    return None


def _update_domain_classifier(
    experiment: Experiment, corpus: Corpus, manifest: Manifest, model_directory: Path
) -> None:
    """Add the experiment's domains to `manifest.domain_log_odds`.

    A new model stores its frequent words, as the background for the domains that later extend it.
    """
    word_counts = _count_words_by_domain(experiment, corpus)
    background_counts = sum(word_counts.values(), Counter[str]())
    word_counts.pop(GENERAL_DOMAIN, None)
    log_odds_by_word: dict[str, dict[str, float]] = {}
    if base_model := experiment.base_model:
        background_counts = _read_background_counts(base_model) or background_counts
        for word, log_odds in base_model.manifest.domain_log_odds.items():
            log_odds_by_word[word] = dict(
                zip(base_model.manifest.interpolation_weights, log_odds, strict=True)
            )
    else:
        frequent_words = dict(background_counts.most_common(experiment.config.assembly.stored_word_count))
        path = model_directory / GENERAL_DOMAIN / WORD_COUNTS_FILE
        path.write_text(json.dumps(frequent_words, ensure_ascii=False), "utf-8")
    for word, log_odds in compute_domain_log_odds(word_counts, background_counts).items():
        log_odds_by_word.setdefault(word, {}).update(zip(word_counts, log_odds, strict=True))
    manifest.domain_log_odds = {
        word: [by_domain.get(domain, 0.0) for domain in manifest.interpolation_weights]
        for word, by_domain in log_odds_by_word.items()
    }


def _copy_lexicons(experiment: Experiment, model_directory: Path) -> None:
    """The numbers in the file names keep the lexicons in order, after those of the base model."""
    first_number = len(experiment.base_model.lexicon_paths) if experiment.base_model else 0
    lexicon_directory = model_directory / LEXICON_DIRECTORY
    for number, path in enumerate(map(Path, experiment.config.lexicon), first_number):
        lexicon_directory.mkdir(exist_ok=True)
        shutil.copyfile(path, lexicon_directory / f"{number:03}-{path.name}")


def assemble_model(
    experiment: Experiment,
    corpus: Corpus,
    seed_counts: FeatureCounts,
    label_directories: Sequence[Path],
    executor: Executor,
    model_directory: Path,
) -> None:
    """Write a model that is estimated from `seed_counts` and the counts in `label_directories`.

    No counts carry over from an earlier round, so its labeling errors do not accumulate.
    """
    config = experiment.config
    general_counts, domain_counts = _collect_counts(experiment, corpus, seed_counts, label_directories)
    if base_model := experiment.base_model:
        copy_model(base_model.directory, model_directory)
        manifest = Manifest.read(model_directory)
        weights: dict[str, dict[str, float]] = {domain: {} for domain in domain_counts}
        if label_directories:
            general_counts = general_counts.select_features(base_model.ngram_models[GENERAL_DOMAIN])
            weights = write_ngram_models(
                model_directory,
                general_counts,
                domain_counts,
                config.estimation,
                executor,
                write_general=False,
            )
        for domain, domain_weights in weights.items():
            manifest.interpolation_weights.setdefault(domain, {}).update(domain_weights)
    else:
        if label_directories and corpus.word_count >= config.assembly.large_corpus_words:
            redundant = {
                feature.name for feature in experiment.language.ngram_features if feature.is_redundant
            }
            general_counts = general_counts.select_features(general_counts.tables.keys() - redundant)
        weights = write_ngram_models(
            model_directory, general_counts, domain_counts, config.estimation, executor
        )
        initial_weights = load_initial_weights(experiment.language, config.weights)
        manifest = Manifest(experiment.language.name, initial_weights, weights)
    _update_domain_classifier(experiment, corpus, manifest, model_directory)
    _copy_lexicons(experiment, model_directory)
    manifest.write(model_directory)
