"""A noisy-channel model of abbreviation, fitted by expectation maximization.

The source is a Witten-Bell bigram model of the corpus. The channel keeps a word's initial, and keeps or
deletes each later letter. In one corpus an abbreviation has one sense, which may be none of its candidates.
The inflected forms of a noun are one sense.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bootstrap_tn.applications.abbreviations.candidates import Candidate, LetterEdit
from bootstrap_tn.ngram.witten_bell import (
    FloatArray,
    NgramArray,
    NgramCounts,
    NgramModel,
    count_once,
    estimate_witten_bell,
    merge_counts,
)
from bootstrap_tn.ngram.word_models import WordIds

_ITERATION_COUNT = 5
_MAX_OCCURRENCES = 80  # sampled for each abbreviation
# The prior that no candidate is correct, on the scale of relative frequency times channel probability.
_NULL_SENSE_PRIOR = 5e-5
# Neighbors are not independent evidence, so their total is scaled and divided by a power of their number.
_CONTEXT_WEIGHT = 0.6
_CONTEXT_COUNT_EXPONENT = 0.5
# The count of an expansion in the source model. With more, each hypothesis would confirm itself.
_EXPANSION_WEIGHT = 0.02
_MIN_EXPANSION_POSTERIOR = 0.05
# The beta prior on keeping a letter, by whether the previous letter was kept.
_KEEP_PRIOR_MEANS = {True: 0.7, False: 0.2}
_KEEP_PRIOR_STRENGTH = 5


class Abbreviation:
    """A sample of an abbreviation's occurrences, its candidates, and the current posteriors over them."""

    def __init__(
        self, token_indexes: Sequence[int], candidates: Sequence[Candidate], candidate_senses: Sequence[str]
    ) -> None:
        self.token_indexes = np.array(token_indexes[:: math.ceil(len(token_indexes) / _MAX_OCCURRENCES)])
        self.candidates = candidates
        self.senses, self.sense_indexes = np.unique(candidate_senses, return_inverse=True)
        self.sense_posteriors = np.zeros(len(self.senses))
        # A row for each occurrence, and a column for each candidate.
        self.candidate_posteriors: FloatArray = np.zeros((len(self.token_indexes), len(candidates)))


class NoisyChannelModel:
    def __init__(self, tokens: Sequence[str]) -> None:
        self._vocabulary = sorted(set(tokens))
        self._word_ids = {word: i for i, word in enumerate(self._vocabulary)}
        self._token_ids = self._encode_words(tokens)
        bigrams = np.stack([self._token_ids[:-1], self._token_ids[1:]], axis=1)
        self._bigram_counts = merge_counts([count_once(bigrams)])
        self._edit_counts: Mapping[LetterEdit, float] = {}

    def fit_posteriors(self, abbreviations: Sequence[Abbreviation]) -> None:
        """Run EM, and leave the final posteriors in `abbreviations`."""
        for _ in range(_ITERATION_COUNT):
            source_model = self._estimate_source_model(abbreviations)
            for abbreviation in abbreviations:
                self._update_posteriors(abbreviation, source_model)
            self._edit_counts = _compute_expected_edit_counts(abbreviations)

    def _encode_words(self, words: Iterable[str]) -> WordIds:
        return np.array([self._word_ids[word] for word in words], np.int32)

    def _get_neighbor_ids(self, abbreviation: Abbreviation) -> tuple[WordIds, WordIds]:
        """Return the word before each occurrence, and the word after it."""
        return self._token_ids[abbreviation.token_indexes - 1], self._token_ids[
            abbreviation.token_indexes + 1
        ]

    def _build_bigrams(self, abbreviation: Abbreviation) -> tuple[NgramArray, NgramArray]:
        """Return the bigrams into and out of each candidate at each occurrence."""
        first_word_ids = self._encode_words(candidate.phrase[0] for candidate in abbreviation.candidates)
        last_word_ids = self._encode_words(candidate.phrase[-1] for candidate in abbreviation.candidates)
        left_ids, right_ids = self._get_neighbor_ids(abbreviation)
        return _pair_ids(left_ids[:, None], first_word_ids), _pair_ids(last_word_ids, right_ids[:, None])

    def _estimate_source_model(self, abbreviations: Iterable[Abbreviation]) -> NgramModel:
        """Estimate from the corpus and from the probable expansions of `abbreviations`."""
        bigram_counts = [self._bigram_counts]
        for abbreviation in abbreviations:
            posteriors = abbreviation.candidate_posteriors.ravel()
            is_probable = posteriors > _MIN_EXPANSION_POSTERIOR
            for bigrams in self._build_bigrams(abbreviation):
                bigram_counts.append(
                    NgramCounts(bigrams[is_probable], _EXPANSION_WEIGHT * posteriors[is_probable])
                )
        no_unigrams = NgramCounts(np.zeros((0, 1), np.int32), np.zeros(0))
        is_predicted = np.ones(len(self._vocabulary), bool)
        return estimate_witten_bell(
            self._vocabulary, is_predicted, [no_unigrams, merge_counts(bigram_counts)]
        )

    def _compute_channel_probability(self, edits: Iterable[LetterEdit]) -> float:
        probability = 1.0
        for context, is_kept in edits:
            prior_mean = _KEEP_PRIOR_MEANS[context.is_previous_kept]
            kept_count = self._edit_counts.get(LetterEdit(context, is_kept=True), 0)
            deleted_count = self._edit_counts.get(LetterEdit(context, is_kept=False), 0)
            kept_count += _KEEP_PRIOR_STRENGTH * prior_mean
            deleted_count += _KEEP_PRIOR_STRENGTH * (1 - prior_mean)
            probability *= (kept_count if is_kept else deleted_count) / (kept_count + deleted_count)
        return probability

    def _compute_context_ratios(
        self, abbreviation: Abbreviation, source_model: NgramModel
    ) -> list[FloatArray]:
        """Return P(second | first) / P(second) for the bigrams on each side, by occurrence and candidate."""
        ratios = []
        for bigrams in self._build_bigrams(abbreviation):
            unigram_probabilities = source_model.compute_probabilities(bigrams[:, 1:])
            flat_ratios = source_model.compute_probabilities(bigrams) / unigram_probabilities
            ratios.append(flat_ratios.reshape(abbreviation.candidate_posteriors.shape))
        return ratios

    def _update_posteriors(self, abbreviation: Abbreviation, source_model: NgramModel) -> None:
        """The expectation step: update the posterior of each sense, and of each candidate within it."""
        sense_indexes = abbreviation.sense_indexes
        has_sense = sense_indexes[:, None] == np.arange(len(abbreviation.senses))
        candidate_priors = np.array(
            [
                candidate.frequency * self._compute_channel_probability(candidate.edits)
                for candidate in abbreviation.candidates
            ]
        )
        sense_priors = candidate_priors @ has_sense
        left_ratios, right_ratios = context_ratios = self._compute_context_ratios(abbreviation, source_model)

        sense_scores = np.log(sense_priors / len(self._token_ids))
        for ratios, neighbor_ids in zip(context_ratios, self._get_neighbor_ids(abbreviation), strict=True):
            # A neighbor that recurs counts once.
            _, distinct_rows = np.unique(neighbor_ids, return_index=True)
            sense_ratios = (ratios[distinct_rows] * candidate_priors) @ has_sense / sense_priors
            log_evidence = np.log(sense_ratios).sum(axis=0)
            sense_scores += _CONTEXT_WEIGHT * log_evidence / len(distinct_rows) ** _CONTEXT_COUNT_EXPONENT
        scores_with_null = np.append(sense_scores, math.log(_NULL_SENSE_PRIOR))
        odds = np.exp(scores_with_null - scores_with_null.max())
        abbreviation.sense_posteriors = (odds / odds.sum())[:-1]

        joint_scores = left_ratios * right_ratios * candidate_priors
        within_sense = joint_scores / (joint_scores @ has_sense)[:, sense_indexes]
        abbreviation.candidate_posteriors = within_sense * abbreviation.sense_posteriors[sense_indexes]


def _pair_ids(first_ids: WordIds, second_ids: WordIds) -> NgramArray:
    """Broadcast the two arrays together, and return a bigram row for each element."""
    return np.stack(np.broadcast_arrays(first_ids, second_ids), axis=-1).reshape(-1, 2)


def _compute_expected_edit_counts(abbreviations: Iterable[Abbreviation]) -> dict[LetterEdit, float]:
    """The channel's maximization step. Each abbreviation counts once, however often it occurs."""
    counts: defaultdict[LetterEdit, float] = defaultdict(float)
    for abbreviation in abbreviations:
        posteriors = abbreviation.candidate_posteriors.mean(axis=0)
        for candidate, posterior in zip(abbreviation.candidates, posteriors, strict=True):
            for edit in candidate.edits:
                counts[edit] += posterior
    return dict(counts)
