from bootstrap_tn.model.weights import (
    ConditionWeightKey,
    EnsembleWeights,
    IndicatorWeightKey,
    LogLinearWeights,
    ModelWeights,
    NgramWeightKey,
    decode_weights,
    encode_weights,
)

STORED_WEIGHTS = {
    "joint:network": 0.4,
    "joint:views": 0.5,
    "miss:date": 0.01,
    "shape::symbol": -1.0,
    "view:count:head": 0.3,
    "when:always:clock": -12.0,
}


def test_stored_names_decode_to_typed_weights():
    assert decode_weights(STORED_WEIGHTS) == ModelWeights(
        LogLinearWeights(
            ngram={"count": {"head": 0.3}},
            indicator={"shape:": {"symbol": -1.0}},
            condition={"always": {"clock": -12.0}},
        ),
        EnsembleWeights(log_linear=0.5, network=0.4),
        oracle_error_rates={"date": 0.01},
    )


def test_encoding_inverts_decoding():
    assert encode_weights(decode_weights(STORED_WEIGHTS)) == STORED_WEIGHTS
    assert encode_weights(decode_weights({})) == {}


def test_replace_weights_distinguishes_key_types_and_returns_a_copy():
    original = LogLinearWeights(ngram={"a": {"b": 9.0}})
    overrides = {
        NgramWeightKey("a", "b"): 1.0,
        IndicatorWeightKey("a", "b"): 2.0,
        ConditionWeightKey("a", "b"): 3.0,
    }
    updated = original.replace_weights(overrides)
    assert [updated.get_weight(key) for key in overrides] == [1.0, 2.0, 3.0]
    assert original == LogLinearWeights(ngram={"a": {"b": 9.0}})


def test_priors_supply_only_missing_condition_weights():
    tuned = decode_weights({"when:always:clock": -12.0})
    priors = decode_weights({"when:always:clock": -1.0, "when:always:race": -6.0, "view:count:head": 0.3})
    expected = {"when:always:clock": -12.0, "when:always:race": -6.0}
    assert encode_weights(tuned.add_missing_conditions(priors)) == expected
