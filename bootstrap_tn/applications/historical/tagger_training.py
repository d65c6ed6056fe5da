"""Trains the character tagger by multi-task learning, with one output layer for each text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bootstrap_tn.applications.historical.alignment import compute_labels
from bootstrap_tn.applications.historical.config import TrainingConfig
from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.applications.historical.tagger import (
    EMBEDDING_WEIGHTS,
    LAYER_COUNT,
    PADDED_LENGTHS,
    RESERVED_IDS,
    SHARED_OUTPUT_LAYER,
    TEXT_OUTPUT_WEIGHTS,
    WORD_START,
    CharacterTagger,
    compute_label_logits,
    get_lstm_names,
    get_padded_length,
)
from bootstrap_tn.model.layers import Array, Weights
from bootstrap_tn.optimization.initialization import get_lstm_shapes, initialize_weights
from bootstrap_tn.optimization.optimizer import JAX_BACKEND, run_optimizer

_IGNORED_LABEL_ID = -1  # its one-hot vector is zero, so it adds no loss
_TRAINING_LENGTHS = PADDED_LENGTHS[:-1]  # longer words are too rare to justify compiling another shape


class TrainingExample(NamedTuple):
    text_index: int
    pair: WordPair


class _Batch(NamedTuple):
    character_ids: Array
    text_indexes: Array
    label_ids: Array


class _Bucket(NamedTuple):
    """The distinct examples of one padded length."""

    examples: _Batch
    cumulative_weights: Array


def initialize_tagger(
    pairs: Iterable[WordPair], text_count: int, config: TrainingConfig, rng: np.random.Generator
) -> CharacterTagger:
    """Return an untrained tagger for the characters and labels of `pairs`.

    A label of several characters is included only if it recurs.
    """
    distinct_pairs = set(pairs)
    characters = sorted({WORD_START}.union(*(pair.historical for pair in distinct_pairs)))
    label_counts = Counter(label for pair in distinct_pairs for label in compute_labels(pair))
    labels = sorted(label for label, count in label_counts.items() if count > 1 or len(label) < 2)

    state_size = 2 * config.hidden_size
    shapes = {
        EMBEDDING_WEIGHTS: (len(RESERVED_IDS) + len(characters), config.embedding_size),
        SHARED_OUTPUT_LAYER: (state_size, len(labels)),
    }
    for layer_index in range(LAYER_COUNT):
        input_size = state_size if layer_index else config.embedding_size
        shapes |= get_lstm_shapes(input_size, config.hidden_size, *get_lstm_names(layer_index))
    weights = initialize_weights(shapes, rng, config.embedding_stddev)
    weights[TEXT_OUTPUT_WEIGHTS] = np.zeros((text_count, state_size, len(labels)), np.float32)
    return CharacterTagger(weights, characters, labels)


@cache
def _get_loss_function(config: TrainingConfig) -> Callable[[Weights, _Batch, Array], Array]:
    """Cached, so that the optimizer compiles one training step for each `config`."""
    keep_probability = 1 - config.dropout_rate

    def compute_loss(weights: Weights, batch: _Batch, rng_key: Array) -> Array:
        embeddings = weights[EMBEDDING_WEIGHTS][batch.character_ids]
        embeddings *= jax.random.bernoulli(rng_key, keep_probability, embeddings.shape) / keep_probability
        logits = compute_label_logits(JAX_BACKEND, weights, embeddings, batch.text_indexes)
        targets = jax.nn.one_hot(batch.label_ids, logits.shape[-1])
        return -(jax.nn.log_softmax(logits) * targets).sum() / len(logits) * config.loss_scale

    return compute_loss


def _encode_examples(
    tagger: CharacterTagger, examples: Sequence[TrainingExample], padded_length: int
) -> _Batch:
    ids_by_label = {label: i for i, label in enumerate(tagger.labels)}
    label_ids = np.full((len(examples), padded_length), _IGNORED_LABEL_ID)
    for row, example in zip(label_ids, examples, strict=True):
        labels = compute_labels(example.pair)
        row[: len(labels)] = [ids_by_label.get(label, _IGNORED_LABEL_ID) for label in labels]
    return _Batch(
        character_ids=tagger.encode_words((example.pair.historical for example in examples), padded_length),
        text_indexes=np.array([example.text_index for example in examples]),
        label_ids=label_ids,
    )


def _build_buckets(
    tagger: CharacterTagger, example_counts: Mapping[TrainingExample, int], config: TrainingConfig
) -> Iterator[_Bucket]:
    for length in _TRAINING_LENGTHS:
        examples = [
            example for example in example_counts if get_padded_length(example.pair.historical) == length
        ]
        if examples:
            sampling_weights = [example_counts[example] ** config.sampling_exponent for example in examples]
            yield _Bucket(_encode_examples(tagger, examples, length), np.cumsum(sampling_weights))


def _sample_batches(
    buckets: Sequence[_Bucket], text_count: int, batch_size: int, rng: np.random.Generator
) -> Iterator[_Batch]:
    bucket_weights = np.array([bucket.cumulative_weights[-1] for bucket in buckets])
    while True:
        bucket_index = int(rng.choice(len(buckets), p=bucket_weights / bucket_weights.sum()))
        examples, cumulative_weights = buckets[bucket_index]
        rows = np.searchsorted(cumulative_weights, rng.random(batch_size) * cumulative_weights[-1])
        # A scalar index avoids gathering a copy of the same output matrix for each word.
        text_indexes = examples.text_indexes[rows] if text_count > 1 else jnp.int32(0)
        yield _Batch(examples.character_ids[rows], text_indexes, examples.label_ids[rows])


def train_tagger(
    tagger: CharacterTagger,
    examples: Iterable[TrainingExample],
    config: TrainingConfig,
    rng: np.random.Generator,
    step_fraction: float = 1.0,
) -> CharacterTagger:
    """Return a tagger trained from the weights of `tagger`.

    `step_fraction` scales the step count, and its square root the learning rate, for fine-tuning.
    """
    example_counts = Counter(examples)
    full_step_count = config.epoch_count * len(example_counts) / config.batch_size
    step_count = int(step_fraction * np.clip(full_step_count, config.min_steps, config.max_steps))
    learning_rate = config.learning_rate * step_fraction**0.5
    buckets = list(_build_buckets(tagger, example_counts, config))
    batches = _sample_batches(buckets, len(tagger.weights[TEXT_OUTPUT_WEIGHTS]), config.batch_size, rng)
    weights = run_optimizer(_get_loss_function(config), tagger.weights, batches, step_count, learning_rate)
    return CharacterTagger(weights, tagger.characters, tagger.labels)
