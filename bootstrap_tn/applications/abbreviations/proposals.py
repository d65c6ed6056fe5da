"""Proposes a reading for each abbreviation in a corpus, in the format of a lexicon."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bootstrap_tn.applications.abbreviations.candidates import Candidate, find_candidates
from bootstrap_tn.applications.abbreviations.corpus import Corpus, select_recurring_abbreviations
from bootstrap_tn.applications.abbreviations.noisy_channel import Abbreviation, NoisyChannelModel
from bootstrap_tn.morphology.analyzer import MorphologicalAnalyzer
from bootstrap_tn.normalization.normalizer import Normalizer

CONFIDENCE_THRESHOLD = 0.9  # a proposal below it is commented out
_MIN_CONFIDENCE = 0.2  # a proposal below it is omitted
_MAX_ALTERNATIVES = 2
_EXAMPLE_WINDOW_SIZE = 4  # tokens on each side
_FIXED_FORM_FRACTION = 0.8  # a reading does not inflect if one form has this much of its sense's posterior


class Proposal(NamedTuple):
    written: str
    spoken: str
    semiotic_class: str
    confidence: float
    occurrence_count: int
    evidence: str


def propose_readings(corpus: Corpus, analyzer: MorphologicalAnalyzer) -> list[Proposal]:
    """Return proposals in descending order of confidence. The grammar's readings are not consulted."""
    abbreviations = {}
    for key, matches in find_candidates(corpus.tokens, select_recurring_abbreviations(corpus)).items():
        if candidates := [candidate for candidate in matches if _can_be_abbreviated(candidate, analyzer)]:
            senses = [_find_lemma(candidate, analyzer) or candidate.text for candidate in candidates]
            abbreviations[key] = Abbreviation(corpus.occurrences[key], candidates, senses)
    if abbreviations:
        NoisyChannelModel(corpus.tokens).fit_posteriors(list(abbreviations.values()))
    proposals = (
        _create_proposal(key, abbreviation, corpus, analyzer) for key, abbreviation in abbreviations.items()
    )
    return sorted(
        (proposal for proposal in proposals if proposal.confidence >= _MIN_CONFIDENCE),
        key=lambda proposal: (-round(proposal.confidence, 2), -proposal.occurrence_count, proposal.written),
    )


def is_already_read(written: str, normalizer: Normalizer) -> bool:
    """Return whether the grammar or a lexicon covers `written`, which is tried between two numbers."""
    prefix = "2 "
    spans = normalizer.pipeline.locate_spans(f"{prefix}{written} 2")
    return any(span.start <= len(prefix) < span.end for span in spans)


def format_lexicon(proposals: Iterable[Proposal]) -> Iterator[str]:
    yield "written\tspoken\tkind\tconfidence\toccurrences\tevidence"
    yield f"# Model proposals; check them. Those under {CONFIDENCE_THRESHOLD} confidence are commented out."
    for proposal in proposals:
        row = (
            f"{proposal.written}\t{proposal.spoken}\t{proposal.semiotic_class}\t"
            f"{proposal.confidence:.2f}\t{proposal.occurrence_count}\t{proposal.evidence}"
        )
        yield row if proposal.confidence >= CONFIDENCE_THRESHOLD else f"# {row}"


def _can_be_abbreviated(candidate: Candidate, analyzer: MorphologicalAnalyzer) -> bool:
    return len(candidate.phrase) > 1 or analyzer.has_word_class(candidate.text, "shortenable")


def _find_lemma(candidate: Candidate, analyzer: MorphologicalAnalyzer) -> str | None:
    """Return the lemma of a candidate that is one declinable word."""
    if len(candidate.phrase) == 1 and analyzer.has_word_class(candidate.text, "declinable"):
        return analyzer.get_lemma(candidate.text)
    return None


def _create_proposal(
    key: str, abbreviation: Abbreviation, corpus: Corpus, analyzer: MorphologicalAnalyzer
) -> Proposal:
    """`key` is the abbreviation without its final period."""
    sense_index, *alternative_indexes = np.argsort(-abbreviation.sense_posteriors, kind="stable")
    sense = abbreviation.senses[sense_index]
    expected_counts = abbreviation.candidate_posteriors.sum(axis=0)
    form_counts = np.where(abbreviation.sense_indexes == sense_index, expected_counts, 0.0)
    candidate_index = int(form_counts.argmax())
    candidate = abbreviation.candidates[candidate_index]

    is_unit = corpus.count_after_number(abbreviation.token_indexes) > len(abbreviation.token_indexes) / 2
    has_several_forms = form_counts.max() < _FIXED_FORM_FRACTION * form_counts.sum()
    is_inflected = _find_lemma(candidate, analyzer) == sense and (is_unit or has_several_forms)

    alternatives = ", ".join(
        f"{abbreviation.senses[i]} {abbreviation.sense_posteriors[i]:.2f}"
        for i in alternative_indexes[:_MAX_ALTERNATIVES]
    )
    example_index = abbreviation.token_indexes[abbreviation.candidate_posteriors[:, candidate_index].argmax()]
    example_start = max(0, example_index - _EXAMPLE_WINDOW_SIZE)
    example = " ".join(corpus.tokens[example_start : example_index + _EXAMPLE_WINDOW_SIZE + 1])
    return Proposal(
        written=max((f"{key}.", key), key=corpus.spelling_counts.__getitem__),
        spoken=f"{{{sense}}}" if is_inflected else candidate.text,
        semiotic_class="unit" if is_unit else "abbreviation",
        confidence=float(abbreviation.sense_posteriors[sense_index]),
        occurrence_count=len(corpus.occurrences[key]),
        evidence=f"alternatives: {alternatives or 'none'}; example: {example}",
    )
