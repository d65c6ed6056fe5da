"""A user's own abbreviations, units and fixed readings."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.attributes import LEXICON_LOCATION
from bootstrap_tn.grammar.conditions import SENTENCE_END
from bootstrap_tn.grammar.patterns import build_alternation
from bootstrap_tn.grammar.tables import COMMENT_PREFIX, Row
from bootstrap_tn.grammar.word_lists import capitalize_first
from bootstrap_tn.morphology.inflection import SLOT_PATTERN, Inflection
from bootstrap_tn.storage.decoding import read_lines
from bootstrap_tn.text.unicode import normalize_unicode

ABBREVIATION: Final = "abbreviation"
UNIT: Final = "unit"
FIXED: Final = "fixed"
CONTEXT: Final = "context"
_GOVERNS: Final = "governs"
_ENTRY_TYPES: Final = (ABBREVIATION, UNIT, FIXED, CONTEXT)
_CONTEXT_PATTERN: Final = re.compile(r"(?P<before>[^\[\]]*)\[(?P<written>[^\[\]]+)\](?P<after>[^\[\]]*)")
# A shorter unit is read only after a number, and shorter capitals are an acronym.
_MIN_UNAMBIGUOUS_LENGTH: Final = 3


class LexiconEntry(NamedTuple):
    written: str
    spoken: str
    entry_type: str
    governed_case: str  # the case that it assigns to what follows, or ""
    location: str  # its file and line


def _parse_entry(written: str, spoken: str, type_cell: str, location: str) -> LexiconEntry:
    if not written or not spoken:
        raise InputError(f"{location}: give the written form, a tab, and the spoken form")
    entry_type, _, governed_case = type_cell.lower().partition(" ")
    if not entry_type or (entry_type == _GOVERNS and governed_case):
        entry_type = ABBREVIATION
    elif entry_type not in _ENTRY_TYPES or governed_case:
        raise InputError(
            f"{location}: unknown kind {type_cell!r}; use {', '.join(_ENTRY_TYPES)} or `{_GOVERNS} CASE`"
        )
    if entry_type == CONTEXT and not _CONTEXT_PATTERN.fullmatch(written):
        raise InputError(f"{location}: put the part of {written!r} that is to be read in square brackets")
    if any(map(str.isdigit, spoken)):
        raise InputError(f"{location}: the spoken form {spoken!r} has digits; write them out")
    return LexiconEntry(written, spoken, entry_type, governed_case, location)


def read_lexicon(path: str | Path) -> list[LexiconEntry]:
    """Read lines of `written<TAB>spoken[<TAB>kind[<TAB>anything]]`."""
    entries = []
    for line_number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.lstrip().startswith(COMMENT_PREFIX):
            continue
        cells = next(csv.reader([unicodedata.normalize("NFC", line)], delimiter="\t"))
        written, spoken, type_cell = [normalize_unicode(cell) for cell in [*cells, "", ""][:3]]
        is_header = written.lower() == "written" and spoken.lower() == "spoken"
        if not is_header:
            entries.append(_parse_entry(written, spoken, type_cell, f"{path}, line {line_number}"))
    return entries


def _validate_entry(entry: LexiconEntry, inflection: Inflection) -> None:
    if set("{}") & set(SLOT_PATTERN.sub("", entry.spoken)):
        raise InputError(f"{entry.location}: unmatched brace; put a word that inflects between {{ and }}")
    for lemma in SLOT_PATTERN.findall(entry.spoken):
        if not (lemma.isalpha() and inflection.get_paradigm(lemma)):
            raise InputError(
                f"{entry.location}: the dictionary has no noun or adjective {lemma!r}; "
                "give its lemma, or remove the braces"
            )
    if entry.governed_case and entry.governed_case not in inflection.value_aliases:
        raise InputError(f"{entry.location}: unknown case {entry.governed_case!r}; name it as `spell` does")


def _create_unit_row(entry: LexiconEntry) -> Row:
    spelling = entry.written.removesuffix(".").replace(" ", "_")
    return {
        "written": spelling,
        "spoken": entry.spoken,
        "unit_class": "measure",
        "alone": spelling if len(spelling) >= _MIN_UNAMBIGUOUS_LENGTH else "",
        LEXICON_LOCATION: entry.location,
    }


class _Phrase(NamedTuple):
    """An entry's row, and the lengths of the context that must match on each side but is not read."""

    row: Row
    left_context_length: int
    right_context_length: int


class Lexicon:
    """Entries that override the tables. Of two with one spelling, the later applies."""

    def __init__(self, entries: Sequence[LexiconEntry], inflection: Inflection) -> None:
        self.expansions: dict[str, str] = {}  # the words that the models see in place of a spelling
        self.governed_cases: dict[str, str] = {}
        self._exact_phrases: dict[str, _Phrase] = {}
        self._recased_phrases: dict[str, _Phrase] = {}
        unit_rows: dict[str, Row] = {}
        for entry in entries:
            _validate_entry(entry, inflection)
            if entry.entry_type == UNIT:
                row = _create_unit_row(entry)
                unit_rows[row["written"]] = row
            else:
                self._add_phrase(entry, inflection)
        self.units = list(unit_rows.values())
        self._phrases = {
            spelling: phrase
            for spelling, phrase in self._recased_phrases.items()
            if not (spelling.isupper() and len(spelling) < _MIN_UNAMBIGUOUS_LENGTH)
        } | self._exact_phrases
        first_words = build_alternation([spelling.split()[0] for spelling in self._phrases])
        self._first_word_pattern = re.compile(rf"(?<!\w)(?:{first_words})")
        # An entry matches neither inside a word nor inside a number such as 1,5.
        self._phrase_pattern = re.compile(
            rf"(?<!\w)(?<!\d[.,:/])(?:{build_alternation(self._phrases)})(?:(?<=\.)|(?!\w|[.,:/]\d))"
        )

    def _add_phrase(self, entry: LexiconEntry, inflection: Inflection) -> None:
        spelling = entry.written
        left_context = right_context = ""
        if entry.entry_type == CONTEXT and (match := _CONTEXT_PATTERN.fullmatch(spelling)):
            spelling = "".join(match.groups())
            left_context = match["before"]
            right_context = match["after"]
        row = {
            "spoken": entry.spoken,
            "semiotic_class": FIXED if entry.entry_type == CONTEXT else entry.entry_type,
            "keep_period_if": SENTENCE_END,
            LEXICON_LOCATION: entry.location,
        }
        phrase = _Phrase(row, len(left_context), len(right_context))
        self._exact_phrases[spelling] = phrase
        if entry.entry_type != FIXED:  # it also matches in a headline, and at the start of a sentence
            capitalized_row = row if left_context else row | {"spoken": capitalize_first(entry.spoken)}
            self._recased_phrases[spelling.upper()] = phrase
            self._recased_phrases[capitalize_first(spelling)] = phrase._replace(row=capitalized_row)
        for variant in (spelling, spelling.capitalize(), spelling.upper()):
            if entry.entry_type == ABBREVIATION and not SLOT_PATTERN.search(entry.spoken):
                self.expansions[variant] = entry.spoken
            if entry.governed_case:
                self.governed_cases[variant] = inflection.value_aliases[entry.governed_case].value

    def list_spellings(self) -> list[str]:
        return [*self._phrases, *[row["written"] for row in self.units]]

    def may_start_entry(self, words: str) -> bool:
        return bool(self._phrases and self._first_word_pattern.search(words))

    def find_entries(self, text: str) -> list[tuple[int, int, Row]]:
        """Return the start, the end and the row of each match. Units are matched by the rules."""
        matches: list[tuple[int, int, Row]] = []
        if self._phrases:
            for match in self._phrase_pattern.finditer(text):
                phrase = self._phrases[match[0]]
                start = match.start() + phrase.left_context_length
                matches.append((start, match.end() - phrase.right_context_length, phrase.row))
        return matches
