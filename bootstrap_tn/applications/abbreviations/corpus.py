"""Tokenizes a corpus, and detects its abbreviations."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from bootstrap_tn.morphology.analyzer import MorphologicalAnalyzer
from bootstrap_tn.text.unicode import normalize_unicode

_NUMBER_TOKEN = "0"
_PERIOD = "."
_MAX_TOKEN_COUNT = 5_000_000  # reading more of a corpus costs time and gains little
_MIN_LETTER_COUNT = 2
_MAX_LETTER_COUNT = 8
_MAX_UNMARKED_LETTER_COUNT = 4  # a longer unknown word with no mid-sentence period may be a misspelling
_MIN_MARKED_COUNT = 2
_TOKEN_PATTERN = re.compile(
    r"""
    \d+(?:[,.:/]\d+)*\.?                        # a number
    | [^\W\d_]+(?:\.[^\W\d_]{1,5}(?=\.))*\.?    # a word, with any inner and final periods
    | [^\s"„“”]                                 # any other character but a quotation mark
    """,
    re.VERBOSE,
)


@dataclass
class Corpus:
    # In lower case, between two periods. An abbreviation ends in a period, however it was written.
    tokens: list[str] = field(default_factory=lambda: [_PERIOD])
    # The token indexes of each abbreviation, which is keyed without its final period.
    occurrences: dict[str, list[int]] = field(default_factory=dict)
    # How often each abbreviation is written with its final period, and without it.
    spelling_counts: Counter[str] = field(default_factory=Counter)

    def count_after_number(self, token_indexes: Iterable[int]) -> int:
        return sum(self.tokens[index - 1] == _NUMBER_TOKEN for index in token_indexes)


def _is_abbreviation(token: str, next_token: str, analyzer: MorphologicalAnalyzer) -> bool:
    letters = token.replace(_PERIOD, "")
    if not (
        letters.isalpha() and letters.islower() and _MIN_LETTER_COUNT <= len(letters) <= _MAX_LETTER_COUNT
    ):
        return False
    if token.count(_PERIOD) > 1:
        return True
    sentence_continues = next_token[:1].islower() or next_token[:1].isdecimal()
    is_marked = token.endswith(_PERIOD) and sentence_continues
    if not is_marked and len(letters) > _MAX_UNMARKED_LETTER_COUNT:
        return False
    return not analyzer.has_word_class(letters, "word")


def tokenize_corpus(paragraphs: Iterable[str], analyzer: MorphologicalAnalyzer) -> Corpus:
    corpus = Corpus()
    tokens = corpus.tokens
    for paragraph in paragraphs:
        for token, next_token in pairwise([*_TOKEN_PATTERN.findall(normalize_unicode(paragraph)), ""]):
            if token[0].isdecimal():
                tokens.append(_NUMBER_TOKEN)
            elif _is_abbreviation(token, next_token, analyzer):
                abbreviation = token.rstrip(_PERIOD)
                corpus.occurrences.setdefault(abbreviation, []).append(len(tokens))
                corpus.spelling_counts[token] += 1
                tokens.append(abbreviation + _PERIOD)
            elif token.endswith(_PERIOD) and token != _PERIOD:
                tokens += [token.removesuffix(_PERIOD).lower(), _PERIOD]
            else:
                tokens.append(token.lower())
        if tokens[-1] != _PERIOD:
            tokens.append(_PERIOD)
        if len(tokens) > _MAX_TOKEN_COUNT:
            break
    return corpus


def select_recurring_abbreviations(corpus: Corpus) -> list[str]:
    """Return those that recur and mostly have a period or follow a number, unlike short foreign words."""
    selected = []
    for abbreviation, indexes in corpus.occurrences.items():
        if _PERIOD in abbreviation:
            marked_count = len(indexes)
        else:
            marked_count = max(
                corpus.count_after_number(indexes), corpus.spelling_counts[abbreviation + _PERIOD]
            )
        if marked_count >= max(_MIN_MARKED_COUNT, len(indexes) / 2):
            selected.append(abbreviation)
    return selected
