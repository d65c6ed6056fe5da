"""Incremental decoding of text files and standard input, with encoding detection."""

import codecs
import io
import re
import select
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from bootstrap_tn.errors import InputError

STANDARD_INPUT = "-"
MAX_LINE_LENGTH = 16_000_000  # characters
BLOCK_SIZE = 1 << 16  # bytes per read

_DETECTION_SAMPLE_SIZE = 1 << 18  # bytes
_DETECTED_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac-iceland")
# Text without NUL or high bytes is plain ASCII, and needs no detection.
_NUL_OR_HIGH_BYTE = re.compile(rb"[\0\x80-\xff]")
# UTF-8 with one invalid byte scores below this as any other encoding.
_MIN_DETECTION_CONFIDENCE = 0.015
_BYTE_ORDER_MARK = "\ufeff"


def _detect_encoding(block: bytes) -> str:
    """Return the encoding of `block`.

    The fallback is UTF-8, because it rejects an invalid byte and so lets the error name the line.
    """
    import chardet  # slow to import, and not needed for standard input

    sample = b"".join(filter(_NUL_OR_HIGH_BYTE.search, block.splitlines(keepends=True)))
    result = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_DETECTED_ENCODINGS, no_match_encoding=None
    )
    if result["encoding"] and result["confidence"] >= _MIN_DETECTION_CONFIDENCE:
        return result["encoding"]
    return "utf-8"


def _check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None


def _count_lines_before_error(block: bytes, error: UnicodeError) -> int:
    valid_prefix = block[: getattr(error, "start", 0)]
    # The sentinel byte makes `splitlines` count a line ending at the end of the prefix.
    return len((valid_prefix + b".").splitlines()) - 1


def _decode_blocks(stream: IO[bytes], source_name: str, encoding: str | None) -> Iterator[str]:
    """Yield decoded blocks with LF line endings and no byte order mark."""
    read = stream.read
    if encoding:
        _check_encoding(encoding)
        read = getattr(stream, "read1", stream.read)  # does not wait for a full block
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=True)
    line_number = 1
    is_at_start = True
    for block in chain(iter(lambda: read(BLOCK_SIZE), b""), [b""]):
        if not encoding and _NUL_OR_HIGH_BYTE.search(block):
            block += read(_DETECTION_SAMPLE_SIZE)  # the first high byte may be the last of the block
            encoding = _detect_encoding(block)
            decoder = codecs.getincrementaldecoder(encoding)()
        is_final = not block
        try:
            text = newline_decoder.decode(decoder.decode(block, is_final), is_final)
        except UnicodeError as error:
            line_number += _count_lines_before_error(block, error)
            raise InputError(
                f"{source_name}, line {line_number}: not {encoding}; "
                "fix the line, or specify the encoding with --encoding"
            ) from None
        yield text.removeprefix(_BYTE_ORDER_MARK) if is_at_start else text
        line_number += text.count("\n")
        if text:
            is_at_start = False


def decode_chunks(stream: IO[bytes], source_name: str, encoding: str | None) -> Iterator[str]:
    """Yield the text of `stream` as it arrives, with every line terminated by LF.

    The encoding is detected if `encoding` is None. `source_name` is used in error messages.
    """
    line_number = 1
    partial_line_length = 0
    for chunk in filter(None, _decode_blocks(stream, source_name, encoding)):
        newline_count = chunk.count("\n")
        partial_line_length += chunk.index("\n") if newline_count else len(chunk)
        if partial_line_length > MAX_LINE_LENGTH:
            raise InputError(
                f"{source_name}, line {line_number}: over {MAX_LINE_LENGTH:,} characters; split the line"
            )
        if newline_count:
            line_number += newline_count
            partial_line_length = len(chunk) - chunk.rindex("\n") - 1
        yield chunk
    if partial_line_length:
        yield "\n"


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Yield each LF-terminated line of the concatenated `chunks`, without its terminator."""
    partial_line: list[str] = []
    for chunk in chunks:
        *lines, remainder = chunk.split("\n")
        if lines:
            yield "".join([*partial_line, lines[0]])
            yield from lines[1:]
            partial_line = []
        partial_line.append(remainder)


def open_binary(path: str | Path) -> IO[bytes]:
    """Open `path` for reading, and raise `InputError` on failure."""
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None


def read_chunks(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the text of a file or of `STANDARD_INPUT`, whose default encoding is UTF-8."""
    if path == STANDARD_INPUT:
        # Unbuffered, because Python aborts at exit if a thread is blocked on `sys.stdin`.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
            yield from decode_chunks(stream, "standard input", encoding or "utf-8")
    else:
        with open_binary(path) as stream:
            yield from decode_chunks(stream, str(path), encoding)


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    return split_lines(read_chunks(path, encoding))


def is_input_idle(path: str | Path) -> bool:
    """Return whether a read from `path` would block, so that pending output should be flushed."""
    if path != STANDARD_INPUT:
        return False
    readable, _, _ = select.select([sys.stdin.fileno()], [], [], 0)
    return not readable
