"""Name scopes: a definition is private to its file unless the file lists it under `[shared]`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.grammar.problems import Location, Problem, describe_unknown_name

# Letters only, since a `$name` in a regular expression must end before a digit.
NAME_PATTERN = re.compile(r"[a-z]+(?:_[a-z]+)*")


class Definition(NamedTuple):
    name: str
    qualified_name: str
    location: Location


class Namespace:
    """The names that one category of reference can have. `category` describes them in messages."""

    def __init__(self, category: str, problems: list[Problem], used_locations: set[Location]) -> None:
        self.category = category
        self._problems = problems
        self._used_locations = used_locations
        self._shared: dict[str, Definition] = {}
        self._private: dict[tuple[Path, str], Definition] = {}

    def add_builtins(self, names: Iterable[str], location: Location) -> None:
        self._used_locations.add(location)
        self._shared |= {name: Definition(name, name, location) for name in names}

    def add_definition(self, name: str, location: Location, is_shared: bool) -> str:
        """Return the name that is unique in the whole grammar."""
        definition = Definition(name, name if is_shared else f"{location.path.stem}__{name}", location)
        if not NAME_PATTERN.fullmatch(name):
            self._problems.append(Problem(location, "a name is lower-case ASCII words joined by `_`"))
        if conflict := self._find_conflict(name, location.path, is_shared):
            message = f"{name!r} is already defined by {conflict.location}; rename one of them"
            self._problems.append(Problem(location, message))
        if is_shared:
            self._shared[name] = definition
        else:
            self._private[location.path, name] = definition
        return definition.qualified_name

    def _find_conflict(self, name: str, path: Path, is_shared: bool) -> Definition | None:
        if visible := self._private.get((path, name)) or self._shared.get(name):
            return visible
        return self._find_private(name) if is_shared else None

    def _find_private(self, name: str) -> Definition | None:
        return next((definition for definition in self._private.values() if definition.name == name), None)

    def resolve_name(self, name: str, location: Location) -> str:
        """Return the qualified name that `name` has at `location`, or record a problem."""
        if definition := self._private.get((location.path, name)) or self._shared.get(name):
            self._used_locations.add(definition.location)
            return definition.qualified_name
        if private := self._find_private(name):
            message = f"{name!r} is private to {private.location.path.name}; list it under [shared] there"
        else:
            visible_names = [
                *self._shared,
                *(other for path, other in self._private if path == location.path),
            ]
            message = describe_unknown_name(self.category, name, visible_names)
        self._problems.append(Problem(location, message))
        return name

    def find_unused(self) -> Iterator[Location]:
        for definition in (*self._shared.values(), *self._private.values()):
            if definition.location not in self._used_locations:
                yield definition.location
