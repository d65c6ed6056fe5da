"""The three phases of training a network: pretraining, distillation of pseudo-labels, and fine-tuning."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import numpy as np

from bootstrap_tn.model.layers import SENTENCE_ARCHITECTURE
from bootstrap_tn.model.layout import NETWORK_FILE
from bootstrap_tn.model.network import Network
from bootstrap_tn.storage.cache import ArtifactCache
from bootstrap_tn.training.batches import generate_masked_batches, generate_span_batches
from bootstrap_tn.training.config import ExperimentConfig
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.encoding import encode_examples
from bootstrap_tn.training.examples import LabeledInstance, TrainingExample
from bootstrap_tn.training.experiment import Experiment
from bootstrap_tn.training.labels import (
    PSEUDO_LABEL_SUFFIX,
    TEXT_SUFFIX,
    WEAK_LABEL_SUFFIX,
    read_label_statistics,
)
from bootstrap_tn.training.loss import Supervision
from bootstrap_tn.training.network_training import BatchStreams, create_network, train_network
from bootstrap_tn.training.preparation import TrainingData


class _RandomStream(IntEnum):
    PRETRAINING = 1
    DISTILLATION = 2
    FINE_TUNING = 3


def _list_balanced_shards(corpus: Corpus, label_directory: Path, suffix: str, max_repeats: int) -> list[Path]:
    """Repeat the shards of small domains, so that each domain is weighted by the square root of its size."""
    max_word_count = max(corpus.word_counts.values(), default=0)
    paths = []
    for domain, word_count in corpus.word_counts.items():
        repeat_count = min(max_repeats, round((max_word_count / max(word_count, 1)) ** 0.5))
        paths += sorted((label_directory / domain).glob(f"*{suffix}")) * repeat_count
    return paths


def _create_corpus_streams(
    config: ExperimentConfig,
    data: TrainingData,
    pseudo_label_directory: Path | None,
    sequence_count: int,
    rng: np.random.Generator,
) -> BatchStreams:
    """Return a stream for each kind of supervision that `config.teach` enables and the corpus has."""
    batching = config.batching

    def list_shards(label_directory: Path, suffix: str) -> list[Path]:
        return _list_balanced_shards(data.corpus, label_directory, suffix, batching.max_domain_repeats)

    streams: BatchStreams = {}
    if config.teach.hidden and (shards := list_shards(data.label_directory, TEXT_SUFFIX)):
        streams[Supervision.MASKED_MORPHOLOGY] = generate_masked_batches(
            data.encoder, shards, sequence_count, batching, rng
        )
    if config.teach.spelled and (shards := list_shards(data.label_directory, WEAK_LABEL_SUFFIX)):
        streams[Supervision.WEAK_LABELS] = generate_span_batches(
            shards, batching.weak_label_batch_size, batching, rng
        )
    if pseudo_label_directory and (shards := list_shards(pseudo_label_directory, PSEUDO_LABEL_SUFFIX)):
        streams[Supervision.PSEUDO_LABELS] = generate_span_batches(
            shards, config.distillation.batch_size, batching, rng
        )
    return streams


def _count_pretraining_steps(config: ExperimentConfig, architecture: str, word_count: int) -> int:
    pretraining = config.pretraining
    is_recurrent = architecture == SENTENCE_ARCHITECTURE
    epochs = config.network.passes * (
        pretraining.sentence_epochs if is_recurrent else pretraining.window_epochs
    )
    tokens_per_batch = pretraining.sequence_count * config.batching.sequence_length
    step_count = int(
        np.clip(epochs * word_count / tokens_per_batch, pretraining.min_steps, pretraining.max_steps)
    )
    return step_count if config.teach.hidden else int(step_count * pretraining.weak_label_step_fraction)


def _run_pretraining(
    experiment: Experiment, data: TrainingData, architecture: str, base_file_name: str
) -> Network:
    config = experiment.config
    pretraining = config.pretraining
    rng = experiment.create_rng(_RandomStream.PRETRAINING)
    network = experiment.load_base_network(base_file_name) or experiment.load_base_network(NETWORK_FILE)
    if network is None:
        network = create_network(architecture, data.encoder, config.layers, rng)
        is_recurrent = architecture == SENTENCE_ARCHITECTURE
        learning_rate = (
            pretraining.sentence_learning_rate if is_recurrent else pretraining.window_learning_rate
        )
    else:
        learning_rate = pretraining.inherited_learning_rate
    streams = _create_corpus_streams(config, data, None, pretraining.sequence_count, rng)
    step_count = _count_pretraining_steps(config, architecture, data.corpus.word_count)
    return train_network(network, streams, step_count, learning_rate, config)


def pretrain_network(
    experiment: Experiment, data: TrainingData, architecture: str, base_file_name: str, cache: ArtifactCache
) -> Network:
    """Return a cached network that is trained on masked morphology and weak labels.

    It starts from the base model's `base_file_name`, or else from its student, or else from random weights.
    """
    config = experiment.config

    def build_network(directory: Path) -> None:
        _run_pretraining(experiment, data, architecture, base_file_name).write(directory / NETWORK_FILE)

    inputs = {
        "data": data.label_directory.name,  # identifies the corpus, the encoder and the base model
        "base_file": base_file_name if experiment.base_model else None,
        "passes": config.network.passes,
        "supervision": [config.teach.hidden, config.teach.spelled],
        **config.dump_sections(
            "random_seed", "layers", "regularization", "optimizer", "batching", "pretraining"
        ),
    }
    directory = cache.get_or_build(architecture, inputs, build_network)
    return Network.read(directory / NETWORK_FILE, experiment.language)


def distill_pseudo_labels(
    experiment: Experiment,
    data: TrainingData,
    network: Network,
    pseudo_label_directory: Path | None,
    step_fraction: float = 1.0,
) -> Network:
    """Return `network` trained on the pseudo-labels, or unchanged if `pseudo_label_directory` is None."""
    if pseudo_label_directory is None:
        return network
    config = experiment.config
    distillation = config.distillation
    example_count = sum(
        read_label_statistics(pseudo_label_directory / domain).example_count
        for domain in data.corpus.word_counts
    )
    epoch_steps = distillation.epochs * example_count // distillation.batch_size
    step_count = int(step_fraction * min(distillation.max_steps, distillation.extra_steps + epoch_steps))
    rng = experiment.create_rng(_RandomStream.DISTILLATION)
    streams = _create_corpus_streams(config, data, pseudo_label_directory, distillation.sequence_count, rng)
    return train_network(network, streams, step_count, distillation.learning_rate, config)


def fine_tune_network(
    experiment: Experiment,
    data: TrainingData,
    network: Network,
    pseudo_label_directory: Path | None,
    gold: Sequence[LabeledInstance],
) -> Network:
    """Return `network` trained on `gold`, the only labels of semiotic classes that no model produced.

    Pseudo-labels are mixed in only when a model is extended.
    """
    if not gold:
        return network
    config = experiment.config
    fine_tuning = config.fine_tuning
    rng = experiment.create_rng(_RandomStream.FINE_TUNING)
    streams = _create_corpus_streams(
        config,
        data,
        pseudo_label_directory if experiment.base_model else None,
        fine_tuning.sequence_count,
        rng,
    )
    examples = [TrainingExample(labeled.instance.span, list(map(float, labeled.labels))) for labeled in gold]
    encoded = encode_examples(network.encoder, examples, config.examples.max_candidates)
    streams[Supervision.GOLD] = generate_span_batches([encoded], fine_tuning.batch_size, config.batching, rng)
    epoch_steps = fine_tuning.epochs * len(gold) // fine_tuning.batch_size
    step_count = min(fine_tuning.max_steps, fine_tuning.extra_steps + epoch_steps)
    return train_network(network, streams, step_count, fine_tuning.learning_rate, config)
