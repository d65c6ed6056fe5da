"""Loads a language's TOML files into one validated `Grammar`."""

from collections.abc import Iterator, Mapping
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from bootstrap_tn.grammar.conditions import BUILTIN_CONDITIONS, NEGATION
from bootstrap_tn.grammar.names import NAME_PATTERN, Namespace
from bootstrap_tn.grammar.numbers import list_table_transducers
from bootstrap_tn.grammar.patterns import BUILTIN_PATTERNS, MACRO_PATTERN
from bootstrap_tn.grammar.problems import GrammarError, Location, Problem
from bootstrap_tn.grammar.resolver import Resolver
from bootstrap_tn.grammar.schema import (
    WHOLE_TEXT,
    ConditionSpec,
    Grammar,
    InverseAlternativeSpec,
    InverseGrammarSpec,
    InverseRuleSpec,
    InverseSettings,
    InverseSubruleSpec,
    LanguageSpec,
    RuleSpec,
    SharedNames,
    SubruleSpec,
    WordListSpec,
)
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.grammar.templates import PLACEHOLDER_PATTERN
from bootstrap_tn.grammar.toml_files import convert_sections, convert_value, read_toml
from bootstrap_tn.grammar.transforms import TRANSFORM_NAMES

LANGUAGE_FILE = "language.toml"
INVERSE_FILE = "inverse.toml"
RULES_DIRECTORY = "rules"
# Groups that every inverse template has: all the words that it matched, and the word after them.
SPOKEN_GROUP = "spoken"
NEXT_WORD_GROUP = "next_word"
GROUP_DIGITS = "group_digits"  # the only transform in a `write` template

_COMMON_SECTIONS = {"patterns": str, "word_lists": WordListSpec, "conditions": ConditionSpec}
_RULE_SECTIONS = _COMMON_SECTIONS | {"variants": dict[str, float], "subrules": SubruleSpec, "rules": RuleSpec}
_INVERSE_SECTIONS = _COMMON_SECTIONS | {"subrules": InverseSubruleSpec, "rules": InverseRuleSpec}


class Declaration(NamedTuple):
    """A definition that has been named, and whose references are resolved once all files are read."""

    section: str
    qualified_name: str
    value: Any
    location: Location


def read_language_settings(directory: Path) -> LanguageSpec:
    path = directory / LANGUAGE_FILE
    return convert_value(read_toml(path), LanguageSpec, Location(path))


class GrammarLoader:
    """Raises a GrammarError with every problem that can be found without compiling a pattern."""

    def __init__(self, tables: Tables, settings: LanguageSpec) -> None:
        self._tables = tables
        self._settings_location = Location(tables.directory / LANGUAGE_FILE)
        self.grammar = Grammar(settings)
        self._problems: list[Problem] = []
        self.resolver = Resolver(self.grammar, tables, self._problems)
        self.declarations: list[Declaration] = []
        # Only inverse normalization needs this file, so it is read on first use.
        self.load_inverse_grammar = cache(self._load_inverse_grammar)
        self._add_builtins()
        for name in settings.rule_files:
            self._declare_rule_file(tables.directory / RULES_DIRECTORY / f"{name}.toml")
        self._raise_problems()  # an invalid definition would make each reference to it an error too
        self._resolve_settings()
        self._resolve_declarations(self.declarations)
        self._raise_problems()

    def _raise_problems(self) -> None:
        if self._problems:
            raise GrammarError(list(self._problems))

    def _add_builtins(self) -> None:
        resolver, builtin = self.resolver, Location(Path("the engine"))
        self.grammar.patterns |= BUILTIN_PATTERNS
        self.grammar.conditions |= BUILTIN_CONDITIONS
        resolver.macros.add_builtins(BUILTIN_PATTERNS, builtin)
        resolver.macros.add_builtins(self._tables.word_classes, Location(self._tables.get_path("words")))
        resolver.conditions.add_builtins(BUILTIN_CONDITIONS, builtin)
        transducers = [*list_table_transducers(self._tables), *self.grammar.language.extra_transducers]
        resolver.transforms.add_builtins([*TRANSFORM_NAMES, *transducers], builtin)
        resolver.inverse_transforms.add_builtins(transducers, builtin)

    def _declare_rule_file(self, path: Path) -> None:
        if not NAME_PATTERN.fullmatch(path.stem):
            self.resolver.report_problem(
                Location(path), "a file's name is lower-case ASCII words joined by `_`"
            )
        try:
            document = read_toml(path)
            shared = convert_value(document.pop("shared", {}), SharedNames, Location(path, "shared"))
        except GrammarError as error:
            self._problems += error.problems
            return
        sections = convert_sections(path, _RULE_SECTIONS, document, self._problems)
        for section in SharedNames.__struct_fields__:
            names = getattr(shared, section)
            self.resolver.check_names(
                "name", names, document.get(section, ()), Location(path, "shared", section)
            )
        for declaration in self._declare_sections(path, sections, shared, self.resolver.transforms):
            definitions = getattr(self.grammar, declaration.section)
            if declaration.section == "variants" and declaration.qualified_name in definitions:
                self.resolver.report_problem(declaration.location, "is already defined in another file")
            definitions[declaration.qualified_name] = declaration.value
            self.declarations.append(declaration)

    def _declare_sections(
        self,
        path: Path,
        sections: Mapping[str, Mapping[str, Any]],
        shared: SharedNames,
        transforms: Namespace,
    ) -> Iterator[Declaration]:
        resolver = self.resolver
        namespaces = {
            "patterns": [resolver.macros],
            "word_lists": [
                resolver.macros,
                resolver.word_lists,
                resolver.transforms,
                resolver.inverse_transforms,
            ],
            "conditions": [resolver.conditions],
            "subrules": [transforms],
        }
        for section, definitions in sections.items():
            for name, value in definitions.items():
                location = Location(path, f"{section}.{name}")
                qualified_name = f"{path.stem}.{name}" if section == "rules" else name
                for namespace in namespaces.get(section, ()):
                    qualified_name = namespace.add_definition(
                        name, location, name in getattr(shared, section)
                    )
                yield Declaration(section, qualified_name, value, location)

    def _resolve_settings(self) -> None:
        resolver, settings, location = self.resolver, self.grammar.language, self._settings_location
        for key, names in (
            ("triggers.word_lists", settings.triggers.word_lists),
            ("context.expanded_lists", settings.context.expanded_lists),
            ("context.dotted_lists", settings.context.dotted_lists),
        ):
            for name in names:
                resolver.word_lists.resolve_name(name, location.at_key(key))
        for characters, following in settings.triggers.characters.items():
            resolver.resolve_regex(f"[{characters}](?={following})", location.at_key("triggers.characters"))
        for key, name in settings.say_as.items():
            resolver.transforms.resolve_name(name, location.at_key(f"say_as.{key}"))
        for head, attributes in settings.head_defaults.items():
            resolver.resolve_attributes(attributes, location.at_key(f"head_defaults.{head}"))

    def _resolve_declarations(self, declarations: list[Declaration]) -> None:
        # Patterns go first, since a rule's groups may be defined inside them.
        for declaration in sorted(declarations, key=lambda declaration: declaration.section != "patterns"):
            self._resolve_declaration(declaration)
        patterns = {name: MACRO_PATTERN.findall(source) for name, source in self.grammar.patterns.items()}
        conditions = {
            name: [operand.removeprefix(NEGATION) for operand in spec.all or spec.any or ()]
            for name, spec in self.grammar.conditions.items()
        }
        self._check_acyclic("patterns", patterns)
        self._check_acyclic("conditions", conditions)

    def _check_acyclic(self, section: str, references: Mapping[str, list[str]]) -> None:
        try:
            TopologicalSorter(references).prepare()
        except CycleError as error:
            _, cycle = error.args
            for declaration in self.declarations:
                if declaration.section == section and declaration.qualified_name in cycle:
                    self.resolver.report_problem(declaration.location, "refers to itself")

    def _resolve_declaration(self, declaration: Declaration) -> None:
        resolver, location = self.resolver, declaration.location
        match declaration.value:
            case str(source):
                self.grammar.patterns[declaration.qualified_name] = resolver.resolve_macros(source, location)
            case WordListSpec() as word_list:
                self._check_word_list(word_list, location)
            case ConditionSpec() as condition:
                resolver.resolve_condition_spec(condition, location)
            case dict(weights):
                self._resolve_variant(weights, location)
            case SubruleSpec() as subrule:
                self._resolve_subrule(subrule, location)
            case RuleSpec() as rule:
                if not rule.pattern:
                    resolver.report_problem(location.at_key("pattern"), "is required")
                rule.conditions = resolver.resolve_conditions(rule.conditions, location.at_key("if"))
                resolver.resolve_alternative(rule, [WHOLE_TEXT], location)
                if any(reading.say is None for reading in rule.readings):
                    resolver.report_problem(location.at_key("say"), 'is required; write "" to say nothing')
            case InverseSubruleSpec() as subrule:
                for index, alternative in enumerate(subrule.alternatives):
                    self._resolve_inverse_templates(alternative, location.at_key(f"alternatives[{index}]"))
            case InverseRuleSpec() as rule:
                if bool(rule.write) != bool(rule.semiotic_class):
                    resolver.report_problem(location, "give both `write` and `semiotic_class`, or neither")
                rule.conditions = resolver.resolve_conditions(rule.conditions, location.at_key("if"))
                self._resolve_inverse_templates(rule, location)

    def _check_word_list(self, spec: WordListSpec, location: Location) -> None:
        if not (columns := self._tables.get_columns(spec.table)):
            self.resolver.report_problem(location.at_key("table"), f"{spec.table}.tsv does not exist")
            return
        for key, names in (
            ("written_column", [spec.written_column]),
            ("spoken_column", [spec.spoken_column]),
            ("include", list(spec.include)),
            ("exclude", list(spec.exclude)),
        ):
            self.resolver.check_names(f"column of {spec.table}.tsv", names, columns, location.at_key(key))

    def _resolve_variant(self, weights: Mapping[str, float], location: Location) -> None:
        for name in weights:
            qualified_name = self.resolver.conditions.resolve_name(name, location.at_key(name))
            if self.grammar.weighted_conditions.setdefault(name, qualified_name) != qualified_name:
                message = "another file weights its own condition of this name; rename one of them"
                self.resolver.report_problem(location.at_key(name), message)

    def _resolve_subrule(self, subrule: SubruleSpec, location: Location) -> None:
        for index, alternative in enumerate(subrule.alternatives):
            alternative_location = location.at_key(f"alternatives[{index}]")
            self.resolver.resolve_alternative(alternative, subrule.parameters, alternative_location)
            if len(alternative.pattern) > (1 if len(subrule.parameters) == 1 else 0):
                message = "a subrule matches one pattern against one parameter; use `where` for several"
                self.resolver.report_problem(alternative_location.at_key("pattern"), message)

    def _resolve_inverse_templates(
        self, spec: InverseAlternativeSpec | InverseRuleSpec, location: Location
    ) -> None:
        resolver = self.resolver
        placeholders = list(PLACEHOLDER_PATTERN.finditer(spec.say))
        groups = {SPOKEN_GROUP, NEXT_WORD_GROUP, *(match[1] for match in placeholders)}
        if any(match[2].count(":") != 1 or match[3] for match in placeholders):
            resolver.report_problem(location.at_key("say"), "write each placeholder as <group:transform>")
        spec.say = resolver.resolve_template(
            spec.say, groups, resolver.inverse_transforms, location.at_key("say")
        )
        spec.where = resolver.resolve_where(spec.where, groups, location.at_key("where"))
        for match in PLACEHOLDER_PATTERN.finditer(spec.write):
            resolver.check_names("group", [match[1]], groups, location.at_key("write"))
            resolver.check_names(
                "transform", match[2].split(":")[1:], [GROUP_DIGITS], location.at_key("write")
            )

    def _load_inverse_grammar(self) -> InverseGrammarSpec:
        """Load the optional inverse file. Its patterns, word lists and conditions join `self.grammar`."""
        path = self._tables.directory / INVERSE_FILE
        document = read_toml(path) if path.exists() else {}
        inverse = InverseGrammarSpec(
            convert_value(document.pop("settings", {}), InverseSettings, Location(path, "settings"))
        )
        sections = convert_sections(path, _INVERSE_SECTIONS, document, self._problems)
        declarations = list(
            self._declare_sections(path, sections, SharedNames(), self.resolver.inverse_transforms)
        )
        for declaration in declarations:
            owner = self.grammar if declaration.section in _COMMON_SECTIONS else inverse
            getattr(owner, declaration.section)[declaration.qualified_name] = declaration.value
        self.declarations += declarations
        self._raise_problems()
        self._resolve_declarations(declarations)
        self._raise_problems()
        return inverse
