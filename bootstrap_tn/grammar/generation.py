"""Inflects verbalizations into every form, and tags each one."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import product

from bootstrap_tn.grammar.attributes import Attributes, merge_attributes
from bootstrap_tn.grammar.candidates import CandidateSet, SpanFeatures, Tag, get_tag_set
from bootstrap_tn.grammar.rules import Verbalization
from bootstrap_tn.morphology.features import Form
from bootstrap_tn.morphology.inflection import Inflection

_NUMBER_FEATURE = "number"


def _list_forms(attributes: Attributes, inflection: Inflection) -> list[Form]:
    if not attributes.inflects:
        return []
    allowed_values = [
        attributes.features.get(feature, "").split() or values
        for feature, values in inflection.features.items()
    ]
    return list(product(*allowed_values))


def _extract_span_features(attributes: Attributes) -> SpanFeatures:
    number = attributes.features.get(_NUMBER_FEATURE, "")
    return SpanFeatures(
        phrase_type=attributes.phrase_type or SpanFeatures().phrase_type,
        shape=attributes.shape,
        number="" if " " in number else number,
        lemma=attributes.lemma,
        unit_class=attributes.unit_class,
    )


class _InflectionPlan:
    """What a set of attributes decides, whatever the template."""

    def __init__(self, attributes: Attributes, inflection: Inflection) -> None:
        forms = _list_forms(attributes, inflection)
        bundles = [inflection.get_bundle(form) for form in forms] or [inflection.empty_bundle]
        use = attributes.use or attributes.semiotic_class
        self.tags = [Tag(attributes.semiotic_class, use, bundle, attributes.variant) for bundle in bundles]
        self.filler = inflection.get_filler(tuple(forms or inflection.forms[:1]))
        self.is_capitalized = bool(attributes.is_capitalized)
        self.form_filter = re.compile(attributes.keep_forms) if attributes.keep_forms else None
        self.span_features = _extract_span_features(attributes)
        self.keep_period_if: str = attributes.keep_period_if
        self.lexicon_location: str = attributes.lexicon_location

    def inflect_template(self, template: str) -> list[str]:
        readings = self.filler.fill_slots(template)
        if self.is_capitalized and template[0] == "{":
            return [reading[0].upper() + reading[1:] for reading in readings]
        return readings


class CandidateGenerator:
    """`head_defaults` says how a listed reading inflects, by its head, if no rule gives a phrase type."""

    def __init__(self, inflection: Inflection, head_defaults: Mapping[str, Attributes]) -> None:
        self._inflection = inflection
        self._head_defaults = head_defaults
        self._get_plan: Callable[[Attributes], _InflectionPlan] = lru_cache(2048)(self._create_plan)

    def _create_plan(self, attributes: Attributes) -> _InflectionPlan:
        if attributes.head in self._head_defaults and not attributes.phrase_type:
            attributes = merge_attributes(self._head_defaults[attributes.head], attributes)
        return _InflectionPlan(attributes, self._inflection)

    def generate_candidates(
        self, verbalizations: list[Verbalization], rule_names: list[str]
    ) -> CandidateSet | None:
        """Return the distinct candidates, if there are any. The first verbalization describes the span."""
        tags: list[Tag] = []
        readings: list[str] = []
        for verbalization in verbalizations:
            plan = self._get_plan(verbalization.attributes)
            earlier_count = len(tags)
            for tag, reading in zip(plan.tags, plan.inflect_template(verbalization.template)):
                if plan.form_filter is not None and not plan.form_filter.search(reading):
                    continue
                if not any(readings[i] == reading and tags[i] == tag for i in range(earlier_count)):
                    tags.append(tag)
                    readings.append(reading)
        if not tags:
            return None
        plan = self._get_plan(verbalizations[0].attributes)
        tag_set = get_tag_set(tuple(tags))
        return CandidateSet(
            tag_set, readings, plan.span_features, rule_names, plan.keep_period_if, plan.lexicon_location
        )
