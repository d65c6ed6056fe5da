"""The compiled number files: an archive of transducers, and the templates of common numbers."""

import zlib
from collections.abc import Callable, Iterator, Mapping

import pynini

from bootstrap_tn.grammar.numbers import INVERSE_SUFFIX, NumberVerbalizer, get_precomputed_key
from bootstrap_tn.grammar.precomputed import PrecomputedTable, warn_stale_file, write_precomputed_table
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.morphology.inflection import SLOT_PATTERN, Inflection
from bootstrap_tn.storage.atomic import atomic_write
from bootstrap_tn.storage.checksums import compute_code_checksum

type Transducers = Mapping[str, pynini.Fst]


def _list_common_numbers() -> Iterator[str]:
    """Yield every string of up to four digits, and the round numbers below a billion."""
    for length in range(1, 5):
        yield from (f"{value:0{length}}" for value in range(10**length))
    for zero_count in range(2, 7):
        yield from (str(value * 10**zero_count) for value in range(100, 1000))


class NumberFiles:
    """The table of templates carries the checksum of the archive and of the sources of both."""

    def __init__(self, tables: Tables, inflection: Inflection, joiner: str) -> None:
        self.archive_path = tables.directory / "numbers.far"
        self.templates_path = tables.directory / "numbers.marisa"
        rows = tables.get_rows("numbers") + tables.get_rows("scales")
        slots = {slot for row in rows for cell in row.values() for slot in SLOT_PATTERN.findall(cell)}
        paradigms = [inflection.get_paradigm(slot.partition("+")[0]) for slot in sorted(slots)]
        language_module = f"languages.{tables.directory.resolve().name}.transducers"
        code_checksum = compute_code_checksum(["grammar.numbers", "grammar.transducers", language_module])
        self._sources = repr([rows, paradigms, inflection.features, joiner, code_checksum]).encode()

    def _compute_checksum(self) -> int:
        return zlib.crc32(self.archive_path.read_bytes(), zlib.crc32(self._sources))

    def _open_templates(self) -> PrecomputedTable | None:
        """Return None unless both files were built from the current sources."""
        templates = PrecomputedTable(self.templates_path, self._compute_checksum())
        return templates if self.templates_path.exists() and not templates.is_stale else None

    def _read_archive(self) -> Transducers:
        with pynini.Far(str(self.archive_path)) as archive:
            return dict(archive)

    def load_verbalizer(self, compile_transducers: Callable[[], Transducers]) -> NumberVerbalizer:
        if self.archive_path.exists():
            if templates := self._open_templates():
                return NumberVerbalizer(self._read_archive(), templates)
            warn_stale_file(self.archive_path)
        return NumberVerbalizer(compile_transducers())

    def is_stale(self, compiled: Transducers) -> bool:
        """Comparing the archive with newly `compiled` transducers also detects a change to pynini."""
        if not self.archive_path.exists():
            return False
        if not self._open_templates():
            return True
        stored = self._read_archive()
        return stored.keys() != compiled.keys() or not all(
            pynini.isomorphic(stored[name], transducer) for name, transducer in compiled.items()
        )

    def write_files(self, transducers: Transducers) -> None:
        with (
            atomic_write(self.archive_path) as temporary_path,
            pynini.Far(str(temporary_path), "w") as archive,
        ):
            for name, transducer in transducers.items():
                archive[name] = transducer
        verbalizer = NumberVerbalizer(transducers)
        templates = (
            (get_precomputed_key(name, digits), verbalizer.compute_template(name, digits) or "")
            for name in transducers
            if not name.endswith(INVERSE_SUFFIX)
            for digits in _list_common_numbers()
        )
        write_precomputed_table(self.templates_path, self._compute_checksum(), templates)
