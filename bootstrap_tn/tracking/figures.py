"""Plots the figures of a report."""

import io
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bootstrap_tn.evaluation.results import SpanResult
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.evaluation.tables import CalibrationBin

_ERROR_RATE_LABEL = "error rate (%)"
_MARKER_SIZE = 4
_SMALL_FONT_SIZE = 7
_MAX_COLUMNS = 4
_SWEEP_COLUMNS = 3
_ARM_LABEL_WIDTH = 30  # characters
_BASELINE_COLOR = "0.75"
_ARM_COLOR = "#9cc3e6"
_CALIBRATION_DIAGONAL = (0, 70)  # percent
_MAX_CONFUSION_FORMS = 20
_COLOR_SCALE_MARGIN = 1.5  # keeps the counts legible on the darkest cell


class DataPoint(NamedTuple):
    """An error rate, and the amount of training data that gave it."""

    data_size: int
    error_rate: float


def _create_panels(
    titles: Sequence[str], width: float, height: float, max_columns: int = _MAX_COLUMNS
) -> tuple[Figure, list[Axes]]:
    """Return a figure with a panel of `width` by `height` inches for each of `titles`."""
    column_count = max(1, min(len(titles), max_columns))
    row_count = max(1, math.ceil(len(titles) / column_count))
    figure = Figure((width * column_count, height * row_count), layout="constrained")
    panels = [
        figure.add_subplot(row_count, column_count, i, title=title) for i, title in enumerate(titles, 1)
    ]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def plot_learning_curves(error_rates: Mapping[str, Sequence[Proportion]], champion_number: int) -> Figure:
    """Plot a panel for each key of `error_rates`: its rate in each round, with the 95% interval."""
    figure, panels = _create_panels(list(error_rates), width=2.6, height=2.5)
    for axes, rates in zip(panels, error_rates.values(), strict=True):
        rounds = [number for number, rate in enumerate(rates) if rate.total]
        axes.plot(rounds, [100 * rates[number].value for number in rounds], "o-", markersize=_MARKER_SIZE)
        lower_bounds = [100 * rates[number].interval.low for number in rounds]
        upper_bounds = [100 * rates[number].interval.high for number in rounds]
        axes.fill_between(rounds, lower_bounds, upper_bounds, alpha=0.15)
        axes.axvline(champion_number, color="green", linestyle=":")
        axes.set(xlabel="round", ylabel=_ERROR_RATE_LABEL, xticks=range(len(rates)), ylim=(0, None))
    return figure


def _plot_data_size_panel(
    axes: Axes, label: str, points_by_domain: Mapping[str, Sequence[DataPoint]]
) -> None:
    nonzero_sizes = []
    for domain, points in points_by_domain.items():
        sizes = sorted({point.data_size for point in points})
        mean_rates = [
            100 * np.mean([point.error_rate for point in points if point.data_size == size]) for size in sizes
        ]
        axes.plot(sizes, mean_rates, "o-", markersize=_MARKER_SIZE, label=domain)
        nonzero_sizes += [size for size in sizes if size]
    axes.set_xscale("symlog", linthresh=min(nonzero_sizes, default=1))
    axes.set(xlabel=label, ylabel=_ERROR_RATE_LABEL, ylim=(0, None))


def plot_errors_by_data_size(points_by_label: Mapping[str, Mapping[str, Sequence[DataPoint]]]) -> Figure:
    """Plot a panel for each x-axis label, with a line for each domain. Points of equal size are averaged."""
    figure, panels = _create_panels([""] * len(points_by_label), width=4.6, height=3.2)
    for axes, (label, points_by_domain) in zip(panels, points_by_label.items(), strict=True):
        _plot_data_size_panel(axes, label, points_by_domain)
    panels[0].legend(frameon=False, fontsize=_SMALL_FONT_SIZE, ncols=2)
    return figure


def plot_calibration(bins: Sequence[CalibrationBin]) -> Figure:
    figure, (axes,) = _create_panels([""], width=3.6, height=3.2)
    expected_rates = [100 * calibration_bin.expected_error_rate for calibration_bin in bins]
    observed_rates = [100 * calibration_bin.error_rate.value for calibration_bin in bins]
    axes.plot(_CALIBRATION_DIAGONAL, _CALIBRATION_DIAGONAL, ":", color="grey")
    axes.plot(expected_rates, observed_rates, "o-", markersize=_MARKER_SIZE)
    axes.set(xlabel=f"expected {_ERROR_RATE_LABEL}", ylabel=_ERROR_RATE_LABEL)
    return figure


def plot_sweep(error_counts: Mapping[str, Mapping[str, Sequence[int]]]) -> Figure:
    """`error_counts[domain][arm]` has a count for each seed. A bar shows their mean, and a dot each count."""
    arm_count = len(next(iter(error_counts.values()), ()))
    figure, panels = _create_panels(
        list(error_counts), width=3.6, height=1.1 + 0.3 * arm_count, max_columns=_SWEEP_COLUMNS
    )
    for panel_index, (axes, arms) in enumerate(zip(panels, error_counts.values(), strict=True)):
        positions = range(len(arms))
        colors = [_ARM_COLOR if position else _BASELINE_COLOR for position in positions]
        axes.barh(positions, [np.mean(counts) for counts in arms.values()], color=colors)
        for position, counts in enumerate(arms.values()):
            axes.plot(counts, [position] * len(counts), "k.", markersize=_MARKER_SIZE)
        is_first_column = panel_index % _SWEEP_COLUMNS == 0
        labels = [fill(arm, _ARM_LABEL_WIDTH) if is_first_column else "" for arm in arms]
        axes.set_yticks(positions, labels, fontsize=_SMALL_FONT_SIZE, parse_math=False)
        axes.set(xlabel="errors")
        axes.invert_yaxis()
    return figure


def _select_confused_forms(pair_counts: Mapping[tuple[str, str], int]) -> list[str]:
    """Return the forms that take part in the most errors, sorted by name."""
    error_counts = Counter[str]()
    for (expected, predicted), count in pair_counts.items():
        error_count = count if expected != predicted else 0
        error_counts[expected] += error_count
        error_counts[predicted] += error_count
    return sorted(form for form, _ in error_counts.most_common(_MAX_CONFUSION_FORMS))


def plot_confusion_matrix(results: Sequence[SpanResult]) -> Figure:
    """Plot expected against predicted forms. The diagonal is unshaded: it would dominate the scale."""
    pair_counts = Counter(
        (result.expected_form, result.predicted_form)
        for result in results
        if result.expected_form and result.predicted_form
    )
    forms = _select_confused_forms(pair_counts) or [""]
    counts = np.array([[pair_counts[expected, predicted] for predicted in forms] for expected in forms])
    error_counts = counts.copy()
    np.fill_diagonal(error_counts, 0)
    figure = Figure((8, 7.5), layout="constrained")
    axes = figure.add_subplot(xlabel="predicted", ylabel="expected")
    max_error_count = max(1, int(error_counts.max()))
    axes.imshow(error_counts, cmap="Oranges", vmin=0, vmax=_COLOR_SCALE_MARGIN * max_error_count)
    axes.set_xticks(range(len(forms)), forms, rotation=60, ha="right", rotation_mode="anchor", fontsize=8)
    axes.set_yticks(range(len(forms)), forms, fontsize=8)
    for row, column in np.argwhere(counts).tolist():
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", fontsize=_SMALL_FONT_SIZE)
    return figure


def render_svg(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()
