import tomllib

import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.training.sweep import describe_overrides, expand_sweep


def expand_sweep_table(directory, text):
    document = tomllib.loads(f'name = "test"\nrounds = 1\n[domains.a]\ncorpus = "."\n[sweep]\n{text}')
    return expand_sweep(document, directory / "test.toml")


def test_grid_is_the_product_of_its_axes(tmp_path):
    runs = expand_sweep_table(tmp_path, "arms = [{}, { teach.hidden = false }]\nrandom_seed = [1, 2]")
    assert [run.name for run in runs] == [
        "baseline, seed 1",
        "baseline, seed 2",
        "hidden=false, seed 1",
        "hidden=false, seed 2",
    ]
    assert describe_overrides(runs[0].config) == "defaults"
    assert describe_overrides(runs[-1].config) == "random_seed=2 hidden=false"


def test_hyperparameters_with_the_same_name_give_distinct_arms(tmp_path):
    runs = expand_sweep_table(
        tmp_path, "arms = [{ distillation.learning_rate = 0.01 }, { fine_tuning.learning_rate = 0.01 }]"
    )
    assert [run.arm for run in runs] == ["distillation.learning_rate=0.01", "fine_tuning.learning_rate=0.01"]
    assert [run.config.fine_tuning.learning_rate for run in runs] == [0.002, 0.01]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("patience = 2", "sweep.patience: got 2; give a list"),
        ("patience = []", "give a list"),
        ("arms = [1]", "each a table"),
        ("patience = [1, 1]", "same settings"),
        ("rounds.limit = [1]", "rounds is not a table"),
        ("layers.width = [1]", "layers.width: unknown key"),
        (f"random_seed = {list(range(1001))}", "1001 runs exceed the limit of 1000"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_sweep_is_rejected(tmp_path, text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        expand_sweep_table(tmp_path, text)
