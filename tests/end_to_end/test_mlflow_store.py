"""The local MLflow store stays consistent when commands are killed or run concurrently."""

import signal
import sqlite3
from contextlib import closing

import pytest
from support.commands import COMMAND, SAMPLES_DIRECTORY
from support.processes import run_in_background, wait_until

ASR_LM_COMMAND = [*COMMAND, "asr-lm", SAMPLES_DIRECTORY / "corpora" / "weather"]


@pytest.fixture(autouse=True)
def default_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")


def read_run_statuses(directory):
    with closing(sqlite3.connect(directory / "mlflow.db", timeout=60)) as connection:
        return [status for (status,) in connection.execute("SELECT status FROM runs")]


def test_concurrent_runs_succeed_after_store_creation_was_killed(tmp_path):
    with run_in_background(*ASR_LM_COMMAND, cwd=tmp_path) as process:
        wait_until(lambda: any(tmp_path.glob(".mlflow.db.*.partial")))
        process.kill()
    with (
        run_in_background(*ASR_LM_COMMAND, "-o", "a", cwd=tmp_path) as first_process,
        run_in_background(*ASR_LM_COMMAND, "-o", "b", cwd=tmp_path) as second_process,
    ):
        assert first_process.wait(200) == 0
        assert second_process.wait(200) == 0
    assert read_run_statuses(tmp_path) == ["FINISHED", "FINISHED"]


def test_incomplete_store_is_backed_up_and_sigterm_marks_run_killed(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mlflow.db")) as connection:
        connection.execute("CREATE TABLE experiments (experiment_id INTEGER)")
    with run_in_background(*COMMAND, "bootstrap", "quickstart", cwd=tmp_path) as process:
        wait_until(lambda: any(tmp_path.glob("runs/quickstart/.round-0*")))
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert read_run_statuses(tmp_path) == ["KILLED"]
    assert (tmp_path / "mlflow.db.1").exists()
