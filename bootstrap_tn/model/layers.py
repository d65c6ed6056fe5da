"""The networks' forward pass, for either array backend: NumPy in inference and JAX in training."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bootstrap_tn.model.encoding import MAX_LEFT_WORDS, MAX_RIGHT_WORDS

type Array = Any  # of either backend
type Weights = Mapping[str, Array]
type _LstmState = tuple[Array, Array]  # the hidden state and the cell state

WINDOW_ARCHITECTURE = "window"  # feed-forward over a few words, and fast
SENTENCE_ARCHITECTURE = "sentence"  # one LSTM from each side towards the span
LSTM_GATE_COUNT = 4


class ContextSize(NamedTuple):
    """The number of words that a network sees on each side of a span."""

    left: int
    right: int


CONTEXT_SIZES = {
    WINDOW_ARCHITECTURE: ContextSize(left=10, right=5),
    SENTENCE_ARCHITECTURE: ContextSize(MAX_LEFT_WORDS, MAX_RIGHT_WORDS),
}


class ArrayBackend(NamedTuple):
    xp: Any  # the array namespace: `numpy` or `jax.numpy`
    scan: Callable[..., Any]  # with the signature of `jax.lax.scan`


def _scan_with_numpy[State](
    run_step: Callable[[State, Array], tuple[State, Array]], state: State, inputs: Array
) -> tuple[State, Array]:
    outputs = []
    for step_input in inputs:
        state, output = run_step(state, step_input)
        outputs.append(output)
    return state, np.stack(outputs)


NUMPY_BACKEND = ArrayBackend(np, _scan_with_numpy)


def apply_dense(weights: Weights, layer_name: str, inputs: Array) -> Array:
    return inputs @ weights[f"{layer_name}.matrix"] + weights[f"{layer_name}.bias"]


def sum_embeddings(weights: Weights, indexes: Array) -> Array:
    """Return the sum of the embeddings along the last axis of `indexes`."""
    return weights["embedding"][indexes].sum(axis=-2)


def apply_lstm(backend: ArrayBackend, weights: Weights, layer_name: str, inputs: Array) -> Array:
    """Map `inputs` of shape (batch, steps, input size) to hidden states (batch, steps, hidden size)."""
    xp = backend.xp
    recurrent_matrix = weights[f"{layer_name}.recurrent"]

    def run_step(state: _LstmState, projected_input: Array) -> tuple[_LstmState, Array]:
        hidden, cell = state
        # sigmoid(2x) = (tanh(x) + 1) / 2, so one tanh computes all the gates.
        gates = xp.tanh(projected_input + hidden @ recurrent_matrix)
        forget_gate, input_gate, output_gate, cell_candidate = xp.split(gates, LSTM_GATE_COUNT, axis=-1)
        cell = (cell * (forget_gate + 1) + cell_candidate * (input_gate + 1)) / 2
        hidden = xp.tanh(cell) * (output_gate + 1) / 2
        return (hidden, cell), hidden

    batch_size, step_count, input_size = inputs.shape
    zeros = xp.zeros((batch_size, len(recurrent_matrix)), xp.float32)
    projected = apply_dense(weights, layer_name, xp.swapaxes(inputs, 0, 1).reshape(-1, input_size))
    _, hidden_states = backend.scan(run_step, (zeros, zeros), projected.reshape(step_count, batch_size, -1))
    return xp.swapaxes(hidden_states, 0, 1)


def encode_context(backend: ArrayBackend, weights: Weights, architecture: str, word_vectors: Array) -> Array:
    """Map `word_vectors` of shape (batch, window size, embedding size) to one vector for each span."""
    if architecture == WINDOW_ARCHITECTURE:
        return word_vectors.reshape(len(word_vectors), -1)
    left_states = apply_lstm(backend, weights, "forward", word_vectors[:, :MAX_LEFT_WORDS])
    right_states = apply_lstm(backend, weights, "backward", word_vectors[:, : MAX_LEFT_WORDS - 1 : -1])
    return backend.xp.concatenate([left_states[:, -1], right_states[:, -1]], axis=-1)


def compute_output_scores(
    backend: ArrayBackend, weights: Weights, context_vectors: Array, span_vectors: Array
) -> Array:
    """Return a score for each of `FeatureEncoder.output_names`, from two ReLU layers with a residual."""
    xp = backend.xp
    inputs = xp.concatenate([context_vectors, span_vectors], axis=-1)
    hidden = xp.maximum(apply_dense(weights, "first", inputs), 0)
    return apply_dense(weights, "output", hidden + xp.maximum(apply_dense(weights, "second", hidden), 0))
