"""Command outputs that never destroy an input, or a file that the user wrote or edited."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from bootstrap_tn.errors import InputError, print_warning
from bootstrap_tn.storage.atomic import (
    STANDARD_OUTPUT,
    find_unused_path,
    open_text_output,
    reserve_temporary_path,
)
from bootstrap_tn.storage.checksums import compute_digest
from bootstrap_tn.storage.decoding import STANDARD_INPUT

OUTPUT_MANIFEST_NAME = ".written.json"  # the digest of each file that a command wrote in the directory
_OUTPUT_MANIFEST_FORMAT = 1
# Starts the last line of an editable file. It is part of the stored format.
_CHECKSUM_LINE_PREFIX = "# bootstrap_tn replaces this file only while the lines above are unchanged: "


def check_output_file(output_path: str | Path | None, input_paths: Iterable[str | Path | None]) -> None:
    """Raise `InputError` if the output is one of the inputs.

    Redirected standard streams are checked too: appending to an input would never terminate.
    """
    output_file = (
        sys.stdout.fileno() if output_path is None or output_path == STANDARD_OUTPUT else output_path
    )
    if not os.path.isfile(output_file):
        return
    for input_path in filter(None, input_paths):
        input_file = sys.stdin.fileno() if input_path == STANDARD_INPUT else input_path
        if os.path.exists(input_file) and os.path.samestat(os.stat(input_file), os.stat(output_file)):
            raise InputError(f"{input_path}: the output is also an input; write to another path")


def check_output_directory(output_directory: Path, input_paths: Iterable[str | Path | None]) -> None:
    """Raise `InputError` if `output_directory` is a file, or if a later run would read it as input."""
    if output_directory.is_file():
        raise InputError(f"{output_directory}: is a file; specify a directory as --output")
    for input_path in filter(None, input_paths):
        if output_directory.resolve().is_relative_to(Path(input_path).resolve()):
            raise InputError(f"{output_directory}: the output is inside an input; write to another path")


def _write_output_manifest(directory: Path) -> dict[str, str]:
    """Record and return the digest of each file under `directory`, by relative path."""
    digests = {
        str(path.relative_to(directory)): compute_digest([path])
        for path in sorted(directory.rglob("*"))
        if path.is_file()
    }
    manifest = {"format": _OUTPUT_MANIFEST_FORMAT, "files": digests}
    (directory / OUTPUT_MANIFEST_NAME).write_text(json.dumps(manifest), "utf-8")
    return digests


def _find_unmodified_outputs(directory: Path) -> set[str]:
    """Return the relative paths of the files that still match the directory's output manifest."""
    try:
        entries = json.loads((directory / OUTPUT_MANIFEST_NAME).read_bytes())["files"].items()
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return set()
    unmodified_names = set()
    for name, digest in entries:
        path = directory / name
        if path.resolve().is_relative_to(directory) and path.is_file() and compute_digest([path]) == digest:
            unmodified_names.add(name)
    return unmodified_names


def _merge_into_directory(source_directory: Path, digests: Mapping[str, str], output_directory: Path) -> None:
    """Move the files that `digests` lists, and their manifest, into the existing `output_directory`."""
    previous_outputs = _find_unmodified_outputs(output_directory)
    backup_directory = find_unused_path(output_directory / "replaced")
    for name in digests.keys() - previous_outputs:
        path = output_directory / name
        if path.is_dir() or (path.exists() and compute_digest([path]) != digests[name]):
            (backup_directory / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(backup_directory / name)
    for name in previous_outputs - digests.keys():
        stale_path = output_directory / name
        stale_path.unlink()
        with suppress(OSError):  # the directory is not empty
            stale_path.parent.rmdir()
    for name in (*digests, OUTPUT_MANIFEST_NAME):
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (source_directory / name).replace(output_directory / name)
    if backup_directory.exists():
        print_warning(f"existing files conflicted with the output, and were moved to {backup_directory}")


@contextmanager
def write_output_directory(path: Path) -> Iterator[Path]:
    """Yield an empty temporary directory, and move its files to `path` on success.

    If `path` exists, only unmodified outputs of an earlier run are replaced or removed. Other files
    are kept; one that has the name of a new file is moved to `replaced.N/`.
    """
    output_directory = path.resolve()
    with reserve_temporary_path(output_directory) as temporary_directory:
        temporary_directory.mkdir()
        yield temporary_directory
        digests = _write_output_manifest(temporary_directory)
        if output_directory.exists():
            _merge_into_directory(temporary_directory, digests, output_directory)
        else:
            temporary_directory.rename(output_directory)


def _append_checksum_line(content: bytes) -> bytes:
    return content + f"{_CHECKSUM_LINE_PREFIX}{compute_digest([], content)}\n".encode()


def check_unedited(path: str | Path | None) -> None:
    """Raise `InputError` if `path` has content other than what `write_editable_file` wrote."""
    if not path or not os.path.isfile(path):
        return
    content = Path(path).read_bytes()
    body, _, _ = content.rpartition(_CHECKSUM_LINE_PREFIX.encode())
    if content and content != _append_checksum_line(body):
        raise InputError(
            f"{path}: was edited, or was not written by this command; specify a new path, or remove the file"
        )


def write_editable_file(path: str | Path | None, lines: Iterable[str]) -> None:
    """Write `lines` and, in a file, a checksum line by which a later run detects the user's edits."""
    text = "".join(line + "\n" for line in lines)
    check_unedited(path)
    with open_text_output(path) as stream:
        stream.write(text if stream is sys.stdout else _append_checksum_line(text.encode()).decode())
