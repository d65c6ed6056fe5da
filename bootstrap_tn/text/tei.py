"""Extracts paragraphs from plain or annotated TEI, as in the Icelandic Gigaword Corpus and ParlaMint."""

import re
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.decoding import BLOCK_SIZE, MAX_LINE_LENGTH
from bootstrap_tn.text.markup import MAX_XML_DEPTH

_BLOCK_TAGS = {"p", "seg", "head", "l", "ab", "item", "u", "cell", "label", "div", "body", "text", "speaker"}
_ASIDE_TAGS = {"note", "stage"}  # separate paragraphs that are embedded in another
_SKIPPED_TAGS = {"teiHeader", "vocal", "kinesic", "incident", "gap", "desc", "del", "fw", "linkGrp"}
_TOKEN_TAGS = {"w", "pc", "c"}
_INTRAWORD_TAGS = {"hi", "emph", "add", "supplied", "unclear", "ex", "am", "g", "corr", "sic", "choice"}

_WORD_BOUNDARY = "\0"  # marks a tag that separates words; XML text cannot contain NUL
_BOUNDARY_BEFORE_PUNCTUATION = re.compile(r"\0++(?=[.,;:!?)])")
# This splits the paragraph, because a space between the digits would read as a thousands separator.
_BOUNDARY_BETWEEN_DIGITS = re.compile(r"(?<=\d)\s*+\0[\s\0]*+(?=\d)")


class _OpenElement(NamedTuple):
    name: str
    end_separator: str  # the text that its end tag contributes
    is_spoken: bool


_DOCUMENT_ROOT = _OpenElement(name="", end_separator="", is_spoken=True)


def _get_separators(name: str, attributes: Mapping[str, str]) -> tuple[str, str]:
    """Return the text for an element's start tag and end tag. Unknown elements separate words."""
    if name in _TOKEN_TAGS:
        joins_next_token = attributes.get("join") in ("right", "both")
        return "", "" if joins_next_token else " "
    if name in _INTRAWORD_TAGS or attributes.get("break") == "no":
        return "", ""
    return _WORD_BOUNDARY, _WORD_BOUNDARY


class _ParagraphCollector:
    """An `XMLParser` target, which defines the names `start`, `end` and `data`."""

    def __init__(self, source_name: str) -> None:
        self._source_name = source_name
        self._open_elements: list[_OpenElement] = []
        # The text of the current paragraph, and of each aside that is open inside it.
        self._buffers: list[list[str]] = [[]]
        self._buffered_length = 0
        self._paragraphs: list[str] = []
        self._previous_sibling = ""  # the name of the last tag, if it was an end tag
        self._text_depth = 0  # the number of open <text> elements

    def take_paragraphs(self) -> list[str]:
        """Return the paragraphs that were completed since the last call."""
        paragraphs = self._paragraphs
        self._paragraphs = []
        return paragraphs

    def _flush_buffer(self, buffer: list[str]) -> None:
        text = _BOUNDARY_BEFORE_PUNCTUATION.sub("", "".join(buffer))
        for paragraph in _BOUNDARY_BETWEEN_DIGITS.split(text):
            self._paragraphs.append(" ".join(paragraph.replace(_WORD_BOUNDARY, " ").split()))
        buffer.clear()
        self._buffered_length = 0

    def _is_spoken(self, name: str) -> bool:
        """Return whether a new element `name` is spoken. Of a <choice>, only the first child is."""
        parent = self._open_elements[-1] if self._open_elements else _DOCUMENT_ROOT
        is_alternative = parent.name == "choice" and self._previous_sibling != ""
        return parent.is_spoken and name not in _SKIPPED_TAGS and not is_alternative

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open_elements) >= MAX_XML_DEPTH:
            raise InputError(f"{self._source_name}: elements nest over {MAX_XML_DEPTH} deep; flatten them")
        _, _, name = tag.rpartition("}")  # drops the namespace
        is_spoken = self._is_spoken(name)
        start_separator, end_separator = _get_separators(name, attributes)
        buffer = self._buffers[-1]
        joins_previous_word = attributes.get("break") == "no" or attributes.get("join") in ("left", "both")
        if joins_previous_word and buffer:
            buffer[-1] = buffer[-1].rstrip()
        buffer.append(start_separator)
        if name in _ASIDE_TAGS:
            self._buffers.append([])
        elif name in _BLOCK_TAGS and is_spoken:
            self._flush_buffer(buffer)
        self._open_elements.append(_OpenElement(name, end_separator, is_spoken))
        if name == "text":
            self._text_depth += 1
        self._previous_sibling = ""

    def end(self, tag: str) -> None:
        element = self._open_elements.pop()
        if element.name in _ASIDE_TAGS:
            self._flush_buffer(self._buffers.pop())
        elif element.name in _BLOCK_TAGS and element.is_spoken:
            self._flush_buffer(self._buffers[-1])
        self._buffers[-1].append(element.end_separator)
        if element.name == "text":
            self._text_depth -= 1
        self._previous_sibling = element.name

    def data(self, text: str) -> None:
        # Between tokens, whitespace is only indentation: their `join` attributes determine the spacing.
        is_indentation = self._previous_sibling in _TOKEN_TAGS and text.isspace()
        if self._text_depth and self._open_elements[-1].is_spoken and not is_indentation:
            self._buffers[-1].append(text)
            self._buffered_length += len(text)
        if self._buffered_length > MAX_LINE_LENGTH:
            raise InputError(
                f"{self._source_name}: a paragraph of over {MAX_LINE_LENGTH:,} characters; split it"
            )


def read_tei(stream: IO[bytes], source_name: str) -> Iterator[str]:
    """Yield the paragraphs of the document in `stream`, some of which may be empty."""
    collector = _ParagraphCollector(source_name)
    parser = XMLParser(target=collector)
    try:
        while block := stream.read(BLOCK_SIZE):
            parser.feed(block)
            yield from collector.take_paragraphs()
        parser.close()
        yield from collector.take_paragraphs()
    except ParseError as error:
        raise InputError(f"{source_name}: not well-formed XML ({error}); fix or exclude the file") from None
    except DefusedXmlException:
        raise InputError(
            f"{source_name}: declares XML entities, which are not supported; remove them"
        ) from None
