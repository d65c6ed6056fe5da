"""The public interface, which the package exports."""

from functools import cache

from bootstrap_tn.applications.historical.modernizer import Modernizer as Modernizer
from bootstrap_tn.errors import InputError as InputError
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.normalization.analysis import Analysis as Analysis
from bootstrap_tn.normalization.analysis import Reading as Reading
from bootstrap_tn.normalization.analysis import Span as Span
from bootstrap_tn.normalization.denormalizer import DEFAULT_SMALLEST
from bootstrap_tn.normalization.denormalizer import Denormalizer as Denormalizer
from bootstrap_tn.normalization.normalizer import Normalizer as Normalizer


@cache
def _load_default_normalizer() -> Normalizer:
    return Normalizer()


@cache
def _load_denormalizer(smallest: int, units: str) -> Denormalizer:
    return Denormalizer(_load_default_normalizer(), smallest, units)


@cache
def _load_default_modernizer() -> Modernizer:
    return Modernizer()


def normalize(text: str, domain: str | None = None, markup: str | None = None) -> str:
    """Return the spoken form of `text`, by the shipped model. `Normalizer` has the other options."""
    return _load_default_normalizer().normalize(text, domain, markup)


def denormalize(text: str, smallest: int = DEFAULT_SMALLEST, units: str = "full") -> str:
    """Return `text` with number words of value `smallest` or more as digits. `units` is `full` or `short`."""
    return _load_denormalizer(smallest, units).denormalize(text)


def modernize(text: str) -> str:
    """Return historical Icelandic `text` in modern spelling. `Modernizer` has the other options."""
    return _load_default_modernizer().modernize(text)


def spell(
    value: int,
    gender: str = "masculine",
    case: str = "nominative",
    ordinal: bool = False,
    number: str = "singular",
) -> str:
    """Return the name of the integer `value` in the given form.

    `number` is the grammatical number, and applies to ordinals: `fyrstu` is a plural.
    """
    return load_language().speech.spell_number(value, ordinal, gender=gender, case=case, number=number)
