import math

import numpy as np
import pytest
from scipy import sparse

from bootstrap_tn.optimization.log_linear import LogLinearTrainer

# One feature, which fires on the first of two candidates. That one is correct in 75 of 100 examples.
DESIGN_MATRIX = sparse.csr_matrix([[1.0], [0.0]] * 100)
LABELS = [[True, False]] * 75 + [[False, True]] * 25


def create_trainer(l2_strength):
    return LogLinearTrainer(DESIGN_MATRIX, LABELS, l2_strength, label_noise_rate=1e-9)


def test_unregularized_weight_is_the_empirical_log_odds():
    assert create_trainer(0.0).fit_weights([0.0]) == pytest.approx([math.log(3)], abs=0.01)


def test_l2_penalty_is_centered_on_the_initial_weights():
    assert create_trainer(1e6).fit_weights([-2.0]) == pytest.approx([-2.0], abs=0.01)


def test_example_mask_selects_the_training_examples():
    trainer = create_trainer(0.0)
    assert trainer.fit_weights([1.0], np.arange(100) >= 50) == pytest.approx([0.0], abs=0.01)
    assert trainer.fit_weights([1.0], np.zeros(100, bool)) == [1.0]


def test_scores_are_grouped_by_example():
    assert create_trainer(0.0).compute_scores([2.0]) == [[2.0, 0.0]] * 100
