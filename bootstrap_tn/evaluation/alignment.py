"""Aligns spoken text with a gold sentence. Only words are compared, so any normalizer can be evaluated.

The gold sentence is a sequence of slots, one for each span and each word outside a span. A Viterbi search
assigns a contiguous range of the spoken words to each slot.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bootstrap_tn.evaluation.gold import GoldSentence, GoldSpan
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.grammar.speech import SpokenForms

# Error rates are reported for spans with digits, their subset of small inflected numbers, and the rest.
NUMBERS = "numbers"
INFLECTED = "inflected"
OTHER = "other"
SPAN_CATEGORIES = (NUMBERS, INFLECTED, OTHER)

_DIGIT_PATTERN = re.compile(r"[\d½¼¾⅓⅔⅛]")
_MAX_READING_WORDS = 40
_MAX_OPTIONAL_CHARACTERS = 24  # of the words in a reading that canonicalization may drop
_BEAM_WIDTH = 4.0
# A span mismatch costs less, so that extra words beside a span are attributed to the span.
_SPAN_MISMATCH_COST = 1.0
_WORD_MISMATCH_COST = 1.5

type Words = tuple[str, ...]


class AlignedSpan(NamedTuple):
    """A labeled gold span and the spoken words that are aligned with it."""

    sentence: GoldSentence
    span: GoldSpan
    predicted_words: Words
    is_correct: bool
    categories: tuple[str, ...]

    @property
    def written(self) -> str:
        return self.sentence.text[self.span.start : self.span.end]


class SentenceAlignment(NamedTuple):
    spans: list[AlignedSpan]
    changed_words: Proportion  # of the words outside the spans


class _Slot(NamedTuple):
    span: GoldSpan | None  # None for a word outside the spans
    accepted_readings: frozenset[str]  # canonicalized

    @property
    def mismatch_cost(self) -> float:
        if self.span is None:
            return _WORD_MISMATCH_COST
        return _SPAN_MISMATCH_COST if self.span.is_labeled else 0.0


class _Backpointer(NamedTuple):
    """The best path on which a slot ends at some word index."""

    cost: float
    start: int  # the index of the slot's first word
    is_match: bool


class _SlotAssignment(NamedTuple):
    words: Words
    is_match: bool


def _create_word_slots(text: str, speech: SpokenForms) -> list[_Slot]:
    return [
        _Slot(None, frozenset(map(speech.canonicalize, readings)))
        for token in text.split()
        for readings in speech.get_unchanged_readings(token)
    ]


def _create_slots(
    text: str, start: int, end: int, spans: Sequence[GoldSpan], speech: SpokenForms
) -> list[_Slot]:
    """Return the slots of `text[start:end]`, which contains `spans`."""
    slots = []
    offset = start
    for span in spans:
        slots += _create_word_slots(text[offset : span.start], speech)
        readings = frozenset(speech.canonicalize(speech.split_words(reading)) for reading in span.readings)
        slots.append(_Slot(span, readings))
        offset = span.end
    return slots + _create_word_slots(text[offset:end], speech)


def _get_possible_ends(words: Words, start: int) -> range:
    return range(start, min(len(words), start + _MAX_READING_WORDS) + 1)


def _find_matching_ends(slot: _Slot, words: Words, start: int, speech: SpokenForms) -> list[int]:
    """Return each `end` for which `slot` accepts `words[start:end]`."""
    remaining_characters = max(map(len, slot.accepted_readings))
    if slot.span:
        remaining_characters += _MAX_OPTIONAL_CHARACTERS
    ends = []
    for end in _get_possible_ends(words, start):
        if end > start:
            remaining_characters -= len(words[end - 1])
        if remaining_characters < 0:
            break
        if speech.canonicalize(words[start:end]) in slot.accepted_readings:
            ends.append(end)
    return ends


def _extend_paths(
    costs: dict[int, float], slot: _Slot, words: Words, speech: SpokenForms, allow_mismatch: bool
) -> dict[int, _Backpointer]:
    """Return the best path for each end of `slot`. `costs` has the cost of each end of the previous slot."""
    backpointers: dict[int, _Backpointer] = {}
    for start, cost in sorted(costs.items()):
        transitions: list[tuple[_Backpointer, Sequence[int]]] = [
            (_Backpointer(cost, start, is_match=True), _find_matching_ends(slot, words, start, speech))
        ]
        if allow_mismatch:
            mismatch = _Backpointer(cost + slot.mismatch_cost, start, is_match=False)
            transitions.append((mismatch, _get_possible_ends(words, start)))
        for backpointer, ends in transitions:
            for end in ends:
                if end not in backpointers or backpointer.cost < backpointers[end].cost:
                    backpointers[end] = backpointer
    return backpointers


def _find_best_alignment(
    slots: Sequence[_Slot], words: Words, speech: SpokenForms, allow_mismatch: bool
) -> list[_SlotAssignment] | None:
    """Return the lowest-cost assignment of all of `words` to `slots`, or None if the search finds none."""
    costs = {0: 0.0}
    trellis = []
    for slot in slots:
        backpointers = _extend_paths(costs, slot, words, speech, allow_mismatch)
        if not backpointers:
            return None
        max_cost = min(backpointer.cost for backpointer in backpointers.values()) + _BEAM_WIDTH
        costs = {
            end: backpointer.cost
            for end, backpointer in backpointers.items()
            if backpointer.cost <= max_cost or end == len(words)
        }
        trellis.append(backpointers)
    if len(words) not in costs:
        return None
    assignments = []
    end = len(words)
    for backpointers in reversed(trellis):
        backpointer = backpointers[end]
        assignments.append(_SlotAssignment(words[backpointer.start : end], backpointer.is_match))
        end = backpointer.start
    return assignments[::-1]


def _get_categories(written: str, speech: SpokenForms) -> tuple[str, ...]:
    if not _DIGIT_PATTERN.search(written):
        return (OTHER,)
    return (NUMBERS, INFLECTED) if speech.is_inflected_number(written) else (NUMBERS,)


def create_reading_checker(
    text: str, start: int, end: int, spans: Sequence[GoldSpan], speech: SpokenForms
) -> Callable[[str], bool]:
    """Return a predicate that accepts the correct readings of `text[start:end]`, which contains `spans`."""
    slots = _create_slots(text, start, end, spans, speech)

    def is_correct(spoken: str) -> bool:
        words = speech.split_words(spoken)
        return _find_best_alignment(slots, words, speech, allow_mismatch=False) is not None

    return is_correct


def align_sentence(sentence: GoldSentence, spoken: str, speech: SpokenForms) -> SentenceAlignment:
    """Align `spoken`, a normalizer's output for `sentence`. Unlabeled spans are left out of the result."""
    slots = _create_slots(sentence.text, 0, len(sentence.text), sentence.spans, speech)
    words = speech.split_words(spoken)
    # The exact search is much faster, and succeeds on most sentences.
    assignments = (
        _find_best_alignment(slots, words, speech, allow_mismatch=False)
        or _find_best_alignment(slots, words, speech, allow_mismatch=True)
        or [_SlotAssignment(words, is_match=False)] * len(slots)
    )
    aligned_spans = []
    word_changed_flags = []
    for slot, assignment in zip(slots, assignments, strict=True):
        if slot.span is None:
            word_changed_flags.append(not assignment.is_match)
        elif slot.span.is_labeled:
            categories = _get_categories(sentence.text[slot.span.start : slot.span.end], speech)
            aligned_spans.append(
                AlignedSpan(sentence, slot.span, assignment.words, assignment.is_match, categories)
            )
    return SentenceAlignment(aligned_spans, Proportion.from_flags(word_changed_flags))
