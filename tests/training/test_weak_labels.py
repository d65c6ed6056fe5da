import pytest

from bootstrap_tn.training.weak_labels import extract_weak_labels


@pytest.mark.parametrize(
    ("sentence", "expected_readings"),
    [
        ("Hún kom með tveimur börnum.", {"tveimur"}),
        ("Hún gekk þrjá kílómetra í gær.", {"þrjá kílómetra"}),
        ("Það munaði 5 prósentum.", {"fimm prósentum"}),
        ("Hún býr á annarri hæð.", {"annarri"}),
        ("Þetta er eins og áður.", set()),
    ],
)
def test_spelled_out_numbers_and_units_become_labels(normalizer, sentence, expected_readings):
    labeled_readings = {
        reading
        for example, _ in extract_weak_labels(normalizer.language, sentence, context_length=140)
        for reading, target in zip(example.span.candidates.readings, example.targets, strict=True)
        if target
    }
    assert labeled_readings == expected_readings
