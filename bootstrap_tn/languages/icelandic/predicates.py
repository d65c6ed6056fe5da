"""The word classes that are computed from an analysis, for the grammar's conditions and the applications."""

import re
from collections.abc import Callable, Mapping
from typing import Final

from bootstrap_tn.grammar.speech import NumberWord
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.languages.icelandic import word_classes
from bootstrap_tn.languages.icelandic.bin import get_bin_database
from bootstrap_tn.languages.icelandic.forms import PLURAL_MASK, SINGULAR_MASK
from bootstrap_tn.languages.icelandic.noun_classes import NounClasses
from bootstrap_tn.languages.icelandic.paradigms import look_up_bin_paradigm
from bootstrap_tn.languages.icelandic.word import Word

_MIN_SCALE_VALUE: Final = 10**6
_MAX_SPELLED_ACRONYM_LENGTH: Final = 6
_MIN_PRONOUNCED_ACRONYM_LENGTH: Final = 4
_MIN_UPPERCASE_NAME_LENGTH: Final = 3

_VOWEL: Final = "[AÁEÉIÍOÓUÚYÝÆÖ]"
_CONSONANT: Final = "[^AÁEÉIÍOÓUÚYÝÆÖ]"
_ONSET: Final = f"(?:S?{_CONSONANT}[LRJV]?|S[KTPMN]|CH|TH|SH|H[NLR])?"
_NUCLEUS: Final = _VOWEL + "{1,2}"
_MEDIAL_CLUSTER: Final = _CONSONANT + "{1,3}"
_CODA: Final = f"(?:[LRNS]?{_CONSONANT}S?)?"
_SYLLABLES_PATTERN: Final = re.compile(f"{_ONSET}(?:{_NUCLEUS}{_MEDIAL_CLUSTER})*{_NUCLEUS}{_CODA}")


class WordPredicates:
    """Some predicates test only the spelling, which saves the analysis of a non-word."""

    def __init__(
        self,
        tables: Tables,
        noun_classes: NounClasses,
        number_words: Mapping[str, NumberWord],
        analyze_word: Callable[[str], Word],
    ) -> None:
        self._word_lists = tables.word_classes
        self._noun_classes = noun_classes
        self._number_words = number_words
        self._analyze_word = analyze_word
        self._database = get_bin_database()
        self._text_predicates: dict[str, Callable[[str], bool]] = {
            "numeral": self._is_number_word,
            "scale": self._is_scale_word,
            "place": self._is_only_capitalized,
            "listed": self._is_in_bin,
            "word": self._database.has_ordinary_word,
            "shortenable": self._is_abbreviable,
            "pronounced": self._is_pronounced_acronym,
            "in_capitals": self._is_uppercased_word,
        }
        self._analysis_predicates: dict[str, Callable[[Word], bool]] = {
            "plural": self._is_plural_noun,
            "singular": self._is_singular_noun,
            "capital_noun": self._is_capitalized_noun,
            "currency": self._is_currency,
            "indivisible": self._is_indivisible_noun,
            "declinable": self._is_declinable_noun,
        }

    def get_class_names(self) -> frozenset[str]:
        return word_classes.LEXICAL_CLASSES.union(self._text_predicates, self._analysis_predicates)

    def has_word_class(self, text: str, class_name: str) -> bool:
        """`class_name` names a predicate or a value of `Word.word_class`."""
        if (text_predicate := self._text_predicates.get(class_name)) is not None:
            return text_predicate(text)
        word = self._analyze_word(text)
        if (analysis_predicate := self._analysis_predicates.get(class_name)) is not None:
            return analysis_predicate(word)
        return word.word_class == class_name

    def _is_number_word(self, text: str) -> bool:
        return text.lower() in self._number_words

    def _is_scale_word(self, text: str) -> bool:
        number_word = self._number_words.get(text.lower())
        return number_word is not None and number_word.value >= _MIN_SCALE_VALUE

    def _is_only_capitalized(self, text: str) -> bool:
        return self._database.has_word_form(text) and not self._database.has_word_form(text.lower())

    def _is_in_bin(self, text: str) -> bool:
        return self._database.has_word_form(text) or self._database.has_word_form(text.capitalize())

    def _is_abbreviable(self, text: str) -> bool:
        if not self._database.has_ordinary_word(text):
            return False
        word = self._analyze_word(text)
        return not word.verb_form or word.lemma in self._noun_classes.measures

    def _is_pronounced_acronym(self, text: str) -> bool:
        if text in self._word_lists["said_as_word"]:
            return True
        if text in self._word_lists["spelled"] or len(text) < _MIN_PRONOUNCED_ACRONYM_LENGTH:
            return False
        return len(text) > _MAX_SPELLED_ACRONYM_LENGTH or bool(_SYLLABLES_PATTERN.fullmatch(text))

    def _is_uppercased_word(self, text: str) -> bool:
        if text in self._word_lists["spelled"]:
            return False
        if self._database.has_ordinary_word(text.lower()):
            return True
        return len(text) >= _MIN_UPPERCASE_NAME_LENGTH and self._database.has_ordinary_word(text.title())

    def _is_plural_noun(self, word: Word) -> bool:
        """A measure noun counts even if it can also be singular."""
        if word.word_class != word_classes.NOUN or not word.noun_mask & PLURAL_MASK:
            return False
        return not word.noun_mask & SINGULAR_MASK or word.lemma in self._noun_classes.measures

    def _is_singular_noun(self, word: Word) -> bool:
        """A noun that usually follows an ordinal counts even if it can also be plural."""
        if not word.noun_mask & SINGULAR_MASK:
            return False
        return not word.noun_mask & PLURAL_MASK or word.lemma in self._word_lists["ordinal_noun"]

    def _is_capitalized_noun(self, word: Word) -> bool:
        return (
            word.word_class in (word_classes.CAPITALIZED_NOUN, word_classes.PROPER_NAME)
            and word.noun_mask != 0
            and not word.verb_form
        )

    def _is_currency(self, word: Word) -> bool:
        return word.lemma in self._word_lists["currency"]

    def _is_indivisible_noun(self, word: Word) -> bool:
        """Return whether the noun is counted only in whole numbers."""
        return (
            word.word_class == word_classes.NOUN
            and word.lemma not in self._word_lists["divisible"]
            and word.lemma not in self._noun_classes.units
        )

    def _is_declinable_noun(self, word: Word) -> bool:
        return word.word_class == word_classes.NOUN and bool(look_up_bin_paradigm(word.lemma))
