"""Importance sampling of spans, and the error rate that judgments of the sample imply.

Spans are drawn with replacement, so every prefix of the draws is a valid sample and a review can stop at
any point. The Hansen-Hurwitz estimator weights each error by the inverse of its span's sampling probability.
"""

from collections.abc import Iterable, Sequence
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np

from bootstrap_tn.evaluation.statistics import compute_wilson_interval

_DISAGREEMENT_WEIGHT = 0.05
_MIN_ERROR_PROBABILITY = 0.002  # gives every span a nonzero sampling probability


class WeightedItem[Item](NamedTuple):
    item: Item
    weight: float


class Sample[Item](NamedTuple):
    draws: list[WeightedItem[Item]]  # each weight is the mean importance over the item's importance
    population_size: int


class ErrorRateEstimate(NamedTuple):
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"error rate {self.rate:.1%}, 95% interval {self.low:.1%} to {self.high:.1%}"


def compute_disagreement(ngram_probability: float, network_probability: float | None) -> float:
    """Return the distance between the two models' probabilities of one reading, or 0 with no network."""
    return 0.0 if network_probability is None else abs(ngram_probability - network_probability)


def compute_importance(confidence: float, disagreement: float = 0.0) -> float:
    """Return a span's sampling weight: the square root of its error probability minimizes the variance."""
    error_probability = 1 - confidence + _DISAGREEMENT_WEIGHT * disagreement + _MIN_ERROR_PROBABILITY
    return float(error_probability**0.5)


def draw_sample[Item](
    batches: Iterable[Sequence[WeightedItem[Item]]], sample_size: int, seed: int
) -> Sample[Item]:
    """Draw `sample_size` items in one pass over `batches`, in which each weight is an importance.

    Each draw is a reservoir of one item. A batch replaces it with a probability equal to the batch's
    fraction of the total importance so far.
    """
    rng = np.random.default_rng(seed)
    reservoirs: dict[int, WeightedItem[Item]] = {}
    total_importance = 0.0
    population_size = 0
    for batch in filter(None, batches):
        importances = np.array([weighted.weight for weighted in batch])
        batch_importance = importances.sum()
        total_importance += batch_importance
        population_size += len(batch)
        reservoir_indexes = np.flatnonzero(rng.random(sample_size) < batch_importance / total_importance)
        item_indexes = rng.choice(len(batch), len(reservoir_indexes), p=importances / batch_importance)
        for reservoir_index, item_index in zip(reservoir_indexes, item_indexes, strict=True):
            reservoirs[int(reservoir_index)] = batch[int(item_index)]
    draws = [
        WeightedItem(drawn.item, float(total_importance / population_size / drawn.weight))
        for _, drawn in sorted(reservoirs.items())
    ]
    return Sample(draws, population_size)


def estimate_error_rate(draws: Sequence[WeightedItem[bool]]) -> ErrorRateEstimate:
    """Each of `draws` has the weight that `draw_sample` gave it, and whether it is an error as its item."""
    weighted_errors = [weight if is_error else 0.0 for is_error, weight in draws]
    rate = min(1.0, fmean(weighted_errors))
    sample_variance = variance(weighted_errors) if len(draws) > 1 else 0.0
    # The interval is Wilson's at the effective sample size. With few errors the variance estimate is
    # unreliable, so one pseudo-error of the maximum weight is added.
    pseudo_error = max(draw.weight for draw in draws) / len(draws)
    effective_size = (rate * (1 - rate) + pseudo_error) / (sample_variance / len(draws) + pseudo_error**2)
    return ErrorRateEstimate(rate, *compute_wilson_interval(rate, effective_size))
