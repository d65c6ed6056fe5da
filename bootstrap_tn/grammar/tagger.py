"""Finds the spans of a text, and generates the candidates of every rule that matches.

Only a whitespace-delimited chunk with a trigger is examined. At each of its atoms, the rules whose prefix
filter passes are tried in order. The first match takes the span, unless its rule `competes`: then later
rules are tried too, and the longest matches pool their candidates.
"""

import heapq
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import Final

from bootstrap_tn.grammar.attributes import create_attributes
from bootstrap_tn.grammar.candidates import CandidateSet, RuleMatch, TagSet
from bootstrap_tn.grammar.conditions import ALWAYS, Conditions, Predicate
from bootstrap_tn.grammar.generation import CandidateGenerator
from bootstrap_tn.grammar.lexicon import Lexicon
from bootstrap_tn.grammar.prefix_filters import PrefixFilters
from bootstrap_tn.grammar.prefixes import ATOM_PATTERN, extract_prefix, get_key_index
from bootstrap_tn.grammar.rules import Rule, Verbalization
from bootstrap_tn.grammar.schema import WHOLE_TEXT, Grammar
from bootstrap_tn.grammar.triggers import Triggers
from bootstrap_tn.grammar.verbalizer import Verbalizer

_MASK: Final = "\x00"  # hides from the rules the text that a lexicon entry has taken
_match_atom: Final = ATOM_PATTERN.match


class TaggerRule:
    def __init__(self, name: str, rule: Rule, predicate: Predicate, prefix_filter: int) -> None:
        self.name = name
        self.rule = rule
        self.predicate = predicate
        self.prefix_filter = prefix_filter
        self.match_first: Callable[[str, int], re.Match[str] | None] = rule.patterns[0].match
        self.later_patterns = rule.patterns[1:]


# A rule and the items of its groups, in a form that can key a cache.
_RuleApplication = tuple[TaggerRule, tuple[tuple[str, str], ...]]


def get_start(match: RuleMatch) -> int:
    return match.start


class SpanTagger:
    def __init__(
        self, grammar: Grammar, verbalizer: Verbalizer, conditions: Conditions, lexicon: Lexicon
    ) -> None:
        self.grammar = grammar
        self.conditions = conditions
        self.lexicon = lexicon
        self.patterns = verbalizer.patterns
        self.word_lists = verbalizer.word_lists
        self._verbalizer = verbalizer
        head_defaults = {
            str(head): create_attributes(spec) for head, spec in grammar.language.head_defaults.items()
        }
        self._generator = CandidateGenerator(self.word_lists.inflection, head_defaults)
        self.prefix_filters = PrefixFilters(grammar, self.word_lists)
        self.rules = [
            TaggerRule(
                name,
                verbalizer.compile_rule(spec),
                conditions.create_conjunction(spec.conditions),
                self.prefix_filters.get_filter(name),
            )
            for name, spec in grammar.rules.items()
        ]
        self._weighted_predicates = {
            name: conditions.get_predicate(reference)
            for name, reference in {ALWAYS: ALWAYS, **grammar.weighted_conditions}.items()
        }
        self._triggers = Triggers(grammar.language.triggers, self.patterns)
        self._get_rules_by_key: Callable[[int], list[TaggerRule]] = cache(self._select_rules_by_key)
        self._get_rules: Callable[[str], list[TaggerRule]] = lru_cache(8192)(self._select_rules)
        self._get_candidates: Callable[..., CandidateSet | None] = lru_cache(2048)(self._generate_candidates)
        self._get_variant_conditions: Callable[[TagSet], list[str]] = cache(self._list_variant_conditions)

    def _select_rules_by_key(self, key_index: int) -> list[TaggerRule]:
        key_bit = 1 << key_index
        return [rule for rule in self.rules if rule.prefix_filter & key_bit]

    def _select_rules(self, prefix: str) -> list[TaggerRule]:
        return self._get_rules_by_key(get_key_index(prefix))

    def _generate_candidates(self, written: str, *applications: _RuleApplication) -> CandidateSet | None:
        verbalizations: list[Verbalization] = []
        rule_names: list[str] = []
        for tagger_rule, group_items in applications:
            groups = dict(group_items)
            groups[WHOLE_TEXT] = written
            # A later rule is more general, and the first verbalization describes the span.
            verbalizations = self._verbalizer.apply_rule(tagger_rule.rule, groups) + verbalizations
            rule_names.append(tagger_rule.name)
        return self._generator.generate_candidates(verbalizations, rule_names)

    def match_rules(self, text: str, start: int, rules: list[TaggerRule]) -> RuleMatch | None:
        """Return the span that `rules` give at `start`, if any."""
        applications: list[_RuleApplication] = []
        longest_end = start
        candidates: CandidateSet | None = None
        for tagger_rule in rules:
            if (match := tagger_rule.match_first(text, start)) is None:
                continue
            groups = match.groupdict("")
            for pattern in tagger_rule.later_patterns:
                if (match := pattern.match(text, match.end())) is None:
                    break
                groups.update(match.groupdict(""))
            if match is None or not tagger_rule.predicate.matches(text, start, end := match.end()):
                continue
            application = (tagger_rule, tuple(groups.items()))
            if (rule_candidates := self._get_candidates(text[start:end], application)) is None:
                continue
            if end > longest_end:
                applications = [application]
                longest_end = end
                candidates = rule_candidates
            elif end == longest_end and applications:
                applications.append(application)
                candidates = self._get_candidates(text[start:end], *applications)
            if not tagger_rule.rule.competes:
                break
        return None if candidates is None else self._create_match(text, start, longest_end, candidates)

    def _create_match(self, text: str, start: int, end: int, candidates: CandidateSet) -> RuleMatch:
        condition = candidates.keep_period_if
        if (
            condition
            and text[end - 1] == "."
            and self.conditions.get_predicate(condition).matches(text, start, end)
        ):
            end -= 1
        return RuleMatch(start, end, candidates)

    def _scan_text(self, text: str) -> Iterator[RuleMatch]:
        position = 0
        for trigger_offset in self._triggers.find_offsets(text):
            if trigger_offset < position:
                continue
            position = text.rfind(" ", position, trigger_offset) + 1 or position
            while (atom := _match_atom(text, position)) is not None:
                start = position
                position = atom.end()
                match = self.match_rules(text, start, self._get_rules(extract_prefix(text, start, position)))
                if match is not None:
                    yield match
                    position = match.end
            position += 1

    def find_spans(self, text: str) -> Iterator[RuleMatch]:
        """Yield the spans of one cleaned segment in order. Lexicon entries take precedence over rules."""
        if not (entry_matches := self.lexicon.find_entries(text)):
            return self._scan_text(text)
        masked_parts: list[str] = []
        matches: list[RuleMatch] = []
        position = 0
        for start, end, row in entry_matches:
            masked_parts += [text[position:start], _MASK * (end - start)]
            position = end
            verbalization = self.word_lists.verbalize_row(row, row["spoken"])
            if (candidates := self._generator.generate_candidates([verbalization], [])) is not None:
                matches.append(self._create_match(text, start, end, candidates))
        masked_text = "".join(masked_parts) + text[position:]
        return iter(heapq.merge(matches, self._scan_text(masked_text), key=get_start))

    def may_start_span(self, words: str) -> bool:
        """Return whether a span could start in `words`, whatever follows them."""
        return self._triggers.has_trigger(words + " ") or "-" in words or self.lexicon.may_start_entry(words)

    def _list_variant_conditions(self, tag_set: TagSet) -> list[str]:
        variants = {tag.variant for tag in tag_set.tags if tag.variant}
        return sorted(
            {name for variant in variants for name in [ALWAYS, *self.grammar.variants.get(variant, ())]}
        )

    def get_active_conditions(self, text: str, match: RuleMatch) -> tuple[str, ...]:
        """Return the conditions that are true of the span, among those that weight its variants."""
        names = self._get_variant_conditions(match.candidates.tag_set)
        return tuple(
            [name for name in names if self._weighted_predicates[name].matches(text, match.start, match.end)]
        )

    def get_say_as_candidates(self, text: str, interpret_as: str, style: str) -> CandidateSet | None:
        """Return the candidates of an SSML `say-as` element, or None if `text` is not of its type."""
        subrules = self.grammar.language.say_as
        date_order = "".join(dict.fromkeys(filter(str.isalpha, style)))  # yyyy-mm-dd is ymd
        subrule = subrules.get(f"{interpret_as} {date_order}") or subrules.get(interpret_as)
        if not subrule:
            return None
        aliases = self.word_lists.inflection.value_aliases
        requested_values = [aliases[word] for word in re.findall(r"[^\W_]+", style) if word in aliases]
        requested_features = {requested.feature: requested.value for requested in requested_values}
        verbalizations = []
        for verbalization in self._verbalizer.apply_transform(subrule, [text]):
            attributes = verbalization.attributes
            if attributes.inflects and requested_features:
                attributes = replace(attributes, features={**attributes.features, **requested_features})
            verbalizations.append(Verbalization(verbalization.template, attributes))
        return self._generator.generate_candidates(verbalizations, [])
