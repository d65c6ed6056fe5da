"""Atomic writes: an output is either complete or absent."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

STANDARD_OUTPUT = "-"
_TEMPORARY_NAME = re.compile(r"\..+\.\d+\.partial")


def remove_path(path: Path) -> None:
    """Remove a file or a directory tree, if it exists."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def find_unused_path(path: Path) -> Path:
    """Return the first of `path.1`, `path.2` ... that does not exist."""
    numbered_paths = (path.with_name(f"{path.name}.{number}") for number in count(1))
    return next(numbered_path for numbered_path in numbered_paths if not numbered_path.exists())


def is_temporary_path(path: Path) -> bool:
    """Return whether `path` has a name from `reserve_temporary_path`. A killed process leaves these."""
    return _TEMPORARY_NAME.fullmatch(path.name) is not None


@contextmanager
def reserve_temporary_path(target_path: Path) -> Iterator[Path]:
    """Yield a nonexistent sibling of `target_path`, and remove whatever is there on exit."""
    target_path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = target_path.with_name(f".{target_path.name}.{os.getpid()}.partial")
    try:
        remove_path(temporary_path)
        yield temporary_path
    finally:
        remove_path(temporary_path)


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path for a file or a new directory, and rename it to `path` on success."""
    target_path = Path(path).resolve()
    with reserve_temporary_path(target_path) as temporary_path:
        yield temporary_path
        if target_path.is_file():
            shutil.copymode(target_path, temporary_path)
        temporary_path.replace(target_path)


@contextmanager
def open_text_output(path: str | Path | None) -> Iterator[TextIO]:
    """Yield a UTF-8 stream to standard output (`path` None or "-"), a device, or an atomic file."""
    if path is None or path == STANDARD_OUTPUT:
        yield sys.stdout
    elif os.path.exists(path) and not os.path.isfile(path):
        with open(path, "w", encoding="utf-8") as device:
            yield device
    else:
        with (
            atomic_write(path) as temporary_path,
            temporary_path.open("w", encoding="utf-8", newline="\n") as stream,
        ):
            yield stream
