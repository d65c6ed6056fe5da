"""The estimator, checked by querying its ARPA output through KenLM."""

import numpy as np
import pytest

from bootstrap_tn.ngram.arpa import load_arpa, score_symbols, write_arpa
from bootstrap_tn.ngram.word_models import Vocabulary, estimate_word_model


def test_bigram_probability_matches_manual_calculation(tmp_path):
    """`a` is a history 4 times, with 3 distinct successors. `b` follows it twice, and P(b) is 2.75 / 12."""
    vocabulary = Vocabulary()
    words = ["<s>", "a", "b", "</s>", "<s>", "a", "b", "</s>", "<s>", "a", "a", "</s>"]
    word_ids = np.array([vocabulary[word] for word in words], np.int32)
    path = tmp_path / "model.arpa"
    write_arpa(estimate_word_model(list(vocabulary), word_ids, order=2), path)

    (log_probability,), matched_length = score_symbols(load_arpa(path), ("a",), ["b"])

    assert 10**log_probability == pytest.approx((2 + 3 * 2.75 / 12) / (4 + 3), rel=1e-4)
    assert matched_length == 1
