"""Registry URIs. This module does not import MLflow, which is slow to import and optional."""

_REGISTRY_URI_PREFIX = "models:/"


def is_registry_uri(text: str) -> bool:
    return text.startswith(_REGISTRY_URI_PREFIX)
