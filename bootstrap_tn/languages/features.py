"""The records in which a language describes a span's context to the log-linear model."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mypy_extensions import mypyc_attr

from bootstrap_tn.grammar.candidates import Tag

# The context words of an n-gram, farthest first: back-off drops them in that order.
NgramHistory = tuple[str, ...]

# Maps a tag to its value of some property, such as its case, or to "" if it has none.
TagProjection = Callable[[Tag], str]


def get_use(tag: Tag) -> str:
    return tag.use


def get_variant(tag: Tag) -> str:
    return tag.variant


@cache
def create_feature_projection(feature_name: str) -> TagProjection:
    """Return the projection onto one morphosyntactic feature, such as `case`."""
    return lambda tag: tag.features.get_value(feature_name)


@cache
def create_symbol_projection(*projections: TagProjection) -> TagProjection:
    """Return the projection onto an n-gram class symbol, such as `<fem.dat>`."""

    @cache
    def get_symbol(tag: Tag) -> str:
        values = [projection(tag) for projection in projections]
        return f"<{'.'.join(values)}>" if all(values) else ""

    return get_symbol


class NgramFeature(NamedTuple):
    """One n-gram model, which predicts a class symbol of the tag from one history."""

    name: str  # also the stem of its ARPA file
    get_symbol: TagProjection
    shared_model: str = ""  # the name of another feature whose model it queries, with its own history
    is_redundant: bool = False  # whether a network that was trained on a large corpus replaces it


class FeatureTemplate(NamedTuple):
    """A family of indicator features: a tag gets the weight of `name` and its value of `projection`."""

    name: str
    projection: TagProjection


class FeatureGroup:
    """The templates that one fact about the context activates.

    Return one from a cached function of that fact: the model caches its weights by identity.
    """

    def __init__(self, templates: list[FeatureTemplate]) -> None:
        self.templates = templates


@mypyc_attr(allow_interpreted_subclasses=True)
class AgreementConstraint:
    """What the neighboring words prove about a span's form."""

    def filter_tags(self, tags: tuple[Tag, ...]) -> tuple[Tag, ...]:
        """Return the tags that satisfy the constraint."""
        raise NotImplementedError


class Context(NamedTuple):
    # An n-gram feature's weight is the sum of its weights in these groups.
    # It is queried only if it has a weight in the first.
    weight_groups: tuple[str, ...]
    histories: tuple[NgramHistory | None, ...]  # one for each n-gram feature; None where it does not apply
    feature_groups: list[FeatureGroup]
    constraint: AgreementConstraint | None


class Observation(NamedTuple):
    """Training evidence that the tag in `context` was one of `tags`."""

    context: Context
    tags: tuple[Tag, ...]
    weight: float = 1.0
