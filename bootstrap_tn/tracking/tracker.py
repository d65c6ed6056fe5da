"""Runs an experiment or a sweep and logs it to MLflow. Each round is one step of an MLflow run."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from bootstrap_tn.errors import print_warning
from bootstrap_tn.evaluation.formatting import Table, render_tables
from bootstrap_tn.evaluation.results import SpanResult
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.registry.connection import mlflow, open_run
from bootstrap_tn.storage.outputs import write_output_directory
from bootstrap_tn.tracking.champion import (
    download_champion,
    get_champion_uri,
    register_model,
    set_champion_alias,
)
from bootstrap_tn.tracking.figures import render_svg
from bootstrap_tn.tracking.metrics import Metrics, compute_round_metrics
from bootstrap_tn.tracking.report import Report, build_run_report, build_sweep_report
from bootstrap_tn.tracking.summary import FinishedRun, build_sweep_table
from bootstrap_tn.training.config import ExperimentConfig
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.experiment import Experiment, load_experiment, open_artifact_cache
from bootstrap_tn.training.loop import CHAMPION_DIRECTORY_NAME, compare_models, run_rounds
from bootstrap_tn.training.preparation import prepare_corpus
from bootstrap_tn.training.results import History
from bootstrap_tn.training.run_directory import RunDirectory, open_run_directory
from bootstrap_tn.training.sweep import SweepRun, describe_overrides
from bootstrap_tn.version import __version__

REPORT_FILE = "report.html"
_ERRORS_FILE = "errors.json"
# The columns of errors.json, and the field of `SpanResult` that each one holds.
_ERROR_FIELDS_BY_COLUMN = {
    "source": "source",
    "line": "line",
    "error": "error_type",
    "kind": "semiotic_class",
    "written": "written",
    "said": "predicted",
    "wanted": "expected",
    "confidence": "confidence",
    "sentence": "sentence",
}
_SWEEP_FORMATS_BY_FILE = {"sweep.csv": "csv", "sweep.json": "json", "sweep.md": "markdown"}
_CHAMPION_METRIC = "rounds/champion"
_MAX_DIRECTORY_NAME_LENGTH = 150


@contextmanager
def _open_tracked_run(run_directory: RunDirectory, experiment_name: str, run_name: str) -> Iterator[str]:
    """Start or resume the MLflow run of `run_directory`, record its ID there, and yield the ID."""
    with open_run(experiment_name, run_name, run_directory.run_id) as run_id:
        run_directory.run_id = run_id
        run_directory.write_record()
        yield run_id


def _log_configuration(experiment: Experiment, word_counts: Mapping[str, int]) -> None:
    config = experiment.config
    mlflow.log_params(
        {
            **config.list_parameters(),
            "code_version": __version__,
            **{f"fingerprint.{key}": value for key, value in experiment.fingerprints.items()},
            **{f"words.{domain}": count for domain, count in word_counts.items()},
        }
    )
    # These are tags because a resumed run may change them, and MLflow's parameters are immutable.
    mlflow.set_tags({"rounds": config.rounds, "patience": config.patience})
    mlflow.log_dict(config.model_dump(), "experiment.json")


def _compute_metrics(history: History, round_number: int) -> Metrics:
    return compute_round_metrics(history.rounds[round_number], history.rounds[max(0, round_number - 1)])


def _create_round_logger(run_id: str) -> Callable[[History], None]:
    """Return a callback that logs the latest round, unless the run logged it before it was resumed."""
    logged_steps = {
        metric.step for metric in mlflow.MlflowClient().get_metric_history(run_id, _CHAMPION_METRIC)
    }

    def log_round(history: History) -> None:
        round_number = history.rounds[-1].number
        if round_number not in logged_steps:
            metrics = _compute_metrics(history, round_number) | {_CHAMPION_METRIC: history.champion_number}
            mlflow.log_metrics(metrics, step=round_number)

    return log_round


def _log_errors(test_results: Sequence[SpanResult]) -> None:
    # `mlflow.log_table` would append to the table of a resumed run, so the file and its tag are written here.
    rows = [
        [getattr(result, field) for field in _ERROR_FIELDS_BY_COLUMN.values()]
        for result in test_results
        if not result.is_correct
    ]
    mlflow.log_dict({"columns": list(_ERROR_FIELDS_BY_COLUMN), "data": rows}, _ERRORS_FILE)
    mlflow.set_tag("mlflow.loggedArtifacts", json.dumps([{"path": _ERRORS_FILE, "type": "table"}]))


def _log_champion(history: History) -> None:
    if history.champion_number != history.rounds[-1].number:
        # MLflow's tables show the last step of a metric, so the champion is logged again as that step.
        mlflow.log_metrics(_compute_metrics(history, history.champion_number), step=len(history.rounds))
    if history.champion.test_results:
        _log_errors(history.champion.test_results)


def _save_report(output_directory: Path, report: Report, extra_files: Mapping[str, str]) -> None:
    """Write `report`, its figures and `extra_files` (text by name) to `output_directory` and to MLflow."""
    with write_output_directory(output_directory) as temporary_directory:
        for name, text in {REPORT_FILE: report.html, **extra_files}.items():
            (temporary_directory / name).write_text(text + "\n", "utf-8")
        for name, figure in report.figures.items():
            (temporary_directory / f"{name}.svg").write_bytes(render_svg(figure))
            figure.savefig(temporary_directory / f"{name}.png")
        mlflow.log_artifacts(str(temporary_directory))


def _register_champion(
    experiment: Experiment, corpus: Corpus, model_directory: Path, run_id: str, round_number: int
) -> None:
    """Register the model, and give it the champion alias unless the version that has the alias is better."""
    model_name = experiment.config.name
    version = register_model(model_name, model_directory, run_id, round_number)
    if registered_champion := download_champion(model_name):
        comparison = compare_models(experiment, corpus, registered_champion, model_directory)
        if not comparison.is_no_worse:
            champion_uri = get_champion_uri(model_name)
            print_warning(f"{champion_uri} is unchanged: version {version} is worse ({comparison.reason})")
            return
    set_champion_alias(model_name, version)


def _track_run(
    config: ExperimentConfig,
    output_directory: Path,
    cache_parent_directory: Path,
    executor: Executor,
    sweep_run: SweepRun | None,
) -> FinishedRun:
    """Train, log and report one run. Its champion is registered only if it is not a `sweep_run`."""
    experiment = load_experiment(config)
    cache = open_artifact_cache(experiment, cache_parent_directory)
    with open_run_directory(output_directory, experiment.fingerprints) as run_directory:
        # The corpus is read first, so that an invalid one leaves no failed run in MLflow.
        corpus = prepare_corpus(experiment, cache, executor)
        if sweep_run:
            run_name = report_title = sweep_run.name
        else:
            word_count = sum(corpus.word_counts.values())
            run_name = f"{output_directory.name}: {describe_overrides(config)}, {word_count:,} words"
            report_title = config.name
        with _open_tracked_run(run_directory, config.name, run_name) as run_id:
            _log_configuration(experiment, corpus.word_counts)
            log_round = _create_round_logger(run_id)
            history = run_rounds(experiment, corpus, cache, executor, run_directory.path, log_round)
            _log_champion(history)
            finished_run = FinishedRun(sweep_run.arm if sweep_run else "", history, corpus.word_counts)
            _save_report(run_directory.path, build_run_report(report_title, finished_run), extra_files={})
            if not sweep_run:
                model_directory = run_directory.path / CHAMPION_DIRECTORY_NAME
                _register_champion(experiment, corpus, model_directory, run_id, history.champion_number)
    return finished_run


def track_experiment(config: ExperimentConfig, output_directory: Path, executor: Executor) -> FinishedRun:
    """Run or resume an experiment in `output_directory`, and register its champion as `config.name`."""
    return _track_run(config, output_directory, output_directory, executor, sweep_run=None)


def _get_directory_name(sweep_run: SweepRun) -> str:
    # A long name is truncated at the start, since its end has the random seed.
    return re.sub(r"[^\w.=-]+", "_", sweep_run.name)[-_MAX_DIRECTORY_NAME_LENGTH:]


def track_sweep(runs: Sequence[SweepRun], output_directory: Path, executor: Executor) -> Table:
    """Run or resume `runs` as children of one MLflow run, and return the table that compares their arms.

    Each run has a subdirectory of `output_directory`, and all share the artifact cache there.
    """
    experiment_name = runs[0].config.name
    parent_run_name = f"{output_directory.name}: sweep of {len(runs)} runs"
    with (
        open_run_directory(output_directory, {"sweep": experiment_name}) as sweep_directory,
        _open_tracked_run(sweep_directory, experiment_name, parent_run_name),
    ):
        finished_runs = []
        for number, run in enumerate(runs, 1):
            print_warning(f"run {number} of {len(runs)}: {run.name}")
            run_path = output_directory / _get_directory_name(run)
            finished_runs.append(_track_run(run.config, run_path, output_directory, executor, run))
        table = build_sweep_table(finished_runs)
        table_files = {
            name: render_tables({"sweep": table}, output_format)
            for name, output_format in _SWEEP_FORMATS_BY_FILE.items()
        }
        _save_report(sweep_directory.path, build_sweep_report(experiment_name, finished_runs), table_files)
    return table
