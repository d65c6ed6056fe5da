"""Creates a network, trains it on streams of batches, and measures its masked morphology accuracy."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np

from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY
from bootstrap_tn.model.encoding import FeatureEncoder
from bootstrap_tn.model.layers import CONTEXT_SIZES, SENTENCE_ARCHITECTURE, Array
from bootstrap_tn.model.network import Network
from bootstrap_tn.optimization.initialization import get_lstm_shapes, initialize_weights
from bootstrap_tn.optimization.optimizer import LossFunction, copy_to_device, run_optimizer
from bootstrap_tn.training.batches import Batch, generate_masked_batches
from bootstrap_tn.training.encoding import encode_text
from bootstrap_tn.training.hyperparameters import Hyperparameters, LayerConfig, RegularizationConfig
from bootstrap_tn.training.loss import Supervision, compute_loss, compute_masked_logits

_VALIDATION_RANDOM_SEED = 0  # fixed, so that all models are checked on the same masked tokens

type BatchStreams = dict[Supervision, Iterator[Batch]]


def create_network(
    architecture: str, encoder: FeatureEncoder, config: LayerConfig, rng: np.random.Generator
) -> Network:
    """Return a network with random weights."""
    shapes = {"embedding": (len(encoder.input_names), config.embedding_size)}
    if architecture == SENTENCE_ARCHITECTURE:
        shapes |= get_lstm_shapes(config.embedding_size, config.lstm_state_size, "forward", "backward")
        context_size = 2 * config.lstm_state_size
    else:
        context_size = sum(CONTEXT_SIZES[architecture]) * config.embedding_size
    shapes["first"] = (context_size + config.embedding_size, config.hidden_size)
    shapes["second"] = (config.hidden_size, config.hidden_size)
    shapes["output"] = (config.hidden_size, len(encoder.output_names))
    return Network(architecture, initialize_weights(shapes, rng, config.embedding_stddev), encoder)


@cache
def _get_loss(architecture: str, config: RegularizationConfig) -> LossFunction:
    """Return one object for equal arguments, so that `run_optimizer` reuses its compiled update."""
    return partial(compute_loss, architecture, config)


def _encode_boundary(network: Network) -> Array:
    return np.array(network.encoder.encode_word(SENTENCE_BOUNDARY))


def _zip_streams(streams: BatchStreams) -> Iterator[Mapping[Supervision, Batch]]:
    while True:
        yield {supervision: next(stream) for supervision, stream in streams.items()}


def train_network(
    network: Network, streams: BatchStreams, step_count: int, learning_rate: float, config: Hyperparameters
) -> Network:
    """Return a trained copy of `network`. Each step takes one batch from each of `streams`."""
    if not streams or not step_count:
        return network
    weights = run_optimizer(
        _get_loss(network.architecture, config.regularization),
        network.weights,
        _zip_streams(streams),
        step_count,
        learning_rate,
        config.optimizer,
        loss_arguments=(_encode_boundary(network),),
    )
    return Network(network.architecture, weights, network.encoder)


def evaluate_masked_prediction(
    network: Network, sentences: Sequence[str], config: Hyperparameters
) -> list[bool]:
    """Return, for each masked word in one batch of `sentences`, whether its 1-best form is correct."""
    text = encode_text(network.encoder, sentences)
    available_sequences = 1 + len(text.word_ids) // config.batching.sequence_length
    sequence_count = min(config.validation.max_masked_sequences, available_sequences)
    rng = np.random.default_rng(_VALIDATION_RANDOM_SEED)
    batch = next(generate_masked_batches(network.encoder, [text], sequence_count, config.batching, rng))
    weights = copy_to_device(network.weights)
    logits = np.asarray(
        compute_masked_logits(weights, network.architecture, batch, _encode_boundary(network))
    )
    predicted_targets = batch.targets[np.arange(len(logits)), logits.argmax(axis=1)]
    return [bool(target) for target in predicted_targets[batch.targets.any(axis=1)]]
