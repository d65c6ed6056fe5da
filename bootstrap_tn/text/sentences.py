"""Patterns for sentence boundaries. The language decides whether a period belongs to an abbreviation."""

import re

_CAPITAL = "[A-ZÀ-ÖØ-Þ]"
_CLOSING_MARKS = r"[\"”“’)\]]{0,3}"
_SENTENCE_START = rf"[„\"(]?{_CAPITAL}(?!{_CAPITAL}{{2}})"  # a capital that does not start an acronym

# Matches after a period that can end a sentence: the text ends there, or a new sentence starts.
SENTENCE_END_LOOKAHEAD = rf"{_CLOSING_MARKS}(?:\s*+\Z|\s++(?={_SENTENCE_START}))"
SENTENCE_END_PATTERN = re.compile(rf"[.!?]{SENTENCE_END_LOOKAHEAD}")

_AFTER_LOWERCASE_WORD = r"(?<=[a-zß-ÿ]{2}.)"
_AFTER_EXCLAMATION_OR_QUESTION = r"(?<=[!?])"
_BETWEEN_YEAR_AND_CAPITAL = rf"(?<=[ -]\d{{4}}\.)(?= {_CAPITAL})"
# Matches after a `.`, `!` or `?` that cannot be part of a number, and that a space follows.
UNAMBIGUOUS_SENTENCE_END = (
    rf"(?:{_AFTER_LOWERCASE_WORD}|{_AFTER_EXCLAMATION_OR_QUESTION}|{_BETWEEN_YEAR_AND_CAPITAL})"
    rf"{_CLOSING_MARKS}(?=[ \t])"
)
