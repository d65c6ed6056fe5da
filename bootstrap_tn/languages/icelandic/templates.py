"""The templates of the indicator features, in one cached `FeatureGroup` for each fact about a context.

A broad template is paired with narrow ones, so that a rare context backs off to a common one. No template
names a word: lexical preferences are left to the n-gram features. The names are those of stored weights.
"""

from functools import lru_cache
from typing import Final

from bootstrap_tn.languages.features import FeatureGroup, FeatureTemplate, create_feature_projection, get_use
from bootstrap_tn.languages.icelandic import forms, phrase_types, word_classes
from bootstrap_tn.languages.icelandic.agreement import create_agreement_projection

BARE: Final = "bare"  # replaces the phrase type of a numeral with no head

_GET_GENDER: Final = create_feature_projection(forms.GENDER)
_GET_CASE: Final = create_feature_projection(forms.CASE)
_GET_NUMBER: Final = create_feature_projection(forms.NUMBER)
_SHAPE_FAMILIES: Final = (
    phrase_types.DASH_PAIR_SHAPE_PREFIX,
    phrase_types.SLASH_PAIR_SHAPE_PREFIX,
    phrase_types.YEAR_SHAPE,
    phrase_types.PERIOD_SHAPE,
    phrase_types.ROMAN_SHAPE,
)
_DEFAULT_SHAPE_FAMILY: Final = "any"
_CACHE_SIZE: Final = 2048


def _get_shape_family(shape: str) -> str:
    return next(filter(shape.startswith, _SHAPE_FAMILIES), _DEFAULT_SHAPE_FAMILY)


@lru_cache(_CACHE_SIZE)
def get_shape_features(phrase_type: str, shape: str, is_bare: bool) -> FeatureGroup:
    templates = [
        FeatureTemplate(f"shape:{shape}", get_use),
        FeatureTemplate(f"case:{phrase_type}", _GET_CASE),
        FeatureTemplate(f"number:{phrase_type}", _GET_NUMBER),
    ]
    if is_bare:
        templates.append(FeatureTemplate(f"bare:{phrase_type}", _GET_GENDER))
        templates.append(FeatureTemplate(f"bare:{phrase_type}", _GET_CASE))
    return FeatureGroup(templates)


@lru_cache(_CACHE_SIZE)
def get_previous_word_features(
    word_class: str, shape: str, is_bare: bool, is_list_item: bool
) -> FeatureGroup:
    templates = [FeatureTemplate(f"before:{word_class}:{_get_shape_family(shape)}", get_use)]
    if is_list_item:
        templates.append(FeatureTemplate("listed", get_use))
    if is_bare:
        templates.append(FeatureTemplate(f"bare_after:{word_class}", _GET_GENDER))
    return FeatureGroup(templates)


@lru_cache(_CACHE_SIZE)
def get_head_features(
    phrase_type: str, word_class: str, form_mask: int, agrees_in_number: bool
) -> FeatureGroup:
    number_agreement = "counted" if agrees_in_number else "uncounted"
    get_agreement = create_agreement_projection(form_mask)
    return FeatureGroup(
        [
            FeatureTemplate(f"head:{word_class}:{number_agreement}", get_use),
            FeatureTemplate("agreement", get_agreement),
            FeatureTemplate(f"agreement:{phrase_type}:{word_class}", get_agreement),
        ]
    )


@lru_cache(_CACHE_SIZE)
def get_controller_features(relation: str, form_mask: int) -> FeatureGroup:
    """Agreement with a word that is not the span's head. The group is empty if `form_mask` is."""
    if not form_mask:
        return FeatureGroup([])
    return FeatureGroup([FeatureTemplate(f"agrees:{relation}", create_agreement_projection(form_mask))])


@lru_cache(_CACHE_SIZE)
def get_next_word_features(phrase_type: str, shape: str, unit_class: str, word_class: str) -> FeatureGroup:
    templates = []
    if phrase_type == BARE:
        templates.append(FeatureTemplate(f"next:{word_class}:{_get_shape_family(shape)}", get_use))
    templates.append(FeatureTemplate(f"following:{word_class}", _GET_CASE))
    templates.append(FeatureTemplate(f"following:{phrase_type}:{word_class}", _GET_CASE))
    if unit_class:
        templates.append(FeatureTemplate(f"unit:{unit_class}", _GET_CASE))
        templates.append(FeatureTemplate(f"following:{unit_class}:{word_class}", _GET_CASE))
    return FeatureGroup(templates)


@lru_cache(_CACHE_SIZE)
def get_governor_features(phrase_type: str, unit_class: str, word_class: str) -> FeatureGroup:
    templates = [
        FeatureTemplate(f"governor:{word_class}", _GET_CASE),
        FeatureTemplate(f"governor:{phrase_type}:{word_class}", _GET_CASE),
    ]
    if word_class == word_classes.BOUNDARY and unit_class:
        templates.append(FeatureTemplate(f"opening:{unit_class}", _GET_CASE))
    return FeatureGroup(templates)


@lru_cache(_CACHE_SIZE)
def get_verb_features(verb_form: str, is_distant: bool, number: str, has_subject: bool) -> FeatureGroup:
    """`number` is the span's grammatical number, which the verb would have if the span were its subject."""
    templates = []
    if has_subject and verb_form != word_classes.COPULA:
        templates.append(FeatureTemplate("subject_taken", _GET_CASE))
    verb_name = f"far_{verb_form}" if is_distant else verb_form
    templates.append(FeatureTemplate(f"verb:{verb_name}", _GET_CASE))
    templates.append(FeatureTemplate(f"verb:{verb_name}:{number}", _GET_CASE))
    return FeatureGroup(templates)
