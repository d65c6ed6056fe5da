"""Fits a conditional log-linear model to examples that may have several correct candidates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

_LOSS_TOLERANCE = 1e-6  # the relative improvement at which L-BFGS stops
_WEIGHT_DECIMALS = 3


class LogLinearTrainer:
    """Maximizes the probability of each example's correct candidates, which also calibrates the model.

    `design_matrix` has a row for each candidate of each example, and a column for each weight. `labels` says
    for each example which of its candidates are correct. `l2_strengths`, one value or one for each column,
    penalizes the distance from the initial weights. `label_noise_rate` is the probability that a label is
    independent of the features: it bounds the loss of a mislabeled example.
    """

    def __init__(
        self,
        design_matrix: sparse.csr_matrix,
        labels: Sequence[Sequence[bool]],
        l2_strengths: float | Sequence[float],
        label_noise_rate: float,
    ) -> None:
        self._design_matrix = design_matrix
        self._candidate_counts = np.array([len(example_labels) for example_labels in labels], int)
        self._is_correct = np.array([label for example_labels in labels for label in example_labels], bool)
        self._l2_strengths = np.array(l2_strengths)
        self._label_noise_rate = label_noise_rate

    def compute_scores(self, weights: Sequence[float]) -> list[list[float]]:
        """Return the logits of each example's candidates."""
        scores = self._design_matrix @ np.array(weights, float)
        return [part.tolist() for part in np.split(scores, np.cumsum(self._candidate_counts))[:-1]]

    def fit_weights(
        self, initial_weights: Sequence[float], example_mask: NDArray[np.bool_] | None = None
    ) -> list[float]:
        """Return a weight for each column, fitted to the examples that `example_mask` selects, or to all."""
        if example_mask is None:
            example_mask = np.ones(len(self._candidate_counts), bool)
        if not example_mask.any() or not initial_weights:
            return list(initial_weights)
        row_mask = np.repeat(example_mask, self._candidate_counts)
        design_matrix = self._design_matrix[row_mask]
        is_correct = self._is_correct[row_mask]
        candidate_counts = self._candidate_counts[example_mask]
        example_of_row = np.repeat(np.arange(len(candidate_counts)), candidate_counts)
        first_rows = np.cumsum(candidate_counts) - candidate_counts
        prior_mean = np.array(initial_weights, float)

        def compute_loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            scores = design_matrix @ weights
            odds = np.exp(scores - np.maximum.reduceat(scores, first_rows)[example_of_row])
            probabilities = odds / np.bincount(example_of_row, odds)[example_of_row]
            correct_mass = np.bincount(example_of_row, probabilities * is_correct)
            likelihoods = correct_mass + self._label_noise_rate
            score_gradient = (
                probabilities * (correct_mass[example_of_row] - is_correct) / likelihoods[example_of_row]
            )
            offsets = weights - prior_mean
            loss = -np.log(likelihoods).sum() + (self._l2_strengths * offsets * offsets).sum() / 2
            return float(loss), design_matrix.T @ score_gradient + self._l2_strengths * offsets

        result = optimize.minimize(
            compute_loss_and_gradient,
            prior_mean,
            jac=True,
            method="L-BFGS-B",
            options={"ftol": _LOSS_TOLERANCE},
        )
        return [round(float(weight), _WEIGHT_DECIMALS) for weight in result.x]
