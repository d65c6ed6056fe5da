"""Generates the modern candidates of a historical word, with their context-independent features."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from bootstrap_tn.applications.historical.ngram_models import NgramModels
from bootstrap_tn.applications.historical.tagger import CharacterTagger, Hypotheses
from bootstrap_tn.languages.loading import load_language

_MIN_TAGGER_SCORE = -12.0  # also the score of a candidate that the tagger did not generate
_NEAR_MATCH_PENALTY = 4.0
_MAX_NEAR_MATCH_SOURCES = 4  # how many of the tagger's best spellings are looked up
_COMBINING_MARK_PATTERN = re.compile("[\u0300-\u036f]")
_REPEATED_CHARACTER_PATTERN = re.compile(r"(.)\1+")

type PairCounts = Mapping[str, Mapping[str, int]]  # by historical form, then by modern form


class CandidateFeatures(NamedTuple):
    """A historical word is "seen" if the training pairs contain it. Stored weights are in this order."""

    tagger_score_if_unseen: float = 0.0
    tagger_score_if_seen: float = 0.0
    is_outside_beam: float = 0.0
    log_relative_frequency: float = 0.0
    log_count: float = 0.0
    novel_pair_evidence: float = 0.0  # grows with how often the word was seen with other modern forms only
    is_unchanged: float = 0.0
    is_in_training_targets: float = 0.0
    is_in_corpus: float = 0.0
    is_in_dictionary: float = 0.0
    is_in_dictionary_if_unseen: float = 0.0
    character_model_score_if_unseen: float = 0.0


class Candidate(NamedTuple):
    spelling: str
    features: CandidateFeatures


def _compute_fuzzy_key(word: str) -> str:
    """Return `word` without accents and doubled letters."""
    unaccented = _COMBINING_MARK_PATTERN.sub("", unicodedata.normalize("NFD", word))
    return _REPEATED_CHARACTER_PATTERN.sub(r"\1", unaccented)


class CandidateGenerator:
    """The dictionary is the analyzer of `language_name`, or else the vocabulary of the modern corpus."""

    def __init__(
        self,
        tagger: CharacterTagger,
        ngram_models: NgramModels,
        pair_counts: PairCounts,
        language_name: str | None,
        text_index: int = 0,
    ) -> None:
        self.tagger = tagger
        self.ngram_models = ngram_models
        self.pair_counts = pair_counts
        self.language = load_language(language_name) if language_name else None
        self.text_index = text_index

    def is_in_dictionary(self, word: str) -> bool:
        if self.language:
            return self.language.analyzer.has_word_class(word, "listed")
        return self.ngram_models.is_in_corpus(word)

    def is_modern_word(self, word: str) -> bool:
        return word in self.ngram_models.target_model or self.is_in_dictionary(word)

    def generate_candidates(self, words: Iterable[str]) -> dict[str, list[Candidate]]:
        """Return each word's training targets, tagger hypotheses, their near matches and the word itself."""
        return {
            word: list(self._generate_word_candidates(word, hypotheses))
            for word, hypotheses in self.tagger.predict_spellings(words, self.text_index).items()
        }

    @cached_property
    def _modern_words_by_fuzzy_key(self) -> dict[str, list[str]]:
        words_by_key: dict[str, list[str]] = {}
        for word in dict.fromkeys(self.ngram_models.read_modern_words()):
            words_by_key.setdefault(_compute_fuzzy_key(word), []).append(word)
        return words_by_key

    def _find_near_matches(self, hypotheses: Hypotheses) -> Hypotheses:
        """Return the modern words that share a fuzzy key with a top hypothesis, with its penalized score."""
        near_matches = {}
        # In ascending order, so that the best hypothesis with a key overwrites the others.
        for spelling in sorted(hypotheses, key=hypotheses.__getitem__)[-_MAX_NEAR_MATCH_SOURCES:]:
            for word in self._modern_words_by_fuzzy_key.get(_compute_fuzzy_key(spelling), ()):
                near_matches[word] = hypotheses[spelling] - _NEAR_MATCH_PENALTY
        return near_matches

    def _generate_word_candidates(self, word: str, hypotheses: Hypotheses) -> Iterator[Candidate]:
        target_counts = self.pair_counts.get(word, {})
        word_count = sum(target_counts.values())
        is_seen = bool(target_counts)
        near_matches = self._find_near_matches(hypotheses)
        for spelling in dict.fromkeys([*target_counts, *hypotheses, *near_matches, word]):
            tagger_score = max(
                hypotheses.get(spelling, -math.inf), near_matches.get(spelling, -math.inf), _MIN_TAGGER_SCORE
            )
            pair_count = target_counts.get(spelling, 0)
            is_in_dictionary = self.is_in_dictionary(spelling)
            features = CandidateFeatures(
                tagger_score_if_unseen=0.0 if is_seen else tagger_score,
                tagger_score_if_seen=tagger_score if is_seen else 0.0,
                is_outside_beam=float(spelling not in hypotheses),
                log_relative_frequency=math.log(pair_count / word_count) if pair_count else 0.0,
                log_count=math.log1p(pair_count),
                novel_pair_evidence=1 + math.log(word_count) if is_seen and not pair_count else 0.0,
                is_unchanged=float(spelling == word),
                is_in_training_targets=float(spelling in self.ngram_models.target_model),
                is_in_corpus=float(self.ngram_models.is_in_corpus(spelling)),
                is_in_dictionary=float(is_in_dictionary),
                is_in_dictionary_if_unseen=float(is_in_dictionary and not is_seen),
                character_model_score_if_unseen=0.0
                if is_seen
                else self.ngram_models.score_spelling(spelling),
            )
            yield Candidate(spelling, features)
