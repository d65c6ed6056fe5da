"""Checks the references inside definitions, and replaces each name by its qualified name."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec import structs

from bootstrap_tn.grammar.conditions import NEGATION
from bootstrap_tn.grammar.names import Namespace
from bootstrap_tn.grammar.patterns import MACRO_PATTERN
from bootstrap_tn.grammar.problems import Location, Problem, describe_unknown_name
from bootstrap_tn.grammar.schema import (
    WHOLE_TEXT,
    AlternativeSpec,
    AttributeSpec,
    ConditionSpec,
    Grammar,
    ReadingSpec,
)
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.grammar.templates import PLACEHOLDER_PATTERN

_GROUP_PATTERN = re.compile(r"\(\?P<(\w+)>")


class RegexSource(NamedTuple):
    source: str
    location: Location


class Resolver:
    """Edits the records of `grammar` in place, and appends what is wrong with them to `problems`."""

    def __init__(self, grammar: Grammar, tables: Tables, problems: list[Problem]) -> None:
        self.grammar = grammar
        self.problems = problems
        used_locations: set[Location] = set()
        self.macros = Namespace("pattern, word list or word class", problems, used_locations)
        self.word_lists = Namespace("word list", problems, used_locations)
        self.conditions = Namespace("condition", problems, used_locations)
        self.transforms = Namespace("transform", problems, used_locations)
        self.inverse_transforms = Namespace("transform", problems, used_locations)
        self.regexes: list[RegexSource] = []
        self._feature_values: dict[str, list[str]] = {}
        for row in tables.get_rows("features"):
            self._feature_values.setdefault(row["feature"], []).append(row["value"])
        self._all_values = [row["value"] for row in tables.get_rows("features")]

    def report_problem(self, location: Location, message: str) -> None:
        self.problems.append(Problem(location, message))

    def check_names(
        self, category: str, names: Iterable[str], known_names: Collection[str], location: Location
    ) -> None:
        for name in names:
            if name not in known_names:
                self.report_problem(location, describe_unknown_name(category, name, known_names))

    def resolve_macros(self, source: str, location: Location) -> str:
        return MACRO_PATTERN.sub(lambda macro: "$" + self.macros.resolve_name(macro[1], location), source)

    def resolve_regex(self, source: str, location: Location) -> str:
        resolved = self.resolve_macros(source, location)
        self.regexes.append(RegexSource(resolved, location))
        return resolved

    def resolve_where(
        self, where: Mapping[str, str], groups: Collection[str], location: Location
    ) -> dict[str, str]:
        self.check_names("group", where, groups, location)
        return {group: self.resolve_regex(source, location.at_key(group)) for group, source in where.items()}

    def resolve_conditions(self, references: Iterable[str], location: Location) -> list[str]:
        resolved = []
        for reference in references:
            name = reference.removeprefix(NEGATION)
            resolved.append(reference.removesuffix(name) + self.conditions.resolve_name(name, location))
        return resolved

    def resolve_condition_spec(self, spec: ConditionSpec, location: Location) -> None:
        keys = [key for key in ("before", "after", "inside", "all", "any") if getattr(spec, key) is not None]
        if len(keys) != 1:
            self.report_problem(location, "give exactly one of `before`, `after`, `inside`, `all` and `any`")
        for key in keys:
            resolve = self.resolve_conditions if key in ("all", "any") else self.resolve_regex
            setattr(spec, key, resolve(getattr(spec, key), location.at_key(key)))

    def resolve_attributes(self, spec: AttributeSpec, location: Location) -> None:
        for key, known_values in self.grammar.language.attribute_values.items():
            if value := getattr(spec, key):
                self.check_names("value", [value], known_values, location.at_key(key))
        if spec.keep_period_if:
            spec.keep_period_if = self.conditions.resolve_name(
                spec.keep_period_if, location.at_key("keep_period_if")
            )
        if spec.variant:
            self.check_names("variant", [spec.variant], self.grammar.variants, location.at_key("variant"))
        self.check_names("feature", spec.features, self._feature_values, location.at_key("features"))
        for feature in spec.features.keys() & self._feature_values.keys():
            values = spec.features[feature].split()
            self.check_names(
                "value", values, self._feature_values[feature], location.at_key(f"features.{feature}")
            )

    def resolve_alternative(self, spec: AlternativeSpec, parameters: list[str], location: Location) -> None:
        """Afterwards `spec.pattern` is a list, and `spec.readings` has every inherited key."""
        sources = [spec.pattern] if isinstance(spec.pattern, str) else spec.pattern
        spec.pattern = [self.resolve_regex(source, location.at_key("pattern")) for source in sources]
        groups = {*parameters, *self._find_groups(spec.pattern)}
        self._resolve_reading(spec, groups, location)
        for index, reading in enumerate(spec.readings):
            self._resolve_reading(reading, groups, location.at_key(f"readings[{index}]"))
        spec.readings = [_inherit_keys(reading, spec) for reading in spec.readings or [ReadingSpec()]]

    def _find_groups(self, sources: Iterable[str]) -> set[str]:
        groups: set[str] = set()
        visited: set[str] = set()
        pending = list(sources)
        while pending:
            source = pending.pop()
            groups.update(_GROUP_PATTERN.findall(source))
            names = set(MACRO_PATTERN.findall(source)) - visited
            visited |= names
            pending += [self.grammar.patterns.get(name, "") for name in names]
        return groups

    def _resolve_reading(self, spec: ReadingSpec, groups: set[str], location: Location) -> None:
        self.resolve_attributes(spec, location)
        if spec.where:
            spec.where = self.resolve_where(spec.where, groups, location.at_key("where"))
        if spec.increase:
            names = [spec.increase.start, spec.increase.end]
            self.check_names("group", names, groups, location.at_key("increase"))
        if spec.for_each:
            self.check_names("group", [WHOLE_TEXT], groups, location.at_key("for_each"))
            spec.for_each = self.resolve_regex(spec.for_each, location.at_key("for_each"))
        if spec.keep_forms:
            names = [match[1] for match in PLACEHOLDER_PATTERN.finditer(spec.keep_forms)]
            self.check_names("group", names, groups, location.at_key("keep_forms"))
            self.regexes.append(RegexSource(spec.keep_forms, location.at_key("keep_forms")))
        if spec.say:
            visible_groups = {WHOLE_TEXT} if spec.for_each else groups
            spec.say = self.resolve_template(
                spec.say, visible_groups, self.transforms, location.at_key("say")
            )

    def resolve_template(
        self, template: str, groups: Collection[str], transforms: Namespace, location: Location
    ) -> str:
        def resolve_placeholder(match: re.Match[str]) -> str:
            arguments = match[1].split(",")
            names = [transforms.resolve_name(name, location) for name in match[2].split(":")[1:]]
            self.check_names("group", arguments, groups, location)
            self._check_argument_counts(len(arguments), names, match[0], location)
            self.check_names("feature value", match[3].split("+")[1:], self._all_values, location)
            return "<" + ":".join([match[1], *names]) + match[3] + ">"

        if re.search("[<>]", PLACEHOLDER_PATTERN.sub("", template)):
            self.report_problem(location, "malformed placeholder; write <group:transform+value>")
        return PLACEHOLDER_PATTERN.sub(resolve_placeholder, template)

    def _check_argument_counts(
        self, argument_count: int, transforms: list[str], placeholder: str, location: Location
    ) -> None:
        """The first transform gets the placeholder's groups, and each later one a single text."""
        for index, name in enumerate(transforms or [""]):
            subrule = self.grammar.subrules.get(name)
            parameters = subrule.parameters if subrule else [WHOLE_TEXT]
            if len(parameters) != (1 if index else argument_count):
                message = f"{placeholder} must pass the arguments ({', '.join(parameters)})"
                self.report_problem(location, message)


def _inherit_keys(reading: ReadingSpec, defaults: ReadingSpec) -> ReadingSpec:
    inherited = {
        key: getattr(defaults, key) for key in ReadingSpec.__struct_fields__ if getattr(reading, key) is None
    }
    return structs.replace(reading, **inherited, features=defaults.features | reading.features)
