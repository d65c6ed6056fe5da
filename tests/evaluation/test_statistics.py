import pytest

from bootstrap_tn.evaluation.statistics import PairedComparison, Proportion


def test_wilson_interval():
    assert Proportion(10, 100).interval == pytest.approx((0.0552, 0.1744), abs=1e-4)


def test_mcnemar_p_value():
    assert PairedComparison(fixed=1, broken=9).p_value == pytest.approx(22 / 1024)
    assert PairedComparison(fixed=0, broken=0).p_value == 1


def test_significantly_worse_depends_on_direction():
    assert PairedComparison(fixed=1, broken=9).is_significantly_worse
    assert not PairedComparison(fixed=9, broken=1).is_significantly_worse
