"""Incremental Markdown parsing.

markdown-it parses only complete documents. A stream therefore converts the stable prefix of its input,
retains the last block of that prefix, and converts the block again when more input has become stable.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from bootstrap_tn.text.document import Document, MarkupParser, TextSegment
from bootstrap_tn.text.markup.markdown_converter import (
    LINK_DESTINATION,
    MAX_FORMULA_LENGTH,
    MarkdownConverter,
)

# Inline constructs change how their content is read, so output must wait while one is unclosed.
_NO_BLOCK_START = r"(?!\n *(?:[#>]|[-*+] |\d+[.)] ))"
_CLOSED_CONSTRUCTS = (
    r"\\.",  # backslash escape
    rf"(?P<backticks>`++)(?:{_NO_BLOCK_START}.)*?(?<!`)(?P=backticks)(?!`)",  # code span
    r"\$\$.*?\$\$",  # display formula
    r"\$(?=\S)[^$]*[^$\s]\$(?!\d)",  # inline formula
    r"<[^<>]*+>",  # tag or autolink
    rf"!\[[^\]]*+\](?:{LINK_DESTINATION}|(?!\())",  # image
    rf"\]{LINK_DESTINATION}",  # end of a link
)
_NOT_A_PRICE = r"(?![\d.,]++[^\\^+=*/_-])"
_CONSTRUCT_OPENERS = (
    "`",
    r"\$\$",
    rf"\$(?=\S[^$\n]{{0,{MAX_FORMULA_LENGTH}}}\Z){_NOT_A_PRICE}",
    r"<[a-zA-Z/!?]",
    r"\]\(",
    r"!\[",
)
_INLINE_CONSTRUCT_PATTERN = re.compile(
    f"{'|'.join(_CLOSED_CONSTRUCTS)}|(?P<unclosed>{'|'.join(_CONSTRUCT_OPENERS)})", re.DOTALL
)

# Trailing lines whose block type depends on later input. The group marks where the ambiguity starts.
_POSSIBLE_TABLE_HEADER = r"^(?:[^|\n]*\n|\A)[^|\n]*(\|).*\n.*\Z"
_POSSIBLE_TABLE_ROW = r"(\|).*\Z"
_POSSIBLE_LINK_DEFINITION = r"^([ >]*\[)[^\]\n]*(?:\]:.*\n?.*)?\Z"
_AMBIGUOUS_LINES_PATTERN = re.compile(
    f"{_POSSIBLE_TABLE_HEADER}|{_POSSIBLE_TABLE_ROW}|{_POSSIBLE_LINK_DEFINITION}", re.MULTILINE
)
_MAX_AMBIGUOUS_LINES = 3

_CODE_FENCE_PATTERN = re.compile(r"^[ >]*(?:```|~~~).*\n", re.MULTILINE)
# List and heading markers with no text yet. Whether they start a block depends on what follows.
_BARE_MARKER_PATTERN = re.compile(r"[ >]*(?:(?:\d+[.)]|[-*+=_#]+) +)+")
_PLAIN_WORDS_PATTERN = re.compile(r"(?:[A-Za-zÀ-ÖØ-öø-ÿ]+[.,;?]? )+")
_SENTENCE_START_PATTERN = re.compile(r"(?<=\w\w[.!?] )\w{3,} ")

# A retained block that exceeds the maximum is truncated, which bounds the cost of each conversion.
_MAX_RETAINED_LENGTH = 1000
_TRUNCATED_LENGTH = 500
_TRUNCATED_PARAGRAPH_LENGTH = 750
# How many leading lines of a block determine its type, and so must survive truncation.
_HEADER_LINE_COUNTS = {"fence": 1, "code_block": 1, "table_open": 2}


class _Block(NamedTuple):
    token_type: str
    start_line: int


def _find_ambiguous_lines(source: str) -> int:
    """Return the offset from which the last lines of `source` are ambiguous, or its length."""
    last_lines = source.rsplit("\n", _MAX_AMBIGUOUS_LINES)[-_MAX_AMBIGUOUS_LINES:]
    match = _AMBIGUOUS_LINES_PATTERN.search(source, len(source) - len("\n".join(last_lines)))
    return match.start(match.lastindex or 0) if match else len(source)


def _find_stable_length(source: str, min_length: int) -> int:
    """Return the length of the prefix of `source` whose conversion no later input can change."""
    scan_start = max(min_length, source.rfind("\n\n") + 1)
    fences = list(_CODE_FENCE_PATTERN.finditer(source))
    if fences:
        scan_start = max(scan_start, fences[-1].end())
    if len(fences) % 2:  # inside a code block, every complete line is stable
        return max(scan_start, source.rfind("\n") + 1)
    end = _find_ambiguous_lines(source)
    for match in _INLINE_CONSTRUCT_PATTERN.finditer(source, scan_start):
        # A closed construct must not be split either, as at a `|` inside a code span.
        if match["unclosed"] or match.end() > end:
            end = min(end, match.start())
            break
    line_start = source.rfind("\n", 0, end) + 1
    word_start = source.rfind(" ", 0, end) + 1
    if _BARE_MARKER_PATTERN.fullmatch(source, line_start, word_start):
        return max(min_length, line_start)
    return max(min_length, line_start, word_start)


def _find_trailing_blocks(converter: MarkdownConverter) -> list[_Block]:
    """Return the top-level blocks and list items, starting with the last that has spoken text."""
    segments = converter.builder.segments
    last_text_offset = segments[-1].start - converter.offset if segments else 0
    blocks = []
    for token in converter.block_tokens:
        is_top_level_block = token.level == 0 and not token.type.endswith("list_open")
        is_top_level_item = token.level == 1 and token.type == "list_item_open"
        if token.map and (is_top_level_block or is_top_level_item):
            start_line, end_line = token.map
            if converter.get_line_offset(end_line) > last_text_offset:
                blocks.append(_Block(token.type, start_line))
    return blocks


def _find_paragraph_restart(source: str, paragraph_start: int) -> int | None:
    """Return the offset of a late sentence that can be parsed without the start of its paragraph."""
    search_start = max(paragraph_start, len(source) - _TRUNCATED_PARAGRAPH_LENGTH)
    sentence = _SENTENCE_START_PATTERN.search(source, search_start)
    if sentence is None:
        return None
    constructs = _INLINE_CONSTRUCT_PATTERN.finditer(source, paragraph_start, sentence.start())
    return None if any(match["unclosed"] for match in constructs) else sentence.start()


def _select_retained_source(converter: MarkdownConverter) -> str:
    """Return a short excerpt of the converted source after which later input parses the same way."""
    source = converter.source
    blocks = _find_trailing_blocks(converter)
    if not blocks:
        return source
    start = converter.get_line_offset(blocks[0].start_line)
    last_block = blocks[-1]
    header_line_count = _HEADER_LINE_COUNTS.get(last_block.token_type, 0)
    body_start = converter.get_line_offset(last_block.start_line + header_line_count)
    if len(source) - body_start <= _MAX_RETAINED_LENGTH:
        return source[start:]
    if header_line_count:
        tail_start = source.rfind("\n", body_start, len(source) - _TRUNCATED_LENGTH) + 1
        if tail_start:
            return source[start:body_start] + source[tail_start:]
    elif last_block.token_type == "paragraph_open":
        sentence_start = _find_paragraph_restart(source, body_start)
        if sentence_start is not None:
            return source[sentence_start:]
    return source[start:]


class MarkdownParser(MarkupParser):
    """`formula_rewrites` maps regular expressions to their replacements in inline formulas."""

    def __init__(self, formula_rewrites: Mapping[str, str]) -> None:
        super().__init__()
        self._formula_rewrites = formula_rewrites
        self._retained_source = ""  # already converted, and kept as context for the next conversion
        self._emitted_length = 0  # of the text that `_retained_source` converts to
        self._unstable_source = ""  # not converted yet
        self._ends_in_plain_word = False  # whether the input so far ends in a spoken word and a space

    def _can_skip_conversion(self, source: str) -> bool:
        return (
            self._ends_in_plain_word
            and len(self._retained_source) < _MAX_RETAINED_LENGTH
            and _PLAIN_WORDS_PATTERN.fullmatch(source) is not None
        )

    def _emit_plain_words(self, source: str) -> TextSegment:
        """Emit the pending space and `source`, whose own final space becomes pending."""
        self._retained_source += source
        self._emitted_length += len(source)
        start = self.offset - 1
        return TextSegment(start, start + len(source), " " + source[:-1])

    def _convert_stable_source(self, source: str, offset: int, is_final: bool) -> list[TextSegment]:
        """Convert `source`, which starts with `_retained_source`, and return the segments not yet emitted."""
        converter = MarkdownConverter(source, offset, self._formula_rewrites)
        self._retained_source = "" if is_final else _select_retained_source(converter)
        document = Document(converter.builder.take_segments(is_final))
        _, new_segments = document.split_at(min(self._emitted_length, len(document.text)))
        if not is_final and len(self._retained_source) < len(source):
            retained_converter = MarkdownConverter(self._retained_source, 0, self._formula_rewrites)
            document = Document(retained_converter.builder.segments)
        self._emitted_length = len(document.text)
        return new_segments

    def parse_source(self, source: str, is_final: bool) -> list[TextSegment]:
        if not is_final and self._can_skip_conversion(source):
            return [self._emit_plain_words(source)]
        self._ends_in_plain_word = False
        buffered_source = self._retained_source + self._unstable_source
        offset = self.offset - len(buffered_source)
        source = buffered_source + source
        stable_length = len(source) if is_final else _find_stable_length(source, len(self._retained_source))
        self._unstable_source = source[stable_length:]
        if not is_final and stable_length <= len(self._retained_source):
            return []
        stable_source = source[:stable_length]
        segments = self._convert_stable_source(stable_source, offset, is_final)
        self.has_pending_space = stable_source.endswith(("\n", " "))
        last_index = len(source) - 1
        if segments and not self._unstable_source and segments[-1].end == offset + last_index:
            last_word_start = source.rfind(" ", 0, last_index) + 1
            self._ends_in_plain_word = _PLAIN_WORDS_PATTERN.fullmatch(source, last_word_start) is not None
        return segments
