"""Builds the report of a run or a sweep: one self-contained HTML page."""

import base64
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import jinja2
from matplotlib.figure import Figure

from bootstrap_tn.evaluation.formatting import Cell, Table
from bootstrap_tn.evaluation.results import SpanResult, compute_error_rate
from bootstrap_tn.evaluation.sampling import compute_disagreement
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.evaluation.tables import TOTAL_LABEL, compute_calibration_bins
from bootstrap_tn.tracking import figures
from bootstrap_tn.tracking.figures import DataPoint
from bootstrap_tn.tracking.summary import (
    FinishedRun,
    build_gain_table,
    build_sweep_table,
    compute_check_error_rates,
    compute_test_error_rates,
    count_model_errors,
    group_by_arm,
    group_by_domain,
)
from bootstrap_tn.training.results import TUNING_CHECK_PREFIX, History, RoundResult

_TEMPLATE_PATH = Path(__file__).with_name("report.html.jinja")
_MIN_DISAGREEMENT = 0.5  # between the two models' probabilities of a reading
_MAX_DISAGREEMENT_COUNT = 30
_CALIBRATION_HEADER = ("confidence", "expected error rate", "error rate")
_CORPUS_HEADER = (
    "corpus",
    "words",
    "ambiguous spans",
    "accepted",
    "mean confidence",
    "changed by the teacher",
)


class Report(NamedTuple):
    html: str
    figures: dict[str, Figure]  # by the stem of the file that each is saved in


class _ChangedSpan(NamedTuple):
    """A test span that one round fixed or broke."""

    before: SpanResult
    after: SpanResult


class _RunDetails(NamedTuple):
    """The template's input for the sections that only a run's report has."""

    history: History
    test_table: Table
    check_table: Table
    corpus_table: Table
    changed_spans: dict[int, list[_ChangedSpan]]  # by round number


def _encode_data_url(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(figures.render_svg(figure)).decode()


def _compute_max_disagreement(result: SpanResult) -> float:
    disagreements = [
        compute_disagreement(scores.ngram_probability, scores.network_probability)
        for scores in result.candidates
    ]
    return max(disagreements, default=0.0)


def _render_report(
    title: str,
    overview_table: Table,
    report_figures: Mapping[str, Figure],
    test_results: Sequence[SpanResult],
    run_details: _RunDetails | None,
) -> Report:
    """Render the template, with the error analysis of `test_results`. `run_details` is None for a sweep."""
    all_figures = dict(report_figures)
    calibration_bins = compute_calibration_bins(test_results)
    if test_results:
        all_figures["calibration"] = figures.plot_calibration(calibration_bins)
        all_figures["confusion"] = figures.plot_confusion_matrix(test_results)
    errors = [result for result in test_results if not result.is_correct]
    disagreements = [
        result for result in test_results if _compute_max_disagreement(result) > _MIN_DISAGREEMENT
    ]
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.tests["proportion"] = lambda cell: isinstance(cell, Proportion)
    html = environment.from_string(_TEMPLATE_PATH.read_text("utf-8")).render(
        title=title,
        run=run_details,
        has_test_results=bool(test_results),
        overview_table=overview_table,
        calibration_table=Table(_CALIBRATION_HEADER, calibration_bins),
        figure_urls={name: _encode_data_url(figure) for name, figure in all_figures.items()},
        errors=sorted(errors, key=lambda result: result.confidence, reverse=True),
        disagreements=sorted(disagreements, key=_compute_max_disagreement, reverse=True)[
            :_MAX_DISAGREEMENT_COUNT
        ],
    )
    return Report(html, all_figures)


def _count_tuning_spans(round_result: RoundResult, domain: str) -> int:
    return sum(
        len(flags)
        for check_name, flags in round_result.checks.items()
        if check_name.startswith(TUNING_CHECK_PREFIX)
        and domain in (check_name.removeprefix(TUNING_CHECK_PREFIX), TOTAL_LABEL)
    )


def _plot_data_sizes(runs: Sequence[FinishedRun]) -> Figure:
    """Plot test errors against corpus size, which is 0 for round 0, and against labeled spans."""
    points_by_word_count: dict[str, list[DataPoint]] = {}
    points_by_label_count: dict[str, list[DataPoint]] = {}
    for run in runs:
        champion = run.history.champion
        for round_result in (run.history.rounds[0], champion):
            word_count = sum(run.word_counts.values()) if round_result.number else 0
            for domain, results in group_by_domain(round_result.test_results).items():
                point = DataPoint(word_count, compute_error_rate(results).value)
                points_by_word_count.setdefault(domain, []).append(point)
        for domain, results in group_by_domain(champion.test_results).items():
            point = DataPoint(_count_tuning_spans(champion, domain), compute_error_rate(results).value)
            points_by_label_count.setdefault(domain, []).append(point)
    return figures.plot_errors_by_data_size(
        {"words of raw text": points_by_word_count, "labeled spans": points_by_label_count}
    )


def _build_round_table(
    title: str, history: History, rates_by_name: Mapping[str, Sequence[Proportion]]
) -> Table:
    header = [title, *(f"round {round_result.number}" for round_result in history.rounds)]
    return Table(header, [[name, *rates] for name, rates in rates_by_name.items()])


def _build_corpus_table(run: FinishedRun) -> Table:
    rows: list[list[Cell]] = [
        [
            domain,
            run.word_counts[domain],
            metrics.span_count,
            f"{metrics.accepted_fraction:.1%}",
            f"{metrics.mean_confidence:.1%}",
            f"{metrics.changed_fraction:.1%}",
        ]
        for domain, metrics in run.history.rounds[-1].corpus_metrics.items()
    ]
    return Table(_CORPUS_HEADER, rows)


def _find_changed_spans(previous: RoundResult, current: RoundResult) -> list[_ChangedSpan]:
    return [
        _ChangedSpan(before, after)
        for before, after in zip(previous.test_results, current.test_results, strict=True)
        if before.is_correct != after.is_correct
    ]


def build_run_report(title: str, run: FinishedRun) -> Report:
    history = run.history
    test_rates = compute_test_error_rates(history)
    check_rates = compute_check_error_rates(history)
    run_figures = {"curves": figures.plot_learning_curves(test_rates or check_rates, history.champion_number)}
    if test_rates:
        run_figures["amounts"] = _plot_data_sizes([run])
    details = _RunDetails(
        history,
        test_table=_build_round_table("span error rate", history, test_rates),
        check_table=_build_round_table("error rate", history, check_rates),
        corpus_table=_build_corpus_table(run),
        changed_spans={
            current.number: _find_changed_spans(previous, current)
            for previous, current in pairwise(history.rounds)
        },
    )
    return _render_report(
        title, build_gain_table(history), run_figures, history.champion.test_results, details
    )


def build_sweep_report(title: str, runs: Sequence[FinishedRun]) -> Report:
    """The error analysis is that of the first of `runs`, which belongs to the baseline arm."""
    error_counts: dict[str, dict[str, list[int]]] = {}
    for arm, seeds in group_by_arm(runs).items():
        for results_by_domain in seeds:
            for domain, results in results_by_domain.items():
                error_counts.setdefault(domain, {}).setdefault(arm, []).append(count_model_errors(results))
    sweep_figures = {}
    if error_counts:
        sweep_figures = {"sweep": figures.plot_sweep(error_counts), "amounts": _plot_data_sizes(runs)}
    baseline_results = runs[0].history.champion.test_results
    return _render_report(title, build_sweep_table(runs), sweep_figures, baseline_results, run_details=None)
