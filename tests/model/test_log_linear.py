import numpy as np
import pytest

from bootstrap_tn.model.weights import ConditionWeightKey, IndicatorWeightKey, NgramWeightKey


def test_logits_equal_weighted_sum_of_extracted_features(normalizer):
    pipeline = normalizer.pipeline
    model = pipeline.get_ensemble("general").log_linear
    key_types = set()
    for span in pipeline.locate_spans("Leikurinn fór 2-1 og 3 af 21 áhorfanda greiddi 1,500 kr. þann 4. maí"):
        instance = pipeline.create_instance(span, "sports")
        tag_set = instance.span.candidates.tag_set
        arguments = (tag_set, instance.context, instance.active_conditions, instance.domain)
        expected = np.zeros(len(tag_set.tags))
        for feature in model.extract_features(*arguments):
            expected[feature.tag_indexes] += model.weights.get_weight(feature.key) * np.array(feature.values)
            key_types.add(type(feature.key))
        assert model.compute_logits(*arguments) == pytest.approx(expected)
    assert key_types == {ConditionWeightKey, IndicatorWeightKey, NgramWeightKey}
