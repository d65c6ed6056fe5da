"""Icelandic feature values, and form masks: sets of forms with one bit for each of `Inflection.forms`."""

from functools import cache
from itertools import product
from typing import Final

from bootstrap_tn.morphology.features import Form

# The names and the order are those of `features.tsv`.
GENDER: Final = "gender"
CASE: Final = "case"
NUMBER: Final = "number"
FEATURE_NAMES: Final = (GENDER, CASE, NUMBER)

MASCULINE: Final = "masc"
FEMININE: Final = "fem"
NEUTER: Final = "neut"
GENDERS: Final = (MASCULINE, FEMININE, NEUTER)

NOMINATIVE: Final = "nom"
ACCUSATIVE: Final = "acc"
DATIVE: Final = "dat"
GENITIVE: Final = "gen"
CASES: Final = (NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE)
# A genitive that the following noun requires, and no governor: 3 ára fangelsi.
GENITIVE_OF_MEASURE: Final = "measure"

SINGULAR: Final = "sg"
PLURAL: Final = "pl"
NUMBERS: Final = (SINGULAR, PLURAL)


def _assign_form_bits() -> dict[Form, int]:
    bits: dict[Form, int] = {form: 1 << i for i, form in enumerate(product(GENDERS, CASES, NUMBERS))}
    for gender, number in product(GENDERS, NUMBERS):
        bits[gender, GENITIVE_OF_MEASURE, number] = bits[gender, GENITIVE, number]
    return bits


FORM_BITS: Final = _assign_form_bits()


@cache
def get_form_mask(*values: str) -> int:
    """Return the mask of the forms that have all the feature `values`."""
    return sum({bit for form, bit in FORM_BITS.items() if all(value in form for value in values)})


ALL_FORMS_MASK: Final[int] = get_form_mask()
MASCULINE_MASK: Final[int] = get_form_mask(MASCULINE)
FEMININE_MASK: Final[int] = get_form_mask(FEMININE)
NEUTER_MASK: Final[int] = get_form_mask(NEUTER)
NOMINATIVE_MASK: Final[int] = get_form_mask(NOMINATIVE)
GENITIVE_MASK: Final[int] = get_form_mask(GENITIVE)
SINGULAR_MASK: Final[int] = get_form_mask(SINGULAR)
PLURAL_MASK: Final[int] = get_form_mask(PLURAL)
MASCULINE_SINGULAR_MASK: Final[int] = get_form_mask(MASCULINE, SINGULAR)


def is_subset(form_mask: int, other_mask: int) -> bool:
    return not form_mask & ~other_mask


def has_several_forms(form_mask: int) -> bool:
    return form_mask & (form_mask - 1) != 0


def has_several_genders(form_mask: int) -> bool:
    return not (
        is_subset(form_mask, MASCULINE_MASK)
        or is_subset(form_mask, FEMININE_MASK)
        or is_subset(form_mask, NEUTER_MASK)
    )


def convert_to_singular(form_mask: int) -> int:
    """Replace each plural form by the singular of the same gender and case, which has the next lower bit."""
    return (form_mask & SINGULAR_MASK) | (form_mask & PLURAL_MASK) >> 1
