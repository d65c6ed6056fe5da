"""Parses HTML into plain speakable text."""

import html
from html.parser import HTMLParser

from bootstrap_tn.text.document import MarkupParser, TextSegment
from bootstrap_tn.text.markup.segment_builder import Gap, SegmentBuilder


class HtmlTokenizer(HTMLParser):
    """Passes tags and text to `builder`. The first character that it is fed is at source `offset`."""

    def __init__(self, builder: SegmentBuilder, offset: int = 0) -> None:
        super().__init__(convert_charrefs=False)
        self._builder = builder
        # The position of the current token, in the source and in the base class's `rawdata` buffer.
        self._source_offset = offset
        self._buffer_offset = 0

    def updatepos(self, i: int, j: int) -> int:
        """The base class calls this for each range `rawdata[i:j]` that it consumes."""
        self._source_offset += max(0, j - i)
        self._buffer_offset = j
        return j

    def _add_text(self, source_text: str, text: str) -> None:
        self._builder.add_text(TextSegment(self._source_offset, self._source_offset + len(source_text), text))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._builder.open_element(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._builder.close_element(tag)

    def handle_data(self, data: str) -> None:
        self._add_text(data, data)

    def handle_entityref(self, name: str) -> None:
        reference = f"&{name}"
        if self.rawdata.startswith(";", self._buffer_offset + len(reference)):
            reference += ";"
        self._add_text(reference, html.unescape(reference))

    def handle_charref(self, name: str) -> None:
        self.handle_entityref(f"#{name}")


class HtmlParser(MarkupParser):
    def __init__(self) -> None:
        super().__init__()
        self._builder = SegmentBuilder()
        self._tokenizer = HtmlTokenizer(self._builder)

    def parse_source(self, source: str, is_final: bool) -> list[TextSegment]:
        self._tokenizer.feed(source)
        if is_final:
            self._tokenizer.close()
        self.has_pending_space = self._builder.pending_gap != Gap.NONE
        return self._builder.take_segments(is_final)
