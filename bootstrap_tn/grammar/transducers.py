"""Builds the pynini transducers that any language gets from its `numbers.tsv`."""

from collections.abc import Mapping

import pynini
from pynini import Fst, union
from pynini.lib import byte, pynutil

from bootstrap_tn.grammar.numbers import (
    DIGITS_TRANSDUCER,
    INVERSE_SUFFIX,
    MAX_DIGIT_COUNT,
    ROMAN_TRANSDUCER,
    get_length_marker,
)
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.morphology.inflection import SLOT_PATTERN, Inflection

# 0 to 9, where a, b and c stand for the numerals for one, five and ten of a decimal position.
_ROMAN_DIGITS = ("", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac")


def accept_digits(min_count: int, max_count: int) -> Fst:
    return pynini.closure(byte.DIGIT, min_count, max_count)


def _build_roman_digit(numerals: str, min_value: int) -> Fst:
    spellings = [pattern.translate(str.maketrans("abc", numerals)) for pattern in _ROMAN_DIGITS]
    return pynini.string_map([(spellings[value], str(value)) for value in range(min_value, 10)])


def _build_roman() -> Fst:
    """Map Roman numerals below a hundred to digits."""
    return union(_build_roman_digit("IVX", 1), _build_roman_digit("XLC", 1) + _build_roman_digit("IVX", 0))


def _fill_slots_in_every_form(templates: Fst, inflection: Inflection) -> Fst:
    """Fill each slot independently, which overgenerates, so that a parser accepts any inflection."""
    non_brace = byte.BYTE - union("{", "}")
    delete_anything = pynutil.delete(pynini.closure(byte.BYTE))
    extract_slot = delete_anything + "{" + pynini.closure(non_brace) + "}" + delete_anything
    slots = (pynini.project(templates, "output").optimize() @ extract_slot).project("output").optimize()
    fillings = {
        (slot, inflection.fill_slots(slot, form))
        for slot in filter(SLOT_PATTERN.fullmatch, slots.paths().ostrings())
        for form in inflection.forms
    }
    return (templates @ pynini.closure(union(non_brace, pynini.string_map(sorted(fillings))))).optimize()


def _add_length_markers(transducer: Fst) -> Fst:
    branches = [
        pynutil.delete(get_length_marker(length)) + (byte.BYTE**length @ transducer).optimize()
        for length in range(1, MAX_DIGIT_COUNT + 1)
    ]
    return union(*branches)


def _build_table_transducers(tables: Tables) -> dict[str, Fst]:
    rows = tables.get_rows("numbers")
    transducers = {
        column: pynini.string_map([(row["value"], row[column]) for row in rows if row[column]])
        for column in tables.get_columns("numbers")
        if column != "value"
    }
    digit = byte.DIGIT @ transducers["cardinal"]
    return transducers | {DIGITS_TRANSDUCER: digit + pynini.closure(pynutil.insert(" ") + digit)}


def build_transducers(
    tables: Tables, inflection: Inflection, standard: Mapping[str, Fst], lenient: Mapping[str, Fst]
) -> dict[str, Fst]:
    """Return each transducer and its inverse.

    A language's own `standard` transducers replace the table's, and its `lenient` ones are those inverted.
    """
    forward = {**_build_table_transducers(tables), **standard}
    transducers = {name: _add_length_markers(fst) for name, fst in forward.items()}
    transducers[ROMAN_TRANSDUCER] = _add_length_markers(_build_roman())
    for name, fst in {**forward, **lenient}.items():
        transducers[name + INVERSE_SUFFIX] = _fill_slots_in_every_form(fst, inflection).invert()
    return {name: fst.optimize().arcsort("ilabel") for name, fst in sorted(transducers.items())}
