"""Inverse normalization: number words to digits. Where the value is in doubt, the words stay."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.inverse import InverseGrammar, InverseParser, InverseRule
from bootstrap_tn.model.ensemble import pool_by_reading
from bootstrap_tn.normalization.normalizer import Normalizer

DEFAULT_SMALLEST = 11
UNIT_STYLES = ("full", "short")
_CONTEXT_LENGTH = 120  # characters on each side that the model is shown
_MIN_SCALE_VALUE = 1000
_MAX_EXPRESSION_WORDS = 80


@dataclass(frozen=True)
class WrittenSpan:
    """Offsets count characters, in the source and in the output."""

    start: int
    end: int
    output_start: int
    output_end: int
    spoken: str
    written: str
    kind: str


@dataclass(frozen=True)
class Transcript:
    source: str
    text: str
    spans: tuple[WrittenSpan, ...]


class _Candidate(NamedTuple):
    rule: InverseRule
    written: str
    word_count: int
    start: int
    end: int


class Denormalizer:
    """A number that stands alone is written in digits from `smallest` up. `units` is full or short."""

    def __init__(
        self, normalizer: Normalizer | None = None, smallest: int = DEFAULT_SMALLEST, units: str = "full"
    ) -> None:
        if units not in UNIT_STYLES:
            raise InputError(f"unknown units {units!r}; use {' or '.join(UNIT_STYLES)}")
        self.normalizer = normalizer or Normalizer()
        self.smallest = smallest
        language = self.normalizer.language
        self._speech = language.speech
        self._grammar = InverseGrammar(
            language.loader.load_inverse_grammar(), self.normalizer.pipeline.tagger, self._speech
        )
        self._rules = [rule for rule in self._grammar.rules if rule.spec.unit_style in (None, units)]
        self._decimal_words = self._grammar.settings.decimal_words
        self._number_run_words = {*self._speech.number_words, self._speech.spec.joiner, *self._decimal_words}

    def _compute_likelihood(self, text: str, candidate: _Candidate) -> float:
        """Return the probability that the normalizer reads the written form as the spoken words."""
        speech, pipeline = self._speech, self.normalizer.pipeline
        left_context = text[max(0, candidate.start - _CONTEXT_LENGTH) : candidate.start].rpartition("\n")[2]
        rewritten = left_context + candidate.written + text[candidate.end : candidate.end + _CONTEXT_LENGTH]
        offsets = range(len(left_context), len(left_context) + len(candidate.written))
        spans = [span for span in pipeline.locate_spans(rewritten) if span.start in offsets]
        if len(spans) != 1:
            return 0.0
        (prediction,) = pipeline.predict_spans(spans)
        spoken_lemmas = speech.lemmatize_reading(speech.split_words(text[candidate.start : candidate.end]))
        return sum(
            probability
            for reading, probability in pool_by_reading(
                spans[0].match.candidates, prediction.probabilities
            ).items()
            if speech.lemmatize_reading(speech.split_words(reading)) == spoken_lemmas
        )

    def _score_candidate(self, text: str, candidate: _Candidate) -> float:
        spec = candidate.rule.spec
        likelihood = self._compute_likelihood(text, candidate) if spec.score_with_model else 1.0
        return math.log(likelihood) + spec.log_prior if likelihood else -math.inf

    def _select_candidate(
        self, text: str, tokens: Sequence[re.Match[str]], words: Sequence[str]
    ) -> _Candidate | None:
        """Return the longest possible expression that starts `words`, and among equals the best scored."""
        parser = InverseParser(self._grammar, words)
        start = tokens[0].start()
        candidates = [
            _Candidate(rule, written, word_count, start, end)
            for rule in self._rules
            for written, word_count in parser.parse_template(rule.template, 0)
            if word_count and rule.predicate.matches(text, start, end := tokens[word_count - 1].end())
        ]
        for word_count in sorted({candidate.word_count for candidate in candidates}, reverse=True):
            scores = {
                candidate: self._score_candidate(text, candidate)
                for candidate in candidates
                if candidate.word_count == word_count
            }
            best = max(scores, key=scores.__getitem__)
            if scores[best] > -math.inf:
                return best
        return None

    def _is_unconsumed_continuation(self, words: Sequence[str], index: int) -> bool:
        """Return whether a scale word or a decimal point follows a number that did not consume it."""
        number_words = self._speech.number_words
        if index == 0 or words[index - 1] not in number_words:
            return False
        if words[index] in number_words:
            return number_words[words[index]].value >= _MIN_SCALE_VALUE
        return (
            words[index] in self._decimal_words
            and index + 1 < len(words)
            and words[index + 1] in number_words
        )

    def _is_written_in_digits(self, candidate: _Candidate) -> bool:
        if not candidate.written:
            return False
        digits = candidate.written.split()[0].replace(".", "")
        return not (candidate.rule.spec.spell_if_small and digits.isdecimal() and int(digits) < self.smallest)

    def _find_expressions(self, text: str) -> Iterator[_Candidate]:
        """A run of adjacent number words is rewritten only if no part of it is in doubt."""
        first_words = self._grammar.first_words
        if first_words.isdisjoint(self._speech.split_words(text)):
            return
        tokens, words = self._grammar.tokenize(text)
        run: list[_Candidate] = []
        is_ambiguous = False
        index = 0
        while index < len(words):
            if words[index] not in self._number_run_words:
                if not is_ambiguous:
                    yield from run
                run = []
                is_ambiguous = False
            elif self._is_unconsumed_continuation(words, index):
                is_ambiguous = True
            candidate = None
            if words[index] in first_words:
                window = slice(index, index + _MAX_EXPRESSION_WORDS)
                candidate = self._select_candidate(text, tokens[window], words[window])
            if candidate and self._is_written_in_digits(candidate):
                run.append(candidate)
            index += candidate.word_count if candidate else 1
        if not is_ambiguous:
            yield from run

    def analyze(self, text: str) -> Transcript:
        """Return the written text with each expression's offsets, so that word timings can carry over."""
        parts: list[str] = []
        spans = []
        position = 0
        output_end = 0
        for rule, written, _, start, end in self._find_expressions(text):
            output_start = output_end + start - position
            output_end = output_start + len(written)
            spans.append(
                WrittenSpan(
                    start, end, output_start, output_end, text[start:end], written, rule.spec.semiotic_class
                )
            )
            parts += [text[position:start], written]
            # An abbreviation's period also ends the sentence.
            position = end + 1 if written.endswith(".") and text.startswith(".", end) else end
        return Transcript(text, "".join([*parts, text[position:]]), tuple(spans))

    def denormalize(self, text: str) -> str:
        return self.analyze(text).text
