"""Streaming access to compressed files and ZIP archives, with a limit on the decompressed size."""

import io
import zipfile
from collections.abc import Buffer, Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.decoding import open_binary

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".zst": zstd.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
COMPRESSION_SUFFIXES = tuple(_DECOMPRESSORS)
ZIP_SUFFIX = ".zip"
MAX_COMPRESSION_RATIO = 200  # text compresses about 3:1, and annotated XML 20:1
_BASE_SIZE_LIMIT = 1 << 24  # decompressed bytes that are allowed at any ratio
_DECOMPRESSION_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    zlib.error,
    zstd.ZstdError,
    lzma.LZMAError,
    zipfile.BadZipFile,
)


class InputFile(NamedTuple):
    """An open file or archive member."""

    stream: IO[bytes]
    name: str  # for error messages
    suffix: str  # in lower case; identifies the format of `stream`
    stored_size: int  # bytes on disk


class _SizeLimitedStream(io.RawIOBase):
    """Raises `InputError` when `stream` yields more bytes than `stored_size` plausibly holds."""

    def __init__(self, stream: IO[bytes], name: str, stored_size: int) -> None:
        self._stream = stream
        self._name = name
        self._remaining_bytes = _BASE_SIZE_LIMIT + MAX_COMPRESSION_RATIO * stored_size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        block = self._stream.read(len(view))
        self._remaining_bytes -= len(block)
        if self._remaining_bytes < 0:
            raise InputError(
                f"{self._name}: decompresses to over {MAX_COMPRESSION_RATIO} times its size; "
                "if it is text, decompress it first"
            )
        view[: len(block)] = block
        return len(block)


def _limit_size(stream: IO[bytes], name: str, stored_size: int) -> IO[bytes]:
    return io.BufferedReader(_SizeLimitedStream(stream, name, stored_size))


def _get_suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


@contextmanager
def open_input_file(path: Path) -> Iterator[InputFile]:
    with open_binary(path) as stream:
        yield InputFile(stream, str(path), _get_suffix(path.name), path.stat().st_size)


@contextmanager
def open_decompressed(file: InputFile) -> Iterator[InputFile]:
    """Yield the decompressed `file`, or `file` itself if it has no compression suffix.

    Decompression is lazy, so its errors are converted to `InputError` throughout the `with` block.
    """
    try:
        if decompressor := _DECOMPRESSORS.get(file.suffix):
            stream = _limit_size(decompressor(file.stream), file.name, file.stored_size)
            yield file._replace(stream=stream, suffix=_get_suffix(PurePath(file.name).stem))
        else:
            yield file
    except _DECOMPRESSION_ERRORS as error:
        raise InputError(f"{file.name}: cannot be decompressed ({error}); download it again") from None


def open_zip_members(file: InputFile, is_included: Callable[[PurePath], bool]) -> Iterator[InputFile]:
    """Yield the members of the ZIP archive `file` whose path satisfies `is_included`, sorted by path."""
    if not file.stream.seekable():
        raise InputError(f"{file.name}: an archive inside an archive; extract the outer one")
    with zipfile.ZipFile(file.stream) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or not is_included(PurePath(member.filename)):
                continue
            name = f"{file.name}/{member.filename}"
            stored_size = min(member.compress_size, file.stored_size)  # the header may overstate it
            stream = _limit_size(archive.open(member), name, stored_size)
            yield InputFile(stream, name, _get_suffix(name), stored_size)
