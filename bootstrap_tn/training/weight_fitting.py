"""Fits the log-linear weights, the ensemble weights and the oracle error rates to labeled spans."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bootstrap_tn.model.ensemble import clip_logits
from bootstrap_tn.model.log_linear import LogLinearModel
from bootstrap_tn.model.weights import (
    ConditionWeightKey,
    EnsembleWeights,
    IndicatorWeightKey,
    LogLinearWeights,
    ModelWeights,
    NgramWeightKey,
    WeightKey,
)
from bootstrap_tn.optimization.log_linear import LogLinearTrainer
from bootstrap_tn.training.examples import LabeledInstance
from bootstrap_tn.training.hyperparameters import WeightFittingConfig

_RATE_DECIMALS = 4


class ScoredInstance(NamedTuple):
    """A labeled span, with the logits of two models that were not trained on it."""

    labeled: LabeledInstance
    log_linear_logits: list[float]
    network_logits: list[float]


def _get_l2_strength(key: WeightKey, config: WeightFittingConfig) -> float:
    match key:
        case NgramWeightKey():
            return config.ngram_l2_strength
        case ConditionWeightKey():
            return config.condition_l2_strength
        case IndicatorWeightKey():
            return config.indicator_l2_strength


def _build_design_matrix(
    model: LogLinearModel, instances: Sequence[LabeledInstance]
) -> tuple[sparse.csr_matrix, list[WeightKey]]:
    """Return the feature values with a row for each tag of each instance, and the key of each column."""
    column_by_key: dict[WeightKey, int] = {}
    rows = array("i")
    columns = array("i")
    values = array("d")
    first_row = 0
    for labeled in instances:
        instance = labeled.instance
        for feature in model.extract_features(
            labeled.candidates.tag_set, instance.context, instance.active_conditions, instance.domain
        ):
            column = column_by_key.setdefault(feature.key, len(column_by_key))
            rows.extend([first_row + i for i in feature.tag_indexes])
            columns.extend([column] * len(feature.tag_indexes))
            values.extend(feature.values)
        first_row += len(labeled.labels)
    coordinates = (np.array(rows), np.array(columns))
    matrix = sparse.csr_matrix((np.array(values), coordinates), shape=(first_row, len(column_by_key)))
    return matrix, list(column_by_key)


class LogLinearFitter:
    """Fits the weights of `model` to `instances`, whose features are extracted once for all folds."""

    def __init__(
        self, model: LogLinearModel, instances: Sequence[LabeledInstance], config: WeightFittingConfig
    ) -> None:
        design_matrix, self._keys = _build_design_matrix(model, instances)
        labels = [labeled.labels for labeled in instances]
        l2_strengths = [_get_l2_strength(key, config) for key in self._keys]
        self._trainer = LogLinearTrainer(design_matrix, labels, l2_strengths, config.label_noise_rate)

    def _list_weights(self, weights: LogLinearWeights) -> list[float]:
        return [weights.get_weight(key) for key in self._keys]

    def fit_weights(
        self, initial_weights: LogLinearWeights, instance_mask: NDArray[np.bool_] | None = None
    ) -> LogLinearWeights:
        """Fit to the instances that `instance_mask` selects, or to all."""
        fitted = self._trainer.fit_weights(self._list_weights(initial_weights), instance_mask)
        return initial_weights.replace_weights(dict(zip(self._keys, fitted, strict=True)))

    def compute_logits(self, weights: LogLinearWeights) -> list[list[float]]:
        """Return the logits of every instance under `weights`."""
        return self._trainer.compute_scores(self._list_weights(weights))


def fit_ensemble_weights(
    instances: Sequence[ScoredInstance], initial_weights: EnsembleWeights, config: WeightFittingConfig
) -> EnsembleWeights:
    rows = [
        row
        for scored in instances
        for row in zip(scored.log_linear_logits, clip_logits(scored.network_logits), strict=True)
    ]
    trainer = LogLinearTrainer(
        sparse.csr_matrix(np.array(rows).reshape(-1, 2)),
        [scored.labeled.labels for scored in instances],
        config.ensemble_l2_strength,
        config.label_noise_rate,
    )
    log_linear_weight, network_weight = trainer.fit_weights(
        [initial_weights.log_linear, initial_weights.network]
    )
    return EnsembleWeights(log_linear_weight, max(0.0, network_weight))


def estimate_oracle_error_rates(
    instances: Sequence[LabeledInstance], initial_weights: ModelWeights, config: WeightFittingConfig
) -> dict[str, float]:
    """Return, by semiotic class, how often no candidate is correct, smoothed towards the initial rates."""
    span_counts = Counter[str]()
    error_counts = Counter[str]()
    for labeled in instances:
        semiotic_classes = sorted({tag.semiotic_class for tag in labeled.candidates.tag_set.tags})
        span_counts.update(semiotic_classes)
        if not any(labeled.labels):
            error_counts.update(semiotic_classes)
    rates = dict(initial_weights.oracle_error_rates)
    for name, span_count in span_counts.items():
        prior_errors = config.oracle_prior_count * initial_weights.get_oracle_error_rate(name)
        rate = (error_counts[name] + prior_errors) / (span_count + config.oracle_prior_count)
        rates[name] = round(rate, _RATE_DECIMALS)
    return rates
