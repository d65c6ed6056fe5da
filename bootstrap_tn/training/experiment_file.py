"""Reads and validates an experiment file, and resolves its paths."""

import glob
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bootstrap_tn.errors import InputError
from bootstrap_tn.model.location import get_shipped_model_directory, resolve_model_directory
from bootstrap_tn.registry.addresses import is_registry_uri
from bootstrap_tn.storage.decoding import read_lines
from bootstrap_tn.training.config import DOMAIN_PATH_KEYS, DomainConfig, ExperimentConfig

SHIPPED_MODEL = "shipped"  # as the value of `extends`
_DATA_PLACEHOLDER = "{data}"
_MESSAGES_BY_ERROR_TYPE = {
    "extra_forbidden": "unknown key; check its spelling and its table",
    "missing": "missing; add a table such as [domains.news] with a corpus",
    "string_pattern_mismatch": "not a name; use letters, digits, - and _",
}

type Document = dict[str, Any]  # parsed TOML that has not been validated


@dataclass(frozen=True)
class _PathResolver:
    """Expands patterns that are relative to the experiment file or start with `{data}`."""

    experiment_path: Path
    data_directory: Path | None

    def resolve_pattern(self, key: str, pattern: str) -> list[str]:
        base_directory = self.experiment_path.parent
        if pattern.startswith(_DATA_PLACEHOLDER):
            if self.data_directory is None:
                raise InputError(
                    f"{self.experiment_path}, {key}: {pattern!r} needs a data directory; give it with --data"
                )
            base_directory = self.data_directory
            pattern = pattern.removeprefix(_DATA_PLACEHOLDER).lstrip("/")
        path = Path(pattern).expanduser()
        if (base_directory / path).exists():
            matches = [str(path)]
        else:
            matches = sorted(glob.glob(str(path), root_dir=base_directory))
        if not matches:
            raise InputError(
                f"{self.experiment_path}, {key}: nothing at {base_directory / path}; check the path"
            )
        return [str((base_directory / match).resolve()) for match in matches]

    def resolve_patterns(self, key: str, patterns: Sequence[str]) -> list[str]:
        return [path for pattern in patterns for path in self.resolve_pattern(key, pattern)]

    def resolve_base_model(self, extends: str) -> str:
        if extends == SHIPPED_MODEL:
            return str(get_shipped_model_directory())
        if is_registry_uri(extends):
            return str(resolve_model_directory(extends))
        return self.resolve_pattern("extends", extends)[0]

    def resolve_domain(self, name: str, domain: DomainConfig) -> DomainConfig:
        paths = {
            key: self.resolve_patterns(f"domains.{name}.{key}", getattr(domain, key))
            for key in DOMAIN_PATH_KEYS
        }
        if not any(paths.values()):
            raise InputError(f'{self.experiment_path}, domains.{name}: empty; add corpus = "DIRECTORY"')
        return domain.model_copy(update=paths)


def read_experiment_document(path: Path) -> Document:
    """Return the file's tables. `name` defaults to the file's stem."""
    try:
        return {"name": path.stem} | tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}; fix the TOML syntax") from None


def _validate_document(document: Document, path: Path) -> ExperimentConfig:
    try:
        return ExperimentConfig.model_validate(document)
    except ValidationError as error:
        details = error.errors()[0]
        key = ".".join(str(part) for part in details["loc"] if part != "[key]")
        default_message = f"{details['msg'].lower()}; change {details['input']!r}"
        message = _MESSAGES_BY_ERROR_TYPE.get(details["type"], default_message)
        raise InputError(f"{path}, {key}: {message}") from None


def parse_experiment(document: Document, path: Path, data_directory: Path | None = None) -> ExperimentConfig:
    """Validate `document`, which was read from `path`, and replace its patterns with existing paths."""
    config = _validate_document(document, path)
    if config.seed and config.seed_text:
        raise InputError(f"{path}, seed_text: conflicts with seed = {config.seed!r}; remove one of the two")
    resolver = _PathResolver(path, data_directory)
    return config.model_copy(
        update={
            "seed": resolver.resolve_pattern("seed", config.seed)[0] if config.seed else None,
            "seed_text": resolver.resolve_patterns("seed_text", config.seed_text),
            "lexicon": resolver.resolve_patterns("lexicon", config.lexicon),
            "extends": resolver.resolve_base_model(config.extends) if config.extends else None,
            "domains": {
                name: resolver.resolve_domain(name, domain) for name, domain in config.domains.items()
            },
        }
    )
