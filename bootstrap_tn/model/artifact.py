"""Loads and copies a model directory. `layout.py` lists its files."""

import shutil
from pathlib import Path

import kenlm

from bootstrap_tn.errors import InputError
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.model.ensemble import Ensemble
from bootstrap_tn.model.layout import ARPA_SUFFIX, GENERAL_DOMAIN, LEXICON_DIRECTORY, NETWORK_FILE
from bootstrap_tn.model.log_linear import LogLinearModel
from bootstrap_tn.model.manifest import DAMAGED_MODEL_REMEDY, Manifest
from bootstrap_tn.model.network import Network
from bootstrap_tn.model.weights import ModelWeights, get_prior_weights
from bootstrap_tn.ngram.arpa import load_arpa
from bootstrap_tn.storage.checksums import compute_crc32


def copy_model(source_directory: Path, target_directory: Path) -> None:
    """Copy the files that the manifest lists, and not those that training keeps beside them."""
    for name in Manifest.read(source_directory).file_names:
        (target_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source_directory / name, target_directory / name)


class Model:
    """Verifies every file in `directory` and loads the n-gram models. Networks are loaded on request."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.manifest = Manifest.read(directory)
        self.language = load_language(self.manifest.language)
        self.ngram_models: dict[str, dict[str, kenlm.Model]] = {}  # by domain, then by n-gram feature
        for name, checksum in self.manifest.checksums.items():
            self._load_file(directory / name, checksum)

    def _load_file(self, path: Path, expected_checksum: int) -> None:
        try:
            # KenLM loads a file with a corrupted probability without any error.
            if compute_crc32(path) != expected_checksum:
                raise InputError(f"{path}: damaged (its checksum differs); {DAMAGED_MODEL_REMEDY}")
            if path.suffix == ARPA_SUFFIX:
                self.ngram_models.setdefault(path.parent.name, {})[path.stem] = load_arpa(path)
        except OSError as error:
            reason = error.strerror or "not an ARPA file"
            raise InputError(f"{path}: {reason}; {DAMAGED_MODEL_REMEDY}") from None

    @property
    def domains(self) -> list[str]:
        return [GENERAL_DOMAIN, *self.manifest.interpolation_weights]

    @property
    def lexicon_paths(self) -> list[Path]:
        names = self.manifest.checksums
        return [self.directory / name for name in names if name.startswith(LEXICON_DIRECTORY)]

    def check_domain(self, domain: str | None) -> None:
        if domain is not None and domain not in self.domains:
            raise InputError(f"unknown domain {domain!r}; the model has {', '.join(self.domains)}")

    def get_adapter_name(self, domain: str) -> str:
        """Return the domain adapter that scores `domain`, or `general` if it has none."""
        return self.manifest.adapter_by_domain.get(domain, GENERAL_DOMAIN)

    def get_weights(self, adapter_name: str = GENERAL_DOMAIN) -> ModelWeights:
        """Conditions that were added to the grammar after the model was tuned get their prior weights."""
        weights = self.manifest.adapter_weights.get(adapter_name, self.manifest.weights)
        return weights.add_missing_conditions(get_prior_weights(self.language))

    def load_network(self, adapter_name: str, file_name: str = NETWORK_FILE) -> Network | None:
        """Return None if the model has no such file."""
        if f"{adapter_name}/{file_name}" not in self.manifest.checksums:
            return None
        return Network.read(self.directory / adapter_name / file_name, self.language)

    def load_ensemble(self, adapter_name: str) -> Ensemble:
        weights = self.get_weights(adapter_name)
        log_linear = LogLinearModel(
            self.language, self.ngram_models, self.manifest.interpolation_weights, weights.log_linear
        )
        return Ensemble(log_linear, self.load_network(adapter_name), weights)
