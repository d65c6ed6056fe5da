"""Linear interpolation of n-gram models."""

from collections.abc import Sequence

import numpy as np

from bootstrap_tn.ngram.witten_bell import FloatArray, NgramArray, NgramModel, count_once, merge_counts

_EM_ITERATIONS = 60
_PSEUDO_COUNT = 1  # per model, so that a small held-out set cannot drive a weight to zero
_MIN_LIKELIHOOD = 1e-300


def mix_models(models: Sequence[NgramModel], interpolation_weights: FloatArray) -> NgramModel:
    """Return one back-off model for the mixture of `models`, which must share a vocabulary and an order."""

    def interpolate(ngrams: NgramArray) -> FloatArray:
        probabilities = np.zeros(len(ngrams))
        for weight, model in zip(interpolation_weights, models, strict=True):
            probabilities += weight * model.compute_probabilities(ngrams)
        return probabilities

    first_model = models[0]
    mixture = NgramModel(first_model.vocabulary, interpolate(first_model.orders[0].ngrams))
    for index in range(1, len(first_model.orders)):
        ngrams = merge_counts([count_once(model.orders[index].ngrams) for model in models]).ngrams
        mixture.add_order(ngrams, interpolate(ngrams))
    return mixture


def fit_interpolation_weights(likelihoods: FloatArray, event_weights: FloatArray | None = None) -> FloatArray:
    """Fit mixture weights by EM. `likelihoods[i, j]` is model i's probability of held-out event j."""
    model_count = len(likelihoods)
    interpolation_weights = np.full(model_count, 1 / model_count)
    for _ in range(_EM_ITERATIONS):
        posteriors = interpolation_weights[:, None] * likelihoods
        posteriors /= np.maximum(posteriors.sum(axis=0), _MIN_LIKELIHOOD)
        if event_weights is not None:
            posteriors *= event_weights
        expected_counts = posteriors.sum(axis=1) + _PSEUDO_COUNT
        interpolation_weights = expected_counts / expected_counts.sum()
    return interpolation_weights
