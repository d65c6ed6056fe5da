"""The morphological analyzer interface, and an analyzer that knows only the paradigm tables."""

from collections.abc import Collection
from typing import Final, NamedTuple, Protocol

from bootstrap_tn.morphology.inflection import Inflection

NOUN: Final = "noun"
ADJECTIVE: Final = "adjective"


class LexicalEntry(NamedTuple):
    part_of_speech: str = ""  # NOUN or ADJECTIVE if that is unambiguous, and otherwise ""
    lemma: str = ""
    form_mask: int = 0  # one bit for each of `Inflection.forms` that the word can be
    features: tuple[str, ...] = ()  # further inputs to the network


class MorphologicalAnalyzer(Protocol):
    def look_up_word(self, word: str) -> LexicalEntry: ...

    def get_lemma(self, word: str) -> str: ...

    def has_word_class(self, word: str, word_classes: str) -> bool:
        """Return whether `word` is in any of the space-separated `word_classes`."""

    def get_word_class_names(self) -> Collection[str]:
        """Return the classes that `has_word_class` recognizes, for validating a grammar's conditions."""


class TableAnalyzer:
    """Analyzes the word forms in a language's paradigm tables."""

    def __init__(self, inflection: Inflection) -> None:
        self._entries: dict[str, LexicalEntry] = {}
        for lemma, paradigm in inflection.paradigms.items():
            part_of_speech = NOUN if inflection.get_inherent_features(lemma) else ADJECTIVE
            for form, word in paradigm.items():
                earlier_mask = self._entries.get(word, LexicalEntry()).form_mask
                form_mask = earlier_mask | 1 << inflection.forms.index(form)
                self._entries[word] = LexicalEntry(
                    part_of_speech, lemma, form_mask, (f"forms:{form_mask:x}",)
                )

    def look_up_word(self, word: str) -> LexicalEntry:
        return self._entries.get(word.lower(), LexicalEntry())

    def get_lemma(self, word: str) -> str:
        return self.look_up_word(word).lemma

    def has_word_class(self, word: str, word_classes: str) -> bool:
        return self.look_up_word(word).part_of_speech in word_classes.split()

    def get_word_class_names(self) -> Collection[str]:
        return (NOUN, ADJECTIVE)
