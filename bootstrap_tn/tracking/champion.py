"""Registers a run's champion in MLflow's model registry, and manages the `champion` alias."""

import warnings
from contextlib import suppress
from pathlib import Path

from bootstrap_tn.errors import InputError
from bootstrap_tn.model.artifact import Model
from bootstrap_tn.registry.connection import MlflowException, mlflow
from bootstrap_tn.registry.download import download_model
from bootstrap_tn.version import __version__

_CHAMPION_ALIAS = "champion"
_ROUND_TAG = "round"
# MLflow infers the model's signature from this input and `params`, and from the type hints in served.py.
_INPUT_EXAMPLE = (["2"], {"domain": "", "markup": ""})


def get_champion_uri(model_name: str) -> str:
    return f"models:/{model_name}@{_CHAMPION_ALIAS}"


def register_model(model_name: str, model_directory: Path, run_id: str, round_number: int) -> str:
    """Return the version of `model_name` for a round of a run, and create it if it does not exist.

    The version holds source and data files only: nothing is pickled.
    """
    client = mlflow.MlflowClient()
    for existing in client.search_model_versions(f"run_id = '{run_id}'"):
        if existing.tags.get(_ROUND_TAG) == str(round_number):
            return str(existing.version)
    with warnings.catch_warnings(record=True):
        logged_model = mlflow.pyfunc.log_model(
            name=_CHAMPION_ALIAS,
            python_model=str(Path(__file__).with_name("served.py")),
            artifacts={"model": str(model_directory)},
            input_example=_INPUT_EXAMPLE,
            # bootstrap_tn is not on PyPI, so requiring it by name could install an unrelated package.
            pip_requirements=[f"mlflow=={mlflow.__version__}"],
            metadata={"bootstrap_tn": __version__},
            step=round_number,
        )
    with suppress(MlflowException):  # raised if `model_name` exists
        client.create_registered_model(model_name)
    created = client.create_model_version(
        model_name,
        logged_model.model_uri,
        run_id,
        tags={_ROUND_TAG: str(round_number)},
        model_id=logged_model.model_id,
    )
    return str(created.version)


def download_champion(model_name: str) -> Path | None:
    """Return the directory of the version that has the alias, or None if it is missing or invalid."""
    try:
        model_directory = download_model(get_champion_uri(model_name))
        Model(model_directory)  # verifies the format and the checksums
    except InputError, OSError:
        return None
    return model_directory


def set_champion_alias(model_name: str, version: str) -> None:
    mlflow.MlflowClient().set_registered_model_alias(model_name, _CHAMPION_ALIAS, version)
