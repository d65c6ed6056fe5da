"""Loads the inputs that an experiment's configuration names, and fingerprints them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bootstrap_tn.evaluation.gold import GoldSentence, hash_sentence, read_gold
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.model.artifact import Model
from bootstrap_tn.model.layout import GENERAL_DOMAIN, MANIFEST_FILE
from bootstrap_tn.model.network import Network
from bootstrap_tn.model.weights import encode_weights
from bootstrap_tn.storage.cache import ArtifactCache
from bootstrap_tn.text.corpora import list_corpus_files
from bootstrap_tn.training.config import DOMAIN_PATH_KEYS, ExperimentConfig
from bootstrap_tn.training.fingerprints import compute_files_digest, compute_value_digest, get_package_digest
from bootstrap_tn.training.seed import SEED_COUNTS_FILE_NAME, load_initial_weights

_CACHE_DIRECTORY_NAME = "materials"
_REGRESSION_FILE_NAME = "regression.gold"
# These do not change any round's model, so a finished run can be resumed with other values.
_RESUMABLE_KEYS = {"rounds", "patience", "show"}
# These are fingerprinted by the content of their files.
_PATH_KEYS = {"seed", "seed_text", "extends", "lexicon"}


class GoldSets(NamedTuple):
    tuning: list[GoldSentence]  # has no sentence of `test`
    test: list[GoldSentence]
    regression: list[GoldSentence]  # shipped with the language
    all_sentences: list[GoldSentence]  # which no training corpus may contain


@dataclass(frozen=True)
class Experiment:
    """A configuration and the read-only inputs that it names."""

    config: ExperimentConfig
    language: Language
    base_model: Model | None  # the model that is extended
    gold: GoldSets
    fingerprints: Mapping[str, str]  # by input; `DOMAIN.KEY` for a domain's files

    @property
    def adapter_name(self) -> str:
        """The adapter to train. The domains that extend a model share one, named after the first."""
        if self.base_model is None or GENERAL_DOMAIN in self.config.domains:
            return GENERAL_DOMAIN
        return self.config.first_domain

    @property
    def base_adapter_name(self) -> str:
        """The adapter that training starts from: the base model's adapter for the first domain."""
        return (
            self.base_model.get_adapter_name(self.config.first_domain) if self.base_model else GENERAL_DOMAIN
        )

    def load_base_network(self, file_name: str) -> Network | None:
        return self.base_model.load_network(self.base_adapter_name, file_name) if self.base_model else None

    def create_rng(self, stream_id: int) -> np.random.Generator:
        """Each `stream_id` has its own sequence, so the order in which stages run has no effect."""
        return np.random.default_rng([self.config.random_seed, stream_id])


def _read_gold_sets(config: ExperimentConfig, language: Language) -> GoldSets:
    test: list[GoldSentence] = []
    tuning: list[GoldSentence] = []
    for name, domain in config.domains.items():
        test += read_gold(domain.gold, "test", name)
        tuning += read_gold(domain.gold, "tune", name)
    for name, domain in config.domains.items():
        tuning += read_gold(domain.tuning, "all", name)
    regression_path = language.directory / _REGRESSION_FILE_NAME
    regression = read_gold([regression_path]) if regression_path.exists() else []
    test_hashes = {hash_sentence(sentence.text) for sentence in test}
    return GoldSets(
        tuning=[sentence for sentence in tuning if hash_sentence(sentence.text) not in test_hashes],
        test=test,
        regression=regression,
        all_sentences=tuning + test + regression,
    )


def _compute_fingerprints(config: ExperimentConfig, language: Language, gold: GoldSets) -> dict[str, str]:
    settings = config.model_dump(exclude={*_RESUMABLE_KEYS, *_PATH_KEYS, "domains"})
    keywords = {name: domain.keywords for name, domain in config.domains.items()}
    # A missing counts file is reported when it is read, with a remedy.
    seed_paths = (
        list_corpus_files(config.seed_text)
        if config.seed_text
        else config.seed_directory.glob(SEED_COUNTS_FILE_NAME)
    )
    fingerprints = {
        "settings": compute_value_digest([settings, keywords]),
        "code": compute_value_digest([get_package_digest(), language.name, language.compute_source_digest()]),
        "regression": compute_value_digest([[sentence.text, sentence.spans] for sentence in gold.regression]),
        "initial_weights": compute_value_digest(
            encode_weights(load_initial_weights(language, config.weights))
        ),
        "extends": compute_files_digest([Path(config.extends, MANIFEST_FILE)] if config.extends else []),
        "lexicon": compute_files_digest(config.lexicon),
        "seed": compute_files_digest(seed_paths),
    }
    for name, domain in config.domains.items():
        for key in DOMAIN_PATH_KEYS:
            if paths := getattr(domain, key):
                fingerprints[f"{name}.{key}"] = compute_files_digest(list_corpus_files(paths))
    return fingerprints


def load_experiment(config: ExperimentConfig) -> Experiment:
    language = load_language(config.language)
    base_model = Model(Path(config.extends)) if config.extends else None
    gold = _read_gold_sets(config, language)
    return Experiment(config, language, base_model, gold, _compute_fingerprints(config, language, gold))


def open_artifact_cache(experiment: Experiment, output_directory: Path) -> ArtifactCache:
    """Return the cache under `output_directory`, which the runs of a sweep share."""
    return ArtifactCache(output_directory.resolve() / _CACHE_DIRECTORY_NAME, experiment.fingerprints["code"])
