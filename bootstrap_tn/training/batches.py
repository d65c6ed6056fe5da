"""Infinite streams of shuffled batches. Only one buffer of shards is in memory at a time."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bootstrap_tn.model.encoding import FeatureEncoder
from bootstrap_tn.model.layers import Array
from bootstrap_tn.training.encoding import (
    BOUNDARY_WORD_ID,
    PADDING_TAG_ID,
    EncodedExamples,
    EncodedText,
    list_form_tags,
    read_encoded_examples,
    read_encoded_text,
)
from bootstrap_tn.training.hyperparameters import BatchingConfig

# Tokens at the ends of a sequence are not masked, since they lack context.
_LEFT_MARGIN = 3
_RIGHT_MARGIN = 2


class MaskedBatch(NamedTuple):
    """Sequences of running text, and the tokens in them whose form is to be predicted."""

    word_inputs: Array  # (sequences, tokens, inputs)
    is_boundary: Array  # (sequences, tokens)
    masked_indexes: Array  # (examples,), into the flattened sequences
    span_inputs: Array  # (examples, inputs)
    tag_outputs: Array  # (forms, outputs), the same for every example
    is_candidate: Array  # (examples, forms)
    targets: Array  # (examples, forms); all 0 in a row that only pads the batch


class SpanBatch(NamedTuple):
    word_inputs: Array  # (examples, context words, inputs)
    span_inputs: Array  # (examples, inputs)
    tag_outputs: Array  # (examples, candidates, outputs)
    is_candidate: Array  # (examples, candidates); false for padding
    targets: Array  # (examples, candidates)


type Batch = MaskedBatch | SpanBatch


def _generate_shard_buffers[Shard](
    shards: Sequence[Shard], max_buffer_size: int, rng: np.random.Generator
) -> Iterator[tuple[Shard, ...]]:
    """In each epoch, shuffle `shards` and split them into buffers of nearly equal size."""
    buffer_count = math.ceil(len(shards) / max_buffer_size)
    while True:
        shuffled = [shards[i] for i in rng.permutation(len(shards)).tolist()]
        yield from batched(shuffled, math.ceil(len(shards) / buffer_count), strict=False)


def _shuffle_into_batches(count: int, batch_size: int, rng: np.random.Generator) -> Array:
    """Return a permutation of `range(count)` in rows of `batch_size`. The last row wraps around."""
    return np.resize(rng.permutation(count), (math.ceil(count / batch_size), batch_size))


def _concatenate_ids(id_arrays: Sequence[Array], tables: Sequence[Array]) -> Array:
    """Concatenate `id_arrays`, which index `tables`, so that they index the concatenated tables."""
    offsets = accumulate(map(len, tables), initial=0)
    return np.concatenate(
        [np.where(ids < 0, ids, ids.astype(np.int32) + offset) for ids, offset in zip(id_arrays, offsets)]
    )


def _concatenate_texts(shards: Sequence[EncodedText | Path]) -> EncodedText:
    texts = [read_encoded_text(shard) if isinstance(shard, Path) else shard for shard in shards]
    word_inputs = [text.word_inputs for text in texts]
    return EncodedText(
        word_ids=_concatenate_ids([text.word_ids for text in texts], word_inputs),
        position_inputs=np.concatenate([text.position_inputs for text in texts]),
        word_inputs=np.concatenate(word_inputs),
        span_inputs=np.concatenate([text.span_inputs for text in texts]),
        candidate_masks=np.concatenate([text.candidate_masks for text in texts]),
        target_masks=np.concatenate([text.target_masks for text in texts]),
    )


def _concatenate_examples(shards: Sequence[EncodedExamples | Path]) -> EncodedExamples:
    parts = [read_encoded_examples(shard) if isinstance(shard, Path) else shard for shard in shards]
    word_inputs = [part.word_inputs for part in parts]
    tag_outputs = [part.tag_outputs for part in parts]
    return EncodedExamples(
        word_inputs=np.concatenate(word_inputs),
        tag_outputs=np.concatenate(tag_outputs),
        context_word_ids=_concatenate_ids([part.context_word_ids for part in parts], word_inputs),
        span_inputs=np.concatenate([part.span_inputs for part in parts]),
        candidate_tag_ids=_concatenate_ids([part.candidate_tag_ids for part in parts], tag_outputs),
        targets=np.concatenate([part.targets for part in parts]),
    )


def _create_masked_batch(
    text: EncodedText, token_indexes: Array, tag_outputs: Array, mask_interval: int, rng: np.random.Generator
) -> MaskedBatch:
    """`token_indexes` has a row of indexes into `text` for each sequence."""
    word_ids = text.word_ids[token_indexes]
    is_maskable = text.candidate_masks[word_ids] > 0
    is_maskable[:, :_LEFT_MARGIN] = False
    is_maskable[:, -_RIGHT_MARGIN:] = False
    # Maskable tokens sort first, in random order. Any others only pad the batch to a fixed size.
    sort_keys = rng.random(word_ids.size) - is_maskable.ravel()
    masked_indexes = np.argsort(sort_keys)[: word_ids.size // mask_interval]
    masked_word_ids = word_ids.ravel()[masked_indexes]
    is_padding = ~is_maskable.ravel()[masked_indexes, None]

    form_bits = 1 << np.arange(len(tag_outputs))
    is_candidate = (text.candidate_masks[masked_word_ids, None] & form_bits) > 0
    is_target = (text.target_masks[masked_word_ids, None] & form_bits) > 0
    span_inputs = text.span_inputs[masked_word_ids]
    span_inputs[:, -1] = text.position_inputs[token_indexes.ravel()[masked_indexes]]
    word_inputs = text.word_inputs[word_ids]
    return MaskedBatch(
        word_inputs=word_inputs,
        is_boundary=(word_inputs == text.word_inputs[BOUNDARY_WORD_ID]).all(axis=-1),
        masked_indexes=masked_indexes.astype(np.int32),
        span_inputs=span_inputs,
        tag_outputs=tag_outputs,
        is_candidate=is_candidate | is_padding,
        targets=(is_target & ~is_padding).astype(np.float32),
    )


def generate_masked_batches(
    encoder: FeatureEncoder,
    shards: Sequence[EncodedText | Path],
    sequence_count: int,
    config: BatchingConfig,
    rng: np.random.Generator,
) -> Iterator[MaskedBatch]:
    tag_outputs = np.array([encoder.encode_tag(tag) for tag in list_form_tags(encoder.language)], np.int16)
    length = config.sequence_length
    for buffer in _generate_shard_buffers(shards, config.shuffle_buffer_shards, rng):
        text = _concatenate_texts(buffer)
        token_count = len(text.word_ids)
        offset = rng.integers(length)  # moves the cuts between sequences in each epoch
        for sequence_indexes in _shuffle_into_batches(math.ceil(token_count / length), sequence_count, rng):
            token_indexes = (offset + sequence_indexes[:, None] * length + np.arange(length)) % token_count
            yield _create_masked_batch(text, token_indexes, tag_outputs, config.mask_interval, rng)


def generate_span_batches(
    shards: Sequence[EncodedExamples | Path],
    batch_size: int,
    config: BatchingConfig,
    rng: np.random.Generator,
) -> Iterator[SpanBatch]:
    for buffer in _generate_shard_buffers(shards, config.shuffle_buffer_shards, rng):
        examples = _concatenate_examples(buffer)
        for rows in _shuffle_into_batches(len(examples.targets), batch_size, rng):
            tag_ids = examples.candidate_tag_ids[rows]
            yield SpanBatch(
                word_inputs=examples.word_inputs[examples.context_word_ids[rows]],
                span_inputs=examples.span_inputs[rows],
                tag_outputs=examples.tag_outputs[tag_ids],
                is_candidate=tag_ids != PADDING_TAG_ID,
                targets=examples.targets[rows].astype(np.float32),
            )
