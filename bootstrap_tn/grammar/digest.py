"""A digest of a language's sources, for keying cached training artifacts."""

from typing import Any

from bootstrap_tn.grammar.loader import INVERSE_FILE
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.grammar.toml_files import read_toml
from bootstrap_tn.storage.checksums import compute_digest

_DOCUMENTATION_KEYS = ("description", "examples")


def _remove_documentation(document: dict[str, Any]) -> dict[str, Any]:
    for section in ("rules", "subrules"):
        for definition in document.get(section, {}).values():
            for key in _DOCUMENTATION_KEYS:
                definition.pop(key, None)
    return document


def compute_grammar_digest(tables: Tables) -> str:
    """Comments, descriptions, examples and the inverse grammar do not affect the result."""
    toml_paths = [path for path in sorted(tables.directory.rglob("*.toml")) if path.name != INVERSE_FILE]
    documents = [_remove_documentation(read_toml(path)) for path in toml_paths]
    rows = {name: tables.get_rows(name) for name in tables.list_names()}
    return compute_digest([], repr([documents, rows]).encode())
