"""Reads a language's TOML files into schema records, one definition at a time."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import tomli  # the compiled build of `tomllib`, which shortens each start

from bootstrap_tn.grammar.problems import GrammarError, Location, Problem, describe_unknown_name

_VALIDATION_MESSAGE = re.compile(r"(?P<message>.*?)(?: - at (?:`key` in )?`\$\.?(?P<key>.*)`)?", re.DOTALL)
_FIELD_MESSAGE = re.compile(r"Object (?P<fault>contains unknown|missing required) field `(?P<name>.*)`")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise GrammarError([Problem(Location(path), f"{error.strerror}")]) from None
    except UnicodeError as error:
        raise GrammarError([Problem(Location(path), f"not UTF-8: {error}")]) from None
    except tomli.TOMLDecodeError as error:
        raise GrammarError([Problem(Location(path), f"invalid TOML: {error}")]) from None


def _list_keys(record_type: Any) -> list[str]:
    return list(getattr(record_type, "__struct_encode_fields__", ()))


def convert_value[Record](value: object, record_type: type[Record], location: Location) -> Record:
    """Return `value` as a `record_type`, or raise a GrammarError that names the invalid key."""
    try:
        return msgspec.convert(value, record_type)
    except msgspec.ValidationError as error:
        parts = _VALIDATION_MESSAGE.fullmatch(str(error))
        assert parts
        message = parts["message"]
        if parts["key"]:
            location = location.at_key(parts["key"])
        if field := _FIELD_MESSAGE.fullmatch(message):
            location = location.at_key(field["name"])
            if field["fault"] == "missing required":
                message = "is required"
            else:
                message = describe_unknown_name("key", field["name"], _list_keys(record_type))
        raise GrammarError([Problem(location, message)]) from None


def convert_sections(
    path: Path, section_types: Mapping[str, Any], document: Mapping[str, Any], problems: list[Problem]
) -> dict[str, dict[str, Any]]:
    """Convert each definition in each section, and append a problem for each one that is invalid."""
    sections: dict[str, dict[str, Any]] = {section: {} for section in section_types}
    for section, definitions in document.items():
        if section not in section_types:
            message = describe_unknown_name("section", section, section_types)
            problems.append(Problem(Location(path, key=section), message))
        elif not isinstance(definitions, dict):
            problems.append(Problem(Location(path, key=section), f"write each as [{section}.NAME]"))
        else:
            for name, value in definitions.items():
                try:
                    location = Location(path, f"{section}.{name}")
                    sections[section][name] = convert_value(value, section_types[section], location)
                except GrammarError as error:
                    problems += error.problems
    return sections
