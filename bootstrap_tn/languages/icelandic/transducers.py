"""The pynini grammar of Icelandic number names, from digits to templates with inflection slots.

The split into arithmetic and tables of words follows Gorman and Sproat, "Minimally Supervised Number
Normalization" (TACL 2016).
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import pynini
from pynini import Fst, accep, cross, union
from pynini.lib import byte, pynutil

from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.grammar.transducers import accept_digits
from bootstrap_tn.languages.icelandic import forms
from bootstrap_tn.morphology.inflection import Inflection

_GROUP_LENGTH = 3  # digits
_MAX_ORDINAL_LENGTH = 6  # digits, also of a collective numeral
_UNPINNED = ()
_INVARIANT_FORM = (forms.NEUTER, forms.NOMINATIVE, forms.SINGULAR)


class _NameTransducers(NamedTuple):
    """Number names, split by whether they contain the conjunction."""

    simple: Fst  # of one element: 5, 20, 300
    compound: Fst  # of several: 25, 305


def _has_slot(template: str) -> bool:
    return "{" in template


def _get_multiplier_pins(scale: Mapping[str, str]) -> Sequence[str]:
    """Return the feature values that a row of `scales.tsv` imposes on the number before it."""
    return [scale["gender"]] if _has_slot(scale["cardinal_plural"]) else _INVARIANT_FORM


def _insert_word(word: str) -> Fst:
    return pynutil.insert(" " + word)


class NumberNameGrammar:
    """The conjunction (`og`) precedes the last element of each group of three digits, and of the whole.

    With `is_lenient`, the grammar also generates the nonstandard names that the inverse grammar must parse.
    In all methods, `pins` are the feature values to pin in the slots, and `is_leading` marks the first group.
    """

    def __init__(self, tables: Tables, inflection: Inflection, conjunction: str, is_lenient: bool) -> None:
        self._inflection = inflection
        self._is_lenient = is_lenient
        self._number_rows = tables.get_rows("numbers")
        self._hundred, *self._scales = tables.get_rows("scales")
        self._conjunction = f" {conjunction} "
        any_separator = union(self._conjunction, " ")
        self._before_simple = pynutil.insert(any_separator if is_lenient else self._conjunction)
        self._before_compound = pynutil.insert(any_separator if is_lenient else " ")

    def build_transducers(self) -> dict[str, Fst]:
        cardinal = self._build_cardinal()
        in_hundreds = self._build_in_hundreds()
        optional_thousand = pynini.closure(cross("000", " " + self._scales[0]["cardinal_plural"]), 0, 1)
        return {
            "cardinal": union(cardinal, in_hundreds + optional_thousand) if self._is_lenient else cardinal,
            "in_hundreds": in_hundreds,
            "ordinal": self._derive_from_cardinal("ordinal", cardinal, rewrites_conjunct=True),
            "collective": self._derive_from_cardinal("collective", cardinal, rewrites_conjunct=False),
        }

    def _map_to_words(self, values: Iterable[int], digit_count: int, pins: Sequence[str]) -> Fst:
        """Map each of `values`, padded with zeros to `digit_count`, to its cardinal in `numbers.tsv`."""
        templates = {int(row["value"]): row["cardinal"] for row in self._number_rows}
        if pins:
            templates = {
                value: self._inflection.pin_features(text, pins) for value, text in templates.items()
            }
        return pynini.string_map([(f"{value:0{digit_count}}", templates[value]) for value in values])

    def _build_two_digits(self, pins: Sequence[str]) -> _NameTransducers:
        tens_values = range(20, 100, 10)
        simple = self._map_to_words([*range(1, 20), *tens_values], 2, pins)
        tens = (byte.DIGIT + pynutil.insert("0")) @ self._map_to_words(tens_values, 2, pins)
        ones = self._map_to_words(range(1, 10), 1, pins)
        return _NameTransducers(simple, tens + pynutil.insert(self._conjunction) + ones)

    def _build_after_hundreds(self, pins: Sequence[str]) -> Fst:
        names = self._build_two_digits(pins)
        return union(self._before_simple + names.simple, self._before_compound + names.compound)

    def _build_hundreds(self, is_leading: bool) -> Fst:
        pins = _get_multiplier_pins(self._hundred)
        one_hundred = self._map_to_words([1], 1, pins) + _insert_word(self._hundred["cardinal_singular"])
        if is_leading:  # a number starts with hundrað, not with eitt hundrað
            bare_hundred = cross("1", self._hundred["cardinal_singular"])
            one_hundred = union(one_hundred, bare_hundred) if self._is_lenient else bare_hundred
        multiples = self._map_to_words(range(2, 10), 1, pins) + _insert_word(self._hundred["cardinal_plural"])
        return union(one_hundred, multiples)

    def _build_group(self, pins: Sequence[str], is_leading: bool) -> _NameTransducers:
        hundreds = self._build_hundreds(is_leading)
        names = self._build_two_digits(pins)
        return _NameTransducers(
            union(pynutil.delete("0") + names.simple, hundreds + pynutil.delete("00")),
            union(pynutil.delete("0") + names.compound, hundreds + self._build_after_hundreds(pins)),
        )

    def _build_scaled_group(self, level: int, is_leading: bool) -> _NameTransducers:
        """Name a group with the factor 1000 ** `level`. Its scale word is singular after 1, 21, 31 ..."""
        if level == 0:
            return self._build_group(_UNPINNED, is_leading)
        scale = self._scales[level - 1]
        singular_word = scale["cardinal_singular"]
        ends_in_one = (byte.DIGIT + (byte.DIGIT - "1") + "1").optimize()
        # A number starts with þúsund, not with eitt þúsund.
        omitted_one = accep("001") if is_leading and not _has_slot(singular_word) else Fst()
        singular_groups = ends_in_one if self._is_lenient else ends_in_one - omitted_one
        plural_groups = accept_digits(_GROUP_LENGTH, _GROUP_LENGTH) - ends_in_one

        def append_scale_word(group: Fst) -> Fst:
            return union(
                singular_groups @ group + _insert_word(singular_word),
                plural_groups @ group + _insert_word(scale["cardinal_plural"]),
            )

        names = self._build_group(_get_multiplier_pins(scale), is_leading)
        return _NameTransducers(
            union(append_scale_word(names.simple), cross(omitted_one, singular_word)),
            append_scale_word(names.compound),
        )

    def _build_cardinal(self) -> Fst:
        cardinal = Fst()
        lower_groups = Fst()  # all groups below `level`, of which at least one is not zero
        for level in range(len(self._scales) + 1):
            lower_length = _GROUP_LENGTH * level
            zeros = pynutil.delete("0" * lower_length)
            padded_names = union(*self._build_scaled_group(level, is_leading=True)) + union(
                zeros, lower_groups
            )
            unpadded_digits = (byte.DIGIT - "0") + accept_digits(
                lower_length, lower_length + _GROUP_LENGTH - 1
            )
            padding = pynutil.insert(pynini.closure("0", 0, _GROUP_LENGTH - 1))
            cardinal |= (padding + unpadded_digits) @ padded_names.optimize()
            names = self._build_scaled_group(level, is_leading=False)
            lower_groups = union(
                self._before_simple + names.simple + zeros,
                self._before_compound + names.compound + zeros,
                pynutil.insert(" ") + union(names.simple, names.compound) + lower_groups,
                pynutil.delete("0" * _GROUP_LENGTH) + lower_groups,
            ).optimize()
        return union(cardinal, self._map_to_words([0], 1, _UNPINNED)).optimize()

    def _build_in_hundreds(self) -> Fst:
        """Name 1100 to 1999 as years: nítján hundruð níutíu og fjögur."""
        century = self._map_to_words(range(11, 20), 2, _UNPINNED) + _insert_word(
            self._hundred["cardinal_plural"]
        )
        return (century + union(pynutil.delete("00"), self._build_after_hundreds(_UNPINNED))).optimize()

    def _map_cardinal_words(self, column: str) -> Fst:
        """Map each cardinal word to its counterpart in `column` of the tables."""
        pairs = [(row["cardinal"], row[column]) for row in self._number_rows if row[column]]
        for row in (self._hundred, *self._scales):
            for number in ("singular", "plural"):
                if counterpart := row.get(f"{column}_{number}"):
                    pairs.append((row[f"cardinal_{number}"], counterpart))
        return pynini.string_map(pairs)

    def _derive_from_cardinal(self, column: str, cardinal: Fst, rewrites_conjunct: bool) -> Fst:
        """Rewrite the last word by `column`, and with `rewrites_conjunct` also the word conjoined to it."""
        rewrite = self._map_cardinal_words(column)
        any_text = pynini.closure(byte.BYTE)
        word_start = union("[BOS]", " ")
        names = accept_digits(1, _MAX_ORDINAL_LENGTH) @ cardinal
        if rewrites_conjunct:
            last_word = pynini.closure(byte.NOT_SPACE, 1) + "[EOS]"
            mode: Literal["opt", "obl"] = "opt" if self._is_lenient else "obl"  # optional or obligatory
            names @= pynini.cdrewrite(rewrite, word_start, self._conjunction + last_word, any_text, mode=mode)
        return (names @ pynini.cdrewrite(rewrite, word_start, "[EOS]", any_text)).optimize()
