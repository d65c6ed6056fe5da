"""The output of every markup parser: speakable text, in segments that map back to source offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Final

from mypy_extensions import mypyc_attr

# Replaces an expression whose semiotic class the markup specifies, as SSML's <say-as> does.
PLACEHOLDER: Final = "\ufffc"

_ESCAPE_CHARACTER: Final = "\x1b"
_TERMINAL_ESCAPE_PATTERN: Final = re.compile(
    r"""
    \x1b (?:
        \[ [0-?]*+ [!-/]*+ [@-~]                       # control sequence, such as a color code
      | \] [^\x07\x1b\s]{0,2000}+ (?: \x07 | \x1b\\ )  # operating system command, such as a hyperlink
      | [()] [0-9A-B]                                  # character set selection
      | [=>78]                                         # keypad mode, cursor save and restore
    )
    """,
    re.VERBOSE,
)


class TextSegment:
    """The source range `start:end`, and the `text` that the grammar sees for it.

    `output_text`: what is rendered for the segment, if that differs from `text`.
    `is_preserved`: whether `output_text` is rendered even inside a replaced span, as a tag is.
    `candidates`: the candidate readings of a `PLACEHOLDER`, which are opaque to this package.
    """

    def __init__(
        self,
        start: int,
        end: int,
        text: str,
        output_text: str | None = None,
        is_preserved: bool = False,
        candidates: object | None = None,
    ) -> None:
        self.start = start
        self.end = end
        self.text = text
        self.output_text = output_text
        self.is_preserved = is_preserved
        self.candidates = candidates

    def slice_text(self, start: int, end: int) -> TextSegment:
        """Return a plain segment for `text[start:end]`.

        If `text` is not aligned with the source, as in an entity, the slice keeps the whole source range.
        """
        if self.end - self.start == len(self.text):
            return TextSegment(self.start + start, self.start + end, self.text[start:end])
        return TextSegment(self.start, self.end, self.text[start:end])

    def replace_text(self, text: str, output_text: str | None = None) -> TextSegment:
        return TextSegment(self.start, self.end, text, output_text, self.is_preserved, self.candidates)


def find_last_word_boundary(text: str) -> int:
    """Return the offset after the last space, tab or LF in `text`, or 0 if there is none."""
    return max(max(text.rfind(" "), text.rfind("\n")), text.rfind("\t")) + 1


def remove_ranges(segment: TextSegment, ranges: Iterable[tuple[int, int]]) -> list[TextSegment]:
    """Return the nonempty slices of `segment` outside `ranges`, which are sorted offsets in its text."""
    slices = []
    offset = 0
    for start, end in ranges:
        if start > offset:
            slices.append(segment.slice_text(offset, start))
        offset = end
    if len(segment.text) > offset:
        slices.append(segment.slice_text(offset, len(segment.text)))
    return slices


def remove_terminal_escapes(segment: TextSegment) -> list[TextSegment]:
    if _ESCAPE_CHARACTER not in segment.text:
        return [segment]
    return remove_ranges(segment, [match.span() for match in _TERMINAL_ESCAPE_PATTERN.finditer(segment.text)])


@mypyc_attr(allow_interpreted_subclasses=True)
class MarkupParser:
    """The incremental parser for plain text. The parsers for markup override `parse_source`.

    `is_xml_output`: whether readings must be XML-escaped in the output.
    `has_pending_space`: whether whitespace is certain to follow the segments returned so far.
    `offset`: the number of source characters that have been parsed.
    """

    def __init__(self, is_xml_output: bool = False) -> None:
        self.is_xml_output = is_xml_output
        self.has_pending_space = False
        self.offset = 0
        self._partial_word: list[str] = []

    def feed(self, chunk: str, is_final: bool = False) -> list[TextSegment]:
        """Return the new segments that no later input can change. `is_final` marks the last `chunk`.

        An incomplete last word is buffered, so that no word, entity or escape sequence is split.
        """
        end = len(chunk) if is_final else find_last_word_boundary(chunk)
        if not end and not is_final:
            self._partial_word.append(chunk)
            return []
        source = "".join([*self._partial_word, chunk[:end]])
        self._partial_word = [chunk[end:]]
        segments = self.parse_source(source, is_final)
        self.offset += len(source)
        return segments

    def parse_source(self, source: str, is_final: bool) -> list[TextSegment]:
        """Parse `source`, which starts at `self.offset` and ends in whitespace unless `is_final`."""
        return remove_terminal_escapes(TextSegment(self.offset, self.offset + len(source), source))


class Edit:
    """Replaces the range `start:end` of a document's text."""

    def __init__(self, start: int, end: int, replacement: str) -> None:
        self.start = start
        self.end = end
        self.replacement = replacement


class Document:
    """A sequence of segments. Offset parameters index `text`, the concatenation of their texts."""

    def __init__(self, segments: list[TextSegment]) -> None:
        self.segments = segments
        self.text = "".join([segment.text for segment in segments])
        self._segment_offsets = [0]
        for segment in segments:
            self._segment_offsets.append(self._segment_offsets[-1] + len(segment.text))

    def _find_segment_index(self, offset: int) -> int:
        return bisect_right(self._segment_offsets, offset) - 1

    def _get_empty_slice(self, index: int, offset: int) -> TextSegment:
        relative_offset = offset - self._segment_offsets[index]
        return self.segments[index].slice_text(relative_offset, relative_offset)

    def get_source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the source offsets of the nonempty range `text[start:end]`."""
        source_start = self._get_empty_slice(self._find_segment_index(start), start).start
        source_end = self._get_empty_slice(self._find_segment_index(end - 1), end).end
        return source_start, source_end

    def split_at(self, offset: int) -> tuple[list[TextSegment], list[TextSegment]]:
        """Return the segments before and after `offset`. A tag exactly at `offset` goes before."""
        index = self._find_segment_index(offset)
        relative_offset = offset - self._segment_offsets[index]
        if not relative_offset:
            return self.segments[:index], self.segments[index:]
        segment = self.segments[index]
        if segment.output_text is None:
            left = segment.slice_text(0, relative_offset)
            right = segment.slice_text(relative_offset, len(segment.text))
        else:
            left = segment.replace_text(segment.text[:relative_offset], segment.output_text)
            right = segment.replace_text(segment.text[relative_offset:], "")
        return [*self.segments[:index], left], [right, *self.segments[index + 1 :]]

    def render(self, edits: Iterable[Edit], output_offsets: list[int] | None = None) -> str:
        """Return the output with the sorted `edits` applied. Tags inside an edit follow its replacement.

        If `output_offsets` is given, the output offset of each replacement is appended to it.
        """
        parts: list[str] = []
        replacement_indexes: list[int] = []  # in `parts`
        remaining_edits = iter(edits)
        edit = next(remaining_edits, None)
        edited_end = 0
        for segment, start in zip(self.segments, self._segment_offsets):
            end = start + len(segment.text)
            while edit is not None and edit.start < end:
                parts.append(self.text[max(edited_end, start) : edit.start])
                if output_offsets is not None:
                    replacement_indexes.append(len(parts))
                parts.append(edit.replacement)
                edited_end = edit.end
                edit = next(remaining_edits, None)
            if segment.output_text is None:
                parts.append(self.text[max(edited_end, start) : end])
            elif segment.is_preserved or edited_end <= start:
                parts.append(segment.output_text)
        if output_offsets is not None:
            part_offsets = [0, *accumulate(map(len, parts))]
            output_offsets.extend([part_offsets[index] for index in replacement_indexes])
        return "".join(parts)
