import numpy as np
import pytest

from bootstrap_tn.ngram.mixture import fit_interpolation_weights


def test_interpolation_weights_match_event_proportions():
    is_from_first_model = np.arange(1000) < 800
    likelihoods = np.stack([is_from_first_model, ~is_from_first_model]) + 1e-9
    assert fit_interpolation_weights(likelihoods) == pytest.approx([0.8, 0.2], abs=0.01)
