"""Unicode cleanup. The grammar matches a cleaned copy of the text, and the output is cut from the source."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from typing import Final

# Contents of character classes.
_INVISIBLE: Final = (
    "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff"  # soft hyphen, zero-width and direction marks
    "\ufe00-\ufe0f"  # variation selectors
    "\ue000-\uf8ff\U000f0000-\U0010ffff"  # private use
)
_SPACES: Final = "\u00a0\u2000-\u200a\u202f\u205f\u3000"
_DASHES: Final = "\u2010-\u2015\u2212\ufe58\ufe63\uff0d"
_SLASHES: Final = "\u2044\u2215"
LINE_BREAKS: Final = "\n\r\v\f\x85\u2028\u2029"

# Any character but tab, printable Latin-1 (without no-break space and soft hyphen) and curly quotes.
_MAY_NEED_CLEANING_PATTERN: Final = re.compile("[^\t -~¡-¬®-ÿ„“”]")
# Characters that are replaced one for one.
_VARIANT_PATTERN: Final = re.compile(rf"[{_SPACES}{LINE_BREAKS}{_DASHES}{_SLASHES}]|[^\D0-9]")
# Sequences that are composed or deleted. Two spaces between digits are kept: they separate table columns.
_REDUCIBLE_PATTERN: Final = re.compile(
    rf"[{_INVISIBLE}]+"
    r"|[^\W\d][\u0300-\u036f]{1,3}"  # a letter with combining accents
    r"|(?<=[^\d ] ) +"  # extra spaces after a non-digit
    r"|(?<=\d ) ++(?!\d)"  # extra spaces before a non-digit
    r"|(?<=  ) +"  # spaces after the second
)
_INVISIBLE_PATTERN: Final = re.compile(f"[{_INVISIBLE}]")


def _get_ascii_equivalent(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(int(character))
    if character.isspace():
        return " "
    return "/" if character in _SLASHES else "-"


class CleanedText:
    """`source` with ASCII dashes, spaces and digits, composed accents and no invisible characters."""

    def __init__(self, source: str) -> None:
        self.source = source
        # From offset `_shift_offsets[i]` of `text` onwards, source offsets are larger by `_shifts[i]`.
        self._shift_offsets = array("l", [0])
        self._shifts = array("l", [0])
        self.text = _REDUCIBLE_PATTERN.sub(
            self._reduce_match, _VARIANT_PATTERN.sub(_get_ascii_equivalent, source)
        )

    def _reduce_match(self, match: re.Match[str]) -> str:
        """Return the replacement for `match`, and record the shift in offsets that it causes."""
        original = match[0]
        replacement = ""
        if original[0].isalnum():
            replacement = unicodedata.normalize("NFC", original)[: len(original)]
        shift = self._shifts[-1] + len(original) - len(replacement)
        self._shifts.append(shift)
        self._shift_offsets.append(match.end() - shift)
        return replacement

    def get_source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the source offsets of `text[start:end]`, without trailing invisible characters."""
        start += self._shifts[bisect_right(self._shift_offsets, start) - 1]
        end += self._shifts[bisect_right(self._shift_offsets, end) - 1]
        while end > start + 1 and _INVISIBLE_PATTERN.match(self.source, end - 1):
            end -= 1
        return start, end


def clean_segment(segment: str) -> CleanedText | None:
    """Return the cleaned `segment`, or None in the common case that it has nothing to clean."""
    if _MAY_NEED_CLEANING_PATTERN.search(segment) or "  " in segment:
        return CleanedText(segment)
    return None


def normalize_unicode(text: str) -> str:
    """Return `text` cleaned and with all whitespace collapsed, for callers that need no source offsets."""
    cleaned = clean_segment(text)
    return " ".join((text if cleaned is None else cleaned.text).split())
