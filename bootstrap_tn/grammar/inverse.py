"""The inverse grammar, which finds the ways to write a sequence of spoken words.

Its rules, in `inverse.toml`, run backwards through the same transducers and word lists as the forward ones.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Final

from bootstrap_tn.grammar.conditions import Predicate
from bootstrap_tn.grammar.loader import NEXT_WORD_GROUP, SPOKEN_GROUP
from bootstrap_tn.grammar.rules import CompilePattern, Groups
from bootstrap_tn.grammar.schema import InverseAlternativeSpec, InverseGrammarSpec, InverseRuleSpec
from bootstrap_tn.grammar.speech import SpokenForms, Words
from bootstrap_tn.grammar.tagger import SpanTagger
from bootstrap_tn.grammar.templates import Placeholder, parse_template

_TOKEN_PATTERN: Final = re.compile(r"[^\W\d_][\w\u0300-\u036f]*+|\S|\n")  # a comma is a word too
_MAX_LISTED_WORDS: Final = 4

# A written form, and the index after the last word that it covers.
Parse = tuple[str, int]


class _LiteralWord:
    """A word of a `say` template: `a|b` is either word, and a final `?` makes it optional."""

    def __init__(self, source: str) -> None:
        self.is_optional = source.endswith("?")
        self.choices = source.removesuffix("?").split("|")


class InverseTemplate:
    def __init__(
        self, spec: InverseAlternativeSpec | InverseRuleSpec, compile_pattern: CompilePattern
    ) -> None:
        self.spoken_parts: list[_LiteralWord | Placeholder] = []
        for part in parse_template(spec.say):
            if isinstance(part, str):
                self.spoken_parts += [_LiteralWord(word) for word in part.split()]
            else:
                self.spoken_parts.append(part)
        self._written_parts = parse_template(spec.write)
        self._group_patterns = [(group, compile_pattern(source)) for group, source in spec.where.items()]

    def is_applicable(self, groups: Groups) -> bool:
        return all(pattern.fullmatch(groups[group]) for group, pattern in self._group_patterns)

    def format_written(self, groups: Groups) -> str:
        texts = []
        for part in self._written_parts:
            if isinstance(part, str):
                texts.append(part)
            elif part.transforms:
                texts.append(f"{int(groups[part.groups[0]]):,}".replace(",", "."))
            else:
                texts.append(groups[part.groups[0]])
        return "".join(texts)


class InverseRule:
    def __init__(self, name: str, spec: InverseRuleSpec, tagger: SpanTagger) -> None:
        self.name = name
        self.spec = spec
        self.template = InverseTemplate(spec, tagger.patterns.compile_pattern)
        self.predicate: Predicate = tagger.conditions.create_conjunction(spec.conditions)


class InverseGrammar:
    def __init__(self, spec: InverseGrammarSpec, tagger: SpanTagger, speech: SpokenForms) -> None:
        self.settings = spec.settings
        self.speech = speech
        self.first_words = {*speech.number_words, *spec.settings.first_words}
        self._word_lists = tagger.word_lists
        self.rules = [InverseRule(name, rule, tagger) for name, rule in spec.rules.items()]
        self.subrules = {
            name: [
                InverseTemplate(alternative, tagger.patterns.compile_pattern)
                for alternative in subrule.alternatives
            ]
            for name, subrule in spec.subrules.items()
        }
        self.get_inverted_list: Callable[[str], dict[Words, str]] = cache(self._invert_word_list)

    def tokenize(self, text: str) -> tuple[list[re.Match[str]], list[str]]:
        """Return the tokens of `text`, and each one's standard lower-case spelling."""
        tokens = list(_TOKEN_PATTERN.finditer(text))
        standardize_word = self.speech.standardize_word
        return tokens, [standardize_word(unicodedata.normalize("NFC", token[0]).lower()) for token in tokens]

    def _invert_word_list(self, name: str) -> dict[Words, str]:
        """Map each form of each reading to its first spelling."""
        inflection = self.speech.inflection
        spellings: dict[Words, str] = {}
        for spelling, entries in self._word_lists.get_entries(name).items():
            readings = [inflection.fill_slots(entries[0].spoken, form) for form in inflection.forms]
            for reading in dict.fromkeys(readings):
                spellings.setdefault(self.speech.split_words(reading), spelling)
        return spellings


class InverseParser:
    """A memoizing top-down parser of one sequence of standardized words."""

    def __init__(self, grammar: InverseGrammar, words: Sequence[str]) -> None:
        self._grammar = grammar
        self._words = words
        self._parses: dict[tuple[str, int], list[Parse]] = {}

    def _invert_transform(self, name: str, start: int) -> list[Parse]:
        grammar = self._grammar
        if (alternatives := grammar.subrules.get(name)) is not None:
            return [parse for template in alternatives for parse in self.parse_template(template, start)]
        if name in grammar.speech.number_verbalizer.transducers:
            return grammar.speech.parse_numbers_at(self._words, start, name)
        spellings = grammar.get_inverted_list(name)
        ends = range(min(len(self._words), start + _MAX_LISTED_WORDS), start, -1)
        return [(spelling, end) for end in ends if (spelling := spellings.get(tuple(self._words[start:end])))]

    def _get_parses(self, name: str, start: int) -> list[Parse]:
        if (parses := self._parses.get((name, start))) is None:
            parses = self._parses[name, start] = self._invert_transform(name, start)
        return parses

    def _match_parts(
        self, parts: list[_LiteralWord | Placeholder], start: int, groups: Groups
    ) -> Iterator[tuple[Groups, int]]:
        if not parts:
            yield groups, start
            return
        part = parts[0]
        has_word = start < len(self._words)
        if isinstance(part, Placeholder):
            if has_word:
                for written, end in self._get_parses(part.transforms[0], start):
                    yield from self._match_parts(parts[1:], end, groups | {part.groups[0]: written})
        elif has_word and self._words[start] in part.choices:
            yield from self._match_parts(parts[1:], start + 1, groups)
        elif part.is_optional:
            yield from self._match_parts(parts[1:], start, groups)

    def parse_template(self, template: InverseTemplate, start: int) -> Iterator[Parse]:
        for groups, end in self._match_parts(template.spoken_parts, start, {}):
            groups[SPOKEN_GROUP] = " ".join(self._words[start:end])
            groups[NEXT_WORD_GROUP] = self._words[end] if end < len(self._words) else ""
            if template.is_applicable(groups):
                yield template.format_written(groups), end
