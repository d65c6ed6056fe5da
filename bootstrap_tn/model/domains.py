"""Classifies a sentence's domain by naive Bayes over the most discriminative words."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Final

from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY, truncate_at_boundary
from bootstrap_tn.model.layout import GENERAL_DOMAIN
from bootstrap_tn.model.manifest import Manifest

_LOG_ODDS_SCALE: Final = 10  # log odds are stored to one decimal, and summed as integers
_MIN_DOMAIN_SCORE: Final = 2 * _LOG_ODDS_SCALE  # the margin over general text that selects a domain
_MAX_WORDS_PER_DOMAIN: Final = 1000
_MIN_WORD_COUNT: Final = 3
_SMOOTHING_COUNT: Final = 0.5


class DomainSelector:
    def __init__(self, manifest: Manifest) -> None:
        self._domains = list(manifest.interpolation_weights)
        self._scores_by_word = {
            word: [round(_LOG_ODDS_SCALE * value) for value in log_odds]
            for word, log_odds in manifest.domain_log_odds.items()
        }

    def select_domain(self, left: list[str], right: list[str]) -> str:
        """Return the domain of a span's sentence, from the tokens on each side of it, nearest first."""
        totals = [0] * len(self._domains)
        for word in truncate_at_boundary(left) + truncate_at_boundary(right):
            if (scores := self._scores_by_word.get(word.lower())) is not None:
                for i, score in enumerate(scores):
                    totals[i] = totals[i] + score  # mypyc compiles `+=` to a slower generic call
        best_total = max(totals, default=0)
        if best_total < _MIN_DOMAIN_SCORE:
            return GENERAL_DOMAIN
        return self._domains[totals.index(best_total)]


def compute_domain_log_odds(
    counts_by_domain: Mapping[str, Counter[str]], pooled_counts: Counter[str]
) -> dict[str, list[float]]:
    """Return, for each discriminative word, its log odds in each domain against `pooled_counts`."""
    pooled_total = max(1, pooled_counts.total())
    domain_totals = {domain: counts.total() for domain, counts in counts_by_domain.items()}

    def compute_log_odds(word: str, domain: str) -> float:
        expected_count = pooled_counts[word] / pooled_total * domain_totals[domain]
        observed_count = counts_by_domain[domain][word]
        return math.log((observed_count + _SMOOTHING_COUNT) / (expected_count + _SMOOTHING_COUNT))

    vocabulary = sorted(
        word
        for word, count in pooled_counts.items()
        if count >= _MIN_WORD_COUNT and word != SENTENCE_BOUNDARY and not any(map(str.isdigit, word))
    )
    selected_words: set[str] = set()
    for domain, counts in counts_by_domain.items():
        salience = {
            word: abs(compute_log_odds(word, domain)) * (counts[word] + pooled_counts[word] ** 0.5)
            for word in vocabulary
        }
        ranked_words = sorted(vocabulary, key=salience.__getitem__, reverse=True)  # ties stay alphabetical
        selected_words.update(ranked_words[:_MAX_WORDS_PER_DOMAIN])
    return {
        word: [round(compute_log_odds(word, domain), 1) for domain in counts_by_domain]
        for word in sorted(selected_words)
    }
