"""Interpolated Witten-Bell n-gram models, estimated from weighted counts.

    P(w | h) = (c(h w) + T(h) P(w | h')) / (c(h) + T(h))

where h' is h without its first word and T(h) is the number of types seen after h. A fractional count
below 1 contributes that fraction of a type. The class models and the word models both use this estimator.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type NgramArray = NDArray[np.int32]  # one n-gram per row, as vocabulary indexes
type FloatArray = NDArray[np.float64]
type _IndexArray = NDArray[np.int64]

UNKNOWN_WORD = "<unk>"
START_WORD = "<s>"
END_WORD = "</s>"

_NOT_FOUND = -1
# Floors for the numerator and the denominator of a back-off weight, which rounding can make negative.
_MIN_UNSEEN_MASS = 1e-30
_MIN_LOWER_ORDER_MASS = 1e-12


class NgramCounts(NamedTuple):
    """N-grams of one order, each with a count that may be fractional."""

    ngrams: NgramArray
    counts: FloatArray


def count_once(ngrams: NgramArray) -> NgramCounts:
    """Give each row of `ngrams` the count 1. Duplicate rows are not merged."""
    return NgramCounts(ngrams, np.ones(len(ngrams)))


def merge_counts(tables: Sequence[NgramCounts]) -> NgramCounts:
    """Return the distinct n-grams of `tables` in sorted order, each with the sum of its counts."""
    ngrams = np.concatenate([table.ngrams for table in tables])
    counts = np.concatenate([table.counts for table in tables])
    if not len(ngrams):
        return NgramCounts(ngrams, counts)
    sort_order = np.lexsort(ngrams.T[::-1])
    ngrams = ngrams[sort_order]
    differs_from_previous = (ngrams[1:] != ngrams[:-1]).any(axis=1)
    group_starts = np.flatnonzero(np.r_[True, differs_from_previous])
    return NgramCounts(ngrams[group_starts], np.add.reduceat(counts[sort_order], group_starts))


def _take_or_default[Scalar: np.generic](
    values: NDArray[Scalar], indexes: _IndexArray, default: float
) -> NDArray[Scalar]:
    """Return `values[indexes]`, with `default` for each index that is negative or too large."""
    is_in_range = (indexes >= 0) & (indexes < len(values))
    result = np.full(len(indexes), default, values.dtype)
    result[is_in_range] = values[indexes[is_in_range]]
    return result


@dataclass
class OrderTable:
    """The n-grams of one order, in parallel arrays that are sorted by `keys`."""

    ngrams: NgramArray
    keys: _IndexArray  # (index of the history in the next lower order) * (vocabulary size) + last word
    probabilities: FloatArray
    backoff_weights: FloatArray


class NgramModel:
    """A back-off model. `orders[n - 1]` holds the n-grams."""

    def __init__(self, vocabulary: Sequence[str], unigram_probabilities: FloatArray) -> None:
        self.vocabulary = vocabulary
        word_ids = np.arange(len(vocabulary), dtype=np.int32)
        self.orders = [
            OrderTable(
                ngrams=word_ids[:, None],
                keys=word_ids.astype(np.int64),
                probabilities=unigram_probabilities,
                backoff_weights=np.ones(len(word_ids)),
            )
        ]

    def find_indexes(self, ngrams: NgramArray) -> _IndexArray:
        """Return the index of each n-gram in the table of its order, or -1 if it is absent."""
        indexes = ngrams[:, 0].astype(np.int64)
        for word_ids, table in zip(ngrams.T[1:], self.orders[1:], strict=False):
            keys = indexes * len(self.vocabulary) + word_ids
            indexes = np.searchsorted(table.keys, keys)
            indexes[_take_or_default(table.keys, indexes, _NOT_FOUND) != keys] = _NOT_FOUND
            indexes[keys < 0] = _NOT_FOUND  # the history is absent
        return indexes

    def compute_probabilities(self, ngrams: NgramArray) -> FloatArray:
        """Return P(last word | preceding words) for each row of `ngrams`, backing off as KenLM does."""
        order = ngrams.shape[1]
        if order == 1:
            return self.orders[0].probabilities[ngrams[:, 0]]
        indexes = self.find_indexes(ngrams)
        probabilities = _take_or_default(self.orders[order - 1].probabilities, indexes, 0.0)
        is_unseen = indexes == _NOT_FOUND
        unseen_ngrams = ngrams[is_unseen]
        history_indexes = self.find_indexes(unseen_ngrams[:, :-1])
        backoff_weights = _take_or_default(self.orders[order - 2].backoff_weights, history_indexes, 1.0)
        probabilities[is_unseen] = backoff_weights * self.compute_probabilities(unseen_ngrams[:, 1:])
        return probabilities

    def add_order(self, ngrams: NgramArray, probabilities: FloatArray) -> None:
        """Add the sorted `ngrams` as the next order, and normalize each history by its back-off weight."""
        history_table = self.orders[-1]
        history_count = len(history_table.keys)
        history_indexes = self.find_indexes(ngrams[:, :-1])
        lower_order_probabilities = self.compute_probabilities(ngrams[:, 1:])
        unseen_mass = 1 - np.bincount(history_indexes, probabilities, history_count)
        lower_order_mass = 1 - np.bincount(history_indexes, lower_order_probabilities, history_count)
        history_table.backoff_weights = np.where(
            lower_order_mass > _MIN_LOWER_ORDER_MASS,
            np.maximum(unseen_mass, _MIN_UNSEEN_MASS) / np.maximum(lower_order_mass, _MIN_LOWER_ORDER_MASS),
            1.0,
        )
        keys = history_indexes * len(self.vocabulary) + ngrams[:, -1]
        self.orders.append(OrderTable(ngrams, keys, probabilities, np.ones(len(ngrams))))


def _propagate_counts(events: Sequence[NgramCounts]) -> list[NgramCounts]:
    """Return the merged counts of each order, with each n-gram also counted for its suffixes."""
    tables = [merge_counts([events[-1]])]
    for order_events in reversed(events[:-1]):
        ngrams, counts = tables[-1]
        suffixes = NgramCounts(ngrams[:, 1:], counts)
        # KenLM requires an entry for every history, even one that never occurred as an event.
        histories = NgramCounts(ngrams[:, :-1], np.zeros_like(counts))
        tables.append(merge_counts([order_events, suffixes, histories]))
    return tables[::-1]


def _estimate_unigrams(unigrams: NgramCounts, is_predicted: NDArray[np.bool_]) -> FloatArray:
    """Interpolate the unigram counts with a uniform distribution over the predicted words."""
    counts = np.bincount(unigrams.ngrams[:, 0], unigrams.counts, len(is_predicted)).astype(float)
    type_count = max(1.0, float(np.minimum(counts, 1).sum()))
    probabilities: FloatArray = (counts + type_count * is_predicted / is_predicted.sum()) / (
        counts.sum() + type_count
    )
    return probabilities


def estimate_witten_bell(
    vocabulary: Sequence[str], is_predicted: NDArray[np.bool_], events: Sequence[NgramCounts]
) -> NgramModel:
    """Estimate a model of order `len(events)`.

    `events[n - 1]` holds the n-grams that were observed with no longer history. `is_predicted` marks the
    words of `vocabulary` that get probability mass; the others, such as `<s>`, occur only in histories.
    """
    unigrams, *higher_orders = _propagate_counts(events)
    model = NgramModel(vocabulary, _estimate_unigrams(unigrams, is_predicted))
    for ngrams, counts in higher_orders:
        history_indexes = model.find_indexes(ngrams[:, :-1])
        history_totals = np.bincount(history_indexes, counts)[history_indexes]
        # With at least one type, a history with a small total stays close to the lower order.
        type_counts = np.maximum(np.bincount(history_indexes, np.minimum(counts, 1)), 1)[history_indexes]
        smoothed_counts = counts + type_counts * model.compute_probabilities(ngrams[:, 1:])
        model.add_order(ngrams, smoothed_counts / (history_totals + type_counts))
    return model
