"""Classifies an incorrect reading as an error of inflection, of semiotic class or of numeric value."""

import re
import unicodedata
from collections.abc import Sequence

from bootstrap_tn.grammar.speech import SpokenForms

# The values appear in reports and in stored results.
VALUE_ERROR = "value"  # a number that was neither written nor accepted
CLASS_ERROR = "kind"  # the written numbers, read as another semiotic class
FORM_ERROR = "form"  # the correct words in another inflected form
ERROR_TYPES = (VALUE_ERROR, CLASS_ERROR, FORM_ERROR)

_NUMBER_TRANSDUCERS = ("cardinal", "ordinal", "collective")
_VULGAR_FRACTIONS = "¼-¾⅐-⅞"  # ranges for a regex character class
_UNIT_EXPONENT_PATTERN = re.compile(r"(?<=m)\^?[23²³]")
_DIGIT_RUN_PATTERN = re.compile(r"(?P<separator>\D*)(?P<leading_zeros>0*)(?P<digits>\d+)")
_LETTER_PATTERN = re.compile(r"[^\W\d]")
_THOUSANDS_SEPARATORS = (".", ",", " ")
_THOUSANDS_GROUP_LENGTH = 3


def _extract_spoken_numbers(words: Sequence[str], speech: SpokenForms) -> list[str]:
    """Return the numbers in a reading as digit strings. A month is `m` and its number, such as `m5`."""
    transducers = [name for name in _NUMBER_TRANSDUCERS if name in speech.number_verbalizer.transducers]
    numbers = []
    index = 0
    while index < len(words):
        parses = [parse for name in transducers for parse in speech.parse_numbers_at(words, index, name)]
        if parses:
            longest_end = max(end for _, end in parses)
            numbers.append(next(digits for digits, end in parses if end == longest_end))
            index = longest_end
            continue
        lemma = speech.lemmas.get(words[index], words[index])
        if lemma in speech.spec.word_values:
            numbers += speech.spec.word_values[lemma].split()
        elif lemma.isdecimal():
            numbers.append(lemma)
        index += 1
    return numbers


def _build_digit_run_pattern(separator: str, leading_zeros: str, digits: str) -> str:
    """Return a regex for one run of digits, which may be spoken whole or in parts.

    Only a thousands group may join the previous number. Any other run may drop its `leading_zeros`,
    follow a month, or be a month.
    """
    all_digits = leading_zeros + digits
    if separator in _THOUSANDS_SEPARATORS and len(all_digits) == _THOUSANDS_GROUP_LENGTH:
        pattern = " ?" + " ?".join(all_digits)
    else:
        optional_zeros = f"(?:0 ?){{0,{len(leading_zeros)}}}"
        pattern = r"(?: ?m\d+)?(?: |^)m?" + optional_zeros + " ?".join(digits)
    is_optional = all_digits == "00"  # as in the minutes of 14:00
    return f"(?:{pattern})?" if is_optional else f"(?:{pattern})"


def _build_value_pattern(written: str) -> str:
    """Return a regex for the space-separated numbers that a value-preserving reading of `written` has."""
    text = _UNIT_EXPONENT_PATTERN.sub("", written)
    text = unicodedata.normalize("NFKD", re.sub(f"(?=[{_VULGAR_FRACTIONS}])", " ", text))
    # Letters may abbreviate a scale word, as in `4 m.kr.`, which adds zeros.
    scale_pattern = "(?:000)*" if _LETTER_PATTERN.search(text) else ""
    run_patterns = [
        _build_digit_run_pattern(**run.groupdict()) + scale_pattern
        for run in _DIGIT_RUN_PATTERN.finditer(text)
    ]
    return "".join(run_patterns) + r"(?: m\d+)?"


def classify_error(
    written: str,
    predicted_words: Sequence[str],
    accepted_readings: Sequence[Sequence[str]],
    speech: SpokenForms,
) -> str:
    """Return which of ERROR_TYPES applies to `predicted_words`, an incorrect reading of `written`."""
    predicted_lemmas = speech.lemmatize_reading(predicted_words)
    if any(predicted_lemmas == speech.lemmatize_reading(reading) for reading in accepted_readings):
        return FORM_ERROR
    if not re.search(rf"[\d{_VULGAR_FRACTIONS}]", written):
        return CLASS_ERROR
    numbers = _extract_spoken_numbers(predicted_words, speech)
    if any(numbers == _extract_spoken_numbers(reading, speech) for reading in accepted_readings):
        return CLASS_ERROR
    return CLASS_ERROR if re.fullmatch(_build_value_pattern(written), " ".join(numbers)) else VALUE_ERROR
