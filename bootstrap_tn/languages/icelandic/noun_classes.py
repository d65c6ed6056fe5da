"""The semantic classes of nouns that the tables define."""

import re
from typing import Final

from bootstrap_tn.grammar.tables import Tables

_PREFIXED_SLOT_PATTERN: Final = re.compile(r"(\w*)\{(\w+)\}")  # kíló{metri}


class NounClasses:
    """Sets of lemmas."""

    def __init__(self, tables: Tables) -> None:
        self.months = {row["spoken"] for row in tables.get_rows("months")}
        self._base_units: dict[str, str] = {}
        for row in tables.get_rows("units"):
            if match := _PREFIXED_SLOT_PATTERN.search(row["spoken"]):
                prefix, base_unit = match.groups()
                self._base_units[prefix + base_unit] = base_unit
        self.units = {*self._base_units, *self._base_units.values()}
        self.measures = {*tables.word_classes["measure"], *self.units}  # usual in a genitive of measure

    def remove_unit_prefix(self, lemma: str) -> str:
        """Map kílómetri and sentimetri to metri, so that the models pool their counts."""
        return self._base_units.get(lemma, lemma)
