"""The entry point of `bootstrap-tn`, which reports each failure as one line and an exit status."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from types import FrameType
from typing import NoReturn

import click
from click.exceptions import Exit, NoArgsIsHelpError

from bootstrap_tn.cli.group import PROGRAM_NAME, root_group
from bootstrap_tn.errors import InputError

_GC_THRESHOLD = 100_000  # allocations between collections
_SIGNAL_STATUS_BASE = 128  # a shell reports death by a signal as this plus its number
_MODULES_BY_EXTRA = {
    "train": (
        "icegrams",
        "jax",
        "jinja2",
        "matplotlib",
        "mlflow",
        "optax",
        "platformdirs",
        "pydantic",
        "rapidfuzz",
        "scipy",
        "sentencepiece",
    ),
    "cluster": ("distributed",),
}


class _TerminationRequest(KeyboardInterrupt):
    """Unwinds the stack as Ctrl-C does, so that temporary files are removed and MLflow runs are closed."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def _raise_termination_request(signal_number: int, _frame: FrameType | None) -> NoReturn:
    raise _TerminationRequest(signal_number)


def _configure_process() -> None:
    # The tables and caches live as long as the process, so scanning them for reference cycles is wasted time.
    gc.set_threshold(_GC_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) == signal.SIG_DFL:  # an ignored signal, as under nohup, stays so
            signal.signal(signal_number, _raise_termination_request)


def _run_command(arguments: list[str]) -> int:
    """Run the command without `click.Group.main`, which has its own statuses for Ctrl-C and a closed pipe."""
    status = 0
    try:
        with root_group.make_context(PROGRAM_NAME, arguments) as context:
            root_group.invoke(context)
    except Exit as request:
        status = request.exit_code
    except NoArgsIsHelpError as request:
        print(request.format_message())
    sys.stdout.flush()
    return status


def _report_error(message: str, status: int = 1, command_path: str = PROGRAM_NAME) -> int:
    print(f"{command_path}: {' '.join(message.splitlines())}", file=sys.stderr)
    return status


def _report_usage_error(error: click.UsageError) -> int:
    command_path = error.ctx.command_path if error.ctx else PROGRAM_NAME
    message = f"{error.format_message().rstrip('.?')}; see `{command_path} --help`"
    return _report_error(message, error.exit_code, command_path)


def _report_os_error(error: OSError) -> int:
    # Discard buffered output, since flushing it at exit would fail again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return 0
    location = error.filename or "output"
    return _report_error(f"{location}: {error.strerror or error}; check the path and the free disk space")


def _find_extra(module_name: str) -> str | None:
    """Return the optional dependency group that installs `module_name`."""
    package_name = module_name.partition(".")[0]
    return next((extra for extra, modules in _MODULES_BY_EXTRA.items() if package_name in modules), None)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments` (default: `sys.argv[1:]`), and return its exit status."""
    _configure_process()
    try:
        return _run_command(list(sys.argv[1:] if arguments is None else arguments))
    except click.UsageError as error:
        return _report_usage_error(error)
    except InputError as error:
        return _report_error(str(error))
    except _TerminationRequest as request:
        return _report_error("interrupted", _SIGNAL_STATUS_BASE + request.signal_number)
    except KeyboardInterrupt:
        return _report_error("interrupted", _SIGNAL_STATUS_BASE + signal.SIGINT)
    except BrokenExecutor:
        return _report_error("a worker process died, perhaps out of memory; run again with fewer --jobs")
    except OSError as error:
        return _report_os_error(error)
    except ModuleNotFoundError as error:
        extra = _find_extra(error.name or "")
        if extra is None:
            raise
        return _report_error(
            f'this command needs the {extra} extra; in a clone of the project, run: pip install ".[{extra}]"'
        )
