"""Serves MLflow's UI on the loopback interface."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bootstrap_tn.errors import InputError
from bootstrap_tn.registry.connection import connect_store, mlflow

_HOST = "127.0.0.1"
_MAX_PORT = 65535
_POLL_INTERVAL_SECONDS = 0.2
_CHART_VIEW_KEY = "errors"
# MLflow's default layout, three charts beside the run list, truncates every chart title.
_CHART_VIEW_STATE = {
    "runListHidden": True,
    "orderByKey": "attributes.end_time",  # the default order collapses a sweep's runs under their parent
    "isAccordionReordered": True,
    "compareRunCharts": [],
    "compareRunSections": [
        {"uuid": "error", "name": "error", "display": True, "columns": 2, "cardHeight": 300}
    ],
}


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _create_chart_view() -> str:
    """Store the chart view in the latest run's experiment. Return its URL fragment, or "" with no runs."""
    runs = mlflow.search_runs(
        search_all_experiments=True, max_results=1, order_by=["start_time DESC"], output_format="list"
    )
    if not runs:
        return ""
    experiment_id = runs[0].info.experiment_id
    mlflow.MlflowClient().set_experiment_tag(
        experiment_id, f"mlflow.sharedViewState.{_CHART_VIEW_KEY}", json.dumps(_CHART_VIEW_STATE)
    )
    query = f"workflowType=machine_learning&compareRunsMode=CHART&viewStateShareKey={_CHART_VIEW_KEY}"
    return f"#/experiments/{experiment_id}/runs?{query}"


@contextmanager
def _start_server(tracking_uri: str, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Yield the `mlflow ui` process. On exit, terminate its process group, which includes its workers."""
    options = ["--host", _HOST, "--port", str(port), "--workers", "1", "--uvicorn-opts=--log-level warning"]
    environment = os.environ | {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_BACKEND_STORE_URI": tracking_uri,
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "ui", *options], env=environment, stdout=sys.stderr, process_group=0
    )
    try:
        yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def serve_dashboard(port: int, open_browser: bool) -> None:
    """Serve the local store until Ctrl-C. `open_browser` has an effect only if stdout is a terminal."""
    with connect_store(must_exist=True) as tracking_uri:
        if tracking_uri.startswith(("http:", "https:")):
            raise InputError(
                "MLFLOW_TRACKING_URI is a server, which has its own UI; open that URL in a browser"
            )
        url = f"http://{_HOST}:{port}/{_create_chart_view()}"
    if port > _MAX_PORT or _is_listening(port):
        raise InputError(f"--port {port}: not available; give a free port up to {_MAX_PORT}")
    with _start_server(tracking_uri, port) as server, suppress(KeyboardInterrupt):
        while server.poll() is None and not _is_listening(port):
            time.sleep(_POLL_INTERVAL_SECONDS)
        if server.poll() is None:
            print(f"The dashboard is at {url} and Ctrl-C stops it.", flush=True)
            if open_browser and sys.stdout.isatty():
                webbrowser.open(url)
        exit_status = server.wait()
        raise InputError(f"the MLflow server exited with status {exit_status}; see its message above")
