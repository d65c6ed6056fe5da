from support.synthetic_corpus import generate_corpus


def test_early_exit_changes_no_reading(normalizer):
    text = generate_corpus("readings")[:20_000] + "\nÞar voru 2 og 3 kg, 4. sæti og 1."
    pipeline = normalizer.pipeline
    predictions = pipeline.predict_spans(list(pipeline.locate_spans(text)), allow_early_exit=True)
    assert {prediction.network_logits is None for prediction in predictions} == {True, False}
    assert normalizer.normalize(text) == normalizer.analyze(text).text
