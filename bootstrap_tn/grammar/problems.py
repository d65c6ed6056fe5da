"""Errors in a language's tables, with their locations."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.errors import InputError


class Location(NamedTuple):
    path: Path
    definition: str = ""  # `rules.NAME`, or `line 12` of a TSV file
    key: str = ""

    def at_key(self, key: str) -> Location:
        return self._replace(key=f"{self.key}.{key}" if self.key else key)

    def __str__(self) -> str:
        return ", ".join(filter(None, [str(self.path), self.definition, self.key and f"key {self.key}"]))


class Problem(NamedTuple):
    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class GrammarError(InputError):
    """The message gives the first of `problems`."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        first, *others = self.problems
        if not others:
            return str(first)
        return f"{first} (and {len(others)} more; run `bootstrap-tn grammar check`)"


def describe_unknown_name(category: str, name: str, known_names: Iterable[str]) -> str:
    from difflib import get_close_matches  # only an error needs it

    suggestions = get_close_matches(name, list(known_names), n=1)
    return f"unknown {category} {name!r}" + (f"; did you mean {suggestions[0]!r}?" if suggestions else "")
