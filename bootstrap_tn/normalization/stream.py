"""Incremental normalization of a text that arrives in chunks.

The stream buffers the text whose output could still change. Text is final once its segment is complete,
once enough right context follows it, or at once if no span can start in it.
"""

from typing import Final

from bootstrap_tn.grammar.tokens import RIGHT_CONTEXT_LENGTH
from bootstrap_tn.normalization.pipeline import LocatedSpan, Pipeline
from bootstrap_tn.text.document import (
    PLACEHOLDER,
    Document,
    Edit,
    MarkupParser,
    TextSegment,
    find_last_word_boundary,
)
from bootstrap_tn.text.markup import detect_markup_by_prefix
from bootstrap_tn.text.unicode import normalize_unicode

# The characters after and before a span that can affect its reading. The second has a safety margin.
_LOOKAHEAD_LENGTH: Final = RIGHT_CONTEXT_LENGTH + 2
_LOOKBEHIND_LENGTH: Final = 400
# Unicode normalization deletes invisible characters, so the lookahead is measured after it, in this many.
_MAX_RAW_LOOKAHEAD_LENGTH: Final = 20 * _LOOKAHEAD_LENGTH


def _lacks_lookahead(text: str, offset: int) -> bool:
    """Return whether `text` has too little right context after `offset` to fix a span that ends there."""
    if len(text) - offset < _LOOKAHEAD_LENGTH:
        return True
    return len(normalize_unicode(text[offset : offset + _MAX_RAW_LOOKAHEAD_LENGTH])) < _LOOKAHEAD_LENGTH


class Stream:
    """The outputs of `feed` and `flush` concatenate to that of `normalize`, however the input is chunked.

    If `markup` is None, it is detected from the start of the text. `source_name` identifies the input in
    error messages.
    """

    def __init__(
        self, pipeline: Pipeline, markup: str | None, domain: str | None, source_name: str = "SSML"
    ) -> None:
        pipeline.model.check_domain(domain)
        self.pipeline = pipeline
        self.markup = markup
        self.domain = domain
        self.source_name = source_name
        self._reset_state()

    def _reset_state(self) -> None:
        self._parser: MarkupParser | None = None
        if self.markup:
            self._parser = self.pipeline.create_parser(self.markup, self.source_name)
        self._unparsed_prefix = ""  # buffered until it determines the markup
        self._left_context = ""  # the end of the current segment's text that is already output
        self._left_placeholders: list[TextSegment] = []  # one for each PLACEHOLDER in `_left_context`
        self._pending: list[TextSegment] = []  # parsed, but not yet output

    def feed(self, chunk: str) -> str:
        """Return the output that `chunk` makes final, which may be empty."""
        return self._process_chunk(chunk, is_last=False)

    def flush(self, chunk: str = "") -> str:
        """Return the remaining output, after an optional last `chunk`, and reset for another text."""
        try:
            return self._process_chunk(chunk, is_last=True)
        finally:
            self._reset_state()

    def _process_chunk(self, chunk: str, is_last: bool) -> str:
        if self._parser is None:
            self._unparsed_prefix += chunk
            chunk = self._unparsed_prefix
            markup = detect_markup_by_prefix(chunk, is_last)
            if not markup:
                return ""
            self._parser = self.pipeline.create_parser(markup, self.source_name)
        parser = self._parser
        had_pending_space = parser.has_pending_space
        new_text_segments = parser.feed(chunk, is_last)
        has_new_word_boundary = parser.has_pending_space and not had_pending_space
        if not (new_text_segments or has_new_word_boundary or is_last):
            return ""
        return self._emit_final_text(Document(self._pending + new_text_segments), parser, is_last)

    def _emit_final_text(self, pending: Document, parser: MarkupParser, is_last: bool) -> str:
        """Return the output for the final part of `pending`, and buffer the rest."""
        text = self._left_context + pending.text
        start = len(self._left_context)
        if is_last:
            open_segment_start = end = len(text)
            spans = self._locate_spans(text, pending, start, end)
        else:
            # The parser's last word may continue after a tag, unless a space is pending.
            complete_words = text + " " if parser.has_pending_space else text[: find_last_word_boundary(text)]
            last_segment_start = self.pipeline.segmenter.find_last_segment_start(complete_words)
            open_segment_start = min(last_segment_start, len(text))
            end = max(
                start, self._find_final_offset(complete_words, max(open_segment_start, start), len(text))
            )
            spans = self._locate_spans(text, pending, start, end)
            # A span that starts in the final text may end where its right context is incomplete.
            while (
                spans
                and spans[-1].end > open_segment_start
                and _lacks_lookahead(complete_words, spans[-1].end)
            ):
                word_start = text.rfind(" ", 0, spans[-1].start) + 1
                end = max(start, word_start, open_segment_start)
                spans = [span for span in spans if span.start < end]
        if spans:
            end = max(end, spans[-1].end)

        emitted, self._pending = pending.split_at(end - start)
        self._update_left_context(text, open_segment_start, end, emitted)
        edits: list[Edit] = []
        if spans:
            for edit in self.pipeline.generate_edits(spans, self.domain, parser.is_xml_output):
                edits.append(Edit(edit.start - start, edit.end - start, edit.replacement))
        return Document(emitted).render(edits)

    def _update_left_context(
        self, text: str, open_segment_start: int, end: int, emitted: list[TextSegment]
    ) -> None:
        """Keep the whole words before `end` that can affect later spans of the open segment."""
        lookbehind_start = text.rfind(" ", 0, max(0, end - _LOOKBEHIND_LENGTH)) + 1
        context_start = min(end, max(open_segment_start, lookbehind_start))
        self._left_context = text[context_start:end]
        placeholders = self._left_placeholders + [part for part in emitted if part.candidates is not None]
        dropped_count = max(0, len(placeholders) - self._left_context.count(PLACEHOLDER))
        self._left_placeholders = placeholders[dropped_count:]

    def _locate_spans(self, text: str, pending: Document, start: int, end: int) -> list[LocatedSpan]:
        """Return the spans that start in `text[start:end]`."""
        spans: list[LocatedSpan] = []
        if self._may_start_span(text[start:end]):
            for span in self.pipeline.locate_padded_spans(text, self._left_placeholders + pending.segments):
                if span.start >= end:
                    break
                if span.start >= start:
                    spans.append(span)
        return spans

    def _may_start_span(self, text: str) -> bool:
        if len(text) > _LOOKBEHIND_LENGTH:  # filtering a long text costs as much as tagging it
            return True
        if not text:
            return False
        return PLACEHOLDER in text or self.pipeline.tagger.may_start_span(normalize_unicode(text))

    def _find_final_offset(self, complete_words: str, start: int, text_length: int) -> int:
        """Return where the final text ends in the open segment, searching from `start`.

        It covers the words that have a full lookahead, and then those up to one that may start a span.
        """
        end = min(len(complete_words), text_length)
        while end > start and _lacks_lookahead(complete_words, end):
            end = max(start, complete_words.rfind(" ", start, end - 1) + 1)
        for word in complete_words[end:text_length].split(" "):
            if self._may_start_span(word):
                break
            end += len(word) + 1
        return min(end, len(complete_words), text_length)
