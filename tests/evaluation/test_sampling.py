from statistics import fmean

import pytest

from bootstrap_tn.evaluation.sampling import (
    WeightedItem,
    compute_disagreement,
    compute_importance,
    draw_sample,
    estimate_error_rate,
)


def test_disagreement_increases_importance():
    with_disagreement = compute_importance(0.99, compute_disagreement(0.99, 0.3))
    without_disagreement = compute_importance(0.99, compute_disagreement(0.99, 0.99))
    assert with_disagreement > 1.5 * without_disagreement


def test_estimate_is_unbiased_across_batches():
    # Each item is whether a span is an error: 50 of 100 at low confidence, and 9 of 900 at high.
    low_confidence = [WeightedItem(i % 2 == 0, compute_importance(0.5)) for i in range(100)]
    high_confidence = [WeightedItem(i < 9, compute_importance(0.99)) for i in range(900)]
    batches = [low_confidence, [], high_confidence[:400], high_confidence[400:]]
    estimates = [estimate_error_rate(draw_sample(batches, 200, seed).draws) for seed in range(300)]
    assert fmean(estimate.rate for estimate in estimates) == pytest.approx(0.059, abs=0.003)
