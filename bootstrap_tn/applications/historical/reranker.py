"""Ranks each word's candidates in context with a log-linear model."""

import math
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple, Self

from bootstrap_tn.applications.historical.candidates import CandidateFeatures, CandidateGenerator
from bootstrap_tn.applications.historical.ngram_models import CONTEXT_WINDOW_SIZE, ContextFeatures
from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.model.ensemble import softmax

FEATURE_COUNT = len(CandidateFeatures._fields) + len(ContextFeatures._fields)

_MAX_CANDIDATES = 8
_MAX_SCORE_GAP = 9.0  # a candidate this far below the best is pruned before context is scored
_MAX_CACHED_WORDS = 50_000
_DECODING_PASS_COUNT = 2  # the second pass lets a word benefit from changes on its right
_DETECTION_WINDOW_SIZE = 40  # words on each side
_HISTORICAL_PRIOR_LOG_ODDS = 2.0


class RerankerWeights(NamedTuple):
    candidate: CandidateFeatures
    context: ContextFeatures

    @classmethod
    def from_vector(cls, vector: Sequence[float]) -> Self:
        """`vector` has the candidate weights and then the context weights, each in field order."""
        boundary = len(CandidateFeatures._fields)
        return cls(CandidateFeatures._make(vector[:boundary]), ContextFeatures._make(vector[boundary:]))

    def to_vector(self) -> list[float]:
        return [*self.candidate, *self.context]


class OutOfVocabularyRates(NamedTuple):
    """The fraction of tokens that are not modern words, in each type of text."""

    historical: float
    modern: float


class RankedSpelling(NamedTuple):
    spelling: str
    probability: float


class _Shortlist(NamedTuple):
    """A word's best candidates and their context-independent scores, in descending order."""

    spellings: list[str]
    scores: list[float]


class Reranker:
    def __init__(
        self, generator: CandidateGenerator, weights: RerankerWeights, oov_rates: OutOfVocabularyRates
    ) -> None:
        self.generator = generator
        self.weights = weights
        self.oov_rates = oov_rates
        self._shortlists: dict[str, _Shortlist] = {}

    def rank_spellings(
        self, words: Sequence[str], is_capitalized: Sequence[bool] | None = None
    ) -> list[list[RankedSpelling]]:
        """Return the spellings of each lower-case word of a running text, best first.

        A word in a stretch of modern text has only itself.
        """
        is_historical = self._detect_historical_text(words, is_capitalized or [False] * len(words))
        self._cache_shortlists(word for word, is_selected in zip(words, is_historical) if is_selected)
        shortlists = [
            self._shortlists[word] if is_selected else _Shortlist([word], [0.0])
            for word, is_selected in zip(words, is_historical)
        ]
        return self._decode_sequence(words, shortlists)

    def _detect_historical_text(self, words: Sequence[str], is_capitalized: Sequence[bool]) -> list[bool]:
        """Classify the window around each word by naive Bayes on which of its words are modern."""
        unknown_word_log_odds = math.log(self.oov_rates.historical / self.oov_rates.modern)
        modern_word_log_odds = math.log((1 - self.oov_rates.historical) / (1 - self.oov_rates.modern))
        prefix_sums = [0.0]
        for word, may_be_name in zip(words, is_capitalized, strict=True):
            if self.generator.is_modern_word(word):
                log_odds = modern_word_log_odds
            elif may_be_name:
                log_odds = 0.0
            else:
                log_odds = unknown_word_log_odds
            prefix_sums.append(prefix_sums[-1] + log_odds)

        is_historical = []
        for i in range(len(words)):
            start = max(0, i - _DETECTION_WINDOW_SIZE)
            end = min(len(words), i + _DETECTION_WINDOW_SIZE)
            is_historical.append(prefix_sums[end] - prefix_sums[start] + _HISTORICAL_PRIOR_LOG_ODDS > 0)
        return is_historical

    def _cache_shortlists(self, words: Iterable[str]) -> None:
        if len(self._shortlists) >= _MAX_CACHED_WORDS:
            self._shortlists = {}
        new_words = (word for word in words if word not in self._shortlists)
        for word, candidates in self.generator.generate_candidates(new_words).items():
            scored = [
                (math.sumprod(features, self.weights.candidate), spelling)
                for spelling, features in candidates
            ]
            best_score, _ = max(scored)
            shortlist = _Shortlist([], [])
            for score, spelling in sorted(scored, reverse=True)[:_MAX_CANDIDATES]:
                if score > best_score - _MAX_SCORE_GAP:
                    shortlist.spellings.append(spelling)
                    shortlist.scores.append(score)
            self._shortlists[word] = shortlist

    def _decode_sequence(
        self, words: Sequence[str], shortlists: Sequence[_Shortlist]
    ) -> list[list[RankedSpelling]]:
        """Run iterated conditional modes: rank each word given the current best of its neighbors."""
        best_path = [WordPair(word, shortlist.spellings[0]) for word, shortlist in zip(words, shortlists)]
        rankings = [[RankedSpelling(pair.modern, 1.0)] for pair in best_path]
        ambiguous_indexes = [i for i, shortlist in enumerate(shortlists) if len(shortlist.spellings) > 1]
        stale_indexes = set(ambiguous_indexes)
        for _ in range(_DECODING_PASS_COUNT):
            for i in ambiguous_indexes:
                if i not in stale_indexes:
                    continue
                rankings[i] = self._rank_in_context(best_path, i, shortlists[i])
                best_spelling = rankings[i][0].spelling
                if best_spelling != best_path[i].modern:
                    best_path[i] = WordPair(words[i], best_spelling)
                    stale_indexes.update(range(i - CONTEXT_WINDOW_SIZE, i + CONTEXT_WINDOW_SIZE + 1))
                stale_indexes.remove(i)
        return rankings

    def _rank_in_context(
        self, best_path: Sequence[WordPair], index: int, shortlist: _Shortlist
    ) -> list[RankedSpelling]:
        context_features = self.generator.ngram_models.score_in_context(best_path, index, shortlist.spellings)
        scores = [
            score + math.sumprod(self.weights.context, features)
            for score, features in zip(shortlist.scores, context_features)
        ]
        ranking = map(RankedSpelling, shortlist.spellings, softmax(scores), strict=True)
        return sorted(ranking, key=attrgetter("probability"), reverse=True)
