"""A cache of directories, each addressed by a digest of the inputs that it was built from."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bootstrap_tn.storage.atomic import atomic_write

_KEY_LENGTH = 12  # hexadecimal digits


@dataclass(frozen=True)
class ArtifactCache:
    directory: Path
    code_fingerprint: str  # part of every key, so that an artifact of other code is never reused

    def get_or_build(self, name: str, inputs: Mapping[str, object], build: Callable[[Path], object]) -> Path:
        """Return the artifact's directory. If it is missing, `build` first fills an empty one.

        `inputs` must be JSON-serializable and include everything that determines the content. The directory's
        name identifies the content, so it can be an input of a later artifact. An interrupted `build`
        leaves no artifact.
        """
        cache_key = hashlib.sha256(json.dumps([inputs, self.code_fingerprint]).encode()).hexdigest()
        artifact_directory = self.directory / f"{name}-{cache_key[:_KEY_LENGTH]}"
        if not artifact_directory.exists():
            with atomic_write(artifact_directory) as temporary_directory:
                temporary_directory.mkdir()
                build(temporary_directory)
        return artifact_directory
