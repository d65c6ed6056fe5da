"""The values of `SpanFeatures` that the grammar assigns and that Icelandic context features test."""

from typing import Final

# Phrase types
COUNT: Final = "count"  # a cardinal, which agrees with a head noun outside the span
ORDINAL: Final = "ordinal"
NUMBER_WITH_PERIOD: Final = "stop"  # an ordinal, or a cardinal that ends its sentence
DATE: Final = "date"
UNIT: Final = "unit"  # a number with its unit
NOUN: Final = "noun"  # an abbreviated noun
ADJECTIVE: Final = "adjective"  # an abbreviated adjective
FIXED: Final = "fixed"  # uninflected

# Shapes
ORDINAL_SHAPE: Final = "ordinal"
PERIOD_SHAPE: Final = "stop"
ROMAN_SHAPE: Final = "roman"
HUNDREDS_SHAPE: Final = "hundreds"
YEAR_SHAPE: Final = "year"
DASH_PAIR_SHAPE_PREFIX: Final = "pair"
SLASH_PAIR_SHAPE_PREFIX: Final = "slash"

# Unit classes
RATE_UNIT_CLASS: Final = "rate"
