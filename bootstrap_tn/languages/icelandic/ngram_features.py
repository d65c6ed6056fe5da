"""The n-gram features. Each has a function that returns its history, or None where it does not apply."""

from collections.abc import Callable
from typing import Final

from bootstrap_tn.languages.features import (
    NgramFeature,
    NgramHistory,
    create_feature_projection,
    create_symbol_projection,
    get_use,
)
from bootstrap_tn.languages.icelandic import forms, phrase_types
from bootstrap_tn.languages.icelandic.parser import UNOBSERVED_TOKEN, get_number_token
from bootstrap_tn.languages.icelandic.span_parse import (
    NUMERAL_PHRASE_TYPES,
    Phrase,
    SpanParse,
    create_history,
)

_USE_SYMBOL: Final = create_symbol_projection(get_use)
_GENDER_SYMBOL: Final = create_symbol_projection(create_feature_projection(forms.GENDER))
_CASE_SYMBOL: Final = create_symbol_projection(create_feature_projection(forms.CASE))
_GENDER_CASE_SYMBOL: Final = create_symbol_projection(
    create_feature_projection(forms.GENDER), create_feature_projection(forms.CASE)
)
_PAIR_TYPE_LENGTH: Final = 4  # the stored models have `pair` and `slas` for the two shape prefixes


def _mark_ordinal(noun: str, phrase: Phrase) -> str:
    """Append a period after an ordinal, so that its noun has other counts than a cardinal's."""
    return noun + "." if phrase.is_ordinal else noun


def _has_word_after_noun(phrase: Phrase) -> bool:
    return phrase.lemma != "" and not phrase.is_ordinal and phrase.next_token != UNOBSERVED_TOKEN


def _is_read_as_bare_cardinal(parse: SpanParse) -> bool:
    """A wind speed has the same form with its unit and without it."""
    is_rate = parse.span_features.unit_class == phrase_types.RATE_UNIT_CLASS
    return not parse.phrase.is_ordinal and (parse.is_bare or is_rate)


def _is_single_numeral(parse: SpanParse) -> bool:
    return not parse.is_number_pair and parse.span_features.phrase_type in NUMERAL_PHRASE_TYPES


def _get_governor_history(parse: SpanParse) -> NgramHistory | None:
    """The governor and the word before it."""
    return parse.government.history


def _get_government_history(parse: SpanParse) -> NgramHistory | None:
    """The governor, with separate counts for ordinals and cardinals."""
    return create_history(get_number_token(parse.phrase.is_ordinal), parse.government.token)


def _get_skipped_history(parse: SpanParse) -> NgramHistory | None:
    """The two preceding words, if the search for the governor skipped any."""
    return parse.left_history if parse.government.index > 0 else None


def _get_distant_verb_history(parse: SpanParse) -> NgramHistory | None:
    index = parse.government.distant_verb_index
    if index is None:
        return None
    return create_history(get_number_token(parse.phrase.is_ordinal), parse.left[index])


def _get_conjunct_history(parse: SpanParse) -> NgramHistory | None:
    """The governor of the number with which the span is coordinated, and the word before it."""
    index = parse.government.conjunct_governor_index
    return None if index is None else create_history(parse.left[index + 1], parse.left[index])


def _get_head_history(parse: SpanParse) -> NgramHistory | None:
    """The governor and the head, if the head's form is ambiguous."""
    phrase = parse.phrase
    if not forms.has_several_forms(phrase.form_mask):
        return None
    return create_history(parse.government.token, _mark_ordinal(phrase.head_token, phrase))


def _get_head_gender_history(parse: SpanParse) -> NgramHistory | None:
    phrase = parse.phrase
    return (phrase.head_token.lower(),) if forms.has_several_genders(phrase.form_mask) else None


def _get_head_forms_history(parse: SpanParse) -> NgramHistory | None:
    """The head's form mask, which generalizes to unseen words."""
    form_mask = parse.phrase.form_mask
    return (f"{form_mask:x}",) if forms.has_several_genders(form_mask) else None


def _get_lemma_history(parse: SpanParse) -> NgramHistory | None:
    """The governor and the lemma of the unit or head."""
    phrase = parse.phrase
    return (
        create_history(parse.government.token, _mark_ordinal(phrase.lemma, phrase)) if phrase.lemma else None
    )


def _get_next_word_history(parse: SpanParse) -> NgramHistory | None:
    """The lemma of the unit or head, and the word after it."""
    phrase = parse.phrase
    return create_history(phrase.lemma, phrase.next_token) if _has_word_after_noun(phrase) else None


def _get_next_forms_history(parse: SpanParse) -> NgramHistory | None:
    """The class and form mask of the word after the unit or head."""
    if not _has_word_after_noun(parse.phrase):
        return None
    return (f"{parse.next_word.word_class}{parse.next_form_mask:x}",)


def _get_subject_history(parse: SpanParse) -> NgramHistory | None:
    """The governor and the word before it, which show the gender of a cardinal with no head."""
    return None if parse.phrase.is_ordinal else parse.government.history


def _get_bare_left_history(parse: SpanParse) -> NgramHistory | None:
    return parse.left_history if _is_read_as_bare_cardinal(parse) else None


def _get_bare_right_history(parse: SpanParse) -> NgramHistory | None:
    return create_history(parse.right[1], parse.right[0]) if _is_read_as_bare_cardinal(parse) else None


def _get_numeral_left_history(parse: SpanParse) -> NgramHistory | None:
    return parse.left_history if _is_single_numeral(parse) else None


def _get_numeral_right_history(parse: SpanParse) -> NgramHistory | None:
    return parse.right_history if _is_single_numeral(parse) else None


def _get_pair_left_history(parse: SpanParse) -> NgramHistory | None:
    return parse.left_history if parse.is_number_pair else None


def _get_pair_right_history(parse: SpanParse) -> NgramHistory | None:
    return parse.right_history if parse.is_number_pair else None


def _has_unbiased_pair_context(parse: SpanParse) -> bool:
    """Published n-grams contain spelled-out ranges but no scores, so they would bias a pair's prior."""
    return parse.is_number_pair and parse.is_right_observed


def _get_pair_shape_history(parse: SpanParse) -> NgramHistory | None:
    if not _has_unbiased_pair_context(parse):
        return None
    return (parse.previous_word.word_class, parse.span_features.shape)


def _get_pair_prior_history(parse: SpanParse) -> NgramHistory | None:
    """Only the separator, so that the model gives the domain's prior for a range against a score."""
    return (parse.span_features.shape[:_PAIR_TYPE_LENGTH],) if _has_unbiased_pair_context(parse) else None


_HISTORY_FUNCTION_BY_FEATURE: Final[dict[NgramFeature, Callable[[SpanParse], NgramHistory | None]]] = {
    NgramFeature("governor", _CASE_SYMBOL): _get_governor_history,
    NgramFeature("government", _CASE_SYMBOL): _get_government_history,
    NgramFeature("skipped", _CASE_SYMBOL): _get_skipped_history,
    NgramFeature("verb", _CASE_SYMBOL, shared_model="government"): _get_distant_verb_history,
    NgramFeature("conjunct", _CASE_SYMBOL, shared_model="governor"): _get_conjunct_history,
    NgramFeature("head", _CASE_SYMBOL): _get_head_history,
    NgramFeature("gender", _GENDER_SYMBOL, is_redundant=True): _get_head_gender_history,
    NgramFeature("analyses", _GENDER_SYMBOL, is_redundant=True): _get_head_forms_history,
    NgramFeature("lemma", _CASE_SYMBOL): _get_lemma_history,
    NgramFeature("after", _CASE_SYMBOL): _get_next_word_history,
    NgramFeature("after_analyses", _CASE_SYMBOL, is_redundant=True): _get_next_forms_history,
    NgramFeature("subject", _GENDER_SYMBOL, is_redundant=True): _get_subject_history,
    NgramFeature("bare_left", _GENDER_CASE_SYMBOL): _get_bare_left_history,
    NgramFeature("bare_right", _GENDER_CASE_SYMBOL, is_redundant=True): _get_bare_right_history,
    # Whether a number is a count, a year, a label or an ordinal.
    NgramFeature("kind_left", _USE_SYMBOL): _get_numeral_left_history,
    NgramFeature("kind_right", _USE_SYMBOL, is_redundant=True): _get_numeral_right_history,
    # Whether a pair of numbers is a range or a score.
    NgramFeature("pair_left", _USE_SYMBOL, is_redundant=True): _get_pair_left_history,
    NgramFeature("pair_right", _USE_SYMBOL, is_redundant=True): _get_pair_right_history,
    NgramFeature("pair_shape", _USE_SYMBOL, is_redundant=True): _get_pair_shape_history,
    NgramFeature("pair_habit", _USE_SYMBOL): _get_pair_prior_history,
}
NGRAM_FEATURES: Final = tuple(_HISTORY_FUNCTION_BY_FEATURE)
_HISTORY_FUNCTIONS: Final = list(_HISTORY_FUNCTION_BY_FEATURE.values())


def extract_histories(parse: SpanParse) -> tuple[NgramHistory | None, ...]:
    """Return the history of each of `NGRAM_FEATURES`."""
    return tuple([get_history(parse) for get_history in _HISTORY_FUNCTIONS])
