"""`bootstrap`: runs a self-training experiment, or a sweep of them.

Training is imported late, since it needs the train extra. MLflow and JAX take seconds to import, so the
experiment is validated before them.
"""

from pathlib import Path

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.evaluation.formatting import Table, render_tables
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.resources import get_shipped_directory

_QUICKSTART = "quickstart"
_RUNS_DIRECTORY = Path("runs")


@click.command(cls=Command)
@click.argument("experiment", metavar="EXPERIMENT.toml", help=f"Or `{_QUICKSTART}`, the built-in experiment.")
@click.option(
    "--data", "data_directory", type=Path, metavar="DIR", help="The value of {data} in the experiment file."
)
@click.option("-o", "--output", "output_directory", type=Path, metavar="DIR", help="By default, runs/NAME.")
@options.add_table_format_option
@options.add_executor_options
def run_bootstrap(
    experiment: str,
    data_directory: Path | None,
    output_directory: Path | None,
    output_format: str,
    executor_options: options.ExecutorOptions,
) -> None:
    from bootstrap_tn.training.experiment_file import read_experiment_document
    from bootstrap_tn.training.sweep import SWEEP_KEY

    path = Path(experiment)
    if experiment == _QUICKSTART and not path.is_file():
        path = get_shipped_directory("experiments") / f"{_QUICKSTART}.toml"
    document = read_experiment_document(path)
    if SWEEP_KEY in document:
        table = _run_sweep(document, path, data_directory, output_directory, executor_options)
        print(render_tables({"sweep": table}, output_format))
    else:
        run_experiment(document, path, data_directory, output_directory, executor_options)


def run_experiment(
    document: dict[str, object],
    path: Path,
    data_directory: Path | None,
    output_directory: Path | None,
    executor_options: options.ExecutorOptions,
) -> None:
    """Run the experiment that `document` describes, and print a summary. Its paths are relative to `path`."""
    from bootstrap_tn.training.experiment_file import parse_experiment

    config = parse_experiment(document, path, data_directory)
    output_directory = output_directory or _RUNS_DIRECTORY / config.name

    from bootstrap_tn.tracking.summary import format_run_summary
    from bootstrap_tn.tracking.tracker import REPORT_FILE, track_experiment
    from bootstrap_tn.training.loop import CHAMPION_DIRECTORY_NAME

    with executor_options.start_executor() as executor:
        history = track_experiment(config, output_directory, executor).history
    champion_directory = output_directory / CHAMPION_DIRECTORY_NAME
    champion = Normalizer(model=champion_directory)
    print(f"Model:  {champion_directory}, registered as models:/{config.name}")
    print(f"Report: {output_directory / REPORT_FILE}, or `bootstrap-tn dashboard`\n")
    for sentence in config.show:
        print(f"{sentence}\n  {champion.normalize(sentence)}\n")
    print(format_run_summary(history))


def _run_sweep(
    document: dict[str, object],
    path: Path,
    data_directory: Path | None,
    output_directory: Path | None,
    executor_options: options.ExecutorOptions,
) -> Table:
    from bootstrap_tn.training.sweep import expand_sweep

    runs = expand_sweep(document, path, data_directory)

    from bootstrap_tn.tracking.tracker import track_sweep

    with executor_options.start_executor() as executor:
        return track_sweep(runs, output_directory or _RUNS_DIRECTORY / runs[0].config.name, executor)
