"""Runs the real `bootstrap-tn` command."""

import subprocess
import sys
from pathlib import Path

ROOT_DIRECTORY = Path(__file__).parents[2]
SAMPLES_DIRECTORY = ROOT_DIRECTORY / "experiments" / "samples"
COMMAND = [sys.executable, "-P", "-m", "bootstrap_tn"]


def run_cli(*arguments, stdin="", cwd=None, status=0):
    """Assert the exit `status`. Return stdout on success, and stderr on failure."""
    input_bytes = stdin if isinstance(stdin, bytes) else stdin.encode()
    process = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=input_bytes, capture_output=True, cwd=cwd, timeout=600
    )
    assert process.returncode == status, process.stderr.decode()
    return (process.stdout if status == 0 else process.stderr).decode()


def run_cli_expecting_error(*arguments, stdin="", cwd=None):
    """Return the one-line message of a command that must fail."""
    message = run_cli(*arguments, stdin=stdin, cwd=cwd, status=1)
    assert message.count("\n") == 1 and "Traceback" not in message, message
    return message
