"""Builds the tables of `evaluate` and `compare`. Their headers are the field names of CSV and JSON output."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from bootstrap_tn.evaluation.alignment import SPAN_CATEGORIES
from bootstrap_tn.evaluation.error_types import ERROR_TYPES
from bootstrap_tn.evaluation.formatting import Cell, Table
from bootstrap_tn.evaluation.results import (
    EvaluationResults,
    SpanResult,
    compare_results,
    compute_error_rate,
    group_results,
)
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.grammar.speech import SpokenForms

TOTAL_LABEL = "(all)"  # of the row that pools the other rows
_CONFIDENCE_BIN_EDGES = (0.0, 0.5, 0.7, 0.9, 0.97, 0.99, 1.0)


class CalibrationBin(NamedTuple):
    confidence_range: str
    expected_error_rate: float  # one minus the mean confidence
    error_rate: Proportion


def _group_by_source(results: Sequence[SpanResult]) -> dict[str, list[SpanResult]]:
    return group_results(results, lambda result: result.source) | {TOTAL_LABEL: list(results)}


def build_source_table(results: EvaluationResults) -> Table:
    """Return each gold file's error rates, and how many words outside its spans were changed."""
    results_by_source = _group_by_source(results.span_results)
    changed_words = dict(results.changed_words)
    if len(changed_words) > 1:
        changed_words[TOTAL_LABEL] = Proportion.pool(results.changed_words.values())
    rows: list[list[Cell]] = []
    for source, words in changed_words.items():
        source_results = results_by_source.get(source, [])
        error_rates = [compute_error_rate(source_results, category) for category in SPAN_CATEGORIES]
        rows.append([source, *error_rates, words.count, words.total])
    return Table(["gold", *SPAN_CATEGORIES, "words changed", "of words"], rows)


def build_class_table(results: Sequence[SpanResult]) -> Table:
    """Return the errors by type and the oracle errors of each semiotic class, most frequent class first."""
    results_by_class = group_results(results, lambda result: result.semiotic_class)
    classes = sorted(results_by_class, key=lambda name: len(results_by_class[name]), reverse=True)
    results_by_class[TOTAL_LABEL] = list(results)
    rows: list[list[Cell]] = []
    for semiotic_class in (*classes, TOTAL_LABEL):
        class_results = results_by_class[semiotic_class]
        type_counts = Counter(result.error_type for result in class_results)
        error_counts = [type_counts[error_type] for error_type in ERROR_TYPES]
        oracle_error_count = sum(not result.has_correct_candidate for result in class_results)
        rows.append([semiotic_class, compute_error_rate(class_results), *error_counts, oracle_error_count])
    type_columns = [f"wrong {error_type}" for error_type in ERROR_TYPES]
    return Table(["kind", "wrong", *type_columns, "no right reading"], rows)


def compute_calibration_bins(results: Sequence[SpanResult]) -> list[CalibrationBin]:
    """Return the expected and the observed error rate in each nonempty range of confidence."""
    bins = []
    for low, high in pairwise(_CONFIDENCE_BIN_EDGES):
        if bin_results := [result for result in results if low < result.confidence <= high]:
            expected_error_rate = 1 - fmean(result.confidence for result in bin_results)
            bins.append(
                CalibrationBin(f"{low:.2f}-{high:.2f}", expected_error_rate, compute_error_rate(bin_results))
            )
    return bins


def build_calibration_table(results: Sequence[SpanResult]) -> Table:
    return Table(["confidence", "expected wrong", "wrong"], compute_calibration_bins(results))


def build_error_table(results: Iterable[SpanResult]) -> Table:
    rows = [
        [
            result.location,
            result.error_type,
            result.written,
            result.predicted,
            result.expected,
            result.sentence,
        ]
        for result in results
        if not result.is_correct
    ]
    return Table(["place", "wrong", "written", "got", "want", "sentence"], rows)


def build_comparison_table(results_a: Sequence[SpanResult], results_b: Sequence[SpanResult]) -> Table:
    """Return two systems' error rates on each gold file, with McNemar's test."""
    groups_b = _group_by_source(results_b)
    rows: list[list[Cell]] = []
    for source, group_a in _group_by_source(results_a).items():
        comparison = compare_results(group_a, groups_b[source])
        error_rates = [compute_error_rate(group_a), compute_error_rate(groups_b[source])]
        rows.append([source, *error_rates, comparison.fixed, comparison.broken, comparison.p_value])
    return Table(["spans wrong", "A", "B", "only A wrong", "only B wrong", "p"], rows)


def _describe_difference(result_a: SpanResult, result_b: SpanResult, speech: SpokenForms) -> str | None:
    """Return the `verdict` field, or None if both results are correct or both make the same error."""
    if result_a.is_correct:
        return None if result_b.is_correct else "A right"
    if result_b.is_correct:
        return "B right"
    is_same_error = speech.split_words(result_a.predicted) == speech.split_words(result_b.predicted)
    return None if is_same_error else "both wrong"


def build_difference_table(
    results_a: Sequence[SpanResult], results_b: Sequence[SpanResult], speech: SpokenForms
) -> Table:
    """Return the spans on which two systems differ and at least one is incorrect."""
    rows = []
    for result_a, result_b in zip(results_a, results_b, strict=True):
        if verdict := _describe_difference(result_a, result_b, speech):
            predictions = [result_a.predicted, result_b.predicted]
            rows.append([result_a.location, verdict, result_a.written, *predictions, result_a.sentence])
    return Table(["place", "verdict", "written", "A said", "B said", "sentence"], rows)
