"""Weak supervision from spelled-out numbers and units.

Each one is rewritten as digits or an abbreviation. The original words then label the resulting span.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bootstrap_tn.grammar.candidates import CandidateSet, RuleMatch, Tag
from bootstrap_tn.languages.features import Context, Observation
from bootstrap_tn.languages.language import Language
from bootstrap_tn.model.network import SpanContext
from bootstrap_tn.morphology.inflection import SLOT_PATTERN
from bootstrap_tn.training.examples import TrainingExample

# A word, or a last digit that a unit could follow.
_TOKEN_PATTERN = re.compile(r"[^\W\d_]+|\d(?= )")
_NUMBER_LIMIT = 100  # larger numbers are not rewritten
_COMPOUND_WINDOW = 2  # preceding tokens in which a number word indicates a longer number name
_HOMOGRAPH_CLASS = "homograph"  # number words that are also other words


class WeakLabel(NamedTuple):
    """One label, in the form for the network and in the form for the n-gram counts."""

    example: TrainingExample
    observation: Observation


class _WrittenForms(NamedTuple):
    numbers: dict[str, str]  # digits by number word
    units: dict[str, str]  # abbreviations by inflected form


class _Rewrite(NamedTuple):
    """An excerpt of a sentence in which one expression was replaced by its written form."""

    text: str
    end: int  # the offset in `text` at which the written form ends
    spoken: str  # the words that were replaced
    number_token: str


@cache
def _get_written_forms(language: Language) -> _WrittenForms:
    digit_formats = language.speech.spec.digit_formats
    numbers = {
        word: digit_formats[number.transducer].format(number.value)
        for word, number in language.speech.number_words.items()
        if number.transducer in digit_formats and number.value < _NUMBER_LIMIT
    }
    units = {}
    for row in reversed(
        language.tables.get_rows("units")
    ):  # so that the first row of a word takes precedence
        template = row["spoken"]
        if SLOT_PATTERN.search(template) and " " not in template and not row.get("variant"):
            for form in language.inflection.forms:
                units[language.inflection.fill_slots(template, form)] = row["written"].split()[0]
    return _WrittenForms(numbers, units)


def _generate_rewrites(language: Language, sentence: str, context_length: int) -> Iterator[_Rewrite]:
    """Rewrite each one-word number, with its unit if it has one, and each unit that follows digits."""
    written_forms = _get_written_forms(language)
    number_words = language.speech.number_words
    matches = list(_TOKEN_PATTERN.finditer(sentence))
    tokens = [match[0].lower() for match in matches]
    for i, token in enumerate(tokens):
        if token not in written_forms.numbers and not token.isdecimal():
            continue
        is_next_adjacent = i + 1 < len(tokens) and matches[i + 1].start() == matches[i].end() + 1
        next_token = tokens[i + 1] if is_next_adjacent else ""
        unit = written_forms.units.get(next_token, "")
        if token.isdecimal():
            if not unit:
                continue
            spoken = next_token
        else:
            follows_number = not number_words.keys().isdisjoint(tokens[max(0, i - _COMPOUND_WINDOW) : i])
            if follows_number or (not unit and next_token in number_words):
                continue
            spoken = f"{token} {next_token}" if unit else token
        start = matches[i].start()
        end = matches[i + 1].end() if unit else matches[i].end()
        written = f"{written_forms.numbers.get(token, token)} {unit}".strip()
        prefix = sentence[max(0, start - context_length) : start] + written
        yield _Rewrite(prefix + sentence[end : end + context_length], len(prefix), spoken, token)


def _find_rewritten_span(language: Language, rewrite: _Rewrite) -> RuleMatch | None:
    """Return the span that ends with the written form. It may differ by one character, a final period."""
    for match in language.default_tagger.find_spans(rewrite.text):
        if match.end >= rewrite.end - 1:
            return match if match.start < rewrite.end and match.end <= rewrite.end + 1 else None
    return None


def _find_correct_tags(
    language: Language, rewrite: _Rewrite, candidates: CandidateSet, context: Context
) -> tuple[Tag, ...]:
    """Return the inflected tags whose reading ends with the replaced words, narrowed by agreement."""
    matching_tags = tuple(
        tag
        for tag, reading in zip(candidates.tag_set.tags, candidates.readings, strict=True)
        if tag.features.is_inflected
        and not tag.variant
        and f" {reading}".rstrip(".").endswith(f" {rewrite.spoken}")
    )
    agreeing_tags = context.constraint.filter_tags(matching_tags) if context.constraint else ()
    homographs = language.tables.word_classes.get(_HOMOGRAPH_CLASS, ())
    if rewrite.spoken == rewrite.number_token and rewrite.number_token in homographs:
        return agreeing_tags  # only agreement shows that the word is a number here
    return agreeing_tags or matching_tags


def extract_weak_labels(language: Language, sentence: str, context_length: int) -> Iterator[WeakLabel]:
    """Yield the labels of `sentence`, each from `context_length` characters on both sides of its span.

    Only tags with the correct tag's use compete: spelled-out numbers are a biased sample of semiotic classes.
    """
    written_forms = _get_written_forms(language)
    tokens = _TOKEN_PATTERN.findall(sentence.lower())
    if written_forms.numbers.keys().isdisjoint(tokens) and written_forms.units.keys().isdisjoint(tokens):
        return
    for rewrite in _generate_rewrites(language, sentence, context_length):
        match = _find_rewritten_span(language, rewrite)
        if match is None:
            continue
        left, right = language.tokenizer.get_context_tokens(rewrite.text, match.start, match.end)
        context = language.extract_context(match.candidates.span_features, left, right)
        correct_tags = _find_correct_tags(language, rewrite, match.candidates, context)
        if not correct_tags:
            continue
        tags = match.candidates.tag_set.tags
        candidate_mask = [tag.use == correct_tags[0].use and not tag.variant for tag in tags]
        if sum(candidate_mask) > len(correct_tags):
            targets = [float(tag in correct_tags) for tag in tags]
            example = TrainingExample(SpanContext(match.candidates, left, right), targets, candidate_mask)
            yield WeakLabel(example, Observation(context, correct_tags))
