"""Random initial weights, named as `model.layers` reads them."""

from collections.abc import Mapping

import numpy as np

from bootstrap_tn.model.layers import LSTM_GATE_COUNT, Array

_EMBEDDING = "embedding"
_RECURRENT_SUFFIX = ".recurrent"


def initialize_weights(
    shapes: Mapping[str, tuple[int, int]], rng: np.random.Generator, embedding_stddev: float
) -> dict[str, Array]:
    """Return a dense layer with LeCun-normal weights and a zero bias for each name in `shapes`.

    `embedding` and names that end in `.recurrent` get a matrix with no bias.
    """
    weights: dict[str, Array] = {}
    for name, (row_count, column_count) in shapes.items():
        stddev = embedding_stddev if name == _EMBEDDING else row_count**-0.5
        matrix = rng.normal(0, stddev, (row_count, column_count)).astype(np.float32)
        if name == _EMBEDDING or name.endswith(_RECURRENT_SUFFIX):
            weights[name] = matrix
        else:
            weights[f"{name}.matrix"] = matrix
            weights[f"{name}.bias"] = np.zeros(column_count, np.float32)
    return weights


def get_lstm_shapes(input_size: int, state_size: int, *layer_names: str) -> dict[str, tuple[int, int]]:
    """Return the shapes of the input and recurrent matrices of each LSTM in `layer_names`."""
    shapes = {}
    for name in layer_names:
        shapes[name] = (input_size, LSTM_GATE_COUNT * state_size)
        shapes[name + _RECURRENT_SUFFIX] = (state_size, LSTM_GATE_COUNT * state_size)
    return shapes
