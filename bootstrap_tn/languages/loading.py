"""Finds a language by name."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.loader import LANGUAGE_FILE
from bootstrap_tn.languages.language import Language
from bootstrap_tn.resources import get_shipped_directory

DEFAULT_LANGUAGE = "icelandic"
GRAMMARS_VARIABLE = "BOOTSTRAP_TN_GRAMMARS"  # names a directory of languages that is searched first


def find_language_directory(name: str) -> Path:
    user_root = os.environ.get(GRAMMARS_VARIABLE)
    if user_root and not any(Path(user_root).glob(f"*/{LANGUAGE_FILE}")):
        raise InputError(f"{GRAMMARS_VARIABLE} is {user_root!r}, which contains no NAME/{LANGUAGE_FILE}")
    # The name may come from a model file, so it must not be able to hold a path.
    if name.isidentifier():
        for root in (user_root, get_shipped_directory("grammars")):
            if root and Path(root, name, LANGUAGE_FILE).is_file():
                return Path(root, name)
    raise InputError(f"unknown language {name!r}; use {DEFAULT_LANGUAGE!r}, or set {GRAMMARS_VARIABLE}")


def create_language(directory: Path) -> Language:
    """Load the tables in `directory`, with the subpackage of the same name if there is one."""
    name = directory.resolve().name
    if not (Path(__file__).parent / name / "language.py").is_file():
        return Language(directory)
    language_class: type[Language] = import_module(f"{__package__}.{name}.language").LANGUAGE
    return language_class(directory)


@cache
def load_language(name: str = DEFAULT_LANGUAGE) -> Language:
    return create_language(find_language_directory(name))
