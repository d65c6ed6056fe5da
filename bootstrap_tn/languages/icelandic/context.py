"""Assembles the log-linear model's description of a span's context."""

from typing import Final

from bootstrap_tn.grammar.candidates import SpanFeatures
from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY
from bootstrap_tn.languages.features import Context
from bootstrap_tn.languages.icelandic import word_classes
from bootstrap_tn.languages.icelandic.agreement import find_agreement_constraint
from bootstrap_tn.languages.icelandic.indicator_features import select_feature_groups
from bootstrap_tn.languages.icelandic.ngram_features import extract_histories
from bootstrap_tn.languages.icelandic.parser import ShallowParser
from bootstrap_tn.languages.icelandic.span_parse import SpanParse
from bootstrap_tn.languages.language import DEFAULT_WEIGHT_GROUP

_OTHER_GOVERNOR: Final = "other"


def _select_weight_groups(parse: SpanParse) -> tuple[str, ...]:
    """N-gram features are weighted by phrase type, with corrections overall and by the governor's class."""
    phrase_type = parse.phrase.phrase_type
    governor_class = parse.government.word_class
    if governor_class not in word_classes.GOVERNING_CLASSES:
        governor_class = _OTHER_GOVERNOR
    phrase_group = f"bare_{phrase_type}" if parse.is_bare else phrase_type
    return (phrase_group, DEFAULT_WEIGHT_GROUP, f"after_{governor_class}")


def extract_context(
    parser: ShallowParser,
    span_features: SpanFeatures,
    left: list[str],
    right: list[str],
    padding_token: str = SENTENCE_BOUNDARY,
) -> Context:
    """`padding_token` represents the text beyond `left` and `right`, which are nearest first."""
    parse = SpanParse(parser, span_features, left, right, padding_token)
    return Context(
        _select_weight_groups(parse),
        extract_histories(parse),
        select_feature_groups(parse),
        find_agreement_constraint(parse),
    )
