"""What users stored with each release still opens.

Each archive in `tests/released` is a project directory that a release wrote from the model-written samples.

- `format-1`, by 0.1.0 (commit f4469a1): a seed, a finished run with its registered champion,
  a half-done review and a lexicon.
- `format-2`, by 0.2.0 (commit d343e74): the same, with networks; `model`, which extends that run with a
  domain and a lexicon of its own; a historical model; and each model's output. The run's cache and
  PNG files are removed, and the path of the Python environment is replaced.
"""

import json
import re
import shutil

import pytest
from support.commands import ROOT_DIRECTORY, run_cli, run_cli_expecting_error

from bootstrap_tn import Normalizer
from bootstrap_tn.training.results import read_round_result


def unpack_project(name, directory):
    shutil.unpack_archive(ROOT_DIRECTORY / "tests" / "released" / f"{name}.tar.xz", directory, filter="data")
    return directory


@pytest.fixture
def format_1(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    return unpack_project("format-1", tmp_path)


@pytest.fixture
def format_2(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    return unpack_project("format-2", tmp_path)


def assert_same_analyses(actual_jsonl, expected_path):
    """Probabilities are compared approximately, since processors round matrix products differently."""
    expected_lines = expected_path.read_text("utf-8").splitlines()
    for actual_line, expected_line in zip(actual_jsonl.splitlines(), expected_lines, strict=True):
        actual, expected = json.loads(actual_line), json.loads(expected_line)
        assert actual["text"] == expected["text"]
        for actual_span, expected_span in zip(actual["spans"], expected["spans"], strict=True):
            assert actual_span["domain"] == expected_span["domain"]
            for key in ("confidence", "views", "network"):
                expected_value = pytest.approx(expected_span["alternatives"][0][key], abs=1e-3)
                assert actual_span["alternatives"][0][key] == expected_value


def test_format_1_model_gives_its_stored_output(format_1):
    spoken = run_cli("normalize", "news.txt", "--model", "runs/stored/champion", cwd=format_1)
    assert spoken == (format_1 / "news.spoken.txt").read_text("utf-8")
    assert "0.00% (0/25)" in run_cli("evaluate", "news.gold", "--model", "runs/stored/champion", cwd=format_1)


def test_format_1_registered_champion_loads_after_a_move(format_1):
    spoken = run_cli("normalize", "--model", "models:/stored@champion", stdin="3 konur", cwd=format_1)
    assert spoken == "þrjár konur\n"


def test_format_1_lexicon_loads(format_1):
    normalizer = Normalizer(model=format_1 / "seed", lexicon=format_1 / "lexicon.tsv")
    assert (
        normalizer.normalize("Sjá hrd. um B5 og 3 tn.") == "Sjá hæstaréttardómur um bé fimm og þrjár tunnur."
    )


def test_format_1_round_result_loads(format_1):
    result = read_round_result(format_1 / "runs" / "stored" / "round-1")
    assert len(result.test_results) > 10 and all(result.checks["tuning/news"])


def test_format_1_seed_trains_once_the_removed_keys_are_deleted(format_1):
    assert "unknown key" in run_cli_expecting_error("bootstrap", "stored.toml", cwd=format_1)
    experiment_path = format_1 / "stored.toml"
    experiment_path.write_text(re.sub(r"ngrams = .*|\[selection\]\n.*", "", experiment_path.read_text()))
    assert "champion" in run_cli("bootstrap", "stored.toml", "--output", "again", cwd=format_1)
    assert Normalizer(model=format_1 / "again" / "champion").normalize("með 2 börnum") == "með tveimur börnum"


def test_format_1_review_resumes(format_1):
    assert "5 judged and 1 skipped" in run_cli("review", "news.txt", stdin="\nq\n", cwd=format_1)


def test_format_2_model_with_a_domain_adapter_gives_its_stored_output(format_2):
    options = ["--model", "model", "--domain", "coast", "--format", "jsonl"]
    assert_same_analyses(
        run_cli("normalize", "weather.txt", *options, cwd=format_2), format_2 / "weather.jsonl"
    )
    assert Normalizer(model=format_2 / "model").normalize("Sjá hrd. hér") == "Sjá hæstaréttardómur hér"


def test_format_2_registered_champion_gives_its_stored_output(format_2):
    options = ["--model", "models:/base@champion", "--format", "jsonl"]
    assert_same_analyses(run_cli("normalize", "news.txt", *options, cwd=format_2), format_2 / "news.jsonl")


def test_format_2_round_result_loads(format_2):
    result = read_round_result(format_2 / "runs" / "base" / "round-1")
    assert len(result.test_results) > 10 and result.checks["tuning/news"]
    assert result.corpus_metrics["news"].span_count > 10 and result.acceptance_rates["news"].total > 0


def test_format_2_run_is_kept_when_its_experiment_runs_again(format_2):
    manifest = (format_2 / "runs" / "base" / "champion" / "model.json").read_bytes()
    run_cli("bootstrap", "base.toml", cwd=format_2)
    assert (format_2 / "runs" / "base.1" / "champion" / "model.json").read_bytes() == manifest
    assert (
        run_cli("normalize", "--model", "models:/base/2", stdin="með 2 börnum", cwd=format_2)
        == "með tveimur börnum\n"
    )


def test_format_2_review_resumes(format_2):
    assert "3 judged and 1 skipped" in run_cli("review", "news.txt", stdin="\nq\n", cwd=format_2)


def test_format_2_historical_model_gives_its_stored_output(format_2):
    output = run_cli("modernize", "old.txt", "--model", "historical", cwd=format_2)
    assert (
        output
        == (format_2 / "old.modernized.txt").read_text("utf-8")
        != (format_2 / "old.txt").read_text("utf-8")
    )
