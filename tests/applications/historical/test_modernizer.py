"""The shipped historical model. The historical text is model-written."""

from support.commands import SAMPLES_DIRECTORY

from bootstrap_tn import Modernizer, modernize
from bootstrap_tn.resources import get_shipped_directory


def test_capitals_punctuation_and_layout_are_preserved():
    historical = "Kongr villde  fara,\n\tOK tok 2 hesta med ser (www.ok.is)!"
    assert modernize(historical) == "Kóngur vildi  fara,\n\tOG tók 2 hesta með sér (www.ok.is)!"


def test_spans_have_offsets_and_alternatives():
    analysis = Modernizer().analyze("Hon uar miog spok.", n_best=2)
    assert len(analysis.spans) >= 3
    for span in analysis.spans:
        assert analysis.source[span.start : span.end] == span.written
        assert analysis.text[span.output_start : span.output_end] == span.spoken
        assert span.alternatives[0].spoken == span.spoken
        assert 0 < span.confidence <= 1


def test_modern_text_is_nearly_unchanged():
    text = "".join(path.read_text("utf-8") for path in SAMPLES_DIRECTORY.glob("corpora/*/*.txt"))
    assert len(Modernizer().analyze(text).spans) <= len(text.split()) / 200


def test_shipped_model_is_under_10_mb():
    model_directory = get_shipped_directory("lm") / "historical"
    assert 0 < sum(path.stat().st_size for path in model_directory.iterdir()) < 10_000_000
