"""The built-in transforms, each of which maps one string to another."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from bootstrap_tn.grammar.tables import Row
from bootstrap_tn.morphology.analyzer import MorphologicalAnalyzer
from bootstrap_tn.morphology.inflection import Inflection

Transform = Callable[[str], str]

_NON_DIGIT = re.compile(r"\D")


def _keep_digits(text: str) -> str:
    return _NON_DIGIT.sub("", text)


def _strip_zeros(text: str) -> str:
    return text.lstrip("0") or text[:1]


def _decompose_numerals(text: str) -> str:
    """Write `²`, `½` and `Ⅳ` as `2`, `1⁄2` and `IV`."""
    return "".join(str(unicodedata.digit(char, unicodedata.normalize("NFKC", char))) for char in text)


_LANGUAGE_INDEPENDENT_TRANSFORMS: dict[str, Transform] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
    "keep_digits": _keep_digits,
    "strip_zeros": _strip_zeros,
    "decompose": _decompose_numerals,
}
TRANSFORM_NAMES = (*_LANGUAGE_INDEPENDENT_TRANSFORMS, "spell_letters", "make_slot")


def create_transforms(
    analyzer: MorphologicalAnalyzer, inflection: Inflection, letter_rows: Sequence[Row]
) -> dict[str, Transform]:
    """Letters that `letter_rows` do not name are spelled as themselves."""
    letter_names = {row["letter"]: row["name"] for row in letter_rows}

    def spell_letters(text: str) -> str:
        return " ".join([letter_names.get(char.upper(), char) for char in text if char.isalpha()])

    def make_slot(word: str) -> str:
        is_inflectable = analyzer.get_lemma(word) == word and inflection.get_paradigm(word)
        return "{" + word + "}" if is_inflectable else word

    return _LANGUAGE_INDEPENDENT_TRANSFORMS | {"spell_letters": spell_letters, "make_slot": make_slot}
