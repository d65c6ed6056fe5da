"""Splits text into segments that are normalized independently of each other.

A segment ends at an unambiguous sentence end, and at any line break that does not just wrap a sentence.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from bootstrap_tn.text.sentences import UNAMBIGUOUS_SENTENCE_END
from bootstrap_tn.text.unicode import LINE_BREAKS

LINE_BREAK_PATTERN: Final = re.compile(f"[{LINE_BREAKS}]")
# One leading character class, rather than two alternatives, lets the regex engine skip other text quickly.
_BOUNDARY_PATTERN: Final = re.compile(
    f"[{LINE_BREAKS}.!?]"
    f"(?:(?<=[{LINE_BREAKS}])(?:(?<=\r)\n)?"  # a line break, including CRLF
    f"|(?P<sentence_end>{UNAMBIGUOUS_SENTENCE_END}))"
)
# The lookahead excludes list markers such as `a)`.
_LOWERCASE_LINE_START: Final = re.compile(r"[ \t]{0,16}[a-zß-öø-ÿ](?![.)] )")
_ALPHANUMERIC_LINE_START: Final = re.compile(r"[ \t]{0,16}\w")
_WORD_SEPARATOR: Final = re.compile(f"[ {LINE_BREAKS}]")
_MID_SENTENCE_LINE_END: Final = re.compile(
    r"(?:[\w,%°]"
    r"|\b\d{1,3}\."  # an ordinal
    r"|\b[^\W\d]{1,4}\.)"  # a possible abbreviation
    r"[ \t]{0,4}\Z"
)

# How many characters before a boundary each test examines, and an upper bound on all of them.
_ABBREVIATION_WINDOW: Final = 40
_LINE_END_WINDOW: Final = 10
_BINDING_WORD_WINDOW: Final = 14
_MAX_LEFT_CONTEXT: Final = 60
_TAIL_LENGTH: Final = 2000  # characters that are searched first for the last boundary


class Segmenter:
    """Finds segment boundaries with two pieces of language knowledge.

    `binding_words` cannot end a sentence, so a line break after one is a wrap.
    `ends_sentence(token)` returns False if the final period of `token` belongs to an abbreviation.
    """

    def __init__(self, binding_words: Iterable[str], ends_sentence: Callable[[str], bool]) -> None:
        self._binding_words = frozenset(binding_words)
        self._ends_sentence = ends_sentence

    def _is_sentence_end(self, text: str, mark_offset: int) -> bool:
        left_context = text[max(0, mark_offset - _ABBREVIATION_WINDOW) : mark_offset + 1]
        return self._ends_sentence(left_context.split()[-1])

    def _is_line_wrap(self, text: str, start: int, end: int) -> bool:
        """Return whether the sentence continues across the line break `text[start:end]`."""
        if _LOWERCASE_LINE_START.match(text, end):
            if not _MID_SENTENCE_LINE_END.search(text, max(0, start - _LINE_END_WINDOW), start):
                return False
            return text[start - 1] != "." or not self._is_sentence_end(text, start - 1)
        line_end = text[max(0, start - _BINDING_WORD_WINDOW) : start].rstrip(" \t")
        last_word = _WORD_SEPARATOR.split(line_end)[-1]
        return last_word in self._binding_words and _ALPHANUMERIC_LINE_START.match(text, end) is not None

    def find_segments(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end offset of each segment, without the line break or space after it."""
        segment_start = 0
        for match in _BOUNDARY_PATTERN.finditer(text):
            start = match.start()
            end = match.end()
            if match["sentence_end"] is None:
                if not self._is_line_wrap(text, start, end):
                    yield segment_start, start
                    segment_start = end
            elif self._is_sentence_end(text, start):
                yield segment_start, end
                segment_start = end + 1 if text[end] == " " else end
        yield segment_start, len(text)

    def _scan_for_last_segment(self, text: str, offset: int) -> int:
        last_start = 0
        # A lowercase letter is the continuation that produces the fewest boundaries.
        for start, _ in self.find_segments(text[offset:] + "a"):
            last_start = start
        return min(offset + last_start, len(text))

    def find_last_segment_start(self, text: str) -> int:
        """Return the offset of the last segment in `text`, which is the prefix of a longer stream."""
        tail_offset = len(text) - _TAIL_LENGTH
        if tail_offset > 0:
            start = self._scan_for_last_segment(text, tail_offset)
            if start > tail_offset + _MAX_LEFT_CONTEXT:  # the truncation cannot have affected it
                return start
        return self._scan_for_last_segment(text, 0)
