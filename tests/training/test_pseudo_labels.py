import pytest

from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.training.hyperparameters import PseudoLabelingConfig
from bootstrap_tn.training.pseudo_labels import PseudoLabeler


@pytest.fixture
def prediction(normalizer):
    (prediction,) = normalizer.pipeline.predict_spans(
        normalizer.pipeline.locate_spans("Hún kom með 2 börnum")
    )
    return prediction


@pytest.fixture
def labeler(normalizer, tmp_path):
    normalizer_config = NormalizerConfig(normalizer.model.directory)
    return PseudoLabeler(normalizer_config, "general", tmp_path / "unused", 0.9, PseudoLabelingConfig())


def test_label_is_rejected_unless_both_models_agree(labeler, prediction):
    assert labeler.select_label(prediction) == "tveimur"
    negated_logits = [-logit for logit in prediction.network_logits]
    assert labeler.select_label(prediction._replace(network_logits=negated_logits)) is None


def test_label_is_rejected_below_the_confidence_threshold(labeler, prediction):
    scaled_probabilities = [0.8 * probability for probability in prediction.probabilities]
    assert labeler.select_label(prediction._replace(probabilities=scaled_probabilities)) is None
