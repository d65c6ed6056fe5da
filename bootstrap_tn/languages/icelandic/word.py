"""The morphological analysis of a word, and its record in `frequent.marisa`."""

from os.path import commonprefix
from sys import intern
from typing import Final

_NO_SHARED_PREFIX: Final = -1


class Word:
    """Caches share instances, so they must not be modified. `word_classes.py` lists the string values."""

    def __init__(
        self,
        word_class: str,
        noun_mask: int = 0,
        adjective_mask: int = 0,
        lemma: str = "",
        verb_form: str = "",
        is_definite: bool = False,
    ) -> None:
        self.word_class = word_class
        self.noun_mask = noun_mask  # the forms that it can be as a noun
        self.adjective_mask = adjective_mask  # the forms that it can be as a modifier
        self.lemma = lemma  # as a noun
        self.verb_form = verb_form  # its most likely form as a verb, or "" if it cannot be one
        self.is_definite = is_definite

    def reclassify(self, word_class: str, extra_noun_mask: int = 0) -> Word:
        """Return a copy in another class."""
        noun_mask = self.noun_mask | extra_noun_mask
        return Word(word_class, noun_mask, self.adjective_mask, self.lemma, self.verb_form, self.is_definite)


def encode_word_record(text: str, word: Word) -> str:
    """The lemma is stored as a suffix replacement on `text`, so that many words share one record."""
    lowercase = text.lower()
    prefix_length = len(commonprefix([lowercase, word.lemma]))  # noqa: RUF071 (these are not paths)
    removed_length = len(lowercase) - prefix_length if prefix_length else _NO_SHARED_PREFIX
    fields = [
        removed_length,
        word.lemma[prefix_length:],
        word.word_class,
        word.noun_mask,
        word.adjective_mask,
        word.verb_form,
        int(word.is_definite),
    ]
    return "\t".join(map(str, fields))


def decode_word_record(text: str, record: str) -> Word:
    length_field, lemma, word_class, noun_mask, adjective_mask, verb_form, is_definite = record.split("\t")
    removed_length = int(length_field)
    if removed_length != _NO_SHARED_PREFIX:
        lowercase = text.lower()
        lemma = lowercase[: len(lowercase) - removed_length] + lemma
    return Word(
        intern(word_class), int(noun_mask), int(adjective_mask), lemma, intern(verb_form), is_definite == "1"
    )
