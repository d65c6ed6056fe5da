"""Prefix keys: a summary of the text at a position, which selects the rules that could match there.

A key is the outline of one atom (a run of digits, a run of letters or one other character) and of the two
characters after it. An outline replaces each character by a representative of its class.
"""

import re
from functools import cache
from itertools import product
from typing import Final

_LETTER: Final = r"[^\W\d_²³¹¼-¾⁰-₉⅐-ↈ①-⓿❶-➓]"
ATOM_PATTERN: Final = re.compile(rf"[0-9]+|{_LETTER}+|[^ \n]")
_LETTER_PATTERN: Final = re.compile(_LETTER)

DIGIT: Final = "0"
UPPER: Final = "A"
LOWER: Final = "a"
_ENCLOSING: Final = "("
_OTHER: Final = "#"
ENCLOSING_MARKS: Final = '()"„“;!?'
_SEPARATORS: Final = " .,:/-"  # each is a class of its own
SYMBOLS: Final = DIGIT + UPPER + LOWER + _SEPARATORS + _ENCLOSING + _OTHER

# A longer run has the same key as one of this length.
MAX_DIGIT_RUN: Final = 11
MAX_LETTER_RUN: Final = 2
FOLLOWING_LENGTH: Final = 2


def is_ascii_digit(character: str) -> bool:
    return ord("0") <= ord(character) <= ord("9")


def classify_character(character: str) -> str:
    if is_ascii_digit(character):
        return DIGIT
    if character in _SEPARATORS:
        return character
    if _LETTER_PATTERN.match(character):
        return UPPER if character.isupper() else LOWER
    return _ENCLOSING if character in ENCLOSING_MARKS else _OTHER


def extract_prefix(text: str, start: int, end: int) -> str:
    """Return the characters that decide the key of the atom `text[start:end]`. The text ends in spaces."""
    if is_ascii_digit(text[start]):
        atom = DIGIT * min(end - start, MAX_DIGIT_RUN)
    else:
        atom = text[start : min(end, start + MAX_LETTER_RUN)]
    following = text[end : end + FOLLOWING_LENGTH]
    return atom + (following if len(following) == FOLLOWING_LENGTH else following.ljust(FOLLOWING_LENGTH))


def list_atom_outlines() -> list[str]:
    digit_runs = [DIGIT * length for length in range(1, MAX_DIGIT_RUN + 1)]
    letter_runs = [
        "".join(run)
        for length in range(1, MAX_LETTER_RUN + 1)
        for run in product(UPPER + LOWER, repeat=length)
    ]
    return [*digit_runs, *letter_runs, *_SEPARATORS, _ENCLOSING, _OTHER]


@cache
def get_key_indexes() -> dict[str, int]:
    """Return every key, with its bit in a rule's prefix filter."""
    parts = product(list_atom_outlines(), *[SYMBOLS] * FOLLOWING_LENGTH)
    keys = dict.fromkeys(map("".join, parts))
    return dict(zip(keys, range(len(keys))))


def get_key_index(prefix: str) -> int:
    return get_key_indexes()["".join([classify_character(character) for character in prefix])]
