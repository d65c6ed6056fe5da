"""What the grammar passes to the models: a span's candidate readings and their tags."""

from functools import cache
from typing import NamedTuple

from bootstrap_tn.morphology.features import FeatureBundle


class Tag(NamedTuple):
    """What distinguishes one candidate from the others. A field that does not apply is ""."""

    semiotic_class: str  # cardinal, money, date ...
    use: str  # the syntactic role: count, ordinal, label ...
    features: FeatureBundle
    variant: str  # names an alternative interpretation that conditions weight


class TagSet:
    """The tags of a span's candidates.

    Create one with `get_tag_set`: equal sets are then one object, which keys caches by identity.
    """

    def __init__(self, tags: tuple[Tag, ...]) -> None:
        self.tags = tags


@cache
def get_tag_set(tags: tuple[Tag, ...]) -> TagSet:
    return TagSet(tags)


class SpanFeatures(NamedTuple):
    """What the models are told about the written expression itself."""

    phrase_type: str = "fixed"  # how it agrees with the words around it: count, unit, ordinal ...
    shape: str = ""  # the class of its digit pattern: small, year, pair_low ...
    number: str = ""  # the grammatical number that it requires of a head noun
    lemma: str = ""  # of the noun inside the span
    unit_class: str = ""


class CandidateSet:
    """Every reading of one written expression: `readings[i]` has the tag `tag_set.tags[i]`."""

    def __init__(
        self,
        tag_set: TagSet,
        readings: list[str],
        span_features: SpanFeatures,
        rule_names: list[str],
        keep_period_if: str,
        lexicon_location: str,
    ) -> None:
        self.tag_set = tag_set
        self.readings = readings
        self.span_features = span_features
        self.rule_names = rule_names
        # The condition on which a final period also ends the sentence, and so stays outside the span.
        self.keep_period_if = keep_period_if
        self.lexicon_location = lexicon_location  # the file and line of a user's entry, or ""
        self.is_unambiguous = readings.count(readings[0]) == len(readings)


class RuleMatch:
    def __init__(self, start: int, end: int, candidates: CandidateSet) -> None:
        self.start = start
        self.end = end
        self.candidates = candidates
