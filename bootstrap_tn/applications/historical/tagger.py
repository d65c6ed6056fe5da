"""The character tagger of Bollmann and Søgaard (COLING 2016).

A stacked bi-LSTM labels each character of a historical word with the modern string that replaces it.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import batched
from operator import itemgetter
from pathlib import Path
from typing import Self

import numpy as np

from bootstrap_tn.model import layers
from bootstrap_tn.model.layers import Array, ArrayBackend, Weights
from bootstrap_tn.model.network import read_weights, write_weights

WORD_START = "\2"  # precedes each word; its label holds the characters inserted before the first
COPY = "\1"  # in a label, represents the input character
PADDING_ID, UNKNOWN_CHARACTER_ID = RESERVED_IDS = range(2)
# Padding depends on the word alone, so that its scores do not depend on the rest of the batch.
PADDED_LENGTHS = (6, 10, 16, 40)
LAYER_COUNT = 2
EMBEDDING_WEIGHTS = "embedding"
SHARED_OUTPUT_LAYER = "output"
TEXT_OUTPUT_WEIGHTS = "texts"  # one output matrix for each training text

_BATCH_SIZE = 256
_BEAM_WIDTH = 16
_MAX_LABELS_PER_CHARACTER = 4
_MIN_LABEL_LOG_PROBABILITY = -7.0

type Hypotheses = dict[str, float]  # modern spellings and their log probabilities


def get_padded_length(word: str) -> int | None:
    """Return the shortest length that fits `WORD_START`, `word` and some padding, or None if none does."""
    return next((length for length in PADDED_LENGTHS if len(word) + 1 < length), None)


def get_lstm_names(layer_index: int) -> tuple[str, str]:
    """Return the weight names of a layer's forward and backward LSTMs."""
    return f"forward{layer_index}", f"backward{layer_index}"


def compute_label_logits(backend: ArrayBackend, weights: Weights, vectors: Array, text_index: Array) -> Array:
    """Map character embeddings (word, character, dimension) to logits (word, character, label).

    `text_index` selects the text-specific part of the output layer, for the batch or for each word.
    """
    for layer_index in range(LAYER_COUNT):
        forward_name, backward_name = get_lstm_names(layer_index)
        forward_states = layers.apply_lstm(backend, weights, forward_name, vectors)
        backward_states = layers.apply_lstm(backend, weights, backward_name, vectors[:, ::-1])[:, ::-1]
        vectors = backend.xp.concatenate([forward_states, backward_states], axis=-1)
    shared_logits = layers.apply_dense(weights, SHARED_OUTPUT_LAYER, vectors)
    return shared_logits + vectors @ weights[TEXT_OUTPUT_WEIGHTS][text_index]


class CharacterTagger:
    def __init__(self, weights: Weights, characters: Sequence[str], labels: Sequence[str]) -> None:
        self.weights = weights
        self.characters = characters
        self.labels = labels
        self._character_ids = {character: i for i, character in enumerate(characters, len(RESERVED_IDS))}

    @classmethod
    def read(cls, path: Path) -> Self:
        weights, metadata = read_weights(path)
        return cls(weights, characters=metadata["letters"], labels=metadata["labels"])

    def write(self, path: Path) -> None:
        write_weights(path, self.weights, {"letters": self.characters, "labels": self.labels})

    def encode_words(self, words: Iterable[str], padded_length: int) -> Array:
        rows = []
        for word in words:
            ids = [
                self._character_ids.get(character, UNKNOWN_CHARACTER_ID) for character in WORD_START + word
            ]
            rows.append(ids + [PADDING_ID] * (padded_length - len(ids)))
        return np.array(rows, np.int32)

    def predict_spellings(self, words: Iterable[str], text_index: int = 0) -> dict[str, Hypotheses]:
        """Return the n-best modern spellings of each distinct word. One too long to pad has none."""
        hypotheses: dict[str, Hypotheses] = {}
        words_by_length: dict[int, list[str]] = {}
        for word in dict.fromkeys(words):
            if padded_length := get_padded_length(word):
                words_by_length.setdefault(padded_length, []).append(word)
            else:
                hypotheses[word] = {}
        for padded_length, bucket in words_by_length.items():
            for batch in batched(bucket, _BATCH_SIZE, strict=False):
                hypotheses |= self._predict_batch(batch, padded_length, text_index)
        return hypotheses

    def _predict_batch(
        self, words: Sequence[str], padded_length: int, text_index: int
    ) -> dict[str, Hypotheses]:
        embeddings = self.weights[EMBEDDING_WEIGHTS][self.encode_words(words, padded_length)]
        logits = compute_label_logits(layers.NUMPY_BACKEND, self.weights, embeddings, text_index)
        logits -= logits.max(axis=-1, keepdims=True)
        log_probabilities = logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))
        top_label_ids = np.argsort(-log_probabilities, axis=-1)[..., :_MAX_LABELS_PER_CHARACTER]
        top_scores = np.take_along_axis(log_probabilities, top_label_ids, axis=-1)
        return {
            word: self._run_beam_search(word, label_ids, scores)
            for word, label_ids, scores in zip(
                words, top_label_ids.tolist(), top_scores.tolist(), strict=True
            )
        }

    def _run_beam_search(
        self, word: str, top_label_ids: list[list[int]], top_scores: list[list[float]]
    ) -> Hypotheses:
        """`top_label_ids` and `top_scores` hold the best labels at each position, in descending order."""
        beam = {"": 0.0}
        for character, label_ids, label_scores in zip(["", *word], top_label_ids, top_scores):
            extended: Hypotheses = {}
            for label_id, label_score in zip(label_ids, label_scores):
                if label_score < _MIN_LABEL_LOG_PROBABILITY:
                    break
                suffix = self.labels[label_id].replace(COPY, character)
                for prefix, prefix_score in beam.items():
                    spelling = prefix + suffix
                    extended[spelling] = max(extended.get(spelling, -math.inf), prefix_score + label_score)
            beam = extended
            if len(beam) > _BEAM_WIDTH:
                beam = dict(sorted(beam.items(), key=itemgetter(1), reverse=True)[:_BEAM_WIDTH])
        return {spelling: score for spelling, score in beam.items() if spelling}
