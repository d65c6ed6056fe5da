"""Starts and stops background commands, and servers on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

LOOPBACK = "127.0.0.1"
TIMEOUT_SECONDS = 180
DASK_OPTIONS = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]


def get_free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def run_in_background(*command, port=None, cwd=None, **popen_options):
    """Yield the process, once it listens on `port` if one is given."""

    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, process_group=0, env=environment, **popen_options
    )
    try:
        wait_until(lambda: not port or is_listening())
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(60)


def post_json(port, path, body):
    """Return the response body as text."""
    request = urllib.request.Request(
        f"http://{LOOPBACK}:{port}{path}", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as response:
        return response.read().decode()


def start_scheduler(port, cwd):
    command = ["dask", "scheduler", *DASK_OPTIONS, "--port", port]
    return run_in_background(sys.executable, "-m", *command, port=port, cwd=cwd)


def start_worker(port, cwd):
    command = ["dask", "worker", f"tcp://{LOOPBACK}:{port}", *DASK_OPTIONS, "--nthreads", 1, "--no-nanny"]
    return run_in_background(sys.executable, "-m", *command, cwd=cwd)
