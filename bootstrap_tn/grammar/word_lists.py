"""Word lists: selections of a table's rows, which map spellings to readings."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Final, NamedTuple

from bootstrap_tn.grammar.attributes import ATTRIBUTE_COLUMNS, Attributes
from bootstrap_tn.grammar.rules import Verbalization
from bootstrap_tn.grammar.schema import WordListSpec
from bootstrap_tn.grammar.tables import Row, Tables
from bootstrap_tn.morphology.analyzer import ADJECTIVE, NOUN
from bootstrap_tn.morphology.inflection import SLOT_PATTERN, Inflection

_MIN_HEADLINE_LETTERS: Final = 3  # fewer capitals are initials
_MARK_BEFORE_LETTER: Final = re.compile(r"([.°º˚])(?=[^\W\d])")


class ListEntry(NamedTuple):
    row: Row
    spoken: str


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def _remove_final_period(spelling: str) -> str:
    return spelling.removesuffix(".") if spelling.count(".") > 1 else spelling


def _insert_spaces(spelling: str) -> str:
    return _MARK_BEFORE_LETTER.sub(r"\1 ", spelling)


def _convert_to_headline(spelling: str) -> str:
    return spelling.upper() if sum(map(str.isalpha, spelling)) >= _MIN_HEADLINE_LETTERS else spelling


_SPELLING_VARIANTS: Final[dict[str, Callable[[str], str]]] = {
    "no_final_period": _remove_final_period,
    "spaced": _insert_spaces,
    "capitalized": capitalize_first,
    "headline": _convert_to_headline,
    "upper": str.upper,
}


def _is_selected(row: Row, spec: WordListSpec) -> bool:
    is_included = all(row.get(column, "") in values for column, values in spec.include.items())
    return is_included and not any(row.get(column, "") in values for column, values in spec.exclude.items())


class WordLists:
    """`user_rows` has a lexicon's rows for some tables. They replace the rows of the same spelling."""

    def __init__(
        self,
        tables: Tables,
        specs: Mapping[str, WordListSpec],
        inflection: Inflection,
        user_rows: Mapping[str, Sequence[Row]],
    ) -> None:
        self.tables = tables
        self.specs = specs
        self.inflection = inflection
        self._user_rows = user_rows
        self.get_entries: Callable[[str], dict[str, list[ListEntry]]] = cache(self._build_entries)
        self.verbalize_spelling: Callable[[str, str], list[Verbalization]] = lru_cache(2048)(
            self._verbalize_spelling
        )

    def _select_rows(self, spec: WordListSpec) -> Iterator[tuple[str, Row]]:
        user_rows = self._user_rows.get(spec.table, ())
        replaced_spellings = {row["written"] for row in user_rows}
        for row in [*user_rows, *self.tables.get_rows(spec.table)]:
            if not _is_selected(row, spec):
                continue
            for cell in row.get(spec.written_column, "").split():
                spelling = cell if cell == "_" else cell.replace("_", " ")
                if spelling not in replaced_spellings or row in user_rows:
                    yield spelling, row

    def _build_entries(self, name: str) -> dict[str, list[ListEntry]]:
        """Return each spelling's entries. Several entries are competing readings."""
        spec = self.specs[name]
        entries: dict[str, list[ListEntry]] = {}
        for spelling, row in self._select_rows(spec):
            if spoken := row.get(spec.spoken_column):
                entries.setdefault(spelling, []).append(ListEntry(row, spoken))
        for variant in spec.spellings:
            respell = _SPELLING_VARIANTS[variant]
            respelled = {respell(spelling): originals for spelling, originals in entries.items()}
            for spelling, originals in respelled.items():
                if spelling in entries:
                    continue
                if respell is capitalize_first:
                    originals = [ListEntry(entry.row, capitalize_first(entry.spoken)) for entry in originals]
                entries[spelling] = originals
        return entries

    def get_spellings(self, name: str) -> Collection[str]:
        """`name` is a word list, or a class in `words.tsv`."""
        return self.get_entries(name) if name in self.specs else self.tables.word_classes[name]

    def _verbalize_spelling(self, name: str, spelling: str) -> list[Verbalization]:
        is_title_case = spelling[0].isupper() and spelling[1:].islower()
        verbalizations = []
        for row, spoken in self.get_entries(name).get(spelling, ()):
            # A slot's lemma cannot carry a capital, so the filled slot gets it.
            is_capitalized = is_title_case and spoken[0] == "{" and spelling.lower() in row["written"].split()
            verbalizations.append(self.verbalize_row(row, spoken, is_capitalized))
        return verbalizations

    def verbalize_row(self, row: Row, spoken: str, is_capitalized: bool = False) -> Verbalization:
        """The last noun among the slots of `spoken` is its head, and gives it its inherent features."""
        slots = SLOT_PATTERN.findall(spoken)
        nouns = [slot for slot in slots if "+" not in slot and self.inflection.get_inherent_features(slot)]
        values: dict[str, Any] = {"is_capitalized": is_capitalized or None}
        features: dict[str, str] = {}
        if nouns:
            values |= {"head": NOUN, "lemma": nouns[-1]}
            features |= self.inflection.get_inherent_features(nouns[-1])
        elif slots:
            values["head"] = ADJECTIVE
        values |= {column: row[column] for column in ATTRIBUTE_COLUMNS if row.get(column)}
        features |= {feature: row[feature] for feature in self.inflection.features if row.get(feature)}
        return Verbalization(spoken, Attributes(**values, features=features))
