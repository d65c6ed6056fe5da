import pytest

from bootstrap_tn.applications.historical.alignment import compute_labels
from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.applications.historical.tagger import COPY


@pytest.mark.parametrize(
    ("historical", "modern"), [("vp", "upp"), ("madr", "maður"), ("ok", "og"), ("ann", "hann"), ("ath", "að")]
)
def test_labels_concatenate_to_the_modern_form(historical, modern):
    labels = compute_labels(WordPair(historical, modern))
    outputs = [
        label.replace(COPY, character) for label, character in zip(labels, ["", *historical], strict=True)
    ]
    assert "".join(outputs) == modern


def test_substitution_labels_its_character():
    assert compute_labels(WordPair("ok", "og")) == ["", COPY, "g"]


def test_initial_insertion_labels_the_word_start():
    assert compute_labels(WordPair("ann", "hann")) == ["h", COPY, COPY, COPY]
