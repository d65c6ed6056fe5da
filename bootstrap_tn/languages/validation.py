"""Every check of a language's tables, including those that are too slow to run whenever it is loaded."""

import re
from collections.abc import Iterator
from pathlib import Path

from bootstrap_tn.grammar.attributes import ATTRIBUTE_COLUMNS
from bootstrap_tn.grammar.examples import find_example_failures, find_inverse_example_failures, parse_example
from bootstrap_tn.grammar.inverse import InverseGrammar
from bootstrap_tn.grammar.loader import LANGUAGE_FILE, RULES_DIRECTORY
from bootstrap_tn.grammar.patterns import MACRO_PATTERN, PatternCompiler
from bootstrap_tn.grammar.problems import GrammarError, Location, Problem
from bootstrap_tn.grammar.schema import ConditionSpec, WordListSpec
from bootstrap_tn.grammar.tables import REQUIRED_COLUMNS, Row
from bootstrap_tn.grammar.word_lists import WordLists
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import create_language
from bootstrap_tn.morphology.inflection import SLOT_PATTERN


def _find_regex_error(source: str) -> str | None:
    try:
        re.compile(source)
    except re.PatternError as error:
        return f"invalid regular expression: {error.msg}"
    return None


def _check_regexes(language: Language) -> Iterator[Problem]:
    word_lists = WordLists(language.tables, language.grammar.word_lists, language.inflection, {})
    patterns = PatternCompiler(language.grammar.patterns, word_lists)
    pattern_locations = {
        declaration.qualified_name: declaration.location
        for declaration in language.loader.declarations
        if declaration.section == "patterns"
    }

    def locate_error(source: str, location: Location, message: str) -> Location:
        """Return the location of the innermost named pattern that has the same error."""
        for name in MACRO_PATTERN.findall(source):
            if name in pattern_locations and _find_regex_error(patterns.expand_macros(f"${name}")) == message:
                return locate_error(language.grammar.patterns[name], pattern_locations[name], message)
        return location

    for source, location in language.loader.resolver.regexes:
        if message := _find_regex_error(patterns.expand_macros(source)):
            yield Problem(locate_error(source, location, message), message)


def _check_settings(language: Language) -> Iterator[Problem]:
    settings, location = language.settings, Location(language.directory / LANGUAGE_FILE)
    sources_by_key = {
        "formulas": list(settings.formulas),
        "speech.address_pattern": [settings.speech.address_pattern or ""],
        "speech.inflected_pattern": [settings.speech.inflected_pattern or ""],
        "speech.optional_patterns": settings.speech.optional_patterns,
    }
    for key, sources in sources_by_key.items():
        for message in filter(None, map(_find_regex_error, sources)):
            yield Problem(location.at_key(key), message)
    for path in sorted((language.directory / RULES_DIRECTORY).glob("[!.]*.toml")):
        if path.stem not in settings.rule_files:
            yield Problem(location.at_key("rule_files"), f"does not list {RULES_DIRECTORY}/{path.name}")


def _check_priors(language: Language) -> Iterator[Problem]:
    for location, row in language.tables.get_located_rows("priors"):
        try:
            float(row["weight"])
        except ValueError:
            yield Problem(location.at_key("weight"), f"{row['weight']!r} is not a number")


def _check_word_classes(language: Language) -> None:
    for declaration in language.loader.declarations:
        if isinstance(declaration.value, ConditionSpec):
            known_names = language.analyzer.get_word_class_names()
            location = declaration.location.at_key("word_classes")
            language.loader.resolver.check_names(
                "word class", declaration.value.word_classes, known_names, location
            )


def _check_transducer_names(language: Language) -> None:
    location = Location(language.directory / LANGUAGE_FILE, key="extra_transducers")
    names = language.settings.extra_transducers
    language.loader.resolver.check_names(
        "transducer", names, language.number_verbalizer.transducers, location
    )


def _check_slots(language: Language, template: str, location: Location) -> None:
    resolver, inflection = language.loader.resolver, language.inflection
    if re.search("[{}]", SLOT_PATTERN.sub("", template)):
        resolver.report_problem(location, "unmatched brace")
    for slot in SLOT_PATTERN.findall(template):
        lemma, *pinned_values = slot.split("+")
        if not inflection.get_paradigm(lemma):
            resolver.report_problem(
                location, f"no paradigm for {lemma!r}; add it to paradigms.tsv or nouns.tsv"
            )
        resolver.check_names("feature value", pinned_values, inflection.value_aliases, location)


def _check_row(language: Language, row: Row, location: Location) -> None:
    resolver = language.loader.resolver
    for attribute, known_values in language.settings.attribute_values.items():
        if value := row.get(attribute):
            resolver.check_names("value", [value], known_values, location.at_key(attribute))
    for column, cell in row.items():
        if not cell:
            continue
        cell_location = location.at_key(column)
        if column == "keep_period_if":
            resolver.conditions.resolve_name(cell, cell_location)
        elif column == "variant":
            resolver.check_names("variant", [cell], language.grammar.variants, cell_location)
        elif column in language.inflection.features:
            resolver.check_names("value", cell.split(), language.inflection.features[column], cell_location)
        elif column != "written":
            _check_slots(language, cell, cell_location)


def _check_list_table(language: Language, name: str, specs: list[WordListSpec]) -> None:
    """Check a table that the word lists `specs` read."""
    resolver, tables = language.loader.resolver, language.tables
    known_columns = {*ATTRIBUTE_COLUMNS, *language.inflection.features, *REQUIRED_COLUMNS.get(name, ())}
    for spec in specs:
        known_columns |= {spec.written_column, spec.spoken_column, *spec.include, *spec.exclude}
    resolver.check_names(
        "column", tables.get_columns(name), known_columns, Location(tables.get_path(name), "header")
    )
    filters = [item for spec in specs for item in (*spec.include.items(), *spec.exclude.items())]
    for location, row in tables.get_located_rows(name):
        _check_row(language, row, location)
        # A column that only selects rows must have a value that some word list names.
        for column in {column for column, _ in filters} - set(ATTRIBUTE_COLUMNS):
            values = {
                value for filter_column, values in filters if filter_column == column for value in values
            }
            resolver.check_names("value", [row[column]], values, location.at_key(column))


def _check_tables(language: Language) -> None:
    tables = language.tables
    for name in tables.list_names():
        if specs := [spec for spec in language.grammar.word_lists.values() if spec.table == name]:
            _check_list_table(language, name, specs)
        else:
            tables.get_rows(name)  # validates its header and its row lengths
    for name in ("numbers", "scales"):
        for location, row in tables.get_located_rows(name):
            _check_row(language, row, location)


def _check_rule_slots(language: Language) -> None:
    for declaration in language.loader.declarations:
        alternatives = getattr(declaration.value, "alternatives", [declaration.value])
        for reading in (reading for spec in alternatives for reading in getattr(spec, "readings", ())):
            _check_slots(language, reading.say or "", declaration.location.at_key("say"))


def _find_unused_definitions(language: Language) -> Iterator[Problem]:
    resolver = language.loader.resolver
    namespaces = (resolver.macros, resolver.conditions, resolver.transforms, resolver.inverse_transforms)
    for location in dict.fromkeys(
        location for namespace in namespaces for location in namespace.find_unused()
    ):
        yield Problem(location, "is never used; delete it")


def _check_examples(language: Language) -> Iterator[Problem]:
    tagger = language.default_tagger
    inverse_grammar = InverseGrammar(language.loader.load_inverse_grammar(), tagger, language.speech)
    forward_rules = {rule.name: rule for rule in tagger.rules}
    inverse_rules = {rule.name: rule for rule in inverse_grammar.rules}
    for section, name, spec, location in language.loader.declarations:
        if section != "rules":
            continue
        if not spec.examples:
            yield Problem(location.at_key("examples"), 'add an example, such as "text {input|output} text"')
        for index, example in enumerate(map(parse_example, spec.examples)):
            if not example.spans:
                failures = iter(["mark a span as {input|output}"])
            elif name in forward_rules:
                failures = find_example_failures(tagger, forward_rules[name], example)
            else:
                failures = find_inverse_example_failures(inverse_grammar, inverse_rules[name], example)
            example_location = location.at_key(f"examples[{index}]")
            try:
                yield from (Problem(example_location, failure) for failure in failures)
            except RecursionError:
                yield Problem(example_location, "a subrule calls itself without shortening its argument")


def load_valid_language(directory: Path) -> Language:
    """Return the language in `directory`, or raise a GrammarError with all the errors in its definitions."""
    language = create_language(directory)
    language.loader.load_inverse_grammar()
    problems = language.loader.resolver.problems
    problems += [*_check_regexes(language), *_check_settings(language), *_check_priors(language)]
    _check_tables(language)
    _check_rule_slots(language)
    if not problems:  # the analyzer and the transducers are built from the tables
        _check_word_classes(language)
        _check_transducer_names(language)
    if problems:
        raise GrammarError(list(dict.fromkeys(problems)))
    return language


def check_language(directory: Path) -> Language:
    """As `load_valid_language`, and also check the examples, unused definitions and the compiled files."""
    language = load_valid_language(directory)
    problems = [*_find_unused_definitions(language), *_check_examples(language)]
    for path in language.find_stale_files():
        problems.append(Problem(Location(path), "is stale; run `bootstrap-tn grammar build`"))
    if problems:
        raise GrammarError(problems)
    return language
