import numpy as np
import pytest

from bootstrap_tn.model.layout import NETWORK_FILE, TEACHER_FILE
from bootstrap_tn.optimization.optimizer import copy_to_device
from bootstrap_tn.training.batches import generate_span_batches
from bootstrap_tn.training.encoding import encode_examples
from bootstrap_tn.training.examples import TrainingExample
from bootstrap_tn.training.hyperparameters import BatchingConfig
from bootstrap_tn.training.loss import compute_span_logits


@pytest.mark.parametrize("file_name", [NETWORK_FILE, TEACHER_FILE])
def test_numpy_and_jax_compute_the_same_logits(normalizer, file_name):
    network = normalizer.model.load_network("general", file_name)
    text = "Þau komu heim. Hún gaf þeim 21 kg af fiski í gær, og þeir þökkuðu fyrir."
    (located_span,) = normalizer.pipeline.locate_spans(text)
    span = normalizer.pipeline.create_instance(located_span).span
    tag_count = len(span.candidates.readings)
    examples = encode_examples(network.encoder, [TrainingExample(span, [1.0] * tag_count)], tag_count)
    batch = next(generate_span_batches([examples], 1, BatchingConfig(), np.random.default_rng(0)))

    (numpy_logits,) = network.compute_logits([span])
    (jax_logits,) = compute_span_logits(copy_to_device(network.weights), network.architecture, batch)
    assert np.ptp(numpy_logits) > 1
    assert np.allclose(numpy_logits, jax_logits, atol=1e-3)
