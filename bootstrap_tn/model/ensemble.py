"""Combines the logits of the log-linear model and of the network into a probability for each tag."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

from bootstrap_tn.grammar.candidates import CandidateSet
from bootstrap_tn.languages.features import Context
from bootstrap_tn.model.log_linear import LogLinearModel
from bootstrap_tn.model.network import Network, SpanContext
from bootstrap_tn.model.weights import EnsembleWeights, ModelWeights

# In nats, how far the network can rank a tag below its best. The limit keeps it from ruling one out alone.
MAX_LOGIT_GAP: Final = 7.0


class Instance(NamedTuple):
    """The input of both models for one span."""

    span: SpanContext
    context: Context
    active_conditions: tuple[str, ...]  # the names of the grammar's conditions that hold at the span
    domain: str


class Prediction(NamedTuple):
    """Each list has one element for each of the span's tags."""

    instance: Instance
    probabilities: list[float]
    log_linear_logits: list[float]
    network_logits: list[float] | None  # None if there is no network, or it was skipped


def softmax(logits: list[float], scale: float = 1.0) -> list[float]:
    max_logit = max(logits)
    exponentials = [math.exp((logit - max_logit) * scale) for logit in logits]
    total = math.fsum(exponentials)
    return [exponential / total for exponential in exponentials]


def clip_logits(logits: list[float]) -> list[float]:
    """Raise each logit to within `MAX_LOGIT_GAP` of the greatest."""
    min_logit = max(logits) - MAX_LOGIT_GAP
    return [logit if logit > min_logit else min_logit for logit in logits]


def combine_logits(
    log_linear_logits: list[float], network_logits: list[float], weights: EnsembleWeights
) -> list[float]:
    """Return the ensemble's probability of each tag."""
    log_linear_weight = weights.log_linear
    network_weight = weights.network
    return softmax(
        [
            log_linear_weight * log_linear_logit + network_weight * network_logit
            for log_linear_logit, network_logit in zip(log_linear_logits, clip_logits(network_logits))
        ]
    )


def pool_by_reading(candidates: CandidateSet, probabilities: list[float]) -> dict[str, float]:
    """Return the probability of each distinct reading, which is the sum over the tags that have it."""
    pooled = dict.fromkeys(candidates.readings, 0.0)
    for reading, probability in zip(candidates.readings, probabilities):
        pooled[reading] += probability
    return pooled


def get_best_reading(candidates: CandidateSet, probabilities: list[float]) -> tuple[str, float]:
    """Return the most probable reading and its pooled probability."""
    pooled = pool_by_reading(candidates, probabilities)
    best_reading = max(pooled, key=pooled.__getitem__)
    return best_reading, pooled[best_reading]


class Ensemble:
    """`network` is dropped if its weight is 0. `model_factors` are the ensemble weights in effect."""

    def __init__(self, log_linear: LogLinearModel, network: Network | None, weights: ModelWeights) -> None:
        self.log_linear = log_linear
        self.weights = weights
        self.network: Network | None = None
        self.model_factors = EnsembleWeights()
        if network is not None and weights.ensemble is not None and weights.ensemble.network:
            self.network = network
            self.model_factors = weights.ensemble
        self._max_network_odds_ratio = math.exp(self.model_factors.network * MAX_LOGIT_GAP)

    def _is_best_reading_final(self, candidates: CandidateSet, probabilities: list[float]) -> bool:
        """Return whether the best reading leads by more than the network could change."""
        best = 0.0
        second_best = 0.0
        for probability in pool_by_reading(candidates, probabilities).values():
            second_best = max(second_best, min(best, probability))
            best = max(best, probability)
        return best > second_best * self._max_network_odds_ratio

    def predict(self, instances: Sequence[Instance], allow_early_exit: bool = False) -> list[Prediction]:
        """With `allow_early_exit`, skip the network wherever it could not change the best reading."""
        predictions: list[Prediction] = []
        network_indexes: list[int] = []
        log_linear_weight = self.model_factors.log_linear
        for instance in instances:
            candidates = instance.span.candidates
            logits = self.log_linear.compute_logits(
                candidates.tag_set, instance.context, instance.active_conditions, instance.domain
            )
            probabilities = softmax(logits, log_linear_weight)
            if (
                self.network is not None
                and len(logits) > 1
                and not (allow_early_exit and self._is_best_reading_final(candidates, probabilities))
            ):
                network_indexes.append(len(predictions))
            predictions.append(Prediction(instance, probabilities, logits, None))
        if self.network is not None and network_indexes:
            batch_logits = self.network.compute_logits([instances[i].span for i in network_indexes])
            for i, network_logits in zip(network_indexes, batch_logits):
                logits = predictions[i].log_linear_logits
                probabilities = combine_logits(logits, network_logits, self.model_factors)
                predictions[i] = Prediction(instances[i], probabilities, logits, network_logits)
        return predictions
