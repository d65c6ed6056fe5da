"""Rules and subrules, with their patterns compiled."""

import re
import unicodedata
from collections.abc import Callable
from typing import Final

from bootstrap_tn.grammar.attributes import Attributes, create_attributes, set_form_filter
from bootstrap_tn.grammar.schema import AlternativeSpec, ReadingSpec, SubruleSpec
from bootstrap_tn.grammar.templates import PLACEHOLDER_PATTERN, Placeholder, parse_template

Groups = dict[str, str]
CompilePattern = Callable[[str], re.Pattern[str]]

_THOUSANDS_SEPARATOR: Final = re.compile(r"[. ](?=\d{3}(?!\d))")
_BEFORE_VULGAR_FRACTION: Final = re.compile("(?=[¼-¾⅐-⅞])")
_NUMBER_OR_FRACTION: Final = re.compile(r"(\d+(?:\.\d+)?)(?:[/⁄]([1-9]\d*))?")


class Verbalization:
    """A reading whose inflection slots are not filled yet."""

    def __init__(self, template: str, attributes: Attributes) -> None:
        self.template = template
        self.attributes = attributes


def _estimate_value(amount: str) -> float:
    """Return the value of a written amount, precisely enough to compare it with another."""
    if amount.isdecimal():
        return float(amount)
    ungrouped = _THOUSANDS_SEPARATOR.sub("", _BEFORE_VULGAR_FRACTION.sub(" ", amount)).replace(",", ".")
    terms = _NUMBER_OR_FRACTION.findall(unicodedata.normalize("NFKC", ungrouped))
    return float(sum([float(numerator) / float(denominator or 1) for numerator, denominator in terms]))


class OutputTemplate:
    """One reading of a rule, and the constraints on the groups under which it applies."""

    def __init__(self, spec: ReadingSpec, compile_pattern: CompilePattern) -> None:
        self.parts: list[str | Placeholder] = parse_template(spec.say or "")
        self.item_pattern = compile_pattern(spec.for_each) if spec.for_each else None
        self.separator: str = " " if spec.separator is None else spec.separator
        self._attributes = create_attributes(spec)
        self._form_filter: str = spec.keep_forms or ""
        self._increase = spec.increase
        self._group_patterns = [
            (group, compile_pattern(source)) for group, source in (spec.where or {}).items()
        ]

    def is_applicable(self, groups: Groups) -> bool:
        if (bounds := self._increase) is not None:
            increase = _estimate_value(groups[bounds.end]) - _estimate_value(groups[bounds.start])
            if not bounds.min <= increase <= bounds.max:
                return False
        return all(pattern.fullmatch(groups[group]) for group, pattern in self._group_patterns)

    def get_attributes(self, groups: Groups) -> Attributes:
        if not self._form_filter:
            return self._attributes
        return set_form_filter(self._attributes, _substitute_groups(self._form_filter, groups))


def _substitute_groups(source: str, groups: Groups) -> str:
    return PLACEHOLDER_PATTERN.sub(lambda placeholder: re.escape(groups[placeholder[1]].lower()), source)


class Rule:
    """A rule, or one alternative of a subrule. `patterns` must match one after another."""

    def __init__(self, spec: AlternativeSpec, compile_pattern: CompilePattern) -> None:
        self.patterns = [compile_pattern(source) for source in spec.pattern]
        self.competes: bool = spec.competes
        self.outputs = [OutputTemplate(reading, compile_pattern) for reading in spec.readings]

    def list_transforms(self) -> list[str]:
        parts = [part for output in self.outputs for part in output.parts]
        return [name for part in parts if isinstance(part, Placeholder) for name in part.transforms]


class Subrule:
    def __init__(self, spec: SubruleSpec, compile_pattern: CompilePattern) -> None:
        self.parameters: list[str] = spec.parameters
        self.alternatives = [Rule(alternative, compile_pattern) for alternative in spec.alternatives]

    def bind_arguments(self, alternative: Rule, arguments: list[str]) -> Groups | None:
        """Return the groups that `alternative` sees, or None if its pattern does not match."""
        groups: Groups = {}
        if alternative.patterns:
            if (match := alternative.patterns[0].fullmatch(arguments[0])) is None:
                return None
            groups = match.groupdict("")
        for parameter, argument in zip(self.parameters, arguments):
            groups[parameter] = argument
        return groups
