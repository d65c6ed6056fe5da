"""`modernize-train`: trains a model for `modernize`."""

from collections.abc import Mapping
from pathlib import Path

import click

from bootstrap_tn.applications.historical.artifact import load_reranker
from bootstrap_tn.applications.historical.config import TrainingConfig
from bootstrap_tn.applications.historical.modernizer import extract_words
from bootstrap_tn.applications.historical.pair_files import read_pairs
from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command, VariadicOption
from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.formatting import Table, format_table
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.storage.outputs import check_output_directory, write_output_directory
from bootstrap_tn.text.corpora import read_paragraphs

_MIN_PAIR_COUNT = 20


@click.command(cls=Command)
@click.argument(
    "pairs",
    nargs=-1,
    required=True,
    metavar="PAIRS...",
    help="A file for each text, with a historical form, a tab and the modern form on each line.",
)
@click.option("-o", "--output", "output_directory", type=Path, default="modernizer", metavar="DIR")
@click.option("--modern", "modern_paths", cls=VariadicOption, metavar="CORPUS...", help="Modern text.")
@click.option(
    "--language",
    "language_name",
    metavar="NAME",
    help="A language whose dictionary lists the modern words, such as icelandic.",
)
@click.option(
    "--test", "test_path", metavar="PAIRS", help="Pairs to report on. They do not affect the model."
)
@click.option(
    "--seed",
    "random_seed",
    type=options.NON_NEGATIVE_INTEGER,
    default=TrainingConfig.random_seed,
    metavar="N",
    help="Random seed.",
)
@options.add_encoding_option
def run_modernize_train(
    pairs: tuple[str, ...],
    output_directory: Path,
    modern_paths: tuple[str, ...],
    language_name: str | None,
    test_path: str | None,
    random_seed: int,
    encoding: str | None,
) -> None:
    check_output_directory(output_directory, modern_paths)
    pairs_by_text = {
        name: read_pairs(path, encoding) for name, path in options.assign_source_names(pairs).items()
    }
    pair_count = sum(map(len, pairs_by_text.values()))
    if pair_count < _MIN_PAIR_COUNT:
        raise InputError(f"{pairs[0]}: only {pair_count} pairs; give at least {_MIN_PAIR_COUNT}")
    test_pairs = read_pairs(test_path, encoding) if test_path else []
    modern_words = (word for text in read_paragraphs(modern_paths, encoding) for word in extract_words(text))
    language_name = load_language(language_name).name if language_name else None

    # JAX and MLflow take seconds to import, so the input is checked first.
    from bootstrap_tn.applications.historical.metrics import evaluate_reranker
    from bootstrap_tn.applications.historical.training import TrainingData, train_model
    from bootstrap_tn.registry.connection import mlflow, open_run

    data = TrainingData(pairs_by_text, modern_words, language_name)
    with (
        open_run("modernize", f"{output_directory.name}: {pair_count:,} pairs"),
        write_output_directory(output_directory) as model_directory,
    ):
        mlflow.log_params(options.get_logged_parameters())
        metrics = {"held out": train_model(data, model_directory, TrainingConfig(random_seed=random_seed))}
        mlflow.log_metrics(metrics["held out"])
        if test_pairs:
            metrics["test"] = evaluate_reranker(load_reranker(model_directory), test_pairs)
            mlflow.log_metrics({f"test_{name}": value for name, value in metrics["test"].items()})
    print(format_table(_build_metric_table(metrics)))
    print(f"\nWrote {output_directory}. Use it with `modernize --model`.")


def _build_metric_table(metrics_by_split: Mapping[str, Mapping[str, float]]) -> Table:
    from bootstrap_tn.applications.historical.metrics import METRIC_NAMES

    rows = [
        [split, *(f"{metrics[name]:.2%}" if name in metrics else "-" for name in METRIC_NAMES)]
        for split, metrics in metrics_by_split.items()
    ]
    return Table(["", *METRIC_NAMES], rows)
