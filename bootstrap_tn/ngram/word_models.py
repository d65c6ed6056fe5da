"""Word n-gram models from sentences that are encoded as word IDs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bootstrap_tn.ngram.witten_bell import (
    END_WORD,
    START_WORD,
    UNKNOWN_WORD,
    NgramArray,
    NgramModel,
    count_once,
    estimate_witten_bell,
)

RESERVED_WORDS = (UNKNOWN_WORD, START_WORD, END_WORD)
UNKNOWN_ID, START_ID, END_ID = range(len(RESERVED_WORDS))

type WordIds = NDArray[np.int32]  # concatenated sentences, each from START_ID to END_ID


class Vocabulary(dict[str, int]):
    """Maps words to IDs. Indexing with a new word assigns it the next ID."""

    def __init__(self) -> None:
        super().__init__({word: word_id for word_id, word in enumerate(RESERVED_WORDS)})

    def __missing__(self, word: str) -> int:
        return self.setdefault(word, len(self))


def extract_ngrams(word_ids: WordIds, order: int) -> list[NgramArray]:
    """Return each predicted word with its history; element `n - 1` holds the n-grams.

    An n-gram is shorter than `order` only at the start of a sentence.
    """
    indexes = np.arange(len(word_ids), dtype=np.int32)
    is_start = word_ids == START_ID
    sentence_starts = np.maximum.accumulate(np.where(is_start, indexes, 0))
    ngram_lengths = np.minimum(order, 1 + indexes - sentence_starts)
    ngrams_by_length = []
    for length in range(1, order + 1):
        last_indexes = indexes[(ngram_lengths == length) & ~is_start]
        columns = [word_ids[last_indexes - distance] for distance in reversed(range(length))]
        ngrams_by_length.append(np.stack(columns, axis=1))
    return ngrams_by_length


def estimate_word_model(vocabulary: Sequence[str], word_ids: WordIds, order: int) -> NgramModel:
    """Estimate a Witten-Bell model. `vocabulary` must start with `RESERVED_WORDS`."""
    events = [count_once(ngrams) for ngrams in extract_ngrams(word_ids, order)]
    is_predicted = np.arange(len(vocabulary)) != START_ID
    return estimate_witten_bell(vocabulary, is_predicted, events)
