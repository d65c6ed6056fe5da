"""Downloads models from the MLflow registry."""

import tempfile
from functools import cache
from pathlib import Path

from bootstrap_tn.errors import InputError
from bootstrap_tn.registry.connection import connect_store, mlflow

_MODEL_MANIFEST_NAME = "model.json"


@cache
def _get_download_root() -> tempfile.TemporaryDirectory[str]:
    """The cache keeps the directory alive until the process exits."""
    return tempfile.TemporaryDirectory(prefix="bootstrap_tn-")


def download_model(uri: str) -> Path:
    """Return a temporary directory that holds the `model.json` and the other files of the model at `uri`.

    Only data files are used: the Python code that MLflow stores with the model is never executed.
    """
    with connect_store(must_exist=True):
        destination = tempfile.mkdtemp(dir=_get_download_root().name)
        artifact_directory = Path(mlflow.artifacts.download_artifacts(uri, dst_path=destination))
    manifest_path = next(artifact_directory.rglob(_MODEL_MANIFEST_NAME), None)
    if manifest_path is None:
        raise InputError(f"{uri}: not a bootstrap_tn model; specify one that `bootstrap` registered")
    return manifest_path.parent
