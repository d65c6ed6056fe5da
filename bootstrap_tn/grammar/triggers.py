"""Finds the offsets near which a span could start. Most words have none, so this decides the speed."""

import re
from collections.abc import Iterator
from typing import Final

from bootstrap_tn.grammar.patterns import PatternCompiler
from bootstrap_tn.grammar.schema import TriggerSpec

_LATIN_CHARACTERS: Final = [chr(code) for code in range(256)]
_WORD_BYTES: Final = bytes(
    [ord(char if char.isalnum() or char == "." else " ") for char in _LATIN_CHARACTERS]
)
_WINDOW_SIZE: Final = 4096  # characters that are split into words at once


def _encode_words(text: str) -> bytes:
    """Return one byte for each character, with a space for all but Latin-1 alphanumerics and periods."""
    return text.encode("latin-1", "replace").translate(_WORD_BYTES)


def _split_words(encoded: bytes) -> list[bytes]:
    """A word keeps the period that follows it."""
    return encoded.replace(b".", b". ").split()


def _compile_character_triggers(triggers: dict[str, str], patterns: PatternCompiler) -> re.Pattern[str]:
    # `re` searches fastest for a pattern that starts with one set that lists only Latin-1 characters.
    any_trigger = patterns.compile_pattern(f"[{''.join(triggers)}]")
    ordinary_characters = re.escape(
        "".join([char for char in _LATIN_CHARACTERS if not any_trigger.match(char)])
    )
    branches = "|".join([f"(?<=[{characters}])(?={following})" for characters, following in triggers.items()])
    return patterns.compile_pattern(f"[^{ordinary_characters}](?:{branches})")


class Triggers:
    """A trigger is a character with a given continuation, or the first word of a listed spelling."""

    def __init__(self, spec: TriggerSpec, patterns: PatternCompiler) -> None:
        spellings = [
            spelling for name in spec.word_lists for spelling in patterns.word_lists.get_entries(name)
        ]
        # The word search cannot see letters beyond Latin-1, so those are character triggers.
        non_latin_letters = {
            char: "" for char in "".join(spellings) if ord(char) >= len(_LATIN_CHARACTERS) and char.isalpha()
        }
        self._character_pattern = _compile_character_triggers(spec.characters | non_latin_letters, patterns)
        self._words: set[bytes] = set()
        for spelling in spellings:
            if not self._character_pattern.search(spelling.partition(".")[0] + " "):
                for first_word in _split_words(_encode_words(spelling))[:1]:
                    self._words.update([first_word, first_word + b"."])

    def _find_word_offsets(self, text: str) -> list[int]:
        offsets: list[int] = []
        window_start = 0
        while window_start < len(text):
            window_end = text.find(" ", window_start + _WINDOW_SIZE) + 1 or len(text)
            encoded = _encode_words(text[window_start:window_end])
            words = _split_words(encoded)
            if not self._words.isdisjoint(words):
                word_end = 0
                for word in words:
                    word_end = encoded.index(word, word_end) + len(word)
                    if word in self._words:
                        offsets.append(window_start + word_end - len(word))
            window_start = window_end
        return offsets

    def has_trigger(self, text: str) -> bool:
        return self._character_pattern.search(text) is not None or bool(self._find_word_offsets(text))

    def find_offsets(self, text: str) -> Iterator[int]:
        """Yield the offsets of all triggers in ascending order."""
        word_offsets = self._find_word_offsets(text)[::-1]
        for match in self._character_pattern.finditer(text):
            offset = match.start()
            while word_offsets and word_offsets[-1] < offset:
                yield word_offsets.pop()
            yield offset
        while word_offsets:
            yield word_offsets.pop()
