"""Each cached artifact is rebuilt exactly when a setting or a file that it depends on changes."""

import shutil
import tomllib

import pytest
from support.commands import SAMPLES_DIRECTORY

from bootstrap_tn.model.layout import NETWORK_FILE
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.training.experiment import load_experiment, open_artifact_cache
from bootstrap_tn.training.experiment_file import parse_experiment
from bootstrap_tn.training.phases import pretrain_network
from bootstrap_tn.training.preparation import prepare_corpus, prepare_training_data

# With no steps, pretraining only initializes the network.
EXPERIMENT = """
name = "test"
network.subwords = 200
pretraining.min_steps = 0
domains.news = { corpus = "news.txt", gold = "news.gold" }
"""
ALL_STAGES = {"corpus", "inputs", "examples", "window"}


def run_cached_stages(directory, settings=""):
    """Return the names of the stages that built a new artifact."""
    config = parse_experiment(tomllib.loads(EXPERIMENT + settings), directory / "test.toml")
    experiment = load_experiment(config)
    cache = open_artifact_cache(experiment, directory)
    existing_artifacts = set(cache.directory.glob("*"))
    corpus = prepare_corpus(experiment, cache, Executor())
    data = prepare_training_data(experiment, corpus, cache, Executor())
    pretrain_network(experiment, data, "window", NETWORK_FILE, cache)
    return {path.name.partition("-")[0] for path in set(cache.directory.glob("*")) - existing_artifacts}


@pytest.fixture
def project_directory(tmp_path):
    shutil.copyfile(SAMPLES_DIRECTORY / "corpora/news/written.txt", tmp_path / "news.txt")
    shutil.copyfile(SAMPLES_DIRECTORY / "gold/news.gold", tmp_path / "news.gold")
    assert run_cached_stages(tmp_path) == ALL_STAGES
    return tmp_path


@pytest.mark.parametrize(
    ("settings", "expected_stages"),
    [
        ("fine_tuning.learning_rate = 0.1\nweight_fitting.fold_count = 5\nteach.confidence = 0.5", set()),
        ("estimation.em_iterations = 3\nteach.readings = false\nrounds = 5", set()),
        ("layers.hidden_size = 16", {"window"}),
        ("optimizer.weight_decay = 0.5", {"window"}),
        ("random_seed = 2", {"window"}),
        ("teach.hidden = false", {"window"}),
        ("examples.max_candidates = 8", {"examples", "window"}),
        ("vocabulary.min_count = 1", {"inputs", "examples", "window"}),
        ("sharding.held_out_interval = 3", ALL_STAGES),
    ],
)
def test_setting_rebuilds_only_the_stages_that_depend_on_it(project_directory, settings, expected_stages):
    assert run_cached_stages(project_directory, settings) == expected_stages


@pytest.mark.parametrize(
    ("file_name", "appended_line", "expected_stages"),
    [
        ("news.txt", "Hún á þrjá hesta.", ALL_STAGES),
        ("news.gold", "Hún á {3|þrjá} hesta.", ALL_STAGES),
        ("news.gold", "# A comment.", set()),
    ],
)
def test_file_rebuilds_only_the_stages_that_depend_on_it(
    project_directory, file_name, appended_line, expected_stages
):
    with (project_directory / file_name).open("a", encoding="utf-8") as file:
        file.write(appended_line + "\n")
    assert run_cached_stages(project_directory) == expected_stages
