"""Resolves a `model` argument to a directory."""

from pathlib import Path

from bootstrap_tn.registry.addresses import is_registry_uri
from bootstrap_tn.resources import get_shipped_directory


def get_shipped_model_directory() -> Path:
    return get_shipped_directory("lm") / "model"


def resolve_model_directory(model: str | Path | None) -> Path:
    """`model` is a directory, an MLflow `models:/` URI to download, or None for the shipped model."""
    if model is None:
        return get_shipped_model_directory()
    if is_registry_uri(str(model)):
        from bootstrap_tn.registry.download import download_model  # imports MLflow, which is slow

        return download_model(str(model))
    return Path(model)
