"""The shallow parse of one span's context, from which all its features are computed."""

from typing import Final

from bootstrap_tn.grammar.candidates import SpanFeatures
from bootstrap_tn.grammar.tokens import DASH, SENTENCE_BOUNDARY
from bootstrap_tn.languages.features import NgramHistory
from bootstrap_tn.languages.icelandic import phrase_types, word_classes
from bootstrap_tn.languages.icelandic.forms import PLURAL_MASK
from bootstrap_tn.languages.icelandic.parser import (
    ABSENT_WORD,
    CARDINAL_TOKEN,
    ORDINAL_TOKEN,
    UNOBSERVED_TOKEN,
    Head,
    ShallowParser,
)
from bootstrap_tn.languages.icelandic.word import Word

# The phrase types of a number without a noun of its own.
NUMERAL_PHRASE_TYPES: Final = frozenset(
    {phrase_types.COUNT, phrase_types.ORDINAL, phrase_types.NUMBER_WITH_PERIOD}
)
_SELF_CONTAINED_PHRASE_TYPES: Final = frozenset({phrase_types.UNIT, phrase_types.NOUN, phrase_types.FIXED})
_ORDINAL_SHAPES: Final = frozenset(
    {phrase_types.ORDINAL_SHAPE, phrase_types.PERIOD_SHAPE, phrase_types.ROMAN_SHAPE}
)


def create_history(far_token: str, near_token: str) -> NgramHistory | None:
    """Return the observed tokens within the sentence, in lowercase, or None if `near_token` is unobserved."""
    if near_token == UNOBSERVED_TOKEN:
        return None
    if far_token == UNOBSERVED_TOKEN or near_token == SENTENCE_BOUNDARY:
        return (near_token.lower(),)
    return (far_token.lower(), near_token.lower())


class Phrase:
    """A span together with its external head, if it has one."""

    def __init__(
        self,
        phrase_type: str,
        is_ordinal: bool,
        next_token: str,
        lemma: str = "",
        head: Word = ABSENT_WORD,
        head_token: str = "",
        form_mask: int = 0,
    ) -> None:
        self.phrase_type = phrase_type
        self.is_ordinal = is_ordinal  # also true of dates and adjectives, which agree as ordinals do
        self.next_token = next_token  # the first after the phrase
        self.lemma = lemma  # of the head, or of the noun inside the span
        self.head = head
        self.head_token = head_token
        self.form_mask = form_mask  # the forms that the head allows, or 0 if there is none


def _is_regnal_number(previous_word: Word, head: Head) -> bool:
    """Return whether an ordinal modifies the name before it, and not `head`: Kristján 4. ríkti."""
    is_certain_noun = (
        head.index == 0 and head.word.word_class == word_classes.NOUN and not head.word.verb_form
    )
    return previous_word.word_class == word_classes.GIVEN_NAME and not is_certain_noun


def _is_postal_code(shape: str, head: Head) -> bool:
    """Return whether the span is a postal code before a town: 101 Reykjavík."""
    return (
        shape == phrase_types.HUNDREDS_SHAPE
        and head.word.word_class == word_classes.PROPER_NAME
        and not head.form_mask & PLURAL_MASK
    )


def _parse_adjective_before_cardinal(parser: ShallowParser, left: list[str], right: list[str]) -> Phrase:
    """The adjective agrees with the cardinal's head (sl. 3 ár), unless it opens a parenthesis."""
    head = parser.find_head(right[1:], is_ordinal=False)
    return Phrase(
        phrase_types.ADJECTIVE,
        is_ordinal=True,
        next_token=right[0],
        head=head.word,
        head_token=right[head.index + 1],
        form_mask=0 if left[0] in ("(", ",") else head.form_mask & PLURAL_MASK,
    )


def _parse_phrase(parser: ShallowParser, features: SpanFeatures, left: list[str], right: list[str]) -> Phrase:
    phrase_type = features.phrase_type
    is_adjective = phrase_type == phrase_types.ADJECTIVE
    is_ordinal = is_adjective or features.shape in _ORDINAL_SHAPES
    if phrase_type in _SELF_CONTAINED_PHRASE_TYPES or features.shape == phrase_types.ROMAN_SHAPE:
        return Phrase(phrase_type, is_ordinal, right[0], features.lemma)
    head = parser.find_head(right, is_ordinal)
    head_token = right[head.index]
    months = parser.noun_classes.months
    if phrase_type == phrase_types.DATE or (is_ordinal and not is_adjective and head.word.lemma in months):
        next_token = right[head.index + 1] if head_token.lower() in months else head_token
        return Phrase(phrase_types.DATE, is_ordinal=True, next_token=next_token)
    if is_adjective and right[0] == CARDINAL_TOKEN and not head.form_mask:
        return _parse_adjective_before_cardinal(parser, left, right)
    if (
        not head.form_mask
        or (is_ordinal and _is_regnal_number(parser.analyze_token(left[0]), head))
        or _is_postal_code(features.shape, head)
    ):
        return Phrase(phrase_type, is_ordinal, right[0])
    lemma = parser.noun_classes.remove_unit_prefix(head.word.lemma)
    return Phrase(
        phrase_type, is_ordinal, right[head.index + 1], lemma, head.word, head_token, head.form_mask
    )


class Government:
    """The words that may assign a span's case. Indexes are into `left`."""

    def __init__(self, parser: ShallowParser, left: list[str]) -> None:
        index = parser.find_governor(left)
        word = parser.analyze_token(left[index])
        word_class = word.word_class
        # After a pronoun, a word that can be a verb is one: hann stökk, though stökk is also a noun.
        if (
            word.verb_form
            and word_class != word_classes.COPULA
            and parser.analyze_token(left[index + 1]).word_class == word_classes.PRONOUN
        ):
            word_class = word_classes.VERB
        self.index = index
        self.token = left[index]
        self.word_class = word_class
        self.history = create_history(parser.get_token_before_governor(left, index), left[index])
        self.distant_verb_index: int | None = None
        self.conjunct_governor_index: int | None = None
        if word_class not in word_classes.GOVERNING_CLASSES and word_class != word_classes.UNOBSERVED:
            self.distant_verb_index = parser.find_verb(left, index)
            self.conjunct_governor_index = parser.find_conjunct_governor(left, index)
        self.verb_index = self.distant_verb_index  # of the clause's verb, which may be the governor
        if self.verb_index is None and word.verb_form:
            self.verb_index = index


class SpanParse:
    """Holds whatever several features need, so that it is computed once.

    `padding_token` represents the text beyond `left_tokens` and `right_tokens`, which are nearest first.
    """

    def __init__(
        self,
        parser: ShallowParser,
        span_features: SpanFeatures,
        left_tokens: list[str],
        right_tokens: list[str],
        padding_token: str,
    ) -> None:
        left = parser.prepare_tokens(left_tokens, padding_token)
        right = parser.prepare_tokens(right_tokens, padding_token)
        phrase = _parse_phrase(parser, span_features, left, right)
        if phrase.phrase_type == phrase_types.DATE and left[0] in ("-", DASH) and left[1] != ORDINAL_TOKEN:
            (range_preposition,) = parser.word_lists["dash_word"]
            left[0] = range_preposition  # the reading of a dash between two dates, which governs the second
        self.parser = parser
        self.span_features = span_features
        self.left = left
        self.right = right
        self.phrase = phrase
        self.government = Government(parser, left)
        self.previous_token = left_tokens[0] if left_tokens else ""  # as written
        self.previous_word = parser.analyze_token(left[0])
        self.next_word = parser.analyze_token(phrase.next_token)
        self.next_form_mask = self.next_word.noun_mask or self.next_word.adjective_mask
        self.left_history = create_history(left[1], left[0])
        self.right_history = create_history(UNOBSERVED_TOKEN, right[0])
        self.is_right_observed = right[0] != UNOBSERVED_TOKEN
        # A bare numeral is known to have no head.
        self.is_bare = (
            not phrase.form_mask and phrase.phrase_type in NUMERAL_PHRASE_TYPES and self.is_right_observed
        )
        self.is_number_pair = span_features.shape.startswith(
            (phrase_types.DASH_PAIR_SHAPE_PREFIX, phrase_types.SLASH_PAIR_SHAPE_PREFIX)
        )
