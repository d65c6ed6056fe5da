"""The network's logits and loss on training batches, in JAX."""

from collections.abc import Mapping
from enum import StrEnum

import jax
import jax.numpy as jnp
import numpy as np

from bootstrap_tn.model import layers
from bootstrap_tn.model.encoding import MAX_LEFT_WORDS, UNKNOWN_INDEX
from bootstrap_tn.model.layers import Array, Weights
from bootstrap_tn.optimization.optimizer import JAX_BACKEND
from bootstrap_tn.training.batches import Batch, MaskedBatch, SpanBatch
from bootstrap_tn.training.hyperparameters import RegularizationConfig

_MASKED_LOGIT = -1e4  # finite, so that gradients stay defined


class Supervision(StrEnum):
    """A source of batches. Pseudo-labels are distributions over tags, and the others are sets of tags."""

    GOLD = "gold"
    MASKED_MORPHOLOGY = "masked_morphology"
    PSEUDO_LABELS = "pseudo_labels"
    WEAK_LABELS = "weak_labels"


def _encode_masked_contexts(
    weights: Weights, architecture: str, batch: MaskedBatch, boundary_inputs: Array
) -> Array:
    """Compute `layers.encode_context` for every masked token, with one pass over each sequence."""
    word_vectors = layers.sum_embeddings(weights, batch.word_inputs)
    sequence_length = word_vectors.shape[1]
    rows, columns = jnp.divmod(batch.masked_indexes, sequence_length)
    if architecture == layers.SENTENCE_ARCHITECTURE:
        forward_states = layers.apply_lstm(JAX_BACKEND, weights, "forward", word_vectors)
        backward_states = layers.apply_lstm(JAX_BACKEND, weights, "backward", word_vectors[:, ::-1])[:, ::-1]
        return jnp.concatenate(
            [forward_states[rows, columns - 1], backward_states[rows, columns + 1]], axis=-1
        )
    size = layers.CONTEXT_SIZES[architecture]
    window_columns = columns[:, None] + np.r_[-size.left : 0, 1 : size.right + 1]
    sentence_ids = jnp.cumsum(batch.is_boundary, axis=1)
    is_in_sentence = (
        (window_columns >= 0)
        & (window_columns < sequence_length)
        & (sentence_ids[rows[:, None], window_columns] == sentence_ids[rows, columns][:, None])
    )
    window_vectors = jnp.where(
        is_in_sentence[..., None],
        word_vectors[rows[:, None], window_columns],
        layers.sum_embeddings(weights, boundary_inputs),
    )
    return layers.encode_context(JAX_BACKEND, weights, architecture, window_vectors)


def _compute_output_scores(weights: Weights, context_vectors: Array, batch: Batch) -> Array:
    span_vectors = layers.sum_embeddings(weights, batch.span_inputs)
    return layers.compute_output_scores(JAX_BACKEND, weights, context_vectors, span_vectors)


def compute_masked_logits(
    weights: Weights, architecture: str, batch: MaskedBatch, boundary_inputs: Array
) -> Array:
    """Return the logit of each form. `boundary_inputs`, the encoded sentence boundary, pads the windows."""
    context_vectors = _encode_masked_contexts(weights, architecture, batch, boundary_inputs)
    output_scores = _compute_output_scores(weights, context_vectors, batch)
    output_matrix = jax.nn.one_hot(batch.tag_outputs, output_scores.shape[1]).sum(axis=1)
    return jnp.where(batch.is_candidate, output_scores @ output_matrix.T, _MASKED_LOGIT)


def compute_span_logits(
    weights: Weights,
    architecture: str,
    batch: SpanBatch,
    dropout_key: Array = None,
    dropout_rate: float = 0.0,
) -> Array:
    """Return the logit of each candidate. With a `dropout_key`, some context inputs become unknown."""
    size = layers.CONTEXT_SIZES[architecture]
    word_inputs = batch.word_inputs[:, MAX_LEFT_WORDS - size.left : MAX_LEFT_WORDS + size.right]
    if dropout_key is not None:
        is_kept = jax.random.bernoulli(dropout_key, 1 - dropout_rate, word_inputs.shape)
        word_inputs = jnp.where(is_kept, word_inputs, UNKNOWN_INDEX)
    word_vectors = layers.sum_embeddings(weights, word_inputs)
    context_vectors = layers.encode_context(JAX_BACKEND, weights, architecture, word_vectors)
    output_scores = _compute_output_scores(weights, context_vectors, batch)
    logits = jax.vmap(lambda scores, outputs: scores[outputs].sum(axis=-1))(output_scores, batch.tag_outputs)
    return jnp.where(batch.is_candidate, logits, _MASKED_LOGIT)


def _compute_mean_loss(
    logits: Array, targets: Array, supervision: Supervision, z_loss_weight: float
) -> Array:
    log_partitions = jax.nn.logsumexp(logits, axis=1)
    if supervision == Supervision.PSEUDO_LABELS:  # cross-entropy
        losses = (targets * (log_partitions[:, None] - logits)).sum(axis=1)
    else:  # the negative log of the total probability of the correct tags
        losses = log_partitions - jax.nn.logsumexp(jnp.where(targets > 0, logits, _MASKED_LOGIT), axis=1)
    # Masked morphology and weak labels compare only inflected tags. Without the z-loss, those logits would
    # drift against the logits of uninflected readings.
    losses += z_loss_weight * log_partitions**2
    has_target = targets.any(axis=1)
    return (losses * has_target).sum() / jnp.maximum(has_target.sum(), 1)


def compute_loss(
    architecture: str,
    config: RegularizationConfig,
    weights: Weights,
    batches: Mapping[Supervision, Batch],
    dropout_key: Array,
    boundary_inputs: Array,
) -> Array:
    """Return the sum over `batches` of each one's mean loss."""
    total_loss = 0.0
    for supervision, batch in batches.items():
        if isinstance(batch, MaskedBatch):
            logits = compute_masked_logits(weights, architecture, batch, boundary_inputs)
        else:
            logits = compute_span_logits(weights, architecture, batch, dropout_key, config.dropout_rate)
        total_loss += _compute_mean_loss(logits, batch.targets, supervision, config.z_loss_weight)
    return total_loss
