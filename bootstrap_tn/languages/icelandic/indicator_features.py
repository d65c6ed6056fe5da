"""Selects the groups of indicator features that a span's parse activates."""

from typing import Final

from bootstrap_tn.grammar.tokens import DASH, SENTENCE_BOUNDARY
from bootstrap_tn.languages.features import FeatureGroup
from bootstrap_tn.languages.icelandic import forms, phrase_types, templates, word_classes
from bootstrap_tn.languages.icelandic.parser import CARDINAL_TOKEN
from bootstrap_tn.languages.icelandic.span_parse import Phrase, SpanParse
from bootstrap_tn.languages.icelandic.word import Word

# Refinements of a word class, as they are named in stored weights.
_DEFINITE_PLURAL: Final = "definite"
_SENTENCE_INITIAL_NOUN: Final = "first_noun"
_OBLIQUE: Final = "oblique"
_GENITIVE_NOUN: Final = "genitive"
_PLURAL_NOUN: Final = "plural"

# A controller is a word, other than a head, that a span may agree with. These name its relation to the span.
_SUBJECT_CONTROLLER: Final = "subject"
_PARTITIVE_CONTROLLER: Final = "partitive"
_COUNTED_CONTROLLER: Final = "counted"

# How far to the left another number and a separator show that a name and its number are in a list.
_LIST_NUMBER_START: Final = 2
_LIST_NUMBER_END: Final = 9
_LIST_SEPARATOR_WINDOW: Final = 6


def _is_definite_plural(word: Word) -> bool:
    return word.is_definite and word.noun_mask & forms.PLURAL_MASK != 0


def _classify_previous_word(parse: SpanParse) -> str:
    word = parse.previous_word
    if _is_definite_plural(word):
        return _DEFINITE_PLURAL
    if word.word_class == word_classes.CAPITALIZED_NOUN and parse.left[1] == SENTENCE_BOUNDARY:
        return _SENTENCE_INITIAL_NOUN
    return word.word_class


def _classify_head(phrase: Phrase) -> str:
    # A word that cannot be nominative seldom starts a sentence, so the period before it marks an ordinal.
    if phrase.phrase_type == phrase_types.NUMBER_WITH_PERIOD and not phrase.form_mask & forms.NOMINATIVE_MASK:
        return _OBLIQUE
    if phrase.head.verb_form not in ("", word_classes.FIRST_OR_SECOND_PERSON):
        return f"{phrase.head.word_class}_verb"
    return phrase.head.word_class


def _classify_next_word(word: Word) -> str:
    if word.noun_mask and forms.is_subset(word.noun_mask, forms.GENITIVE_MASK):
        return _GENITIVE_NOUN
    if word.word_class == word_classes.NOUN and forms.is_subset(word.noun_mask, forms.PLURAL_MASK):
        return _PLURAL_NOUN
    if word.word_class == word_classes.VERB:
        return f"verb_{word.verb_form}"
    return word.word_class


def _continues_list(left: list[str]) -> bool:
    """Return whether another item precedes the name before the span: Aron 7, Bjarki 5."""
    if CARDINAL_TOKEN not in left[_LIST_NUMBER_START:_LIST_NUMBER_END]:
        return False
    nearby_tokens = left[:_LIST_SEPARATOR_WINDOW]
    return "," in nearby_tokens or "/" in nearby_tokens


def _select_previous_word_features(parse: SpanParse) -> FeatureGroup:
    word_class = _classify_previous_word(parse)
    is_list_item = word_class in word_classes.NAME_CLASSES and _continues_list(parse.left)
    return templates.get_previous_word_features(
        word_class, parse.span_features.shape, parse.is_bare, is_list_item
    )


def _select_head_features(parse: SpanParse) -> FeatureGroup:
    phrase = parse.phrase
    number = parse.span_features.number
    agrees_in_number = not number or phrase.form_mask & forms.get_form_mask(number) != 0
    return templates.get_head_features(
        phrase.phrase_type, _classify_head(phrase), phrase.form_mask, agrees_in_number
    )


def _get_noun_controller_mask(previous_word: Word) -> int:
    """An abbreviated noun agrees with an adjective before it, and is plural after a number."""
    if previous_word.adjective_mask:
        return previous_word.adjective_mask
    return forms.PLURAL_MASK if previous_word.word_class == word_classes.NUMBER else 0


def _get_date_controller_mask(parse: SpanParse) -> int:
    """A date is masculine singular, in the case of a day in apposition: dagana 2. og 3. maí."""
    if parse.left[0].lower().startswith(parse.parser.day_prefixes):
        return forms.convert_to_singular(parse.previous_word.noun_mask)
    return forms.MASCULINE_SINGULAR_MASK


def _select_antecedent_features(parse: SpanParse) -> FeatureGroup | None:
    """Find the noun that a bare cardinal counts. After a name or letters, it is a label."""
    parser = parse.parser
    previous_word = parse.previous_word
    if _is_definite_plural(previous_word):
        return templates.get_controller_features(
            _DEFINITE_PLURAL, previous_word.noun_mask & forms.PLURAL_MASK
        )
    if (
        previous_word.word_class in word_classes.NAME_CLASSES
        or previous_word.word_class == word_classes.LETTERS
    ):
        return None
    if partitive_mask := parser.find_partitive_mask(parse.right):
        return templates.get_controller_features(_PARTITIVE_CONTROLLER, partitive_mask)
    index = parser.find_plural_antecedent(parse.left)
    if index is None:
        return None
    relation = _COUNTED_CONTROLLER if parser.has_preceding_cardinal(parse.left, index) else _PLURAL_NOUN
    plural_mask = parser.analyze_token(parse.left[index]).noun_mask & forms.PLURAL_MASK
    return templates.get_controller_features(relation, plural_mask)


def _select_controller_features(parse: SpanParse) -> FeatureGroup | None:
    """Find the word that a span with no head may agree with."""
    phrase_type = parse.phrase.phrase_type
    if phrase_type == phrase_types.NOUN:
        return templates.get_controller_features(phrase_type, _get_noun_controller_mask(parse.previous_word))
    if phrase_type == phrase_types.DATE:
        return templates.get_controller_features(phrase_type, _get_date_controller_mask(parse))
    if phrase_type == phrase_types.ADJECTIVE and parse.left[0] in ("(", ",", DASH):
        return templates.get_controller_features(
            _SUBJECT_CONTROLLER, parse.parser.find_subject_mask(parse.left)
        )
    if parse.phrase.is_ordinal and phrase_type != phrase_types.UNIT:
        follows_given_name = parse.previous_word.word_class == word_classes.GIVEN_NAME
        relation = word_classes.GIVEN_NAME if follows_given_name else phrase_type
        return templates.get_controller_features(relation, parse.parser.find_preceding_noun_mask(parse.left))
    return _select_antecedent_features(parse) if parse.is_bare else None


def _select_number_word_features(parse: SpanParse) -> FeatureGroup | None:
    """An abbreviated noun agrees with a spelled-out number before it: tvo km."""
    if parse.phrase.phrase_type != phrase_types.NOUN:
        return None
    number_word = parse.parser.small_number_words.get(parse.previous_token.lower())
    if number_word is None:
        return None
    return templates.get_controller_features(phrase_types.NOUN, number_word.form_mask)


def _select_verb_features(parse: SpanParse) -> FeatureGroup | None:
    government = parse.government
    verb_index = government.verb_index
    if verb_index is None:
        return None
    return templates.get_verb_features(
        parse.parser.analyze_token(parse.left[verb_index]).verb_form,
        verb_index > government.index,
        parse.span_features.number,
        parse.parser.has_subject(parse.left, government.index, verb_index),
    )


def select_feature_groups(parse: SpanParse) -> list[FeatureGroup]:
    phrase = parse.phrase
    shape = parse.span_features.shape
    unit_class = parse.span_features.unit_class
    refined_type = templates.BARE if parse.is_bare else phrase.phrase_type
    groups = [
        templates.get_shape_features(phrase.phrase_type, shape, parse.is_bare),
        _select_previous_word_features(parse),
        _select_head_features(parse) if phrase.form_mask else _select_controller_features(parse),
        templates.get_next_word_features(
            refined_type, shape, unit_class, _classify_next_word(parse.next_word)
        ),
        _select_number_word_features(parse),
        templates.get_governor_features(refined_type, unit_class, parse.government.word_class),
        _select_verb_features(parse),
    ]
    return [group for group in groups if group is not None]
