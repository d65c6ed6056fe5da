"""Each rule's prefix filter, read from a cache that is keyed by the rule's expanded patterns."""

import re
import zlib
from collections.abc import Collection, Iterable
from pathlib import Path

from bootstrap_tn.grammar.patterns import MacroExpander
from bootstrap_tn.grammar.precomputed import PrecomputedTable, write_precomputed_table
from bootstrap_tn.grammar.prefixes import LOWER, UPPER, classify_character
from bootstrap_tn.grammar.schema import Grammar
from bootstrap_tn.grammar.word_lists import WordLists
from bootstrap_tn.storage.checksums import compute_code_checksum

FILTERS_FILE = "prefixes.marisa"
_LETTER_RUN = re.compile(f"(?<=[{UPPER}{LOWER}])[{UPPER}{LOWER}]+")


class _SymbolTable(dict[int, str]):
    def __missing__(self, code_point: int) -> str:
        return self.setdefault(code_point, classify_character(chr(code_point)))


_SYMBOL_TABLE = _SymbolTable({ord("\n"): "\n"})


def _format_outlines(spellings: Collection[str]) -> str:
    """Return a pattern for the spellings' outlines. Most new words, as in a lexicon, leave it unchanged."""
    outlines = _LETTER_RUN.sub("", "\n".join(spellings).translate(_SYMBOL_TABLE)).split("\n")
    alternation = "|".join(map(re.escape, sorted(set(outlines))))
    return re.sub(f"(?<=[{UPPER}{LOWER}])", f"[{UPPER}{LOWER}]*", alternation)


def _compute_cache_key(sources: Iterable[str]) -> str:
    content = "\n".join(sources).encode()
    return f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}"


def _derive_filter(sources: list[str]) -> int:
    from bootstrap_tn.grammar.prefix_analysis import derive_prefix_filter  # a full cache does not need it

    return derive_prefix_filter(sources)


class PrefixFilters:
    def __init__(self, grammar: Grammar, word_lists: WordLists) -> None:
        self.path: Path = word_lists.tables.directory / FILTERS_FILE
        expander = MacroExpander(grammar.patterns, word_lists, _format_outlines)
        self._sources = {
            name: [expander.expand_macros(source) for source in rule.pattern]
            for name, rule in grammar.rules.items()
        }
        self._code_checksum = compute_code_checksum(["grammar.prefixes", "grammar.prefix_analysis"])
        self._cache = PrecomputedTable(self.path, self._code_checksum)

    def get_filter(self, rule_name: str) -> int:
        """Return a bit for each prefix key at which the rule could match."""
        sources = self._sources[rule_name]
        cached = self._cache.get(_compute_cache_key(sources))
        return _derive_filter(sources) if cached is None else int(cached, 16)

    def is_cache_stale(self) -> bool:
        """Return whether the cache exists, and lacks a filter or has a wrong one."""
        return self.path.exists() and any(
            self._cache.get(key) != value for key, value in self._derive_items()
        )

    def _derive_items(self) -> list[tuple[str, str]]:
        return [
            (_compute_cache_key(sources), f"{_derive_filter(sources):x}")
            for sources in self._sources.values()
        ]

    def write_cache(self) -> None:
        write_precomputed_table(self.path, self._code_checksum, self._derive_items())
