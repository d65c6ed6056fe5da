"""Gzipped TSV files whose first line identifies their format."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.atomic import atomic_write

_REMEDY = "rebuild it with `seed`"


def write_rows(path: Path, header: str, rows: Iterable[Sequence[object]], compression_level: int = 6) -> None:
    """Write atomically and reproducibly: the gzip header has no file name or timestamp."""
    with (
        atomic_write(path) as temporary_path,
        temporary_path.open("wb") as file,
        gzip.GzipFile("", "wb", compression_level, file, mtime=0) as stream,
    ):
        lines = ("\t".join(map(str, row)) for row in rows)
        stream.write("\n".join([header, *lines, ""]).encode())


def read_rows(path: Path, header: str) -> Iterator[list[str]]:
    """Yield the fields of each row. Raise `InputError` unless the first line equals `header`."""
    try:
        with gzip.open(path, "rt", encoding="utf-8", newline="\n") as stream:
            if stream.readline().rstrip("\n") != header:
                raise InputError(f"{path}, line 1: not in this release's format; {_REMEDY}")
            for line in stream:
                yield line[:-1].split("\t")
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read ({error}); {_REMEDY}") from None
