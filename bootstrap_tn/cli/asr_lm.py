"""`asr-lm`: builds an interpolated n-gram model of spoken-form text."""

from collections.abc import Mapping
from pathlib import Path

import click

from bootstrap_tn.applications.asr_lm.dataset import HELD_OUT_INTERVAL, DatasetConfig, load_dataset
from bootstrap_tn.applications.asr_lm.mixture import (
    ARPA_FILE,
    VOCABULARY_FILE,
    MixtureConfig,
    ModelReport,
    build_mixture,
)
from bootstrap_tn.applications.asr_lm.spoken_text import SpokenTextReader
from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.evaluation.formatting import Table, format_table
from bootstrap_tn.storage.outputs import check_output_directory, write_output_directory

_add_mixture_options = options.group_options(
    "mixture_config",
    MixtureConfig,
    click.option(
        "--min-count",
        type=options.POSITIVE_INTEGER,
        default=2,
        metavar="N",
        help="Occurrences in one source for a word to join the vocabulary.",
    ),
    click.option(
        "--max-words",
        type=options.NON_NEGATIVE_INTEGER,
        default=200_000,
        metavar="N",
        help="Vocabulary words to take from each source.",
    ),
    click.option("--order", type=click.IntRange(2, 6), default=3, metavar="N", help="N-gram order."),
)


@click.command(cls=Command)
@click.argument(
    "sources",
    nargs=-1,
    required=True,
    metavar="SOURCE...",
    help="A corpus file or directory. Each becomes one component of the mixture.",
)
@click.option("-o", "--output", "output_directory", type=Path, default="asr-lm", metavar="DIR")
@click.option(
    "--held-out",
    "held_out_path",
    metavar="TEXT",
    help=f"Text that fits the weights. By default, every {HELD_OUT_INTERVAL}th sentence of the sources.",
)
@click.option("--test", "test_path", metavar="TEXT", help="Text to report on. By default, the held-out text.")
@click.option("--words", "word_list_path", metavar="FILE", help="A base vocabulary: each line's first word.")
@_add_mixture_options
@click.option("--raw", "is_raw", is_flag=True, help="Leave the sources unnormalized, as a baseline.")
@options.add_model_options
@options.add_encoding_option
@options.add_executor_options
def run_asr_lm(
    sources: tuple[str, ...],
    output_directory: Path,
    held_out_path: str | None,
    test_path: str | None,
    word_list_path: str | None,
    mixture_config: MixtureConfig,
    is_raw: bool,
    model_options: options.ModelOptions,
    encoding: str | None,
    executor_options: options.ExecutorOptions,
) -> None:
    # Imported before the work, so that a missing extra is reported at once, but not for --help.
    from bootstrap_tn.registry.connection import mlflow, open_run

    input_paths = [*sources, held_out_path, test_path, word_list_path, *model_options.lexicon_paths]
    check_output_directory(output_directory, input_paths)
    source_paths = options.assign_source_names(sources)
    dataset_config = DatasetConfig(source_paths, held_out_path, test_path, word_list_path, is_raw)
    normalizer_config = model_options.load_config()
    with executor_options.start_executor() as executor:
        dataset = load_dataset(dataset_config, SpokenTextReader(normalizer_config, executor, encoding))
    with write_output_directory(output_directory) as temporary_directory:
        reports = build_mixture(dataset, mixture_config, temporary_directory)

    print(format_table(_build_report_table(reports)))
    print(f"\nWrote {output_directory / ARPA_FILE} and {output_directory / VOCABULARY_FILE}.")
    with open_run("asr-lm", f"{output_directory.name}, order {mixture_config.order}"):
        mlflow.log_params(options.get_logged_parameters())
        mlflow.log_metrics(_collect_metrics(reports))


def _build_report_table(reports: Mapping[str, ModelReport]) -> Table:
    rows = [
        (
            name,
            report.word_count,
            f"{report.interpolation_weight:.3f}",
            f"{report.perplexity:.2f}",
            f"{report.oov_rate:.2%}",
        )
        for name, report in reports.items()
    ]
    return Table(("source", "words", "weight", "perplexity", "out of vocabulary"), rows)


def _collect_metrics(reports: Mapping[str, ModelReport]) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for name, report in reports.items():
        suffix = name.strip("()")  # MLflow rejects parentheses
        metrics[f"words/{suffix}"] = report.word_count
        metrics[f"share/{suffix}"] = report.interpolation_weight
        metrics[f"perplexity/{suffix}"] = report.perplexity
        metrics[f"out_of_vocabulary/{suffix}"] = report.oov_rate
    return metrics
