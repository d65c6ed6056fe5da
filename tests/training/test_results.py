import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.training.hyperparameters import ValidationConfig
from bootstrap_tn.training.results import (
    CorpusMetrics,
    History,
    RoundResult,
    compare_checks,
    read_round_result,
    write_round_result,
)

ITEMS_PER_CHECK = 300


def create_result(number, correct_counts):
    checks = {
        name: [True] * count + [False] * (ITEMS_PER_CHECK - count) for name, count in correct_counts.items()
    }
    return RoundResult(
        number,
        checks,
        test_results=[],
        corpus_metrics={},
        acceptance_rates={},
        precisions={},
        stage_seconds={},
    )


@pytest.mark.parametrize(
    ("before", "after", "expected_champion"),
    [
        ({"tuning/a": 280}, {"tuning/a": 285}, 1),
        ({"tuning/a": 280}, {"tuning/a": 279}, 0),
        ({"tuning/a": 250, "tuning/b": 290}, {"tuning/a": 290, "tuning/b": 280}, 0),
        ({"spelled": 250, "regression": 290}, {"spelled": 260, "regression": 290}, 1),
        ({"spelled": 250, "regression": 290}, {"spelled": 290, "regression": 280}, 0),
        ({"spelled": 250}, {"spelled": 248}, 0),
    ],
)
def test_promotion_needs_fewer_errors_and_no_significant_regression(before, after, expected_champion):
    history = History()
    history.add_round(create_result(0, before))
    history.add_round(create_result(1, after))
    assert history.champion_number == expected_champion
    comparison = compare_checks(history.rounds[0].checks, history.rounds[1].checks, ValidationConfig())
    assert (comparison.error_reduction > 0) == expected_champion


def test_tie_replaces_only_round_0():
    history = History()
    for number in range(3):
        history.add_round(create_result(number, {"tuning/a": 280}))
    assert history.champion_number == 1
    assert history.rounds_since_promotion == 1


def test_result_survives_a_round_trip(tmp_path):
    result = create_result(1, {"tuning/a": 280})._replace(
        corpus_metrics={"a": CorpusMetrics(10, 0.9, 0.5, 0.1)},
        acceptance_rates={"a": Proportion(4, 8)},
        precisions={"a": Proportion(3, 4)},
        tuning_span_count=300,
    )
    write_round_result(result, tmp_path)
    assert read_round_result(tmp_path) == result


def test_missing_result_is_reported_with_a_remedy(tmp_path):
    with pytest.raises(InputError, match="damaged; delete"):
        read_round_result(tmp_path)
