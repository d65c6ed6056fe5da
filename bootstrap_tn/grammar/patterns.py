"""Compiles the grammar's regular expressions, in which `$name` is a pattern, a word list or a word class."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from itertools import groupby
from operator import itemgetter

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.word_lists import WordLists
from bootstrap_tn.text.sentences import SENTENCE_END_LOOKAHEAD

MACRO_PATTERN = re.compile(r"(?<!\\)\$([a-z_]+)")
BUILTIN_PATTERNS = {"after_sentence_end": SENTENCE_END_LOOKAHEAD}
_NEVER_MATCHES = "(?!)"


def _find_common_prefix(first: str, second: str) -> str:
    while not second.startswith(first):
        first = first[:-1]
    return first


def build_alternation(words: Iterable[str]) -> str:
    """Return a regular expression that tries the longest word first. As a trie, it fails fast."""
    distinct_words = sorted(set(words))
    if not distinct_words:
        return _NEVER_MATCHES
    branches = []
    for _, group in groupby(filter(None, distinct_words), key=itemgetter(0)):
        branch_words = list(group)
        if len(branch_words) == 1:
            branches.append(re.escape(branch_words[0]))
            continue
        common = _find_common_prefix(branch_words[0], branch_words[-1])  # they are sorted
        suffixes = [word[len(common) :] for word in branch_words]
        branches.append(f"{re.escape(common)}(?:{build_alternation(suffixes)})")
    if "" in distinct_words:
        branches.append("")
    return "|".join(branches)


class MacroExpander:
    """`format_words` turns the spellings of a word list or word class into a regular expression."""

    def __init__(
        self,
        patterns: Mapping[str, str],
        word_lists: WordLists,
        format_words: Callable[[Collection[str]], str],
    ) -> None:
        self._patterns = patterns
        self._word_lists = word_lists
        self._format_words = format_words
        self._get_expansion = cache(self._expand_name)

    def _expand_name(self, name: str) -> str:
        if name in self._patterns:
            return self.expand_macros(self._patterns[name])
        return f"(?:{self._format_words(self._word_lists.get_spellings(name))})"

    def expand_macros(self, source: str) -> str:
        return MACRO_PATTERN.sub(lambda macro: self._get_expansion(macro[1]), source)


class PatternCompiler:
    def __init__(self, patterns: Mapping[str, str], word_lists: WordLists) -> None:
        self.word_lists = word_lists
        self.expand_macros = MacroExpander(patterns, word_lists, build_alternation).expand_macros
        self.compile_pattern: Callable[[str], re.Pattern[str]] = cache(self._compile_pattern)

    def _compile_pattern(self, source: str) -> re.Pattern[str]:
        try:
            return re.compile(self.expand_macros(source))
        except re.PatternError as error:
            raise InputError(
                f"{self.word_lists.tables.directory}: invalid pattern {source!r} ({error.msg}); "
                "run `bootstrap-tn grammar check` for its location"
            ) from None
