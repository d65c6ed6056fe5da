"""The normalization pipeline: segment the text, tag spans, extract their contexts, and select readings."""

import heapq
import html
import re
from collections.abc import Iterable, Iterator
from itertools import batched, chain, islice
from typing import Final

from bootstrap_tn.grammar.candidates import CandidateSet, RuleMatch, Tag
from bootstrap_tn.grammar.tagger import SpanTagger, get_start
from bootstrap_tn.grammar.tokens import Tokenizer
from bootstrap_tn.model.artifact import Model
from bootstrap_tn.model.domains import DomainSelector
from bootstrap_tn.model.ensemble import (
    Ensemble,
    Instance,
    Prediction,
    get_best_reading,
    pool_by_reading,
    softmax,
)
from bootstrap_tn.model.layout import GENERAL_DOMAIN
from bootstrap_tn.model.network import SpanContext
from bootstrap_tn.normalization.analysis import Analysis, Reading, Span
from bootstrap_tn.text.document import PLACEHOLDER, Document, Edit, MarkupParser, TextSegment
from bootstrap_tn.text.markup import create_parser
from bootstrap_tn.text.segmentation import LINE_BREAK_PATTERN, Segmenter
from bootstrap_tn.text.unicode import clean_segment

_SPANS_PER_BATCH: Final = 128


class ParsedInput:
    """A source text after its markup is parsed."""

    def __init__(self, source: str, document: Document, is_xml_output: bool) -> None:
        self.source = source
        self.document = document
        self.is_xml_output = is_xml_output  # whether readings must be escaped


class LocatedSpan:
    """A rule match and its location.

    `start` and `end` are offsets into the whole text. Those of `match` are offsets into `segment`, the
    span's segment after Unicode normalization.
    """

    def __init__(self, start: int, end: int, segment: str, match: RuleMatch) -> None:
        self.start = start
        self.end = end
        self.segment = segment
        self.match = match
        # Written around the reading: a space where it would touch a word, as in `U21`. The suffix also
        # holds any line breaks inside the span, so that the output has as many lines as the input.
        self.prefix = ""
        self.suffix = ""


class _RankedSpan:
    """A span's n-best readings, held until its offset in the output is known."""

    def __init__(self, span: LocatedSpan, domain: str, readings: list[Reading], spoken: str) -> None:
        self.span = span
        self.domain = domain
        self.readings = readings
        self.spoken = spoken  # the 1-best reading as it appears in the output


def _escape_reading(reading: str, is_xml_output: bool) -> str:
    return html.escape(reading, quote=False) if is_xml_output else reading


def _get_tag_attributes(tag: Tag) -> dict[str, str]:
    """Return the `tags` field of a `Reading`: the nonempty values of `tag`, but for its semiotic class."""
    attributes: dict[str, str] = {}
    if tag.use:
        attributes["use"] = tag.use
    for name, value in zip(tag.features.names, tag.features.values):
        if value:
            attributes[name] = value
    if tag.variant:
        attributes["variant"] = tag.variant
    return attributes


def _create_span(ranked: _RankedSpan, parsed_input: ParsedInput, edit_offset: int, n_best: int) -> Span:
    """`edit_offset` is where the span's replacement, with its prefix, starts in the output."""
    start, end = parsed_input.document.get_source_range(ranked.span.start, ranked.span.end)
    output_start = edit_offset + len(ranked.span.prefix)
    best_reading = ranked.readings[0]
    return Span(
        start=start,
        end=end,
        output_start=output_start,
        output_end=output_start + len(ranked.spoken),
        written=parsed_input.source[start:end],
        spoken=ranked.spoken,
        kind=best_reading.kind,
        tags=best_reading.tags,
        confidence=best_reading.confidence,
        domain=ranked.domain,
        alternatives=tuple(ranked.readings[:n_best]),
        entry=ranked.span.match.candidates.lexicon_location,
    )


class Pipeline:
    """`default_domain` applies to calls that give no domain. If it is None too, the context selects one."""

    def __init__(self, model: Model, tagger: SpanTagger, default_domain: str | None) -> None:
        self.model = model
        self.language = model.language
        self.tagger = tagger
        self.default_domain = default_domain
        self.tokenizer = Tokenizer(tagger)
        binding_words = self.language.tables.word_classes.get("binding", ())
        self.segmenter = Segmenter(binding_words, self.tokenizer.ends_sentence)
        self.domain_selector = DomainSelector(model.manifest)
        self._adapter_names = {domain: model.get_adapter_name(domain) for domain in model.domains}
        # The general ensemble is loaded now, so that the first input has no extra latency.
        self._ensembles = {GENERAL_DOMAIN: model.load_ensemble(GENERAL_DOMAIN)}

    def get_ensemble(self, adapter_name: str) -> Ensemble:
        """Return the ensemble of a domain adapter, which is loaded on first use."""
        if adapter_name not in self._ensembles:
            self._ensembles[adapter_name] = self.model.load_ensemble(adapter_name)
        return self._ensembles[adapter_name]

    def create_parser(self, markup: str, source_name: str = "SSML") -> MarkupParser:
        """`source_name` identifies the input in error messages."""
        formulas = self.language.settings.formulas
        return create_parser(
            markup, self.language.code, formulas, self.tagger.get_say_as_candidates, source_name
        )

    def locate_spans(
        self, text: str, placeholder_candidates: Iterator[CandidateSet] | None = None
    ) -> Iterator[LocatedSpan]:
        """Yield the spans of `text` in order. `placeholder_candidates` has one item for each PLACEHOLDER."""
        for segment_start, segment_end in self.segmenter.find_segments(text):
            segment = text[segment_start:segment_end]
            if (cleaned := clean_segment(segment)) is not None:
                segment = cleaned.text
            matches = self.tagger.find_spans(segment)
            if placeholder_candidates is not None:
                placeholder_matches = [
                    RuleMatch(placeholder.start(), placeholder.end(), next(placeholder_candidates))
                    for placeholder in re.finditer(PLACEHOLDER, segment)
                ]
                matches = iter(heapq.merge(placeholder_matches, matches, key=get_start))
            for match in matches:
                if cleaned is None:
                    start, end = match.start, match.end
                else:
                    start, end = cleaned.get_source_range(match.start, match.end)
                yield LocatedSpan(segment_start + start, segment_start + end, segment, match)

    def locate_padded_spans(self, text: str, text_segments: list[TextSegment]) -> Iterator[LocatedSpan]:
        """Yield the spans of `text` with their prefix and suffix set.

        `text_segments` supplies the candidates of the placeholders in `text`.
        """
        placeholder_candidates: list[CandidateSet] = []
        if PLACEHOLDER in text:
            placeholder_candidates = [
                part.candidates for part in text_segments if isinstance(part.candidates, CandidateSet)
            ]
        previous: LocatedSpan | None = None
        for span in self.locate_spans(text, iter(placeholder_candidates) if placeholder_candidates else None):
            segment = span.segment
            start, end = span.match.start, span.match.end
            if previous is not None and start == previous.match.end and segment is previous.segment:
                touches_word = not previous.suffix
            else:
                touches_word = start > 0 and segment[start - 1].isalnum()
            span.prefix = " " if touches_word and span.match.candidates.readings[0] else ""
            span.suffix = " " if segment[end : end + 1].isalnum() else ""
            written = text[span.start : span.end]
            if not written.isprintable():
                span.suffix += "".join(LINE_BREAK_PATTERN.findall(written))
            previous = span
            yield span

    def create_instance(self, span: LocatedSpan, domain: str | None = None) -> Instance:
        """Return the models' input for `span`."""
        match = span.match
        left, right = self.tokenizer.get_context_tokens(span.segment, match.start, match.end)
        context = self.language.extract_context(match.candidates.span_features, left, right)
        conditions = self.tagger.get_active_conditions(span.segment, match)
        domain = domain or self.default_domain or self.domain_selector.select_domain(left, right)
        return Instance(SpanContext(match.candidates, left, right), context, conditions, domain)

    def predict_spans(
        self, spans: Iterable[LocatedSpan], domain: str | None = None, allow_early_exit: bool = False
    ) -> list[Prediction]:
        """With `allow_early_exit`, the network is skipped where it could not change the 1-best reading."""
        instances = [self.create_instance(span, domain) for span in spans]
        return self.predict_instances(instances, allow_early_exit)

    def predict_instances(
        self, instances: list[Instance], allow_early_exit: bool = False
    ) -> list[Prediction]:
        """Return a prediction for each of `instances`, in order. Each domain adapter scores one batch."""
        adapter_names = [self._adapter_names.get(instance.domain, GENERAL_DOMAIN) for instance in instances]
        prediction_stacks: dict[str, list[Prediction]] = {}
        for adapter_name in set(adapter_names):
            batch = [instance for instance, name in zip(instances, adapter_names) if name == adapter_name]
            predictions = self.get_ensemble(adapter_name).predict(batch, allow_early_exit)
            prediction_stacks[adapter_name] = predictions[::-1]
        return [prediction_stacks[name].pop() for name in adapter_names]

    def generate_edits(
        self, padded_spans: Iterable[LocatedSpan], domain: str | None, is_xml_output: bool
    ) -> Iterator[Edit]:
        """Yield the edit that replaces each of `padded_spans` with its 1-best reading."""
        for batch in batched(padded_spans, _SPANS_PER_BATCH, strict=False):
            ambiguous_spans = [span for span in batch if not span.match.candidates.is_unambiguous]
            prediction_stack = self.predict_spans(ambiguous_spans, domain, allow_early_exit=True)[::-1]
            for span in batch:
                candidates = span.match.candidates
                if candidates.is_unambiguous:
                    reading = candidates.readings[0]
                else:
                    reading, _ = get_best_reading(candidates, prediction_stack.pop().probabilities)
                replacement = span.prefix + _escape_reading(reading, is_xml_output) + span.suffix
                yield Edit(span.start, span.end, replacement)

    def normalize_input(self, parsed_input: ParsedInput, domain: str | None) -> str:
        document = parsed_input.document
        spans = self.locate_padded_spans(document.text, document.segments)
        return document.render(self.generate_edits(spans, domain, parsed_input.is_xml_output))

    def normalize_inputs(self, parsed_inputs: list[ParsedInput], domain: str | None) -> list[str]:
        """Return the output for each of `parsed_inputs`, whose spans are scored in shared batches."""
        spans_by_input = [
            list(self.locate_padded_spans(parsed_input.document.text, parsed_input.document.segments))
            for parsed_input in parsed_inputs
        ]
        all_edits = self.generate_edits(chain.from_iterable(spans_by_input), domain, is_xml_output=False)
        outputs: list[str] = []
        for parsed_input, spans in zip(parsed_inputs, spans_by_input):
            edits = [
                Edit(edit.start, edit.end, _escape_reading(edit.replacement, parsed_input.is_xml_output))
                for edit in islice(all_edits, len(spans))
            ]
            outputs.append(parsed_input.document.render(edits))
        return outputs

    def rank_readings(self, prediction: Prediction, n_best: int | None = None) -> list[Reading]:
        """Return the `n_best` distinct readings (all if None), best first, each with its likeliest tag."""
        candidates = prediction.instance.span.candidates
        probabilities = prediction.probabilities
        tags = candidates.tag_set.tags
        ascending_indexes = sorted(range(len(probabilities)), key=probabilities.__getitem__)
        best_tags = {candidates.readings[i]: tags[i] for i in ascending_indexes}  # a later index overwrites

        # The ensemble's probabilities assume that some candidate is correct. The confidence does not.
        ensemble = self.get_ensemble(self._adapter_names.get(prediction.instance.domain, GENERAL_DOMAIN))
        best_class = tags[ascending_indexes[-1]].semiotic_class
        oracle_accuracy = 1 - ensemble.weights.get_oracle_error_rate(best_class)

        ensemble_probabilities = pool_by_reading(candidates, probabilities)
        ngram_probabilities = pool_by_reading(candidates, softmax(prediction.log_linear_logits))
        network_probabilities: dict[str, float] = {}
        if prediction.network_logits:
            network_probabilities = pool_by_reading(candidates, softmax(prediction.network_logits))
        ranked_readings = sorted(ensemble_probabilities, key=ensemble_probabilities.__getitem__, reverse=True)
        return [
            Reading(
                spoken,
                best_tags[spoken].semiotic_class,
                _get_tag_attributes(best_tags[spoken]),
                min(ensemble_probabilities[spoken], 1.0) * oracle_accuracy,
                ngram_probabilities[spoken],
                network_probabilities.get(spoken),
            )
            for spoken in ranked_readings[:n_best]
        ]

    def analyze_input(self, parsed_input: ParsedInput, n_best: int, domain: str | None) -> Analysis:
        document = parsed_input.document
        edits: list[Edit] = []
        ranked_spans: list[_RankedSpan] = []
        padded_spans = self.locate_padded_spans(document.text, document.segments)
        for batch in batched(padded_spans, _SPANS_PER_BATCH, strict=False):
            for span, prediction in zip(batch, self.predict_spans(batch, domain)):
                readings = self.rank_readings(prediction, max(1, n_best))
                spoken = _escape_reading(readings[0].spoken, parsed_input.is_xml_output)
                edits.append(Edit(span.start, span.end, span.prefix + spoken + span.suffix))
                ranked_spans.append(_RankedSpan(span, prediction.instance.domain, readings, spoken))
        edit_offsets: list[int] = []
        output = document.render(edits, edit_offsets)
        spans = [
            _create_span(ranked, parsed_input, edit_offset, n_best)
            for ranked, edit_offset in zip(ranked_spans, edit_offsets)
        ]
        return Analysis(parsed_input.source, output, tuple(spans))
