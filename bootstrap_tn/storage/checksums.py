"""File checksums. Models and runs store digests and CRCs, so their definitions must not change."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from bootstrap_tn.storage.decoding import BLOCK_SIZE, open_binary

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_DIGEST_LENGTH = 16  # hexadecimal digits


def compute_digest(files: Iterable[Path], prefix: bytes = b"") -> str:
    """Return the truncated SHA-256 of `prefix` followed by each file's NUL-terminated content."""
    import hashlib  # loads OpenSSL (4 MB), which normalization does not need

    digest = hashlib.sha256(prefix)
    for path in files:
        with open_binary(path) as stream:
            while block := stream.read(BLOCK_SIZE):
                digest.update(block)
        digest.update(b"\0")
    return digest.hexdigest()[:_DIGEST_LENGTH]


def compute_crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(BLOCK_SIZE):  # twice as fast as one read of the whole file
            checksum = zlib.crc32(block, checksum)
    return checksum


def compute_code_checksum(module_names: Iterable[str]) -> int:
    """Return the CRC-32 of the source of those of this package's `module_names` that exist."""
    paths = [_PACKAGE_DIRECTORY / f"{name.replace('.', '/')}.py" for name in module_names]
    return zlib.crc32(b"".join(path.read_bytes() for path in paths if path.exists()))
