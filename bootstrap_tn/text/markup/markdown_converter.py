"""Converts a complete Markdown source into speakable segments.

Delimiters are dropped whether or not they are closed, and reference links need no definition. Later
input therefore rarely changes earlier output, which is what makes streaming possible.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bootstrap_tn.text.document import TextSegment, remove_ranges, remove_terminal_escapes
from bootstrap_tn.text.markup.html import HtmlTokenizer
from bootstrap_tn.text.markup.segment_builder import Gap, SegmentBuilder

MAX_FORMULA_LENGTH = 80
LINK_DESTINATION = r"\((?:[^()]|\([^()]*+\))*+\)"  # may contain one level of parentheses

_LINK_END_PATTERN = re.compile(rf"\]{LINK_DESTINATION}")
# Syntax that markdown-it leaves in text tokens, because it is unmatched or not CommonMark.
_RESIDUAL_SYNTAX_PATTERN = re.compile(
    r"""
      \[\^ [^\]\s]{1,40} \]               # footnote reference
    | (?<=\D) \[ \d{1,3} \] (?!\w)        # numbered citation
    | (?<=\]) \[ [^\]\s]{0,40} \]         # label of a reference link
    | ^ \[ [ xX] \] (?=[ ])               # task list checkbox
    | [\[\]`]
    | ~~+
    | (?<!\w) _+ | _+ (?!\w)              # underscores, except inside a word
    | \*\*+
    | (?<![\d ]) \* | \* (?![\d ])        # an asterisk, except the multiplication in `2*3` or `2 * 3`
    | (?<=[ ]) \* (?=\d) | (?<=\d) \* (?=[ ])
    """,
    re.VERBOSE,
)
_FOOTNOTE_DEFINITION_PATTERN = re.compile(r"\[\^\S+\]:")
_LINE_END_PATTERN = re.compile(r"\r\n?|\n")
_UNSPOKEN_ESCAPED_CHARACTERS = "*_`[]#"


@cache
def _get_markdown_it() -> MarkdownIt:
    # Without `text_join`, escapes and entities remain separate tokens that keep their source text.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
    parser.core.ruler.before("inline", "clear_link_definitions", lambda state: state.env.clear())
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False)


def _is_url_autolink(link_token: Token) -> bool:
    return link_token.markup == "autolink" and not str(link_token.attrs["href"]).startswith("mailto:")


class MarkdownConverter:
    """Converts `source`, which starts at `offset` of the document, into the segments of `builder`.

    markdown-it reports the lines of a token but not its columns, so offsets are recovered by searching
    for the text of each token from a cursor that advances through the current block.

    `formula_rewrites` maps regular expressions to their replacements in inline formulas.
    """

    def __init__(self, source: str, offset: int, formula_rewrites: Mapping[str, str]) -> None:
        self.source = source
        self.offset = offset
        self.builder = SegmentBuilder()
        self.block_tokens = _get_markdown_it().parse(source)
        self._formula_rewrites = formula_rewrites
        self._line_offsets = [0, *(match.end() for match in _LINE_END_PATTERN.finditer(source))]
        self._cursor = 0
        self._block_end = len(source)
        for token in self.block_tokens:
            self._convert_block_token(token)

    def get_line_offset(self, line_index: int) -> int:
        """Return the offset in `source` at which a line starts, or its length for a line past the end."""
        return self._line_offsets[line_index] if line_index < len(self._line_offsets) else len(self.source)

    def _advance_past(self, source_text: str) -> int:
        """Return the document offset of the next `source_text`, or of the cursor if the block has none."""
        start = self.source.find(source_text, self._cursor, self._block_end)
        if start < 0:
            return self.offset + self._cursor
        self._cursor = start + len(source_text)
        return self.offset + start

    def _create_segment(self, source_text: str, text: str) -> TextSegment:
        start = self._advance_past(source_text)
        return TextSegment(start, self.offset + self._cursor, text)

    def _add_html(self, source_text: str) -> None:
        HtmlTokenizer(self.builder, self._advance_past(source_text)).feed(source_text)

    def _add_text(self, text: str) -> None:
        for segment in remove_terminal_escapes(self._create_segment(text, text)):
            syntax_ranges = (match.span() for match in _RESIDUAL_SYNTAX_PATTERN.finditer(segment.text))
            for spoken_segment in remove_ranges(segment, syntax_ranges):
                self.builder.add_text(spoken_segment)

    def _add_formula(self, formula: str) -> None:
        if len(formula) > MAX_FORMULA_LENGTH or "\n" in formula:  # probably two currency signs
            self._add_text(f"${formula}$")
            return
        text = formula
        for pattern, replacement in self._formula_rewrites.items():
            text = re.sub(pattern, replacement, text)
        self.builder.add_text(self._create_segment(formula, text.strip()))

    def _skip_link_destination(self) -> None:
        if match := _LINK_END_PATTERN.search(self.source, self._cursor, self._block_end):
            self._cursor = match.end()

    def _convert_inline_tokens(self, tokens: Sequence[Token]) -> None:
        is_in_url = False  # the text of an autolink is its URL, which is not spoken
        for token in tokens:
            match token.type:
                case "text" | "code_inline" if not is_in_url:
                    self._add_text(token.content)
                case "text_special":  # a backslash escape or an entity
                    text = token.content.strip(_UNSPOKEN_ESCAPED_CHARACTERS)
                    self.builder.add_text(self._create_segment(token.markup, text))
                case "math_inline":
                    self._add_formula(token.content)
                case "html_inline":
                    self._add_html(token.content)
                case "softbreak":
                    self.builder.add_gap(Gap.SPACE)
                case "hardbreak":
                    self.builder.add_gap(Gap.LINE)
                case "link_open":
                    is_in_url = _is_url_autolink(token)
                case "link_close" | "image":
                    if is_in_url or token.type == "image":
                        self.builder.add_gap(Gap.OMISSION)
                    if token.markup != "autolink":
                        self._skip_link_destination()
                    is_in_url = False

    def _convert_block_token(self, token: Token) -> None:
        if token.map and token.type != "inline":
            start_line, end_line = token.map
            self._cursor = max(self._cursor, self.get_line_offset(start_line))
            self._block_end = self.get_line_offset(end_line)
        if token.type == "inline" and not _FOOTNOTE_DEFINITION_PATTERN.match(token.content):
            self._convert_inline_tokens(token.children or ())
        elif token.type == "html_block":
            self._add_html(token.content)
            self.builder.add_gap(Gap.SPACE)
        elif token.nesting > 0:
            self.builder.open_element(token.tag)
            if token.type == "list_item_open":
                self._advance_past(token.info + token.markup)  # the item's number and marker
        elif token.nesting < 0:
            self.builder.close_element(token.tag)
        else:  # code, a rule, a display formula or a footnote definition
            self.builder.add_gap(Gap.LINE)
