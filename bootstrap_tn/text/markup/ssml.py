"""Parses SSML. The grammar sees the text across tags, and the tags are copied to the output unchanged."""

import html
import re
from dataclasses import dataclass, field
from xml.parsers import expat

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.decoding import MAX_LINE_LENGTH
from bootstrap_tn.text.document import PLACEHOLDER, MarkupParser, TextSegment
from bootstrap_tn.text.markup import MAX_XML_DEPTH, SayAsResolver
from bootstrap_tn.text.unicode import normalize_unicode

_TOKEN_PATTERN = re.compile(
    r"""
      <!-- .*? -->                          # comment
    | <\? .*? \?>                           # XML declaration or processing instruction
    | <!\[CDATA\[ (?P<cdata>.*?) \]\]>
    | < (?![!?]) (?P<end_tag>/?)
        (?:[\w.-]+:)?                       # namespace prefix
        (?P<name>[^\s/>]+)
        (?:[^>"'] | "[^"]*" | '[^']*')*+    # attributes, whose values may contain `>`
      >
    | (?P<entity>&[^;\s]+;)
    | (?P<text>[^<&]+)
    """,
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE_PATTERN = re.compile(r"""([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_XML_DECLARATION_PATTERN = re.compile(r"<\?xml\s")
_NON_UTF8_ENCODING_PATTERN = re.compile(r"""(?<=encoding=["'])(?!(?i:utf-8))[\w.:-]+""")
_INVALID_XML_CHARACTER_PATTERN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPED_CHARACTER_PATTERN = re.compile("([&<>])")

# The `space` group is a character that the grammar sees as a space. Line breaks count only inside an
# element: between top-level fragments they remain line breaks.
_ELEMENT_TEXT_PATTERN = re.compile(f"(?P<space>[\n\r\t{PLACEHOLDER}])|[^\n\r\t{PLACEHOLDER}]+")
_TOP_LEVEL_TEXT_PATTERN = re.compile(f"(?P<space>{PLACEHOLDER})|[^{PLACEHOLDER}]+")

_NUMBER_END_PATTERN = re.compile(r"\d[ .,:/]?\Z")
_NUMBER_START_PATTERN = re.compile(r"[ .,:/]?\d")
_LEFT_CONTEXT_LENGTH = 2  # the longest match of `_NUMBER_END_PATTERN`

# What the grammar sees in place of markup.
_TOKEN_SEPARATOR = "  "  # one space could be a thousands separator
_UNREAD_TEXT = " … "
_TEXT_BY_TAG = {"speak": "\n\n", "p": "\n\n", "s": "\n\n", "break": _TOKEN_SEPARATOR}

_VERBATIM_TAGS = ("phoneme", "metadata", "desc")  # their content is not normalized
_REPLACED_TAGS = ("sub", "say-as")  # the whole element is replaced by its reading


def escape_xml(text: str) -> str:
    """Escape `text` for element content. A character that XML forbids becomes a space."""
    return html.escape(_INVALID_XML_CHARACTER_PATTERN.sub(" ", text), quote=False)


def _parse_attributes(tag_source: str) -> dict[str, str]:
    if "=" not in tag_source:
        return {}
    return {
        name: html.unescape(double_quoted or single_quoted)
        for name, double_quoted, single_quoted in _ATTRIBUTE_PATTERN.findall(tag_source)
    }


def _get_primary_language(language_tag: str) -> str:
    """Return `en` for `en-US` or `EN_us`."""
    primary_language, _, _ = language_tag.lower().replace("_", "-").partition("-")
    return primary_language


def _create_markup_segment(start: int, end: int, text: str, output_text: str) -> TextSegment:
    return TextSegment(start, end, text, output_text, is_preserved=True)


@dataclass
class _ReplacedElement:
    """An open <sub> or <say-as>, whose content is buffered until its end tag."""

    depth: int  # the number of its ancestors
    start: int
    attributes: dict[str, str]
    content: list[TextSegment] = field(default_factory=list)


class SsmlParser(MarkupParser):
    """Parses an SSML document or a sequence of fragments.

    `say_as` resolves <say-as> elements. Text whose `xml:lang` differs from `language_code` is copied
    unchanged. `source_name` is used in error messages.
    """

    def __init__(self, say_as: SayAsResolver, language_code: str, source_name: str) -> None:
        super().__init__(is_xml_output=True)
        self._say_as = say_as
        self._language_code = language_code
        self._source_name = source_name
        self._incomplete_token = ""
        self._left_context = ""  # the last characters of the text so far
        self._is_after_tag = False
        self._normalization_flags: list[bool] = []  # for each open element, whether its text is normalized
        self._replaced_element: _ReplacedElement | None = None
        # Inside a synthetic root element, expat accepts fragments and rejects a DOCTYPE.
        self._validator = expat.ParserCreate()
        self._validator.Parse("<root>")

    @property
    def _depth(self) -> int:
        return len(self._normalization_flags)

    @property
    def _is_normalizing(self) -> bool:
        return not self._normalization_flags or self._normalization_flags[-1]

    def _create_error(self, message: str) -> InputError:
        return InputError(f"{self._source_name}, line {self._validator.CurrentLineNumber}: {message}")

    def _validate_xml(self, source: str, is_final: bool = False) -> None:
        try:
            self._validator.Parse(source, is_final)
        except (expat.ExpatError, UnicodeError) as error:
            reason, _, _ = str(error).partition(":")
            raise self._create_error(
                f"not SSML ({reason}); close each tag, write & as &amp;, use no DOCTYPE"
            ) from None

    def _separate_tokens(self, offset: int, text: str) -> list[TextSegment]:
        """Return a separator segment if a number or word would otherwise continue across a tag."""
        if _NUMBER_END_PATTERN.search(self._left_context) and _NUMBER_START_PATTERN.match(text):
            are_digits_adjacent = (self._left_context[-1] + text[0]).isdecimal()
            return [
                _create_markup_segment(offset, offset, _TOKEN_SEPARATOR, " " if are_digits_adjacent else "")
            ]
        if self._left_context[-1:].isalpha() and text[:1].isalpha():
            return [_create_markup_segment(offset, offset, _TOKEN_SEPARATOR, "")]
        return []

    def _parse_text(self, start: int, source_text: str, text: str) -> list[TextSegment]:
        """Return the segments of `source_text`, whose unescaped form is `text`."""
        end = start + len(source_text)
        if not self._is_normalizing:
            return [_create_markup_segment(start, end, _UNREAD_TEXT, source_text)]
        segments = self._separate_tokens(start, text) if self._is_after_tag else []
        self._left_context = (self._left_context + text)[-_LEFT_CONTEXT_LENGTH:]
        self._is_after_tag = False
        if source_text != text:
            segments.append(TextSegment(start, end, text.replace(PLACEHOLDER, " "), source_text))
            return segments
        pattern = _ELEMENT_TEXT_PATTERN if self._depth else _TOP_LEVEL_TEXT_PATTERN
        for match in pattern.finditer(text):
            segment = TextSegment(start + match.start(), start + match.end(), match[0])
            segments.append(segment.replace_text(" ", match[0]) if match["space"] else segment)
        return segments

    def _parse_literal_text(self, start: int, end: int, text: str) -> list[TextSegment]:
        """Return the segments of unescaped `text`, from CDATA or an alias. All map to `start:end`."""
        segments = []
        for part in filter(None, _ESCAPED_CHARACTER_PATTERN.split(text)):
            for segment in self._parse_text(start, escape_xml(part), part):
                segments.append(
                    TextSegment(start, end, segment.text, segment.output_text, segment.is_preserved)
                )
        return segments

    def _replace_element(self, element: _ReplacedElement, end: int) -> list[TextSegment]:
        """Return a placeholder with the element's candidates, or else its alias or content as text."""
        attributes = element.attributes
        text = attributes.get("alias", "".join(segment.text for segment in element.content))
        interpret_as = attributes.get("interpret-as", "").lower().removeprefix("vxml:")
        style = (attributes.get("format") or attributes.get("detail", "")).strip().lower()
        if candidates := self._say_as(normalize_unicode(text), interpret_as, style):
            self._left_context = PLACEHOLDER
            return [TextSegment(element.start, end, PLACEHOLDER, candidates=candidates)]
        return self._parse_literal_text(element.start, end, text)

    def _open_element(self, start: int, name: str, attributes: dict[str, str]) -> None:
        if "xml:lang" in attributes and name != "speak":
            is_normalized = _get_primary_language(attributes["xml:lang"]) == self._language_code
        else:
            is_normalized = self._is_normalizing and name not in _VERBATIM_TAGS
        if name in _REPLACED_TAGS and is_normalized and self._replaced_element is None:
            self._replaced_element = _ReplacedElement(self._depth, start, attributes)
        self._normalization_flags.append(is_normalized)
        if self._depth > MAX_XML_DEPTH:
            raise self._create_error(f"elements nest over {MAX_XML_DEPTH} deep; flatten them")

    def _parse_tag(self, start: int, token: re.Match[str]) -> list[TextSegment]:
        source_text = token[0]
        name = token["name"]
        end = start + len(source_text)
        self._is_after_tag = True
        if not token["end_tag"]:
            self._open_element(start, name, _parse_attributes(source_text))
        if token["end_tag"] or source_text.endswith("/>"):
            del self._normalization_flags[-1:]  # empty if the source closes the synthetic root
        element = self._replaced_element
        if element is not None and element.depth == self._depth:
            self._replaced_element = None
            return self._replace_element(element, end)
        if name in _TEXT_BY_TAG:
            self._left_context = ""
        return [_create_markup_segment(start, end, _TEXT_BY_TAG.get(name, ""), source_text)]

    def _parse_token(self, start: int, token: re.Match[str]) -> list[TextSegment]:
        source_text = token[0]
        end = start + len(source_text)
        if _XML_DECLARATION_PATTERN.match(source_text):
            # A declaration is invalid inside the synthetic root, so the validator gets only its line breaks.
            self._validate_xml("\n" * source_text.count("\n"))
            # The output is UTF-8, whatever the encoding of the source.
            return [
                _create_markup_segment(start, end, "", _NON_UTF8_ENCODING_PATTERN.sub("UTF-8", source_text))
            ]
        self._validate_xml(source_text)
        if token["name"]:
            return self._parse_tag(start, token)
        if token["text"] or token["entity"]:
            return self._parse_text(start, source_text, html.unescape(source_text))
        if token["cdata"] and self._is_normalizing:
            return self._parse_literal_text(start, end, token["cdata"])
        return [_create_markup_segment(start, end, "", source_text)]

    def parse_source(self, source: str, is_final: bool) -> list[TextSegment]:
        offset = self.offset - len(self._incomplete_token)
        source = self._incomplete_token + source
        segments: list[TextSegment] = []
        parsed_length = 0
        while token := _TOKEN_PATTERN.match(source, parsed_length):
            token_segments = self._parse_token(offset + parsed_length, token)
            if self._replaced_element is None:
                segments.extend(token_segments)
            else:
                self._replaced_element.content.extend(token_segments)
            parsed_length = token.end()
        self._incomplete_token = source[parsed_length:]
        if len(self._incomplete_token) > MAX_LINE_LENGTH:
            raise self._create_error(f"a tag of over {MAX_LINE_LENGTH:,} characters; split it")
        # No later input can make a bare `&` or a DOCTYPE valid, so those are reported at once.
        if is_final or self._incomplete_token.startswith(("&", "<!D")):
            self._validate_xml(self._incomplete_token + "</root>", is_final=True)
        return segments
