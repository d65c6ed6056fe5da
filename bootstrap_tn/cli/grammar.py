"""`grammar`: check a language's tables, and rebuild the files that are compiled from them."""

from collections.abc import Callable
from pathlib import Path

import click

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.loader import LANGUAGE_FILE
from bootstrap_tn.grammar.problems import GrammarError
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import DEFAULT_LANGUAGE, find_language_directory
from bootstrap_tn.languages.validation import check_language, load_valid_language

_language_argument = click.argument("language", default=DEFAULT_LANGUAGE)


def _load_or_report(load: Callable[[Path], Language], name_or_directory: str) -> Language:
    directory = Path(name_or_directory)
    if not (directory / LANGUAGE_FILE).is_file():
        directory = find_language_directory(name_or_directory)
    try:
        return load(directory)
    except GrammarError as error:
        for problem in error.problems:
            click.echo(problem, err=True)
        raise InputError(f"{directory}: the grammar has the errors above") from None


@click.group()
def run_grammar() -> None:
    """Check or build a language's grammar."""


@run_grammar.command("check")
@_language_argument
def check_grammar(language: str) -> None:
    """Validate the tables, run every rule's examples, and find stale compiled files.

    LANGUAGE is a name (default: icelandic) or a directory of tables.
    """
    checked = _load_or_report(check_language, language)
    rules = [
        declaration.value for declaration in checked.loader.declarations if declaration.section == "rules"
    ]
    example_count = sum(len(rule.examples) for rule in rules)
    click.echo(f"{checked.directory}: no errors in {len(rules)} rules and {example_count} examples")


@run_grammar.command("build")
@_language_argument
def build_grammar(language: str) -> None:
    """Rebuild the number transducers, the prefix filters and the precomputed tables.

    LANGUAGE is a name (default: icelandic) or a directory of tables.
    """
    built = _load_or_report(load_valid_language, language)
    built.build_compiled_files()
    click.echo(f"{built.directory}: rebuilt the compiled files")
