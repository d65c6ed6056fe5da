"""Finds the phrases in a corpus that an abbreviation could be a shortening of."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

_MAX_CANDIDATES = 200  # for each segmentation of an abbreviation
_MIN_DELETED_LETTERS = 2

type Phrase = tuple[str, ...]


class EditContext(NamedTuple):
    letter: str
    is_previous_kept: bool


class LetterEdit(NamedTuple):
    """The decision to keep or delete one letter of a word."""

    context: EditContext
    is_kept: bool


class Candidate(NamedTuple):
    phrase: Phrase
    frequency: int
    edits: list[LetterEdit]

    @property
    def text(self) -> str:
        return " ".join(self.phrase)


def _align_letters(abbreviation: str, word: str) -> list[LetterEdit] | None:
    """Return the edits that shorten `word` to `abbreviation`, or None if none do.

    The two share their initial. Neither it nor the letters after the last kept one need an edit.
    """
    edits = []
    kept_count = 1
    is_previous_kept = True
    for letter in word[1:]:
        if kept_count == len(abbreviation):
            break
        is_kept = letter == abbreviation[kept_count]
        edits.append(LetterEdit(EditContext(letter, is_previous_kept), is_kept))
        if is_kept:
            kept_count += 1
        is_previous_kept = is_kept
    return edits if kept_count == len(abbreviation) else None


def _align_phrase(parts: Sequence[str], phrase: Phrase) -> list[LetterEdit] | None:
    """Return the edits that shorten each word of `phrase` to its one of `parts`, or None if none do."""
    if len("".join(phrase)) - len("".join(parts)) < _MIN_DELETED_LETTERS:
        return None
    edits = []
    for part, word in zip(parts, phrase, strict=True):
        word_edits = _align_letters(part, word)
        if word_edits is None:
            return None
        edits += word_edits
    return edits


def find_candidates(tokens: Sequence[str], abbreviations: Iterable[str]) -> dict[str, list[Candidate]]:
    """Return the most frequent matching phrases of `tokens` for each abbreviation.

    The dotted parts of an abbreviation stand for one word each (t.d.), or together for one word (s.l.).
    """
    # One character for each token, so that a string search finds the phrases with given initials.
    token_initials = "".join(token[0] if token.isalpha() else " " for token in tokens)

    @cache
    def count_phrases(initials: str) -> list[tuple[Phrase, int]]:
        starts = (match.start() for match in re.finditer(f"(?={initials})", token_initials))
        return Counter(tuple(tokens[start : start + len(initials)]) for start in starts).most_common()

    def generate_candidates(parts: Sequence[str]) -> Iterator[Candidate]:
        for phrase, frequency in count_phrases("".join(part[0] for part in parts)):
            if (edits := _align_phrase(parts, phrase)) is not None:
                yield Candidate(phrase, frequency, edits)

    candidates = {}
    for abbreviation in abbreviations:
        parts = abbreviation.split(".")
        candidates[abbreviation] = list(islice(generate_candidates(parts), _MAX_CANDIDATES))
        if len(parts) > 1:
            candidates[abbreviation] += islice(generate_candidates(["".join(parts)]), _MAX_CANDIDATES)
    return candidates
