"""Measures the bias, variance and coverage of the estimate that `review` gives."""

from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import click
from data_directory import HUMAN_LABELED_GOLD, SCRIPT_SETTINGS, add_data_option, read_gold_sets

from bootstrap_tn import Normalizer
from bootstrap_tn.evaluation.formatting import Table, format_table
from bootstrap_tn.evaluation.results import (
    UNTAGGED_CLASS,
    SpanResult,
    compute_error_rate,
    evaluate_normalizer,
)
from bootstrap_tn.evaluation.sampling import (
    WeightedItem,
    compute_disagreement,
    compute_importance,
    draw_sample,
    estimate_error_rate,
)

DRAW_COUNT = 300
REVIEW_COUNT = 4000


class Simulation(NamedTuple):
    mean_judgment_count: float
    mean_estimate: float
    standard_deviation: float
    coverage: float  # the fraction of intervals that contain the true rate

    @property
    def cost(self) -> float:
        """Proportional to the number of judgments that a given precision needs."""
        return self.mean_judgment_count * self.standard_deviation**2


def compute_span_importance(result: SpanResult) -> float:
    best = result.candidates[0]
    disagreement = compute_disagreement(best.ngram_probability, best.network_probability)
    return compute_importance(result.confidence, disagreement)


def simulate_reviews(results: Sequence[SpanResult], importances: Sequence[float]) -> Simulation:
    population = [WeightedItem(index, importance) for index, importance in enumerate(importances)]
    judgment_counts = []
    estimates = []
    for seed in range(REVIEW_COUNT):
        draws = draw_sample([population], DRAW_COUNT, seed).draws
        judgment_counts.append(len({draw.item for draw in draws}))
        errors = [WeightedItem(not results[draw.item].is_correct, draw.weight) for draw in draws]
        estimates.append(estimate_error_rate(errors))
    rates = [estimate.rate for estimate in estimates]
    true_rate = compute_error_rate(results).value
    coverage = fmean(estimate.low <= true_rate <= estimate.high for estimate in estimates)
    return Simulation(fmean(judgment_counts), fmean(rates), stdev(rates), coverage)


def format_row(name: str, simulation: Simulation) -> list[str]:
    standard_error = simulation.standard_deviation / sqrt(REVIEW_COUNT)
    return [
        name,
        f"{simulation.mean_judgment_count:.0f}",
        f"{simulation.mean_estimate:.2%} ± {standard_error:.2%}",
        f"{simulation.standard_deviation:.2%}",
        f"{simulation.coverage:.1%}",
    ]


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
def main(data_directory: Path) -> None:
    """Simulate reviews, with the test lines of the human-labeled gold as both corpus and judgments."""
    gold = read_gold_sets(data_directory, "test")
    sentences = [sentence for sentence in gold if sentence.source == HUMAN_LABELED_GOLD]
    all_results = evaluate_normalizer(Normalizer(), sentences, auto_domain=True).span_results
    # A review samples only the spans that the grammar tags.
    results = [result for result in all_results if result.semiotic_class != UNTAGGED_CLASS]

    uniform = simulate_reviews(results, [1.0] * len(results))
    importance = simulate_reviews(results, [compute_span_importance(result) for result in results])
    header = ["sampling", "judgments", "mean estimate", "standard deviation", "interval coverage"]
    print(f"true error rate: {compute_error_rate(results).value:.2%}")
    print(format_table(Table(header, [format_row("uniform", uniform), format_row("importance", importance)])))
    print(f"judgments saved at equal precision: {1 - importance.cost / uniform.cost:.0%}")


if __name__ == "__main__":
    main()
