"""The Icelandic morphological analyzer. It merges a word's BÍN entries, and uses no context."""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Final

from bootstrap_tn.grammar.precomputed import PrecomputedTable, write_precomputed_table
from bootstrap_tn.grammar.speech import NumberWord
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.languages.icelandic import word_classes
from bootstrap_tn.languages.icelandic.bin import (
    ADJECTIVE_CATEGORY,
    BIN_GENDERS,
    BinEntry,
    get_bin_database,
    parse_form_bit,
)
from bootstrap_tn.languages.icelandic.forms import MASCULINE_MASK, MASCULINE_SINGULAR_MASK
from bootstrap_tn.languages.icelandic.noun_classes import NounClasses
from bootstrap_tn.languages.icelandic.predicates import WordPredicates
from bootstrap_tn.languages.icelandic.word import Word, decode_word_record, encode_word_record
from bootstrap_tn.morphology.analyzer import ADJECTIVE, NOUN, LexicalEntry
from bootstrap_tn.storage.checksums import compute_code_checksum

PRECOMPUTED_FILE: Final = "frequent.marisa"
_ANALYSIS_MODULES: Final = ("analyzer", "bin", "forms", "word", "word_classes")

# BÍN's categories, subcategories and tags.
_MODIFIER_CATEGORIES: Final = frozenset({ADJECTIVE_CATEGORY, "fn", "gr"})  # with pronouns and the article
_VERB_CATEGORY: Final = "so"
_CLOSED_CLASS_BY_CATEGORY: Final = {
    "fs": word_classes.PARTICLE,
    "st": word_classes.FUNCTION_WORD,
    "nhm": word_classes.FUNCTION_WORD,
    "pfn": word_classes.PRONOUN,
}
_GIVEN_NAME_SUBCATEGORIES: Final = frozenset({"ism", "erm"})
_DEFINITE_TAG: Final = "gr"
_PAST_PARTICIPLE_TAG: Final = "LHÞT"
_IMPERSONAL_TAG: Final = "OP"
_THIRD_PERSON_SINGULAR_TAG: Final = "3P-ET"
_VERB_FORM_BY_TAG: Final = {  # the first that a word has is taken as the most likely
    "NH": word_classes.INFINITIVE,
    "SAGNB": word_classes.SUPINE,
    "3P-FT": word_classes.THIRD_PERSON_PLURAL,
    _THIRD_PERSON_SINGULAR_TAG: word_classes.THIRD_PERSON_SINGULAR,
    "P-": word_classes.FIRST_OR_SECOND_PERSON,
}

# The lists in `words.tsv` that override BÍN. Each of the first three is named for its word class.
_OVERRIDING_CLASSES: Final = (word_classes.COPULA, word_classes.CONJUNCTION, word_classes.PREPOSITION)
_VERB_LIST: Final = "verb"
_FUNCTION_WORD_LIST: Final = "function"
_INDECLINABLE_MASCULINE_LIST: Final = "any_masculine"

_NOMINAL_CLASSES: Final = frozenset(
    {word_classes.NOUN, word_classes.CAPITALIZED_NOUN, word_classes.GIVEN_NAME, word_classes.ADJECTIVE}
)
_MAX_LETTER_SEQUENCE_LENGTH: Final = 3  # a longer string is taken for a word, even if BÍN lacks it
_MIN_COMPOUND_MODIFIER_LENGTH: Final = 3
_MIN_COMPOUND_HEAD_LENGTH: Final = 4  # shorter suffixes match by chance
_MAX_COMPOUND_LENGTH: Final = 40
_CACHE_SIZE: Final = 8192
_VERIFIED_WORD_STEP: Final = 40  # one precomputed word in this many is analyzed again


class _MergedEntries:
    """The union of one word form's BÍN entries. Of several lemmas, one in `preferred_lemmas` is chosen."""

    def __init__(self, entries: list[BinEntry], preferred_lemmas: set[str]) -> None:
        self.noun_mask = 0
        self.given_name_mask = 0
        self.adjective_mask = 0
        self.lemma = ""
        self.closed_class = ""
        self.is_participle = False
        self.is_always_definite = True
        verb_tags = ""
        for lemma, _, category, subcategory, _, tag in entries:
            is_participle = tag.startswith(_PAST_PARTICIPLE_TAG)
            self.is_participle = self.is_participle or is_participle
            if category in BIN_GENDERS:
                self._add_noun_entry(category, subcategory, tag)
                if not self.lemma or lemma in preferred_lemmas:
                    self.lemma = lemma
            elif category in _MODIFIER_CATEGORIES or is_participle:
                self.adjective_mask |= parse_form_bit(category, tag)
            elif category == _VERB_CATEGORY:
                # An impersonal verb is third person singular, whatever its subject.
                verb_tags += _THIRD_PERSON_SINGULAR_TAG if tag.startswith(_IMPERSONAL_TAG) else tag
            elif category in _CLOSED_CLASS_BY_CATEGORY and self.closed_class != word_classes.PARTICLE:
                self.closed_class = _CLOSED_CLASS_BY_CATEGORY[category]
        self.verb_form = _select_verb_form(verb_tags) if verb_tags else ""

    def _add_noun_entry(self, category: str, subcategory: str, tag: str) -> None:
        form_bit = parse_form_bit(category, tag)
        self.noun_mask |= form_bit
        if subcategory in _GIVEN_NAME_SUBCATEGORIES:
            self.given_name_mask |= form_bit
        if _DEFINITE_TAG not in tag:
            self.is_always_definite = False

    def select_open_class(self) -> str:
        if self.noun_mask:
            return word_classes.NOUN
        if self.verb_form:
            return word_classes.VERB
        if self.is_participle:
            return word_classes.PARTICIPLE
        return word_classes.ADJECTIVE if self.adjective_mask else word_classes.FUNCTION_WORD


def _select_verb_form(verb_tags: str) -> str:
    for tag, verb_form in _VERB_FORM_BY_TAG.items():
        if tag in verb_tags:
            return verb_form
    return ""


class BinAnalyzer:
    """Implements `MorphologicalAnalyzer`. The analyses of frequent words are read from `precomputed`."""

    def __init__(self, tables: Tables, number_words: Mapping[str, NumberWord]) -> None:
        self.noun_classes = NounClasses(tables)
        self._word_lists = tables.word_classes
        self._number_words = number_words
        self._class_overrides = {
            word: name for name in _OVERRIDING_CLASSES for word in self._word_lists[name]
        }
        self._source_checksum = _compute_source_checksum(self.noun_classes, self._word_lists)
        self.precomputed = PrecomputedTable(tables.directory / PRECOMPUTED_FILE, self._source_checksum)
        self._database = get_bin_database()
        self.analyze_word: Callable[[str], Word] = lru_cache(_CACHE_SIZE)(self._read_or_compute_analysis)
        self._predicates = WordPredicates(tables, self.noun_classes, number_words, self.analyze_word)
        self._has_word_class: Callable[[str, str], bool] = lru_cache(_CACHE_SIZE)(self._test_word_classes)

    def look_up_word(self, word: str) -> LexicalEntry:
        analysis = self.analyze_word(word)
        number_word = self._number_words.get(word.lower())
        modifier_mask = number_word.form_mask if number_word else analysis.adjective_mask
        form_mask = analysis.noun_mask | analysis.adjective_mask
        network_features = (
            f"kind:{analysis.word_class}:{analysis.verb_form}:{analysis.is_definite}",
            f"noun:{analysis.noun_mask:x}",
            f"adjective:{modifier_mask:x}",
        )
        part_of_speech = ""
        if (
            form_mask
            and analysis.word_class in _NOMINAL_CLASSES
            and not analysis.verb_form
            and not number_word
            and word.lower() not in self.noun_classes.months
        ):
            part_of_speech = ADJECTIVE if analysis.adjective_mask else NOUN
        lemma = self.noun_classes.remove_unit_prefix(analysis.lemma)
        return LexicalEntry(part_of_speech, lemma, form_mask, network_features)

    def get_lemma(self, word: str) -> str:
        return self.analyze_word(word).lemma

    def has_word_class(self, word: str, word_classes: str) -> bool:
        return self._has_word_class(word, word_classes)

    def get_word_class_names(self) -> Collection[str]:
        return self._predicates.get_class_names()

    def _test_word_classes(self, text: str, class_names: str) -> bool:
        return any(self._predicates.has_word_class(text, name) for name in class_names.split())

    def has_stale_analyses(self) -> bool:
        """Also recompute a sample, which detects a change to BÍN."""
        if self.precomputed.is_stale:
            return True
        return any(
            self.precomputed.get(text) != encode_word_record(text, self.compute_analysis(text))
            for text in self.precomputed.list_keys()[::_VERIFIED_WORD_STEP]
        )

    def write_precomputed_analyses(self, texts: Iterable[str]) -> None:
        records = [(text, encode_word_record(text, self.compute_analysis(text))) for text in texts]
        write_precomputed_table(self.precomputed.path, self._source_checksum, records)

    def _read_or_compute_analysis(self, text: str) -> Word:
        record = self.precomputed.get(text) if text.isalpha() else None
        return decode_word_record(text, record) if record else self.compute_analysis(text)

    def compute_analysis(self, text: str) -> Word:
        """Analyze `text` with BÍN, bypassing the cache and the precomputed table."""
        lowercase = text.lower()
        if lowercase in self.noun_classes.months:
            return Word(word_classes.NOUN, MASCULINE_SINGULAR_MASK, lemma=lowercase)
        if lowercase in self._word_lists[_INDECLINABLE_MASCULINE_LIST]:
            return Word(word_classes.NOUN, MASCULINE_MASK, lemma=lowercase)
        common_word = self._analyze_bin_entries(lowercase)
        if text == lowercase:
            return common_word or self._analyze_unlisted_word(text)
        if common_word and (
            lowercase in self._word_lists[_VERB_LIST] or common_word.word_class in word_classes.CLOSED_CLASSES
        ):
            return common_word
        if text.isupper():
            return self._analyze_uppercase_word(text, common_word)
        return self._analyze_capitalized_word(text, common_word)

    def _analyze_unlisted_word(self, text: str) -> Word:
        is_long = len(text) > _MAX_LETTER_SEQUENCE_LENGTH
        return self._analyze_compound(text) or Word(word_classes.UNKNOWN if is_long else word_classes.LETTERS)

    def _analyze_uppercase_word(self, text: str, common_word: Word | None) -> Word:
        lowercase = text.lower()
        if len(text) <= _MAX_LETTER_SEQUENCE_LENGTH and not self._database.has_ordinary_word(lowercase):
            return Word(word_classes.LETTERS)
        return common_word or self._analyze_compound(lowercase) or Word(word_classes.LETTERS)

    def _analyze_capitalized_word(self, text: str, common_word: Word | None) -> Word:
        """`common_word` is the analysis of `text` in lowercase, if BÍN lists that."""
        proper_name = self._analyze_bin_entries(text)
        if proper_name and proper_name.word_class == word_classes.GIVEN_NAME:
            return proper_name
        if common_word and not proper_name:
            return (
                common_word.reclassify(word_classes.CAPITALIZED_NOUN)
                if common_word.noun_mask
                else common_word
            )
        word = proper_name or self._analyze_compound(text.lower()) or Word(word_classes.PROPER_NAME)
        return word.reclassify(word_classes.PROPER_NAME, common_word.noun_mask if common_word else 0)

    def _analyze_compound(self, text: str) -> Word | None:
        """A compound inflects as its head, which is taken to be its longest nominal suffix in BÍN."""
        last_start = min(len(text), _MAX_COMPOUND_LENGTH) - _MIN_COMPOUND_HEAD_LENGTH
        for start in range(_MIN_COMPOUND_MODIFIER_LENGTH, last_start + 1):
            head = self._analyze_bin_entries(text[start:])
            if head and (head.noun_mask or head.adjective_mask):
                word_class = word_classes.NOUN if head.noun_mask else word_classes.ADJECTIVE
                return Word(
                    word_class, head.noun_mask, head.adjective_mask, head.lemma, is_definite=head.is_definite
                )
        return None

    def _analyze_bin_entries(self, text: str) -> Word | None:
        """Return None if BÍN does not list `text` in exactly this capitalization."""
        entries = self._database.look_up_entries(text)
        if not entries:
            return None
        merged = _MergedEntries(entries, self.noun_classes.measures)
        if text in self._word_lists[_VERB_LIST]:
            return Word(word_classes.VERB, verb_form=merged.verb_form)
        closed_class = self._class_overrides.get(text) or merged.closed_class
        if closed_class == word_classes.COPULA:
            return Word(word_classes.COPULA, verb_form=word_classes.COPULA)
        if closed_class:
            return Word(closed_class)
        if text in self._word_lists[_FUNCTION_WORD_LIST]:
            return Word(word_classes.FUNCTION_WORD)
        if merged.given_name_mask:
            return Word(word_classes.GIVEN_NAME, merged.given_name_mask)
        return Word(
            merged.select_open_class(),
            merged.noun_mask,
            merged.adjective_mask,
            merged.lemma,
            merged.verb_form,
            is_definite=merged.is_always_definite and merged.noun_mask != 0,
        )


def _compute_source_checksum(noun_classes: NounClasses, word_lists: Mapping[str, frozenset[str]]) -> int:
    """Return a checksum of every word list and module on which an analysis depends."""
    sources = [sorted(noun_classes.months), sorted(noun_classes.measures)]
    list_names = [*_OVERRIDING_CLASSES, _VERB_LIST, _FUNCTION_WORD_LIST, _INDECLINABLE_MASCULINE_LIST]
    sources += [sorted(word_lists[name]) for name in list_names]
    code_checksum = compute_code_checksum([f"languages.icelandic.{name}" for name in _ANALYSIS_MODULES])
    return zlib.crc32(repr(sources).encode(), code_checksum)
