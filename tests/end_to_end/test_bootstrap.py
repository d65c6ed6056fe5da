"""Runs `seed` and `bootstrap` on the samples, with real MLflow and Dask."""

import gzip
import json
import shutil
import sys

import pytest
from support.commands import COMMAND, SAMPLES_DIRECTORY, run_cli, run_cli_expecting_error
from support.processes import (
    get_free_port,
    post_json,
    run_in_background,
    start_scheduler,
    start_worker,
    wait_until,
)

from bootstrap_tn import Normalizer
from bootstrap_tn.model.manifest import Manifest
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.registry.connection import connect_store, mlflow
from bootstrap_tn.tracking.tracker import track_experiment
from bootstrap_tn.training.assembly import assemble_model
from bootstrap_tn.training.experiment import load_experiment, open_artifact_cache
from bootstrap_tn.training.experiment_file import parse_experiment, read_experiment_document
from bootstrap_tn.training.preparation import prepare_corpus, prepare_seed_counts, prepare_training_data
from bootstrap_tn.training.results import read_round_result, write_round_result

EXPERIMENT = f"""
rounds = 2
seed = "seed"
[network]
subwords = 300
teacher = "window"
[domains.weather]
corpus = "{SAMPLES_DIRECTORY}/corpora/weather"
gold = "{SAMPLES_DIRECTORY}/gold/weather.gold"
[domains.recipes]
corpus = "{SAMPLES_DIRECTORY}/corpora/recipes"
gold = ["{SAMPLES_DIRECTORY}/gold/recipes.gold", "markup.gold"]
[domains.law]
corpus = "law.txt"
keywords = ["dóm"]
tuning = "tuning.gold"
"""
LAW_CORPUS = """Dómurinn féll í 3 málum. Dómurinn féll í 3 málum!
Dómarinn dæmdi 2 menn.
Kisan á 4 kettlinga.
Dómstóllinn hefur <b>2</b> sali.
"""


def read_model_files(directory):
    return {name: (directory / name).read_bytes() for name in Manifest.read(directory).file_names}


def read_run_id(run_directory):
    return json.loads((run_directory / "run.json").read_text())["run_id"]


def list_metric_steps(mlflow_client, run_directory, metric_name):
    return [
        metric.step for metric in mlflow_client.get_metric_history(read_run_id(run_directory), metric_name)
    ]


def load_config(project_directory, **overrides):
    path = project_directory / "sample.toml"
    return parse_experiment(read_experiment_document(path) | overrides, path)


@pytest.fixture(scope="module")
def project_directory(tmp_path_factory):
    """A user's working directory, with a seed from their own text and one finished run."""
    directory = tmp_path_factory.mktemp("project")
    files = {
        "spoken.txt": run_cli("normalize", *SAMPLES_DIRECTORY.glob("corpora/*/*.txt")),
        "sample.toml": EXPERIMENT,
        "law.txt": LAW_CORPUS,
        "markup.gold": "Dómstóllinn hefur <b>{2|tvo}</b> sali.\n<script>x</script> {2|rangt}\n",
        "tuning.gold": "Hann afplánaði {2|tveimur} {km|*}.\nSektin gjaldféll {3|þremur}.\n",
    }
    for name, text in files.items():
        (directory / name).write_text(text, "utf-8")
    run_cli("seed", "--text", "spoken.txt", cwd=directory)
    run_cli("bootstrap", "sample.toml", cwd=directory)
    return directory


@pytest.fixture(scope="module")
def run_directory(project_directory):
    return project_directory / "runs/sample"


@pytest.fixture(scope="module")
def mlflow_client(project_directory):
    with connect_store():
        return mlflow.MlflowClient()


def test_seed_and_rounds_load_as_models(project_directory, run_directory):
    for name in ("seed", "runs/sample/round-0", "runs/sample/round-2", "runs/sample/champion"):
        normalizer = Normalizer("weather", project_directory / name)
        assert normalizer.normalize("með 2 börnum") == "með tveimur börnum"
    assert read_model_files(run_directory / "round-0") != read_model_files(run_directory / "round-1")


def test_seed_is_independent_of_the_job_count(project_directory):
    run_cli("seed", "--text", "spoken.txt", "--jobs", 2, "--output", "parallel-seed", cwd=project_directory)
    assert read_model_files(project_directory / "parallel-seed") == read_model_files(
        project_directory / "seed"
    )


def test_corpus_excludes_duplicates_gold_and_paragraphs_without_keywords(run_directory):
    sentences = [
        sentence
        for path in run_directory.glob("materials/corpus-*/law/*.gz")
        for sentence in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]
    ]
    assert sorted(sentences) == ["Dómarinn dæmdi 2 menn.", "Dómurinn féll í 3 málum."]


def test_rounds_are_logged_as_mlflow_steps(run_directory, mlflow_client):
    for metric_name in ("error/weather", "error_inflected/recipes", "held_out_error/regression"):
        assert list_metric_steps(mlflow_client, run_directory, metric_name)[:3] == [0, 1, 2]
    for metric_name in ("gold_precision/weather", "unlabelled_accepted/law"):
        assert list_metric_steps(mlflow_client, run_directory, metric_name)[:2] == [1, 2]
    run_id = read_run_id(run_directory)
    parameters = mlflow_client.get_run(run_id).data.params
    assert {"code_version", "fingerprint.law.corpus", "subwords", "layers.hidden_size"} <= parameters.keys()
    artifact_names = {artifact.path for artifact in mlflow_client.list_artifacts(run_id)}
    assert {"report.html", "errors.json", "confusion.png"} <= artifact_names


def test_latest_mlflow_metrics_are_the_champions_after_worse_rounds(
    project_directory, run_directory, mlflow_client
):
    # Resume a copy of the run, in which rounds 1 and 2 have every check and every test span wrong.
    output_directory = shutil.copytree(run_directory, project_directory / "regressed")
    record_path = output_directory / "run.json"
    record_path.write_text(record_path.read_text().replace(read_run_id(output_directory), "none"))
    for round_directory in (output_directory / "round-1", output_directory / "round-2"):
        result = read_round_result(round_directory)
        failed_result = result._replace(
            checks={name: [False] * len(flags) for name, flags in result.checks.items()},
            test_results=[span_result._replace(error_type="form") for span_result in result.test_results],
        )
        write_round_result(failed_result, round_directory)
    finished_run = track_experiment(load_config(project_directory), output_directory, Executor())
    assert finished_run.history.champion_number == 0
    logged_run = mlflow_client.get_run(read_run_id(output_directory))
    assert logged_run.data.metrics["error/weather"] < 0.5
    assert "subwords=300" in logged_run.info.run_name


@pytest.mark.parametrize(("large_corpus_words", "is_kept"), [(10**9, True), (1000, False)])
def test_redundant_features_are_dropped_for_a_large_corpus(
    project_directory, run_directory, tmp_path, large_corpus_words, is_kept
):
    config = load_config(project_directory, assembly={"large_corpus_words": large_corpus_words})
    experiment = load_experiment(config)
    cache = open_artifact_cache(experiment, run_directory)
    executor = Executor()
    corpus = prepare_corpus(experiment, cache, executor)
    data = prepare_training_data(experiment, corpus, cache, executor)
    seed_counts = prepare_seed_counts(experiment, cache, executor)
    assemble_model(experiment, corpus, seed_counts, [data.label_directory], executor, tmp_path)
    file_names = Manifest.read(tmp_path).file_names
    assert "general/governor.arpa" in file_names
    assert ("general/kind_right.arpa" in file_names) == is_kept


def test_champion_alias_does_not_move_to_a_worse_model(project_directory, mlflow_client, tmp_path):
    for initial_model in ('extends = "shipped"', f'seed = "{project_directory}/seed"\nweights = "priors"'):
        text = f'{initial_model}\nrounds = 0\n[domains.news]\ncorpus = "{SAMPLES_DIRECTORY}/corpora/news"'
        (tmp_path / "alias.toml").write_text(text, "utf-8")
        run_cli("bootstrap", "alias.toml", cwd=tmp_path)
    assert len(mlflow_client.search_model_versions("name = 'alias'")) == 2
    assert str(mlflow_client.get_model_version_by_alias("alias", "champion").version) == "1"
    assert (tmp_path / "runs/alias/champion").is_dir()
    assert (tmp_path / "runs/alias.1/champion").is_dir()


@pytest.mark.usefixtures("run_directory")
def test_champion_loads_from_the_registry():
    stdout = run_cli("normalize", "--model", "models:/sample@champion", "--domain", "law", stdin="3 konur")
    assert stdout == "þrjár konur\n"
    assert "MLflow" in run_cli_expecting_error("normalize", "--model", "models:/nothing@champion")


@pytest.mark.usefixtures("run_directory")
def test_champion_is_served_by_mlflow():
    port = get_free_port()

    def request_predictions(body):
        return json.loads(post_json(port, "/invocations", body))

    command = [
        "mlflow",
        "models",
        "serve",
        "-m",
        "models:/sample@champion",
        "--env-manager",
        "local",
        "-p",
        port,
    ]
    with run_in_background(sys.executable, "-m", *command, port=port):
        text_response = request_predictions({"inputs": ["3 konur", "4"], "params": {"domain": "law"}})
        markdown_response = request_predictions({"inputs": ["**3** konur"], "params": {"markup": "markdown"}})
        ssml_response = request_predictions({"inputs": ["<speak>4</speak>"]})
    assert text_response == {"predictions": ["þrjár konur", "fjórir"]}
    assert markdown_response == {"predictions": ["þrjár konur"]}
    assert ssml_response == {"predictions": ["<speak>fjórir</speak>"]}


def test_killed_run_resumes_to_the_same_model(project_directory, run_directory, mlflow_client):
    output_directory = project_directory / "killed"
    arguments = ["bootstrap", "sample.toml", "-o", output_directory]
    with run_in_background(*COMMAND, *arguments, "-j", 2, cwd=project_directory) as process:
        wait_until(lambda: any(output_directory.glob(".round-1.*")))
        process.kill()
    assert not (output_directory / "champion").exists()
    initial_manifest_path = output_directory / "round-0/model.json"
    modification_time = initial_manifest_path.stat().st_mtime_ns

    run_cli(*arguments, cwd=project_directory)
    assert initial_manifest_path.stat().st_mtime_ns == modification_time
    assert not any(output_directory.glob(".round*"))
    assert read_model_files(output_directory / "round-2") == read_model_files(run_directory / "round-2")
    assert list_metric_steps(mlflow_client, output_directory, "error/weather")[:3] == [0, 1, 2]


def test_cluster_that_loses_a_worker_gives_the_same_model(project_directory, run_directory):
    port = get_free_port()
    output_directory = project_directory / "cluster"
    arguments = ["bootstrap", "sample.toml", "-o", output_directory, "--scheduler", f"tcp://127.0.0.1:{port}"]
    with (
        start_scheduler(port, project_directory),
        start_worker(port, project_directory),
        start_worker(port, project_directory) as second_worker,
        run_in_background(*COMMAND, *arguments, cwd=project_directory) as process,
    ):
        wait_until(
            lambda: any(output_directory.glob(".round-1.*/round.state/*")) or process.poll() is not None
        )
        second_worker.kill()
        assert process.wait(300) == 0
    assert read_model_files(output_directory / "round-2") == read_model_files(run_directory / "round-2")


def test_quick_start_prints_its_examples_and_error_rates(tmp_path):
    stdout = run_cli("bootstrap", "quickstart", "--jobs", 2, cwd=tmp_path)
    assert "Hún kom með tveimur börnum" in stdout
    _, _, error_table = stdout.partition("number error rate on the test gold")
    for domain in ("news", "sports", "weather", "recipes"):
        assert f"\n{domain} " in error_table
