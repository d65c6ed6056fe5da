"""Memory-mapped tables of results that `bootstrap-tn grammar build` computes in advance."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final

from marisa_trie import BytesTrie

from bootstrap_tn.errors import print_warning
from bootstrap_tn.storage.atomic import atomic_write

_CHECKSUM_KEY: Final = " "


def warn_stale_file(path: Path) -> None:
    print_warning(f"{path} is stale and is ignored, which is slower; run `bootstrap-tn grammar build`")


class PrecomputedTable:
    """Empty if the file is missing or damaged, or was built from sources with another `source_checksum`."""

    def __init__(self, path: Path, source_checksum: int) -> None:
        self.path = path
        self.is_stale = False
        trie = BytesTrie([])
        if path.exists():
            try:
                stored_trie = BytesTrie().mmap(str(path))
            except RuntimeError:  # truncated, or not a trie
                stored_trie = trie
            self.is_stale = stored_trie.get(_CHECKSUM_KEY) != [b"%d" % source_checksum]
            if not self.is_stale:
                trie = stored_trie
        self._trie = trie
        self._look_up = trie.get
        self._must_warn = self.is_stale

    def get(self, key: str) -> str | None:
        if self._must_warn:
            self._must_warn = False
            warn_stale_file(self.path)
        values: list[bytes] | None = self._look_up(key)
        return values[0].decode() if values else None

    def list_keys(self) -> list[str]:
        return sorted([key for key in self._trie.iterkeys() if key != _CHECKSUM_KEY])


def write_precomputed_table(path: Path, source_checksum: int, items: Iterable[tuple[str, str]]) -> None:
    records = [(key, value.encode()) for key, value in items]
    trie = BytesTrie([(_CHECKSUM_KEY, b"%d" % source_checksum), *records])
    with atomic_write(path) as temporary_path:  # the old file may be mapped
        trie.save(str(temporary_path))
