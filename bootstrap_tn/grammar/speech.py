"""Spoken text: its number words, which readings count as equal, and number names on request."""

import operator
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.numbers import MAX_DIGIT_COUNT, NumberVerbalizer
from bootstrap_tn.grammar.schema import SpeechSpec
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.morphology.inflection import Inflection

Words = tuple[str, ...]

_MAX_NUMBER_WORDS = 48
_MIN_COMPOUND_HEAD_LENGTH = 3
_TAG_PATTERN = re.compile(r"<[^<>]*>")
_WORD_PATTERN = re.compile(r"[^\W_]+")
_SOFT_HYPHEN = "\u00ad"


class NumberWord(NamedTuple):
    transducer: str  # the column of `numbers.tsv` that has it: cardinal, ordinal ...
    value: int
    form_mask: int  # one bit for each of `Inflection.forms`


def _collect_number_words(tables: Tables, inflection: Inflection) -> dict[str, NumberWord]:
    """A word that is in several columns of a row belongs to the leftmost."""
    number_words: dict[str, NumberWord] = {}
    filler = inflection.get_filler(tuple(inflection.forms))
    scale_rows = [{"value": str(10 ** int(row["zeros"])), **row} for row in tables.get_rows("scales")]
    for row in (*tables.get_rows("numbers"), *scale_rows):
        for column, template in reversed(row.items()):
            if not template or column in ("value", "zeros", *inflection.features):
                continue
            transducer = column.partition("_")[0]
            for form_index, word in enumerate(filler.fill_slots(template)):
                earlier = number_words.get(word)
                form_mask = earlier.form_mask if earlier and earlier.transducer == transducer else 0
                number_words[word] = NumberWord(transducer, int(row["value"]), form_mask | 1 << form_index)
    return number_words


def _remove_last_group(match: re.Match[str]) -> str:
    """Remove the group that ends the match, or the whole match if it has no group."""
    return match[0].removesuffix(match[match.lastindex or 0])


class SpokenForms:
    def __init__(
        self, tables: Tables, spec: SpeechSpec, inflection: Inflection, number_verbalizer: NumberVerbalizer
    ) -> None:
        self.spec = spec
        self.inflection = inflection
        self.number_verbalizer = number_verbalizer
        spellings = tables.get_rows("spellings")
        self._standard_words = {
            row["variant"]: row["standard"] for row in spellings if row["scope"] == "word"
        }
        self._standard_parts = {
            row["variant"]: row["standard"] for row in spellings if row["scope"] == "part"
        }
        self._optional_patterns = list(map(re.compile, spec.optional_patterns))
        self.number_words = _collect_number_words(tables, inflection)
        self.lemmas = {
            word: lemma for lemma, paradigm in inflection.paradigms.items() for word in paradigm.values()
        }
        self.canonicalize = lru_cache(100_000)(self._canonicalize)

    def split_words(self, text: str) -> Words:
        """Return the lower-case words of `text` in their standard spellings, without markup."""
        text = unicodedata.normalize("NFC", _TAG_PATTERN.sub(" ", text)).lower().replace(_SOFT_HYPHEN, "")
        for variant, standard in self._standard_parts.items():
            text = text.replace(variant, standard)
        return tuple([self._standard_words.get(word, word) for word in _WORD_PATTERN.findall(text)])

    def standardize_word(self, word: str) -> str:
        return self._standard_words.get(word, word)

    def _remove_optional_words(self, words: Sequence[str]) -> list[str]:
        text = " ".join(words)
        for pattern in self._optional_patterns:
            text = pattern.sub(_remove_last_group, text)
        return text.split()

    def _canonicalize(self, words: Words) -> str:
        """Return one string for all the ways to say a reading that count as equal."""
        return "".join(self._remove_optional_words(words))

    def _lemmatize_word(self, word: str) -> str | NumberWord:
        if word in self.number_words:
            return self.number_words[word]._replace(form_mask=0)
        for head_start in range(max(1, len(word) - _MIN_COMPOUND_HEAD_LENGTH + 1)):
            if word[head_start:] in self.lemmas:
                return word[:head_start] + self.lemmas[word[head_start:]]
        return word

    def lemmatize_reading(self, words: Sequence[str]) -> list[str | NumberWord]:
        """Return a value that is equal for readings that differ only in inflection."""
        return list(map(self._lemmatize_word, self._remove_optional_words(words)))

    def get_unchanged_readings(self, token: str) -> list[list[Words]]:
        """Return the accepted readings of each word of a token that is outside any span."""
        words = self.split_words(token)
        if self.spec.address_pattern and re.search(self.spec.address_pattern, token):
            return [[(word,), (self.spec.address_dot, word)] for word in words]
        return [[(word,)] for word in words]

    def is_inflected_number(self, written: str) -> bool:
        """Return whether `written` is one of the numbers whose error rate is reported separately."""
        return bool(self.spec.inflected_pattern and re.fullmatch(self.spec.inflected_pattern, written))

    def parse_numbers_at(self, words: Sequence[str], start: int, transducer: str) -> list[tuple[str, int]]:
        """Return the digits and the end index of each number name at `start`, longest first."""
        joiner = self.spec.joiner
        run_end = start
        limit = min(len(words), start + _MAX_NUMBER_WORDS)
        while run_end < limit and (
            words[run_end] in self.number_words or (run_end > start and words[run_end] == joiner)
        ):
            run_end += 1
        parse_number = self.number_verbalizer.parse_number
        return [
            (digits, end)
            for end in range(run_end, start, -1)
            if words[end - 1] != joiner and (digits := parse_number(transducer, " ".join(words[start:end])))
        ]

    def _resolve_alias(self, feature: str, alias: str) -> str:
        aliases = self.inflection.value_aliases
        resolved = aliases.get(str(alias).lower())
        if resolved and resolved.feature == feature:
            return resolved.value
        first_aliases: dict[str, str] = {}
        for name, candidate in aliases.items():
            if candidate.feature == feature:
                first_aliases.setdefault(candidate.value, name)
        raise InputError(f"unknown {feature} {alias!r}; use one of {', '.join(first_aliases.values())}")

    def spell_number(self, value: int, ordinal: bool, **features: str) -> str:
        """Return the name of `value` in the form that `features` gives, by any alias of each value."""
        form = tuple(self._resolve_alias(feature, features[feature]) for feature in self.inflection.features)
        value = operator.index(value)
        template = None
        if abs(value) < 10**MAX_DIGIT_COUNT and not (ordinal and value < 0):
            template = self.number_verbalizer.verbalize("ordinal" if ordinal else "cardinal", str(abs(value)))
        if not template:
            raise InputError(f"value is out of range; give {self.spec.supported_numbers}")
        name = self.inflection.fill_slots(template, form)
        return f"{self.spec.minus} {name}" if value < 0 else name
