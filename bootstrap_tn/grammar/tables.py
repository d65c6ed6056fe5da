"""A language's TSV tables. The first line that is not a comment names the columns."""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.grammar.problems import GrammarError, Location, Problem

Row = dict[str, str]

COMMENT_PREFIX = "# "
# The tables that the engine reads by name. A word list can name any other.
REQUIRED_COLUMNS = {
    "features": ("feature", "value", "aliases", "surface_value"),
    "paradigms": ("lemma",),
    "nouns": ("lemma",),
    "numbers": ("value", "cardinal"),
    "scales": ("zeros",),
    "units": ("written", "spoken"),
    "letters": ("letter", "name"),
    "words": ("class", "words"),
    "spellings": ("variant", "standard", "scope"),
    "priors": ("feature", "weight"),
}


class _Table(NamedTuple):
    columns: list[str]
    rows: list[Row]
    line_numbers: list[int]


class _WordClasses(dict[str, frozenset[str]]):
    """A class that a language's code requires, and that the table lacks, is a GrammarError."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __missing__(self, name: str) -> frozenset[str]:
        raise GrammarError([Problem(Location(self._path), f"the word class {name!r} is required")])


class Tables:
    """A table that does not exist has no columns and no rows."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._get_table = cache(self._read_table)

    def get_path(self, name: str) -> Path:
        return self.directory / f"{name}.tsv"

    def list_names(self) -> list[str]:
        return sorted(path.stem for path in self.directory.glob("*.tsv"))

    def get_columns(self, name: str) -> list[str]:
        return self._get_table(name).columns

    def get_rows(self, name: str) -> list[Row]:
        return self._get_table(name).rows

    def get_located_rows(self, name: str) -> list[tuple[Location, Row]]:
        table = self._get_table(name)
        locations = [Location(self.get_path(name), f"line {number}") for number in table.line_numbers]
        return list(zip(locations, table.rows, strict=True))

    def _read_table(self, name: str) -> _Table:
        path = self.get_path(name)
        table = _Table([], [], [])
        if not path.exists():
            return table
        try:
            lines = path.read_text("utf-8-sig").splitlines()
        except UnicodeError as error:
            raise GrammarError([Problem(Location(path), f"not UTF-8: {error}")]) from None
        problems = []
        for number, line in enumerate(lines, 1):
            if not line.strip() or line.startswith(COMMENT_PREFIX):
                continue
            cells = line.rstrip("\t").split("\t")
            if not table.columns:
                table.columns.extend(cells)
                continue
            if len(cells) > len(table.columns):
                message = f"{len(cells)} cells under {len(table.columns)} columns"
                problems.append(Problem(Location(path, f"line {number}"), message))
            table.rows.append(dict(zip(table.columns, cells + [""] * len(table.columns))))
            table.line_numbers.append(number)
        for column in REQUIRED_COLUMNS.get(name, ()):
            if column not in table.columns:
                problems.append(Problem(Location(path, "header", column), "is a required column"))
        if problems:
            raise GrammarError(problems)
        return table

    @cached_property
    def word_classes(self) -> dict[str, frozenset[str]]:
        """The closed classes of `words.tsv`, where an underscore represents a space."""
        classes = _WordClasses(self.get_path("words"))
        for row in self.get_rows("words"):
            classes[row["class"]] = frozenset(word.replace("_", " ") for word in row["words"].split())
        return classes
