"""Agreement between a tag and a neighboring word: as a graded feature, and as a hard constraint."""

from functools import lru_cache
from typing import Final

from bootstrap_tn.grammar.candidates import Tag
from bootstrap_tn.languages.features import AgreementConstraint, TagProjection
from bootstrap_tn.languages.icelandic import forms, phrase_types, word_classes
from bootstrap_tn.languages.icelandic.parser import UNOBSERVED_TOKEN
from bootstrap_tn.languages.icelandic.span_parse import SpanParse
from bootstrap_tn.morphology.features import Form

# The degrees of agreement, as they are named in stored weights.
_FULL_AGREEMENT: Final = "full"
_GENDER_AND_CASE_AGREEMENT: Final = "but_number"
_GENDER_AGREEMENT: Final = "gender"
_NO_AGREEMENT: Final = "none"

ORDINAL_USE: Final = "ordinal"


def _grade_agreement(form: Form, form_mask: int) -> str:
    gender, case, _ = form
    if forms.FORM_BITS[form] & form_mask:
        return _FULL_AGREEMENT
    if forms.get_form_mask(gender, case) & form_mask:
        return _GENDER_AND_CASE_AGREEMENT
    if forms.get_form_mask(gender) & form_mask:
        return _GENDER_AGREEMENT
    return _NO_AGREEMENT


@lru_cache(maxsize=1024)
def create_agreement_projection(form_mask: int) -> TagProjection:
    """Return the projection of a tag onto its degree of agreement with a word of these forms."""
    degree_by_form = {form: _grade_agreement(form, form_mask) for form in forms.FORM_BITS}
    return lambda tag: degree_by_form.get(tag.features.values, "")


class HeadAgreementConstraint(AgreementConstraint):
    """A span must have one of its head noun's forms.

    The head's form cannot distinguish a governed genitive from a genitive of measure, so the two flags say
    which of them the context allows.
    """

    def __init__(self, form_mask: int, allows_governed_genitive: bool, allows_measure_genitive: bool) -> None:
        self.form_mask = form_mask
        self.allows_governed_genitive = allows_governed_genitive
        self.allows_measure_genitive = allows_measure_genitive

    def filter_tags(self, tags: tuple[Tag, ...]) -> tuple[Tag, ...]:
        return tuple([tag for tag in tags if self._is_satisfied_by(tag)])

    def _is_satisfied_by(self, tag: Tag) -> bool:
        case = tag.features.get_value(forms.CASE)
        if not case or not forms.FORM_BITS[tag.features.values] & self.form_mask:
            return False
        if case == forms.GENITIVE:
            return self.allows_governed_genitive or tag.use == ORDINAL_USE
        if case == forms.GENITIVE_OF_MEASURE:
            return self.allows_measure_genitive
        return True


def find_agreement_constraint(parse: SpanParse) -> HeadAgreementConstraint | None:
    """Return None unless the span has a head noun. A year, or a number after letters, is only a label."""
    phrase = parse.phrase
    if (
        phrase.head.word_class != word_classes.NOUN
        or parse.span_features.shape == phrase_types.YEAR_SHAPE
        or parse.previous_word.word_class == word_classes.LETTERS
    ):
        return None
    is_measure_noun = phrase.lemma in parse.parser.noun_classes.measures
    # A genitive of measure needs a nominal to modify. If the next word is unobserved, the noun decides.
    if phrase.next_token == UNOBSERVED_TOKEN:
        allows_measure_genitive = is_measure_noun
    else:
        allows_measure_genitive = parse.next_form_mask != 0
    allows_governed_genitive = not (is_measure_noun and allows_measure_genitive)
    return HeadAgreementConstraint(phrase.form_mask, allows_governed_genitive, allows_measure_genitive)
