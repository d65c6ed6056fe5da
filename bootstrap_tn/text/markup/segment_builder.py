"""Converts a sequence of HTML tags and text into speakable segments. Markdown is converted here too."""

import re
from collections.abc import Sequence
from enum import IntEnum

from bootstrap_tn.text.document import TextSegment, remove_terminal_escapes
from bootstrap_tn.text.markup.emoji_ranges import find_emoji_ranges

type Attributes = Sequence[tuple[str, str | None]]

# Elements whose content is not spoken.
_SKIPPED_TAGS = {
    *("head", "title", "script", "style", "template", "noscript"),
    *("pre", "svg", "math", "iframe", "select", "rt", "rp"),
}
# Elements that have no end tag.
_VOID_TAGS = {
    *("br", "hr", "wbr", "img", "input", "embed"),
    *("meta", "link", "base", "source", "track", "col", "area"),
}
# Elements that start and end a line.
_BLOCK_TAGS = {
    *("p", "div", "br", "hr", "pre", "blockquote", "address", "figure", "details"),
    *("ul", "ol", "dl", "table"),
    *("body", "main", "section", "article", "aside", "nav", "header", "footer"),
    *("form", "button", "option"),
}
_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_CAPTION_TAGS = {"caption", "figcaption", "summary"}
_ITEM_TAGS = {"li", "tr", "dt", "dd"}  # their end tags are optional
_ITEM_CONTAINER_TAGS = {"ul", "ol", "dl", "table"}
_CELL_TAGS = {"td", "th"}
_ROW_BOUNDARY_TAGS = {"tr", "table"}
_SENTENCE_ENDING_TAGS = _HEADING_TAGS | _CAPTION_TAGS | _ITEM_TAGS | {"ul", "ol", "table"}
_LINE_STARTING_TAGS = _BLOCK_TAGS | _HEADING_TAGS | _CAPTION_TAGS

_FOOTNOTE_TAGS = {"a", "sup", "span"}
_FOOTNOTE_ATTRIBUTES = {"class", "role", "href"}
_FOOTNOTE_VALUE_PATTERN = re.compile(
    r"footnote-?(?:ref|back)|noteref|backlink|\breference\b"  # class and role names
    r"|#(?:fn|_ftn|cite_note|footnote)"  # link targets
)
_FOOTNOTE_MARKS = {"[]", "[", "]", "*", "†"}  # what remains of a superscript without its numbers

_TO_SUPERSCRIPT = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_WORD_RUN_PATTERN = re.compile(r"\S+(?: \S+)*")  # words that are separated by single spaces
_PUNCTUATION = ".!?:;,…"
_CLOSING_MARKS = '"”“’)'


class Gap(IntEnum):
    """A separator between two runs of text. Of adjacent gaps, only the strongest is rendered."""

    NONE = 0
    SPACE = 1
    OMISSION = 2  # an image, emoji or URL was dropped
    LINE = 3
    CELL = 4
    SENTENCE = 5


_GAP_PUNCTUATION = {Gap.CELL: ",", Gap.SENTENCE: "."}


def _is_footnote_mark(superscript_text: str) -> bool:
    return superscript_text.strip(" 0123456789,").strip() in _FOOTNOTE_MARKS


class SegmentBuilder:
    """Accumulates `segments`. `pending_gap` is rendered when the next text arrives, or at the end."""

    def __init__(self) -> None:
        self.segments: list[TextSegment] = []
        self.pending_gap = Gap.NONE
        self._last_character = ""  # of the text so far, ignoring closing quotes and parentheses
        self._last_source_end = 0
        self._skipped_tag = ""  # the element whose content is being skipped
        self._skipped_depth = 0  # the number of open elements with that tag
        self._is_superscript = False
        self._open_cell_count = 0  # in the current row; above 1 if end tags are omitted
        self._has_previous_item = False  # in the current list or table

    def add_gap(self, gap: Gap) -> None:
        if gap > self.pending_gap:
            self.pending_gap = gap

    def _get_start_tag_gap(self, tag: str) -> Gap:
        if tag in _ITEM_TAGS:
            return Gap.SENTENCE if self._has_previous_item else Gap.LINE
        if tag in _CELL_TAGS:
            return Gap.CELL if self._open_cell_count else Gap.NONE
        if tag in _LINE_STARTING_TAGS:
            return Gap.LINE
        return Gap.OMISSION if tag == "img" else Gap.NONE

    @staticmethod
    def _get_end_tag_gap(tag: str) -> Gap:
        if tag in _SENTENCE_ENDING_TAGS:
            return Gap.SENTENCE
        if tag in _CELL_TAGS:
            return Gap.CELL
        return Gap.LINE if tag in _BLOCK_TAGS else Gap.NONE

    def _track_lists_and_tables(self, tag: str, is_start: bool) -> None:
        if tag in _ROW_BOUNDARY_TAGS:
            self._open_cell_count = 0
        elif tag in _CELL_TAGS:
            self._open_cell_count = max(0, self._open_cell_count + (1 if is_start else -1))
        if tag in _ITEM_TAGS or tag in _CAPTION_TAGS:
            self._has_previous_item = True
        elif tag in _ITEM_CONTAINER_TAGS and not is_start:
            self._has_previous_item = False

    def _is_footnote_reference(self, tag: str, attributes: Attributes) -> bool:
        if tag == "a" and self._is_superscript:
            return True
        return tag in _FOOTNOTE_TAGS and any(
            name in _FOOTNOTE_ATTRIBUTES and _FOOTNOTE_VALUE_PATTERN.search(value or "")
            for name, value in attributes
        )

    def _has_unspoken_content(self, tag: str, attributes: Attributes) -> bool:
        if tag in _VOID_TAGS:
            return False
        is_hidden = any(name == "hidden" for name, _ in attributes)
        return tag in _SKIPPED_TAGS or is_hidden or self._is_footnote_reference(tag, attributes)

    def open_element(self, tag: str, attributes: Attributes = ()) -> None:
        if self._skipped_tag == "head" and tag == "body":  # </head> is optional
            self._skipped_tag = ""
        if self._skipped_tag:
            if tag == self._skipped_tag:
                self._skipped_depth += 1
            return
        self.add_gap(self._get_start_tag_gap(tag))
        self._track_lists_and_tables(tag, is_start=True)
        if self._has_unspoken_content(tag, attributes):
            self._skipped_tag = tag
            self._skipped_depth = 1
        elif tag == "sup":
            self._is_superscript = True

    def close_element(self, tag: str) -> None:
        if self._skipped_tag:
            if tag == self._skipped_tag:
                self._skipped_depth -= 1
            if not self._skipped_depth:
                self._skipped_tag = ""
            return
        self.add_gap(self._get_end_tag_gap(tag))
        self._track_lists_and_tables(tag, is_start=False)
        if tag == "sup":
            self._is_superscript = False

    def _append_separator(self, text: str, output_text: str) -> None:
        self.segments.append(TextSegment(self._last_source_end, self._last_source_end, text, output_text))

    def _append_inline_gap(self, gap: Gap, next_character: str) -> None:
        if gap == Gap.OMISSION and next_character in _PUNCTUATION:
            return
        # The grammar sees two spaces between digits, because one would be a thousands separator.
        separates_digits = gap == Gap.OMISSION and (self._last_character + next_character).isdecimal()
        self._append_separator("  " if separates_digits else " ", " ")

    def _append_block_gap(self, gap: Gap, next_character: str) -> None:
        output_text = "" if self._last_character in _PUNCTUATION else _GAP_PUNCTUATION.get(gap, "")
        if next_character:
            output_text += " " if gap == Gap.CELL else "\n"
        # The grammar does not see the added period, which would turn a heading's number into an ordinal.
        if output_text:
            self._append_separator("\n\n", output_text)

    def _flush_gap(self, next_character: str) -> None:
        """Render the pending gap. `next_character` is "" at the end of the document."""
        gap = self.pending_gap
        self.pending_gap = Gap.NONE
        if not self._last_character:
            return
        if gap >= Gap.LINE:
            self._append_block_gap(gap, next_character)
        elif gap and next_character:
            self._append_inline_gap(gap, next_character)

    def _add_words(self, segment: TextSegment) -> None:
        """Add the words of `segment`, and collapse any whitespace but a single space into a gap."""
        offset = 0
        for match in _WORD_RUN_PATTERN.finditer(segment.text):
            if match.start() > offset:
                self.add_gap(Gap.SPACE)
            words = segment.slice_text(*match.span())
            self._flush_gap(words.text[0])
            self.segments.append(words)
            self._last_character = words.text.rstrip(_CLOSING_MARKS)[-1:] or words.text[-1]
            self._last_source_end = words.end
            offset = match.end()
        if offset < len(segment.text):
            self.add_gap(Gap.SPACE)

    def _add_words_without_emoji(self, segment: TextSegment) -> None:
        offset = 0
        for start, end in find_emoji_ranges(segment.text):
            self._add_words(segment.slice_text(offset, start))
            self.add_gap(Gap.OMISSION)
            offset = end
        self._add_words(segment.slice_text(offset, len(segment.text)) if offset else segment)

    def add_text(self, segment: TextSegment) -> None:
        if self._skipped_tag:
            return
        if self._is_superscript:
            if _is_footnote_mark(segment.text):
                return
            segment = segment.replace_text(segment.text.translate(_TO_SUPERSCRIPT))
        for plain_segment in remove_terminal_escapes(segment):
            self._add_words_without_emoji(plain_segment)

    def take_segments(self, is_final: bool = False) -> list[TextSegment]:
        """Return the segments that were added since the last call."""
        if is_final:
            self._flush_gap("")
        segments = self.segments
        self.segments = []
        return segments
