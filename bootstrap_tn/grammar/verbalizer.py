"""Expands a rule's output templates into verbalizations."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Final

from bootstrap_tn.grammar.attributes import NO_ATTRIBUTES, Attributes, merge_attributes, remove_agreement
from bootstrap_tn.grammar.numbers import NumberVerbalizer
from bootstrap_tn.grammar.patterns import PatternCompiler
from bootstrap_tn.grammar.rules import Groups, OutputTemplate, Rule, Subrule, Verbalization
from bootstrap_tn.grammar.schema import WHOLE_TEXT, AlternativeSpec, Grammar
from bootstrap_tn.grammar.templates import Placeholder
from bootstrap_tn.grammar.transforms import Transform

_EMPTY: Final = [Verbalization("", NO_ATTRIBUTES)]


def _have_compatible_variants(first: Attributes, second: Attributes) -> bool:
    return not first.variant or not second.variant or first.variant == second.variant


class Verbalizer:
    def __init__(
        self,
        grammar: Grammar,
        patterns: PatternCompiler,
        transforms: Mapping[str, Transform],
        number_verbalizer: NumberVerbalizer,
    ) -> None:
        self.patterns = patterns
        self.word_lists = patterns.word_lists
        self._transforms = dict(transforms)
        self._number_verbalizer = number_verbalizer
        self._subrule_specs = grammar.subrules
        self._subrules: dict[str, Subrule] = {}
        self._get_expansion: Callable[..., list[Verbalization]] = lru_cache(2048)(self._expand_placeholder)

    def compile_rule(self, spec: AlternativeSpec) -> Rule:
        """Also compile the subrules that `spec` uses. The others are compiled on first use."""
        rule = Rule(spec, self.patterns.compile_pattern)
        for name in rule.list_transforms():
            self._load_subrule(name)
        return rule

    def _load_subrule(self, name: str) -> Subrule | None:
        if name not in self._subrules and (spec := self._subrule_specs.get(name)) is not None:
            subrule = self._subrules[name] = Subrule(spec, self.patterns.compile_pattern)
            for alternative in subrule.alternatives:
                for transform_name in alternative.list_transforms():
                    self._load_subrule(transform_name)
        return self._subrules.get(name)

    def apply_transform(self, name: str, arguments: list[str]) -> list[Verbalization]:
        """`name` is a subrule, a word list, a built-in transform or a number transducer."""
        if (subrule := self._load_subrule(name)) is not None:
            return self._apply_subrule(subrule, arguments)
        text = arguments[0]
        if name in self.word_lists.specs:
            return self.word_lists.verbalize_spelling(name, text)
        transform = self._transforms.get(name)
        template = transform(text) if transform else self._number_verbalizer.verbalize(name, text)
        return [] if template is None else [Verbalization(template, NO_ATTRIBUTES)]

    def _apply_subrule(self, subrule: Subrule, arguments: list[str]) -> list[Verbalization]:
        verbalizations: list[Verbalization] = []
        for alternative in subrule.alternatives:
            groups = subrule.bind_arguments(alternative, arguments)
            if groups is not None and (results := self.apply_rule(alternative, groups)):
                verbalizations += results
                if not alternative.competes:
                    break
        return verbalizations

    def _expand_placeholder(self, placeholder: Placeholder, *arguments: str) -> list[Verbalization]:
        if not any(arguments):  # an optional group that did not match
            return _EMPTY
        if placeholder.transforms:
            results = self.apply_transform(placeholder.transforms[0], list(arguments))
        else:
            results = [Verbalization(arguments[0], NO_ATTRIBUTES)]
        for name in placeholder.transforms[1:]:
            results = [
                Verbalization(output.template, merge_attributes(result.attributes, output.attributes))
                for result in results
                for output in self.apply_transform(name, [result.template])
            ]
        if not placeholder.pinned_values:
            return results
        inflection = self.word_lists.inflection
        return [
            Verbalization(
                inflection.pin_features(result.template, placeholder.pinned_values),
                remove_agreement(result.attributes),
            )
            for result in results
        ]

    def _expand_template(self, parts: list[str | Placeholder], groups: Groups) -> list[Verbalization]:
        """Return every combination of the placeholders' expansions that keeps to one variant."""
        results = _EMPTY
        for part in parts:
            if isinstance(part, str):
                results = [Verbalization(result.template + part, result.attributes) for result in results]
                continue
            expansions = self._get_expansion(part, *[groups[name] for name in part.groups])
            if results is _EMPTY:
                results = expansions
            else:
                results = [
                    Verbalization(
                        left.template + right.template, merge_attributes(left.attributes, right.attributes)
                    )
                    for left in results
                    for right in expansions
                    if _have_compatible_variants(left.attributes, right.attributes)
                ]
            if not results:
                break
        return results

    def _expand_output(self, output: OutputTemplate, groups: Groups) -> list[Verbalization]:
        if output.item_pattern is None:
            return self._expand_template(output.parts, groups)
        words = []
        for item in output.item_pattern.findall(groups[WHOLE_TEXT]):
            results = self._expand_template(output.parts, {WHOLE_TEXT: item})
            if results and results[0].template:
                words.append(results[0].template)
        return [Verbalization(output.separator.join(words), NO_ATTRIBUTES)]

    def apply_rule(self, rule: Rule, groups: Groups) -> list[Verbalization]:
        """A reading's own attributes override those that its placeholders pass up."""
        verbalizations: list[Verbalization] = []
        for output in rule.outputs:
            if output.is_applicable(groups):
                attributes = output.get_attributes(groups)
                for result in self._expand_output(output, groups):
                    verbalizations.append(
                        Verbalization(result.template, merge_attributes(result.attributes, attributes))
                    )
        return verbalizations
