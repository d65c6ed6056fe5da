"""A picklable description of a normalizer, from which each worker loads its own instance."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.model.manifest import Manifest
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.executors import WORKER_LOCAL_PATHS, Executor


class NormalizerConfig(NamedTuple):
    model_directory: Path
    domain: str | None = None
    lexicon_paths: tuple[Path, ...] = ()
    letter_names: bool = False
    model_version: int = 0  # a cache key that distinguishes successive models in one directory

    def load(self) -> Normalizer:
        """Return the normalizer. Each process caches the one that it loaded last."""
        return _load_normalizer(self)

    def upload_files(self, executor: Executor) -> None:
        """Make the model and the lexicons available to the workers of `executor`."""
        manifest = Manifest.read(self.model_directory)
        executor.upload_files(
            self.model_directory, [self.model_directory / name for name in manifest.file_names]
        )
        for lexicon_path in self.lexicon_paths:
            executor.upload_files(lexicon_path, [lexicon_path])


@lru_cache(maxsize=1)
def _load_normalizer(config: NormalizerConfig) -> Normalizer:
    model_directory = WORKER_LOCAL_PATHS.get(config.model_directory, config.model_directory)
    lexicon_paths = [WORKER_LOCAL_PATHS.get(path, path) for path in config.lexicon_paths]
    return Normalizer(config.domain, model_directory, lexicon_paths, config.letter_names)
