"""Locks a run's output directory, and decides whether the run in it can be resumed."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.atomic import find_unused_path, is_temporary_path, open_text_output, remove_path
from bootstrap_tn.storage.locks import lock_path

_RECORD_FORMAT = 1
_RECORD_FILE_NAME = "run.json"


@dataclass
class RunDirectory:
    path: Path
    fingerprints: Mapping[str, str]
    run_id: str | None = None  # in MLflow

    def write_record(self) -> None:
        record = {"format": _RECORD_FORMAT, "fingerprints": self.fingerprints, "run_id": self.run_id}
        with open_text_output(self.path / _RECORD_FILE_NAME) as stream:
            json.dump(record, stream, indent=1)


def _read_existing_run(path: Path) -> RunDirectory | None:
    if not path.exists() or all(is_temporary_path(entry) for entry in path.iterdir()):
        return None
    try:
        record = json.loads((path / _RECORD_FILE_NAME).read_text("utf-8"))
        return RunDirectory(path, dict(record["fingerprints"]), record["run_id"])
    except OSError, ValueError, KeyError, TypeError:
        raise InputError(
            f"{path}: not empty, and has no valid {_RECORD_FILE_NAME} to resume from; give another --output"
        ) from None


def _resume_or_restart(path: Path, fingerprints: Mapping[str, str]) -> RunDirectory:
    existing_run = _read_existing_run(path)
    if existing_run is None:
        return RunDirectory(path, fingerprints)
    changed_keys = sorted({key for key, _ in existing_run.fingerprints.items() ^ fingerprints.items()})
    if not changed_keys:
        return existing_run
    backup_path = find_unused_path(path)
    path.rename(backup_path)
    print(
        f"{', '.join(changed_keys)} changed: starting a new run; the previous run is now {backup_path}",
        file=sys.stderr,
    )
    return RunDirectory(path, fingerprints)


@contextmanager
def open_run_directory(path: Path, fingerprints: Mapping[str, str]) -> Iterator[RunDirectory]:
    """Lock `path`. A run in it is resumed if it has the same `fingerprints`, and otherwise renamed."""
    with lock_path(path, "another run is writing here; wait, or give another --output"):
        run_directory = _resume_or_restart(path.resolve(), fingerprints)
        for entry in run_directory.path.glob(".*"):
            if is_temporary_path(entry):  # left by a killed run
                remove_path(entry)
        run_directory.write_record()
        yield run_directory
