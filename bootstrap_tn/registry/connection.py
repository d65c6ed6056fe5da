"""Connects to the MLflow store. Import `mlflow` from here, so that its telemetry is disabled first."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# MLflow reads these at import time.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")

import mlflow
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from bootstrap_tn.errors import InputError
from bootstrap_tn.registry.database import ARTIFACT_DIRECTORY_NAME, prepare_database

__all__ = ["MlflowException", "connect_store", "mlflow", "open_run"]

_DEFAULT_DATABASE_NAME = "mlflow.db"  # in the working directory, which is also MLflow's default
_SQLITE_URI_PREFIX = "sqlite:///"
# Without this tag, the MLflow UI opens its generative AI page, which lists no runs.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}

logging.getLogger("alembic").setLevel(logging.ERROR)


def _get_database_path(tracking_uri: str) -> Path | None:
    """Return the file of a SQLite `tracking_uri`, or None for any other store."""
    if not tracking_uri.startswith(_SQLITE_URI_PREFIX):
        return None
    return Path(tracking_uri.removeprefix(_SQLITE_URI_PREFIX)).resolve()


def _create_schema(database_path: Path) -> None:
    """MLflow creates its tables on the first query."""
    mlflow.MlflowClient(f"{_SQLITE_URI_PREFIX}{database_path}").search_experiments(max_results=1)


@contextmanager
def connect_store(must_exist: bool = False) -> Iterator[str]:
    """Select the store in `MLFLOW_TRACKING_URI`, by default `./mlflow.db`, and yield its URI.

    A missing SQLite store is created unless `must_exist`. Store errors in the block raise `InputError`.
    """
    default_uri = f"{_SQLITE_URI_PREFIX}{Path(_DEFAULT_DATABASE_NAME).resolve()}"
    tracking_uri = os.environ.get("MLFLOW_TRACKING_URI") or default_uri
    try:
        if database_path := _get_database_path(tracking_uri):
            if must_exist and not database_path.exists():
                raise InputError(
                    f"{database_path}: no experiments here; "
                    "change to the directory where `bootstrap` ran, or set MLFLOW_TRACKING_URI"
                )
            prepare_database(database_path, _create_schema)
        mlflow.set_tracking_uri(tracking_uri)
        yield tracking_uri
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        first_line = str(error).splitlines()[0]
        raise InputError(f"MLflow: {first_line}; check the name and MLFLOW_TRACKING_URI") from None


def _get_or_create_experiment(name: str, tracking_uri: str) -> str:
    """Return the ID of the experiment `name`, restoring it if it was deleted."""
    client = mlflow.MlflowClient()
    if not client.get_experiment_by_name(name):
        artifact_uri = None
        if database_path := _get_database_path(tracking_uri):
            artifact_uri = (database_path.parent / ARTIFACT_DIRECTORY_NAME / name).as_uri()
        with suppress(MlflowException):  # a concurrent run may have created it
            client.create_experiment(name, artifact_uri, _EXPERIMENT_TAGS)
    experiment = client.get_experiment_by_name(name)
    if not experiment:
        raise MlflowException(f"the experiment {name} cannot be created")
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)


def _has_run(experiment_id: str, run_id: str) -> bool:
    # `run_id` comes from a file, so it is validated before it is quoted in the filter.
    return run_id.isalnum() and bool(
        mlflow.MlflowClient().search_runs([experiment_id], f"run_id = '{run_id}'")
    )


@contextmanager
def open_run(experiment_name: str, run_name: str, run_id: str | None = None) -> Iterator[str]:
    """Resume `run_id` if the store has it, or else start a run, nested in any active one. Yield its ID."""
    with connect_store() as tracking_uri:
        experiment_id = _get_or_create_experiment(experiment_name, tracking_uri)
        resumed_run_id = run_id if run_id and _has_run(experiment_id, run_id) else None
        mlflow.set_experiment(experiment_id=experiment_id)
        status = "FAILED"
        try:
            run = mlflow.start_run(resumed_run_id, run_name=run_name, nested=True)
            yield str(run.info.run_id)
            status = "FINISHED"
        except KeyboardInterrupt:
            status = "KILLED"
            raise
        finally:
            mlflow.end_run(status)
