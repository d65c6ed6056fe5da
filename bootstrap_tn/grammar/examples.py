"""Runs the examples that stand beside each rule, such as `Hún gaf {2|tveimur} hestum hey`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bootstrap_tn.grammar.inverse import InverseGrammar, InverseParser, InverseRule
from bootstrap_tn.grammar.tagger import SpanTagger, TaggerRule

UNCHANGED = "*"  # the output of an inverse rule that keeps its words
_SPAN_PATTERN = re.compile(r"\{([^{}|]+)\|([^{}]*)\}")
_MAX_SHOWN_READINGS = 8


class ExampleSpan(NamedTuple):
    start: int
    end: int
    expected: str


class Example(NamedTuple):
    text: str
    spans: list[ExampleSpan]


def parse_example(source: str) -> Example:
    text = ""
    spans = []
    position = 0
    for match in _SPAN_PATTERN.finditer(source):
        text += source[position : match.start()]
        spans.append(ExampleSpan(len(text), len(text) + len(match[1]), match[2]))
        text += match[1]
        position = match.end()
    return Example(text + source[position:], spans)


def _describe_outputs(outputs: list[str], expected: str) -> str:
    shown = ", ".join(map(repr, list(dict.fromkeys(outputs))[:_MAX_SHOWN_READINGS]))
    return f"the rule does not generate {expected!r}; it gives {shown or 'nothing'}"


def find_example_failures(tagger: SpanTagger, rule: TaggerRule, example: Example) -> Iterator[str]:
    """Among all the rules, `rule` must take part in each marked span, and must generate its reading."""
    matches = {(match.start, match.end): match for match in tagger.find_spans(example.text)}
    for start, end, expected in example.spans:
        written = example.text[start:end]
        isolated_match = tagger.match_rules(example.text, start, [rule])
        if isolated_match is None or isolated_match.end != end:
            yield f"the rule does not match exactly {written!r}"
        elif expected not in isolated_match.candidates.readings:
            yield _describe_outputs(isolated_match.candidates.readings, expected)
        elif (start, end) not in matches or rule.name not in matches[start, end].candidates.rule_names:
            overlapping = [match for match in matches.values() if match.start < end and start < match.end]
            if names := [name for match in overlapping for name in match.candidates.rule_names]:
                yield f"{written!r} is taken by {', '.join(names)}"
            else:
                yield f"{written!r} has no trigger; add one under [triggers] in language.toml"


def find_inverse_example_failures(
    grammar: InverseGrammar, rule: InverseRule, example: Example
) -> Iterator[str]:
    """`rule` must parse each marked span in its context, and must write it as expected."""
    tokens, words = grammar.tokenize(example.text)
    parser = InverseParser(grammar, words)
    for start, end, expected in example.spans:
        indexes = [
            index for index, token in enumerate(tokens) if start <= token.start() and token.end() <= end
        ]
        if not indexes or words[indexes[0]] not in grammar.first_words:
            yield f"{example.text[start:end]!r} must start with a number word or one of `first_words`"
            continue
        outputs = [
            written or UNCHANGED
            for written, end_index in parser.parse_template(rule.template, indexes[0])
            if end_index == indexes[-1] + 1 and rule.predicate.matches(example.text, start, end)
        ]
        if expected not in outputs:
            yield _describe_outputs(outputs, expected)
