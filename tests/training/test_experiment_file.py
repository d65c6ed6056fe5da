import pytest
from support.commands import ROOT_DIRECTORY, run_cli_expecting_error

from bootstrap_tn.errors import InputError
from bootstrap_tn.training.config import ExperimentConfig
from bootstrap_tn.training.experiment_file import parse_experiment, read_experiment_document

DOMAIN = '[domains.a]\ncorpus = "."\n'


def load_config(directory, text, data_directory=None):
    path = directory / "test.toml"
    path.write_text(text, "utf-8")
    return parse_experiment(read_experiment_document(path), path, data_directory)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("rounds = ", "line 1"),
        ("rounds = 2", "domains: missing"),
        (f"round = 2\n{DOMAIN}", "round: unknown key"),
        (f'rounds = "2"\n{DOMAIN}', "rounds: input should be a valid integer"),
        (f'[network]\nstudent = "luck"\n{DOMAIN}', "'window'"),
        ('[domains."../a"]\ncorpus = "."', "not a name"),
        ('[domains.a]\ncorpus = "nowhere"', "domains.a.corpus: nothing at"),
        ('[domains.a]\ncorpus = "{data}/a"', "--data"),
    ],
)
def test_command_reports_the_file_and_the_key_of_an_error(tmp_path, text, expected_message):
    (tmp_path / "bad.toml").write_text(text + "\n\n")
    stderr = run_cli_expecting_error("bootstrap", "bad.toml", cwd=tmp_path)
    assert "bad.toml" in stderr
    assert expected_message in stderr


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (f"[selection]\n{DOMAIN}", "selection: unknown key"),
        (f"ngrams = true\n{DOMAIN}", "ngrams: unknown key"),
        (f"{DOMAIN}ngram_keywords = []", "domains.a.ngram_keywords: unknown key"),
        (f'{DOMAIN}trusted = "."', "domains.a.trusted: unknown key"),
        (f"layers.width = 8\n{DOMAIN}", "layers.width: unknown key"),
        (
            f"regularization.dropout_rate = 1\n{DOMAIN}",
            "regularization.dropout_rate: input should be less than 1",
        ),
        (
            f"pretraining.window_learning_rate = inf\n{DOMAIN}",
            "window_learning_rate: input should be a finite",
        ),
        (f'seed = "."\nseed_text = "."\n{DOMAIN}', "seed_text: conflicts with seed"),
        ("[domains.a]", "domains.a: empty"),
    ],
)
def test_invalid_setting_is_rejected(tmp_path, text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        load_config(tmp_path, text)


def test_patterns_are_resolved_against_the_file_and_the_data_directory(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "data/b.txt", tmp_path / "data/c.txt"]
    (tmp_path / "data").mkdir()
    for path in paths:
        path.touch()
    config = load_config(tmp_path, '[domains.a]\ncorpus = ["a.txt", "{data}/*.txt"]', tmp_path / "data")
    assert config.domains["a"].corpus == [str(path.resolve()) for path in paths]


def test_hyperparameters_are_set_from_the_file_and_listed_as_parameters(tmp_path):
    parameters = load_config(
        tmp_path, f"layers.hidden_size = 64\nnetwork.subwords = 300\n{DOMAIN}"
    ).list_parameters()
    expected = {"layers.hidden_size": 64, "layers.embedding_size": 48, "subwords": 300, "confidence": 0.9}
    assert expected.items() <= parameters.items()


@pytest.mark.parametrize(
    "path", sorted((ROOT_DIRECTORY / "experiments").glob("*.toml")), ids=lambda path: path.stem
)
def test_shipped_experiment_is_valid(path):
    document = read_experiment_document(path)
    document.pop("sweep", None)
    assert ExperimentConfig.model_validate(document).name == path.stem
