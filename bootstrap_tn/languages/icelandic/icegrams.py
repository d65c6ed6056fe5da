"""Weak labels from the spelled-out numbers in icegrams, the trigram counts of the Gigaword Corpus."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any

from bootstrap_tn.grammar.candidates import SpanFeatures, Tag
from bootstrap_tn.grammar.speech import NumberWord
from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY, Tokenizer
from bootstrap_tn.languages.features import Observation
from bootstrap_tn.languages.icelandic import forms, phrase_types
from bootstrap_tn.languages.icelandic.agreement import ORDINAL_USE
from bootstrap_tn.languages.icelandic.context import extract_context
from bootstrap_tn.languages.icelandic.parser import ORDINAL_TRANSDUCER, UNOBSERVED_TOKEN, ShallowParser
from bootstrap_tn.morphology.features import get_feature_bundle

_TEXT_BY_PLACEHOLDER = {"[ORDINAL]": "0.", "": SENTENCE_BOUNDARY}
_NUMBER_TEXT = "0"  # for any other placeholder in square brackets
_MIN_WORD_COUNT = 20
_ALL_SUCCESSORS = 10**9
_MAX_INFLECTED_CARDINAL = 4

_CARDINAL_FEATURES = SpanFeatures(phrase_types.COUNT)
_ORDINAL_FEATURES = SpanFeatures(phrase_types.ORDINAL, phrase_types.ORDINAL_SHAPE)


def get_icegrams_version() -> str:
    from importlib.metadata import version  # slow to import, and only training needs it

    return f"icegrams-{version('icegrams-data')}"


def _load_icegrams() -> Any:
    from icegrams import Ngrams  # installed only with the `train` extra

    return Ngrams()


def _iterate_vocabulary(ngrams: Any, start: int = 0, step: int = 1) -> Iterator[str]:
    with suppress(IndexError):
        yield from map(ngrams.ngrams.id_to_word, count(start, step))


def list_frequent_words(word_count: int) -> list[str]:
    ngrams = _load_icegrams()
    return heapq.nlargest(word_count, filter(str.isalpha, _iterate_vocabulary(ngrams)), key=ngrams.freq)


def read_trigrams(
    words: Collection[str], shard_index: int, shard_count: int
) -> Iterator[tuple[Sequence[str], int]]:
    """Yield one shard of the trigrams that contain any of `words`, with their counts.

    icegrams indexes only successors, so finding a word's predecessors takes a full pass.
    """
    ngrams = _load_icegrams()
    targets = {*words, *map(str.capitalize, words)}
    for first in _iterate_vocabulary(ngrams, shard_index, shard_count):
        if ngrams.freq(first) < _MIN_WORD_COUNT:
            continue
        for second, _ in ngrams.succ(_ALL_SUCCESSORS, first):
            for third, _ in ngrams.succ(_ALL_SUCCESSORS, first, second):
                if first in targets or second in targets or third in targets:
                    yield (first, second, third), ngrams.freq(first, second, third)


def _replace_placeholder(word: str) -> str:
    if word in _TEXT_BY_PLACEHOLDER:
        return _TEXT_BY_PLACEHOLDER[word]
    return _NUMBER_TEXT if word.startswith("[") and len(word) > len("[]") else word


@cache
def _list_possible_tags(number_word: NumberWord) -> tuple[Tag, ...]:
    """Return a tag for each form that the spelling allows. An ordinal has no genitive of measure."""
    is_ordinal = number_word.transducer == ORDINAL_TRANSDUCER
    form_mask = number_word.form_mask
    if not is_ordinal:
        form_mask &= forms.SINGULAR_MASK if number_word.value == 1 else forms.PLURAL_MASK
    use = ORDINAL_USE if is_ordinal else phrase_types.COUNT
    return tuple(
        Tag(semiotic_class="", use=use, features=get_feature_bundle(forms.FEATURE_NAMES, form), variant="")
        for form, bit in forms.FORM_BITS.items()
        if bit & form_mask and not (is_ordinal and forms.GENITIVE_OF_MEASURE in form)
    )


def observe_ngram(parser: ShallowParser, tokenizer: Tokenizer, words: Sequence[str]) -> Iterator[Observation]:
    """Yield an observation for each number word in `words` whose form is informative."""
    chunks = [_replace_placeholder(word) for word in words]
    for i, word in enumerate(words):
        number_word = parser.small_number_words.get(word.lower())
        if number_word is None:
            continue
        left = tokenizer.tokenize(chunks[:i])[::-1]
        right = tokenizer.tokenize(chunks[i + 1 :])
        is_ordinal = number_word.transducer == ORDINAL_TRANSDUCER
        span_features = _ORDINAL_FEATURES if is_ordinal else _CARDINAL_FEATURES
        context = extract_context(parser, span_features, left, right, UNOBSERVED_TOKEN)
        tags = _list_possible_tags(number_word)
        if context.constraint is not None:
            tags = context.constraint.filter_tags(tags)
        elif word.lower() in parser.word_lists["homograph"]:
            continue  # with no agreeing noun, it is probably not a number
        elif (
            right
            and phrase_types.COUNT in context.weight_groups
            and number_word.value > _MAX_INFLECTED_CARDINAL
        ):
            continue  # neither the cardinal nor its head shows a form
        if tags:
            yield Observation(context, tags)
