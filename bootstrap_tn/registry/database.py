"""The SQLite file of a local MLflow store: atomic creation, and repair after its directory has moved."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

from bootstrap_tn.errors import print_warning
from bootstrap_tn.storage.atomic import atomic_write, find_unused_path
from bootstrap_tn.storage.locks import lock_path

ARTIFACT_DIRECTORY_NAME = "mlartifacts"  # next to the database, with one subdirectory per experiment
_BUSY_TIMEOUT_SECONDS = 60
# The column of each table in which MLflow stores an absolute URI. It has no API to change them.
_URI_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


def _is_incomplete(database_path: Path) -> bool:
    """MLflow inserts its default experiment last, so a database with none was interrupted and is empty."""
    with closing(sqlite3.connect(database_path)) as connection:
        table_names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if "experiments" not in table_names:
            return True
        return connection.execute("SELECT 1 FROM experiments").fetchone() is None


def _replace_uri_prefix(connection: sqlite3.Connection, old_uri: str, new_uri: str) -> None:
    for table, column in _URI_COLUMNS.items():
        connection.execute(
            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
            f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
            {"old": old_uri, "new": new_uri},
        )


def _relocate_artifact_uris(database_path: Path) -> None:
    """Point each experiment's URIs at its artifact directory next to `database_path`, if that exists."""
    with closing(sqlite3.connect(database_path, timeout=_BUSY_TIMEOUT_SECONDS)) as connection, connection:
        for (stored_uri,) in connection.execute("SELECT artifact_location FROM experiments").fetchall():
            if not stored_uri or not stored_uri.startswith("file:"):
                continue
            _, separator, quoted_name = stored_uri.rpartition(f"/{ARTIFACT_DIRECTORY_NAME}/")
            directory = database_path.parent / ARTIFACT_DIRECTORY_NAME / unquote(quoted_name)
            if separator and stored_uri != directory.as_uri() and directory.is_dir():
                _replace_uri_prefix(connection, stored_uri, directory.as_uri())


def prepare_database(database_path: Path, create_schema: Callable[[Path], object]) -> None:
    """Make `database_path` a usable store. A missing one is written atomically by `create_schema`."""
    with lock_path(database_path):
        if database_path.exists() and _is_incomplete(database_path):
            backup_path = database_path.rename(find_unused_path(database_path))
            print_warning(f"{database_path} had no experiments, and was moved to {backup_path}")
        if not database_path.exists():
            with atomic_write(database_path) as temporary_path:
                create_schema(temporary_path)
        _relocate_artifact_uris(database_path)
