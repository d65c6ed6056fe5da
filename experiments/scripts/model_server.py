"""Serves a registered model with MLflow on loopback, for the interface benchmark."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_LOOPBACK = "127.0.0.1"
_POLL_INTERVAL_SECONDS = 0.2


class ModelClient:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection(_LOOPBACK, port)

    def time_request(self, texts: list[str]) -> float:
        """Return the seconds that it takes to normalize `texts` in one request."""
        start = time.perf_counter()
        body = json.dumps({"inputs": texts})
        self._connection.request("POST", "/invocations", body, {"Content-Type": "application/json"})
        assert len(json.load(self._connection.getresponse())["predictions"]) == len(texts)
        return time.perf_counter() - start


def _get_free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_LOOPBACK, 0))
        _, port = probe.getsockname()
        return int(port)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_LOOPBACK, port)) == 0


@contextmanager
def serve_model(
    model_uri: str, working_directory: Path, environment: Mapping[str, str]
) -> Iterator[ModelClient]:
    """Yield a client once the server is listening."""
    port = _get_free_port()
    serve_options = [
        "--env-manager",
        "local",
        "--host",
        _LOOPBACK,
        "--port",
        str(port),
        "--model-uri",
        model_uri,
    ]
    server_environment = {
        **environment,
        # MLflow starts uvicorn by name, and the virtual environment may not be activated.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]]),
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", "mlflow", "models", "serve", *serve_options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=working_directory,
        env=server_environment,
        process_group=0,
    )
    try:
        while not _is_listening(port):
            if server.poll() is not None:
                raise SystemExit(f"the server for {model_uri} exited with status {server.returncode}")
            time.sleep(_POLL_INTERVAL_SECONDS)
        yield ModelClient(port)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
