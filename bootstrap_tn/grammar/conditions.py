"""Named predicates on the text around a span. They admit rules, and weight variants."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Final

from bootstrap_tn.grammar.patterns import PatternCompiler
from bootstrap_tn.grammar.schema import ConditionSpec
from bootstrap_tn.morphology.analyzer import MorphologicalAnalyzer

ALWAYS: Final = "always"
SENTENCE_END: Final = "sentence_end"
NEGATION: Final = "!"
BUILTIN_CONDITIONS: Final = {
    ALWAYS: ConditionSpec(all=[]),
    SENTENCE_END: ConditionSpec(after="$after_sentence_end"),
}


class Predicate:
    def matches(self, text: str, start: int, end: int) -> bool:
        """Return whether the predicate is true of the span `text[start:end]`."""
        raise NotImplementedError


class _Negation(Predicate):
    def __init__(self, operand: Predicate) -> None:
        self._operand = operand

    def matches(self, text: str, start: int, end: int) -> bool:
        return not self._operand.matches(text, start, end)


class _Conjunction(Predicate):
    def __init__(self, operands: list[Predicate]) -> None:
        self._operands = operands

    def matches(self, text: str, start: int, end: int) -> bool:
        return all(operand.matches(text, start, end) for operand in self._operands)


class _Disjunction(Predicate):
    def __init__(self, operands: list[Predicate]) -> None:
        self._operands = operands

    def matches(self, text: str, start: int, end: int) -> bool:
        return any(operand.matches(text, start, end) for operand in self._operands)


class _PatternPredicate(Predicate):
    """With `word_classes`, the match's last group must also be a word of one of them."""

    def __init__(
        self, spec: ConditionSpec, patterns: PatternCompiler, analyzer: MorphologicalAnalyzer
    ) -> None:
        self._is_before = spec.before is not None
        self._is_after = spec.after is not None
        source = spec.after if spec.after is not None else rf"(?:{spec.before or spec.inside or ''})\Z"
        pattern = patterns.compile_pattern(source)
        self._find: Callable[..., re.Match[str] | None] = pattern.search if self._is_before else pattern.match
        self._max_distance: int = spec.max_distance
        self._word_classes = " ".join(spec.word_classes)
        self._has_word_class: Callable[[str, str], bool] = analyzer.has_word_class

    def matches(self, text: str, start: int, end: int) -> bool:
        if self._is_before:
            match = self._find(text, max(0, start - self._max_distance), start)
        elif self._is_after:
            match = self._find(text, end)
        else:
            match = self._find(text, start, end)
        if match is None:
            return False
        return not self._word_classes or self._has_word_class(match[match.lastindex or 0], self._word_classes)


class Conditions:
    def __init__(
        self, specs: Mapping[str, ConditionSpec], patterns: PatternCompiler, analyzer: MorphologicalAnalyzer
    ) -> None:
        self._specs = specs
        self._patterns = patterns
        self._analyzer = analyzer
        self._predicates: dict[str, Predicate] = {}

    def get_predicate(self, reference: str) -> Predicate:
        """`reference` is a condition's name, with a leading `!` to negate it."""
        if reference not in self._predicates:
            self._predicates[reference] = self._compile_predicate(reference)
        return self._predicates[reference]

    def create_conjunction(self, references: Sequence[str]) -> Predicate:
        operands = [self.get_predicate(reference) for reference in references]
        return operands[0] if len(operands) == 1 else _Conjunction(operands)

    def _compile_predicate(self, reference: str) -> Predicate:
        if reference.startswith(NEGATION):
            return _Negation(self.get_predicate(reference.removeprefix(NEGATION)))
        spec = self._specs[reference]
        if spec.all is not None:
            return self.create_conjunction(spec.all)
        if spec.any is not None:
            return _Disjunction([self.get_predicate(operand) for operand in spec.any])
        return _PatternPredicate(spec, self._patterns, self._analyzer)
