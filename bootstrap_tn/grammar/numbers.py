"""Applies the number transducers, from digits to templates and from number names to digits."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from string import ascii_uppercase
from typing import Final

import pynini

from bootstrap_tn.grammar.precomputed import PrecomputedTable
from bootstrap_tn.grammar.tables import Tables

INVERSE_SUFFIX: Final = "_value"
MAX_DIGIT_COUNT: Final = 18
DIGITS_TRANSDUCER: Final = "digits"
ROMAN_TRANSDUCER: Final = "roman"


def list_table_transducers(tables: Tables) -> list[str]:
    """Return the names of the transducers that every language has."""
    columns = [column for column in tables.get_columns("numbers") if column != "value"]
    return [*columns, DIGITS_TRANSDUCER, ROMAN_TRANSDUCER]


def get_length_marker(length: int) -> str:
    """Return the letter that precedes an input, so that a transducer need not try every length."""
    return ascii_uppercase[length - 1]


def get_precomputed_key(transducer: str, digits: str) -> str:
    return f"{transducer} {digits}"


class NumberVerbalizer:
    """`precomputed` has the templates of common numbers."""

    def __init__(
        self, transducers: Mapping[str, pynini.Fst], precomputed: PrecomputedTable | None = None
    ) -> None:
        self.transducers = transducers
        self.precomputed = precomputed
        self.parse_number: Callable[[str, str], str | None] = lru_cache(4096)(self._parse_number)

    def _apply_fst(self, transducer: str, text: str) -> str | None:
        outputs: list[str] = list(pynini.compose(text, self.transducers[transducer]).paths().ostrings())
        return outputs[-1] if outputs else None

    def compute_template(self, transducer: str, digits: str) -> str | None:
        return self._apply_fst(transducer, get_length_marker(len(digits)) + digits)

    def verbalize(self, transducer: str, digits: str) -> str | None:
        """Return the number's name as a template, or None if the transducer has no name for it."""
        if not (0 < len(digits) <= MAX_DIGIT_COUNT and digits.isalnum()):
            return None
        template = self.precomputed.get(get_precomputed_key(transducer, digits)) if self.precomputed else None
        return self.compute_template(transducer, digits) if template is None else template or None

    def _parse_number(self, transducer: str, name: str) -> str | None:
        """Return the digits of a number name in any of its forms."""
        return self._apply_fst(transducer + INVERSE_SUFFIX, pynini.escape(name))
