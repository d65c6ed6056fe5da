"""Evaluates each gold span, against a `Normalizer` or against the output of another system."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, NamedTuple

from bootstrap_tn.evaluation.alignment import AlignedSpan, align_sentence
from bootstrap_tn.evaluation.error_types import classify_error
from bootstrap_tn.evaluation.gold import GoldSentence
from bootstrap_tn.evaluation.oracle import find_correct_readings
from bootstrap_tn.evaluation.statistics import PairedComparison, Proportion
from bootstrap_tn.grammar.speech import SpokenForms
from bootstrap_tn.normalization.analysis import Analysis, Reading, Span
from bootstrap_tn.normalization.normalizer import Normalizer

UNTAGGED_CLASS = "unread"  # the semiotic class of a gold span that no rule matched
_N_BEST = 4
_MAX_READING_COMBINATIONS = 200  # of adjacent gold spans, when an error is classified


class CandidateScores(NamedTuple):
    spoken: str
    confidence: float
    ngram_probability: float
    network_probability: float | None


class SpanResult(NamedTuple):
    """The result for one gold span. Runs store it as a JSON array, so the field order is fixed."""

    source: str  # the stem of the gold file's name
    domain: str
    line: int
    sentence: str
    start: int
    written: str
    predicted: str
    expected: str  # the first accepted reading
    categories: Sequence[str]  # of `alignment.SPAN_CATEGORIES`
    error_type: str  # one of `error_types.ERROR_TYPES`, or "" if the prediction is correct
    # Only `evaluate_normalizer` sets the remaining fields.
    semiotic_class: str = UNTAGGED_CLASS
    confidence: float = 1.0
    has_correct_candidate: bool = True  # false on an oracle error
    predicted_form: str = ""
    expected_form: str = ""
    candidates: Sequence[CandidateScores] = ()  # the n-best readings

    @staticmethod
    def from_row(row: Sequence[Any]) -> SpanResult:
        """Return the result that was stored as the JSON array `row`."""
        result = SpanResult(*row)
        return result._replace(candidates=[CandidateScores(*scores) for scores in result.candidates])

    @property
    def is_correct(self) -> bool:
        return not self.error_type

    @property
    def location(self) -> str:
        return f"{self.source}:{self.line}"


@dataclass
class EvaluationResults:
    span_results: list[SpanResult] = field(default_factory=list)
    # For each gold file, the proportion of the words outside its spans that the system changed.
    changed_words: dict[str, Proportion] = field(default_factory=dict)

    def add_sentence(
        self, source: str, span_results: Iterable[SpanResult], changed_words: Proportion
    ) -> None:
        self.span_results += span_results
        previous = self.changed_words.get(source, Proportion(0, 0))
        self.changed_words[source] = Proportion.pool([previous, changed_words])


def compute_error_rate(results: Iterable[SpanResult], category: str | None = None) -> Proportion:
    """Return the error rate of the `results` in `category`, or of all of them if it is None."""
    return Proportion.from_flags(
        not result.is_correct for result in results if category is None or category in result.categories
    )


def compare_results(first: Iterable[SpanResult], second: Iterable[SpanResult]) -> PairedComparison:
    """`first` and `second` are two systems' results on the same spans, in the same order."""
    return PairedComparison.from_pairs(
        (first_result.is_correct, second_result.is_correct)
        for first_result, second_result in zip(first, second, strict=True)
    )


def group_results(
    results: Iterable[SpanResult], key: Callable[[SpanResult], str]
) -> dict[str, list[SpanResult]]:
    groups: dict[str, list[SpanResult]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def _are_adjacent_errors(previous: AlignedSpan, current: AlignedSpan, speech: SpokenForms) -> bool:
    if previous.is_correct or current.is_correct:
        return False
    return not speech.split_words(current.sentence.text[previous.span.end : current.span.start])


def _group_adjacent_errors(spans: Iterable[AlignedSpan], speech: SpokenForms) -> list[list[AlignedSpan]]:
    """Group incorrect spans with no word between them, since their alignment is ambiguous."""
    groups: list[list[AlignedSpan]] = []
    for span in spans:
        if groups and _are_adjacent_errors(groups[-1][-1], span, speech):
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def _classify_group(group: Sequence[AlignedSpan], speech: SpokenForms) -> str:
    """Return the error type that the spans of `group` share, or "" for a correct span."""
    first, last = group[0], group[-1]
    if first.is_correct:
        return ""
    written = first.sentence.text[first.span.start : last.span.end]
    predicted_words = tuple(word for aligned in group for word in aligned.predicted_words)
    combinations = islice(product(*(aligned.span.readings for aligned in group)), _MAX_READING_COMBINATIONS)
    accepted_readings = [speech.split_words(" ".join(readings)) for readings in combinations]
    return classify_error(written, predicted_words, accepted_readings, speech)


def _create_span_results(spans: Iterable[AlignedSpan], speech: SpokenForms) -> Iterator[SpanResult]:
    for group in _group_adjacent_errors(spans, speech):
        error_type = _classify_group(group, speech)
        for aligned in group:
            yield SpanResult(
                source=aligned.sentence.source,
                domain=aligned.sentence.domain,
                line=aligned.sentence.line,
                sentence=aligned.sentence.text,
                start=aligned.span.start,
                written=aligned.written,
                predicted=" ".join(aligned.predicted_words),
                expected=aligned.span.readings[0],
                categories=aligned.categories,
                error_type=error_type,
            )


def evaluate_output(
    sentences: Iterable[GoldSentence], output_lines: Iterable[str], speech: SpokenForms
) -> EvaluationResults:
    """Evaluate any system by its `output_lines`, one for each of `sentences`."""
    results = EvaluationResults()
    for sentence, line in zip(sentences, output_lines, strict=True):
        alignment = align_sentence(sentence, line, speech)
        span_results = _create_span_results(alignment.spans, speech)
        results.add_sentence(sentence.source, span_results, alignment.changed_words)
    return results


def _describe_form(reading: Reading | Span) -> str:
    return " ".join(reading.tags.values()) or reading.kind


def _add_prediction_details(result: SpanResult, analysis: Analysis) -> SpanResult:
    """Return `result` with the details of the least confident predicted span that overlaps it."""
    end = result.start + len(result.written)
    spans = [span for span in analysis.spans if span.start < end and result.start < span.end]
    if not spans:
        return result
    predicted = result.predicted
    if not result.is_correct and result.start <= spans[0].start and spans[-1].end <= end:
        # The alignment may assign an incorrect span's words to its neighbor. The offsets are exact.
        predicted = analysis.text[spans[0].output_start : spans[-1].output_end]
    least_confident = min(spans, key=lambda span: span.confidence)
    form = _describe_form(least_confident)
    return result._replace(
        predicted=predicted,
        semiotic_class=least_confident.kind,
        confidence=least_confident.confidence,
        predicted_form=form,
        expected_form=form,
        candidates=[
            CandidateScores(reading.spoken, reading.confidence, reading.views, reading.network)
            for reading in least_confident.alternatives
        ],
    )


def _diagnose_error(
    result: SpanResult, normalizer: Normalizer, sentence: GoldSentence, domain: str | None
) -> SpanResult:
    """Return `result` with the forms of its first mispredicted span, or with its oracle error flag set."""
    spans_with_correct_candidate = [
        labeled
        for labeled in find_correct_readings(normalizer, sentence)
        if labeled.correct_readings and any(span.start == result.start for span in labeled.gold_spans)
    ]
    for labeled in spans_with_correct_candidate:
        (prediction,) = normalizer.pipeline.predict_spans([labeled.span], domain)
        readings = normalizer.pipeline.rank_readings(prediction)
        predicted = readings[0]
        expected = next(reading for reading in readings if reading.spoken in labeled.correct_readings)
        if expected is not predicted:
            return result._replace(
                predicted_form=_describe_form(predicted), expected_form=_describe_form(expected)
            )
    return result._replace(has_correct_candidate=bool(spans_with_correct_candidate), expected_form="")


def evaluate_normalizer(
    normalizer: Normalizer, sentences: Iterable[GoldSentence], auto_domain: bool = False
) -> EvaluationResults:
    """Evaluate `normalizer` on `sentences`, each in its gold domain.

    The normalizer selects the domain itself if `auto_domain` is true or its model lacks the gold domain.
    """
    results = EvaluationResults()
    speech = normalizer.language.speech
    for sentence in sentences:
        use_gold_domain = not auto_domain and sentence.domain in normalizer.model.domains
        domain = sentence.domain if use_gold_domain else None
        analysis = normalizer.analyze(sentence.text, _N_BEST, domain)
        alignment = align_sentence(sentence, analysis.text, speech)
        span_results = []
        for aligned_result in _create_span_results(alignment.spans, speech):
            result = _add_prediction_details(aligned_result, analysis)
            if not result.is_correct:
                result = _diagnose_error(result, normalizer, sentence, domain)
            span_results.append(result)
        results.add_sentence(sentence.source, span_results, alignment.changed_words)
    return results
