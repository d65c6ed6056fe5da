"""The tokens that the models see around a span. An unambiguous abbreviation is replaced by its words."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Final

from bootstrap_tn.grammar.tagger import SpanTagger

SENTENCE_BOUNDARY: Final = "¶"  # also pads the context beyond the text
DASH: Final = "–"  # a hyphen between spaces, which joins no words
# In characters.
LEFT_CONTEXT_LENGTH: Final = 130
RIGHT_CONTEXT_LENGTH: Final = 60

_TOKEN_PATTERN: Final = re.compile(r"[^\W\d_]+(?:\.[^\W\d_]{1,5}(?=\.))*\.?|\d+(?:[,.:/]\d+)*\.?|[^\s*_`]")
_DIGIT_RUN_PATTERN: Final = re.compile(r"\d+")
_SENTENCE_END_MARKS: Final = frozenset(".!?")
_MAX_ORDINAL_LENGTH: Final = 3
_MAX_NUMBER_TOKEN_LENGTH: Final = 9
_MAX_CLOSING_MARKS: Final = 2  # quotation marks and brackets after a sentence's last mark


def _abstract_digits(match: re.Match[str]) -> str:
    """Keep only what bears on a number's neighbors: its length, and whether it is a year or ends in one."""
    digits = match[0]
    if len(digits) == 4 and "1000" <= digits < "2100":
        return "2000"
    is_singular = digits.endswith("1") and not digits.endswith("11")
    return "0" * (min(len(digits), 3) - 1) + ("1" if is_singular else "0")


def _tokenize_number(token: str) -> list[str]:
    number = token.removesuffix(".")
    may_be_ordinal = len(number) <= _MAX_ORDINAL_LENGTH and number.isdecimal()
    abstracted = _DIGIT_RUN_PATTERN.sub(_abstract_digits, token if may_be_ordinal else number)
    tokens = [abstracted[:_MAX_NUMBER_TOKEN_LENGTH]]
    if number != token and not may_be_ordinal:
        tokens.append(SENTENCE_BOUNDARY)
    return tokens


def truncate_at_boundary(tokens: list[str]) -> list[str]:
    return tokens[: tokens.index(SENTENCE_BOUNDARY)] if SENTENCE_BOUNDARY in tokens else tokens


def _collect_abbreviations(tagger: SpanTagger) -> set[str]:
    """Return the words whose period ends no sentence, without that period."""
    abbreviations = {
        spelling.removesuffix(".")
        for name in tagger.grammar.language.context.dotted_lists
        for spelling in tagger.word_lists.get_entries(name)
    }
    lexicon_words = [word for spelling in tagger.lexicon.list_spellings() for word in spelling.split()]
    return abbreviations | {word.rstrip(".") for word in lexicon_words if word.endswith(".")}


def _collect_expansions(tagger: SpanTagger) -> dict[str, str]:
    spec = tagger.grammar.language.context
    expansions = {
        spelling: entries[0].spoken
        for name in spec.expanded_lists
        for spelling, entries in tagger.word_lists.get_entries(name).items()
        if len(entries) == 1 and "{" not in entries[0].spoken
    }
    expansions.update(tagger.lexicon.expansions)
    # The models have not seen a user's governor, so a known one of the same case replaces it.
    for spelling, case in tagger.lexicon.governed_cases.items():
        expansions[spelling] = spec.governors.get(case, spelling)
    return expansions


class Tokenizer:
    """A chunk is a stretch of text between spaces."""

    def __init__(self, tagger: SpanTagger) -> None:
        self._abbreviations = _collect_abbreviations(tagger)
        self._expansions = _collect_expansions(tagger)
        self._get_chunk_tokens: Callable[[str], tuple[str, ...]] = lru_cache(8192)(self._tokenize_chunk)

    def _tokenize_chunk(self, chunk: str) -> tuple[str, ...]:
        if chunk == "-":
            return (DASH,)
        tokens: list[str] = []
        for token in _TOKEN_PATTERN.findall(chunk):
            if token[0].isdecimal():
                tokens += _tokenize_number(token)
            elif expansion := self._expansions.get(token):
                tokens += expansion.split()
            elif token in _SENTENCE_END_MARKS:
                tokens.append(SENTENCE_BOUNDARY)
            else:
                word = token.removesuffix(".")
                tokens.append(word)
                if word != token and not (word in self._abbreviations or len(word) == 1 or "." in word):
                    tokens.append(SENTENCE_BOUNDARY)
        return tuple(tokens)

    def tokenize(self, chunks: Iterable[str]) -> list[str]:
        tokens: list[str] = []
        for chunk in chunks:
            tokens += self._get_chunk_tokens(chunk)
        return tokens

    def get_context_tokens(self, text: str, start: int, end: int) -> tuple[list[str], list[str]]:
        """Return the tokens on each side of a span, nearest first, without a chunk that the window cuts."""
        left_chunks = text[max(0, start - LEFT_CONTEXT_LENGTH) : start].split()
        if start > LEFT_CONTEXT_LENGTH:
            left_chunks = left_chunks[1:]
        right_chunks = text[end : end + RIGHT_CONTEXT_LENGTH].split()
        if end + RIGHT_CONTEXT_LENGTH < len(text):
            right_chunks = right_chunks[:-1]
        return self.tokenize(left_chunks)[::-1], self.tokenize(right_chunks)

    def ends_sentence(self, chunk: str) -> bool:
        """Return whether the chunk's last mark ends a sentence, and not an abbreviation or an ordinal."""
        return SENTENCE_BOUNDARY in self._get_chunk_tokens(chunk)[-1 - _MAX_CLOSING_MARKS :]
