"""Queries the class n-gram models, which predict a tag's class symbol from a history of words."""

import math
from typing import Final

import kenlm

from bootstrap_tn.languages.features import NgramHistory
from bootstrap_tn.ngram.arpa import score_symbols

FIXED_POINT_SCALE: Final = 1000
_LOG10_TO_FIXED_POINT_NATS: Final = math.log(10) * FIXED_POINT_SCALE
# The counts are noisy, so one n-gram feature must not be able to rule a symbol out.
_MIN_LOG_RATIO: Final = round(-4.5 * FIXED_POINT_SCALE)


class DomainNgramModel:
    def __init__(self, model: kenlm.Model, interpolation_weight: float) -> None:
        self.model = model
        self.interpolation_weight = interpolation_weight

    def interpolate_scores(self, domain_scores: list[float], general_scores: list[float]) -> list[float]:
        """Mix two lists of log10 probabilities."""
        weight = self.interpolation_weight
        return [
            math.log10(weight * math.pow(10, domain_score) + (1 - weight) * math.pow(10, general_score))
            for domain_score, general_score in zip(domain_scores, general_scores)
        ]


class InterpolatedNgramModel:
    """One n-gram feature's general model and domain models, restricted to `symbols`."""

    def __init__(
        self, general_model: kenlm.Model, domain_models: dict[str, DomainNgramModel], symbols: list[str]
    ) -> None:
        self.symbols = symbols
        self._general_model = general_model
        self._domain_models = domain_models
        self._prior_scores, _ = score_symbols(general_model, (), symbols)

    def compute_log_ratios(self, history: NgramHistory, domain: str) -> list[int]:
        """Return ln(P(symbol | history) / P(symbol)) for each symbol, in fixed point.

        The list is empty if the nearest word of `history` is out of vocabulary.
        """
        nearest_word = history[-1]
        is_in_general_model = nearest_word in self._general_model
        domain_model = self._domain_models.get(domain)
        if domain_model is not None and nearest_word not in domain_model.model:
            domain_model = None
        if domain_model is None and not is_in_general_model:
            return []
        scores, matched_length = score_symbols(self._general_model, history, self.symbols)
        if domain_model is not None:
            domain_scores, domain_matched_length = score_symbols(domain_model.model, history, self.symbols)
            # A domain model that backs off further would dilute the general model's longer match.
            if domain_matched_length >= matched_length:
                scores = domain_model.interpolate_scores(domain_scores, scores)
            elif not is_in_general_model:
                return []
        return [
            max(int(_LOG10_TO_FIXED_POINT_NATS * (score - prior_score)), _MIN_LOG_RATIO)
            for score, prior_score in zip(scores, self._prior_scores)
        ]
