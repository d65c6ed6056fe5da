"""Derives from a regular expression the prefix keys at which it could match.

The expression is run on all keys at once. A state is an integer with one bit for each pair of a position
and a key. Lookbehinds, negative lookaheads and anchors are taken to succeed, so no match is excluded.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from bootstrap_tn.grammar import prefixes
from bootstrap_tn.grammar.prefixes import DIGIT, FOLLOWING_LENGTH, LOWER, SYMBOLS, UPPER, classify_character

# The standard library has no public parser of regular expressions.
_regex_parser = import_module("re._parser")

type Node = tuple[Any, Any]  # an opcode and its argument

_CATEGORY_PATTERNS = {
    f"CATEGORY_{name}": re.compile("\\" + letter)
    for name, letter in {
        "DIGIT": "d", "NOT_DIGIT": "D", "SPACE": "s", "NOT_SPACE": "S", "WORD": "w", "NOT_WORD": "W"
    }.items()
}  # fmt: skip
# Latin-1, and one character of each class from beyond it.
_SAMPLE_CHARACTERS = [*map(chr, range(256)), *"Ωω٣→\u2003", *prefixes.ENCLOSING_MARKS]


class _Transitions:
    """For each symbol, the state bits that advance one position on it, and those that stay."""

    def __init__(self) -> None:
        key_indexes = prefixes.get_key_indexes()
        self.key_count = len(key_indexes)
        self.position_count = max(map(len, key_indexes)) + 1
        self.all_keys = (1 << self.key_count) - 1
        self.advancing = dict.fromkeys(SYMBOLS, 0)
        self.staying = dict.fromkeys(SYMBOLS, 0)
        self.exhausted = 0  # past the end of a key, where anything can follow
        for key, index in key_indexes.items():
            self._add_key(key, index)

    def _add_key(self, key: str, index: int) -> None:
        bits = [1 << (position * self.key_count + index) for position in range(len(key) + 1)]
        for symbol, bit in zip(key, bits):
            self.advancing[symbol] |= bit
        self.exhausted |= bits[-1]
        # A run of the maximum length represents any longer one.
        run_length = len(key) - FOLLOWING_LENGTH
        if key[0] == DIGIT and run_length == prefixes.MAX_DIGIT_RUN:
            self.staying[DIGIT] |= bits[run_length]
        elif key[0] in (UPPER, LOWER) and run_length == prefixes.MAX_LETTER_RUN:
            self.staying[UPPER] |= bits[run_length]
            self.staying[LOWER] |= bits[run_length]

    def consume_symbols(self, state: int, symbols: Iterable[str]) -> int:
        result = state & self.exhausted
        for symbol in symbols:
            result |= (state & self.advancing[symbol]) << self.key_count | state & self.staying[symbol]
        return result

    def get_keys(self, state: int) -> int:
        """Return the keys that have a bit at any position."""
        keys = 0
        while state:
            keys |= state & self.all_keys
            state >>= self.key_count
        return keys


_get_transitions = cache(_Transitions)


def _is_member(character: str, item: Node) -> bool:
    opcode, argument = item
    if opcode.name == "CATEGORY":
        return _CATEGORY_PATTERNS[argument.name].match(character) is not None
    low, high = argument if opcode.name == "RANGE" else (argument, argument)
    return bool(low <= ord(character) <= high)


@cache
def _get_set_symbols(items: tuple[Node, ...], is_negated: bool) -> frozenset[str]:
    """Return the symbols of the characters that a character set can match."""
    characters = list(_SAMPLE_CHARACTERS)
    for opcode, argument in items:
        if opcode.name == "LITERAL":
            characters.append(chr(argument))
        elif opcode.name == "RANGE":
            characters += map(chr, range(argument[0], argument[1] + 1))
    members = [char for char in characters if any(_is_member(char, item) for item in items) != is_negated]
    return frozenset(map(classify_character, members))


def _get_symbols(node: Node, ignores_case: bool) -> Iterable[str]:
    opcode, argument = node
    symbols: frozenset[str]
    if opcode.name == "LITERAL":
        symbols = frozenset(classify_character(chr(argument)))
    elif opcode.name == "IN":
        is_negated = argument[0][0].name == "NEGATE"
        symbols = _get_set_symbols(tuple(argument[1:] if is_negated else argument), is_negated)
    else:
        return SYMBOLS
    return symbols | {UPPER, LOWER} if ignores_case and symbols & {UPPER, LOWER} else symbols


def _run_repeat(state: int, body: list[Node], min_count: int, max_count: int, ignores_case: bool) -> int:
    result = state if min_count == 0 else 0
    for count in range(1, max_count + 1):
        state = _run_nodes(state, body, ignores_case)
        if count >= min_count:
            if result | state == result:
                break
            result |= state
    return result


def _run_lookahead(state: int, body: list[Node], ignores_case: bool) -> int:
    transitions = _get_transitions()
    result = 0
    for position in range(transitions.position_count):
        shift = position * transitions.key_count
        if state_at_position := state & transitions.all_keys << shift:
            result |= transitions.get_keys(_run_nodes(state_at_position, body, ignores_case)) << shift
    return result


def _run_node(state: int, node: Node, ignores_case: bool) -> int:
    opcode, argument = node
    match opcode.name:
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return _get_transitions().consume_symbols(state, _get_symbols(node, ignores_case))
        case "BRANCH" | "GROUPREF_EXISTS":
            branches = argument[1] if opcode.name == "BRANCH" else argument[1:]
            result = 0
            for branch in branches:
                result |= _run_nodes(state, branch or [], ignores_case)
            return result
        case "SUBPATTERN":
            _, added_flags, _, body = argument
            return _run_nodes(state, body, ignores_case or bool(added_flags & re.IGNORECASE))
        case "ATOMIC_GROUP":
            return _run_nodes(state, argument, ignores_case)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            min_count, max_count, body = argument
            return _run_repeat(state, body, min_count, max_count, ignores_case)
        case "ASSERT":
            direction, body = argument
            return _run_lookahead(state, body, ignores_case) if direction > 0 else state
        case "ASSERT_NOT" | "AT" | "FAILURE":
            return state
        case _:  # such as a backreference, which can match any text
            return _run_nodes(state, _regex_parser.parse(".*"), ignores_case)


def _run_nodes(state: int, nodes: Iterable[Node], ignores_case: bool) -> int:
    exhausted = _get_transitions().exhausted
    for node in nodes:
        if state & exhausted == state:
            break
        state = _run_node(state, node, ignores_case)
    return state


def derive_prefix_filter(sources: Iterable[str]) -> int:
    """Return a bit for each key at which the regular expressions could match one after another."""
    transitions = _get_transitions()
    state = transitions.all_keys
    for source in sources:
        tree = _regex_parser.parse(source)
        state = _run_nodes(state, tree, bool(tree.state.flags & re.IGNORECASE))
    return transitions.get_keys(state)
