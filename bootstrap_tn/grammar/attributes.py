"""The attributes that a reading collects from rules, subrules and table rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any

from bootstrap_tn.grammar.schema import AttributeSpec, Grammar
from bootstrap_tn.grammar.tables import Tables

LEXICON_LOCATION = "lexicon_location"
_EMBEDDED_ATTRIBUTES = ("semiotic_class", "use", "phrase_type", "shape", "unit_class")
# The attributes that a column of the same name gives to its row's reading.
ATTRIBUTE_COLUMNS = (*_EMBEDDED_ATTRIBUTES, "variant", "lemma", "keep_period_if", LEXICON_LOCATION)


@dataclass(frozen=True, eq=False)
class Attributes:
    """The keys of `AttributeSpec`, and what a word list adds. Instances key caches by identity."""

    semiotic_class: str = ""
    use: str = ""
    variant: str = ""
    phrase_type: str = ""
    shape: str = ""
    unit_class: str = ""
    lemma: str = ""
    inflects: bool | None = None
    features: Mapping[str, str] = field(default_factory=dict)  # each with its values, separated by spaces
    keep_forms: str = ""
    keep_period_if: str = ""
    head: str = ""  # the part of speech of a listed reading's last slot
    is_capitalized: bool | None = None
    lexicon_location: str = ""


NO_ATTRIBUTES = Attributes()
_SCALAR_FIELDS = [attribute.name for attribute in fields(Attributes) if attribute.name != "features"]


def create_attributes(spec: AttributeSpec) -> Attributes:
    values = {key: getattr(spec, key) for key in AttributeSpec.__struct_fields__}
    values = {key: value for key, value in values.items() if value not in (None, {})}
    return Attributes(**values) if values else NO_ATTRIBUTES


@lru_cache(maxsize=4096)
def merge_attributes(base: Attributes, overrides: Attributes) -> Attributes:
    if base is NO_ATTRIBUTES:
        return overrides
    if overrides is NO_ATTRIBUTES:
        return base
    values: dict[str, Any] = {}
    for name in _SCALAR_FIELDS:
        value = getattr(overrides, name)
        values[name] = getattr(base, name) if value in (None, "") else value
    return Attributes(**values, features={**base.features, **overrides.features})


@lru_cache(maxsize=1024)
def remove_agreement(attributes: Attributes) -> Attributes:
    """Return the attributes of a pinned placeholder, which nothing else in the reading agrees with."""
    return replace(
        attributes, use="", phrase_type="", shape="", lemma="", head="", inflects=None, features={}
    )


@lru_cache(maxsize=1024)
def set_form_filter(attributes: Attributes, keep_forms: str) -> Attributes:
    return replace(attributes, keep_forms=keep_forms)


def collect_attribute_values(grammar: Grammar, tables: Tables) -> dict[str, set[str]]:
    """Return every value of each attribute that the network embeds."""
    alternatives = [
        alternative for subrule in grammar.subrules.values() for alternative in subrule.alternatives
    ]
    specs: list[AttributeSpec] = list(grammar.language.head_defaults.values())
    for rule in (*grammar.rules.values(), *alternatives):
        specs += [rule, *rule.readings]
    rows = [row for word_list in grammar.word_lists.values() for row in tables.get_rows(word_list.table)]
    values = {}
    for name in _EMBEDDED_ATTRIBUTES:
        values[name] = {value for spec in specs if (value := getattr(spec, name))}
        values[name] |= {row[name] for row in rows if name in row}
    return values
