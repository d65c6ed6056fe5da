"""`seed`: builds the model of round 0."""

from pathlib import Path

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command, VariadicOption
from bootstrap_tn.languages.loading import DEFAULT_LANGUAGE
from bootstrap_tn.storage.outputs import check_output_directory


@click.command(cls=Command)
@click.option("-o", "--output", "output_directory", type=Path, default="seed", metavar="DIR")
@click.option(
    "--text", "text_paths", cls=VariadicOption, metavar="CORPUS...", help="Text to use instead of icegrams."
)
@click.option(
    "--gold",
    "gold_paths",
    cls=VariadicOption,
    metavar="GOLD...",
    help="Tune the weights on the odd lines of these files.",
)
@click.option(
    "--weights", type=click.Choice(("shipped", "priors")), default="shipped", help="Initial weights."
)
@click.option("--language", default=DEFAULT_LANGUAGE, metavar="NAME")
@options.add_encoding_option
@options.add_executor_options
def run_seed(
    output_directory: Path,
    text_paths: tuple[str, ...],
    gold_paths: tuple[str, ...],
    weights: str,
    language: str,
    encoding: str | None,
    executor_options: options.ExecutorOptions,
) -> None:
    from bootstrap_tn.training.seed import SeedConfig, build_seed  # imported late: it needs the train extra

    check_output_directory(output_directory, [*text_paths, *gold_paths])
    config = SeedConfig(
        language=language, text_paths=text_paths, gold_paths=gold_paths, weights=weights, encoding=encoding
    )
    with executor_options.start_executor() as executor:
        build_seed(output_directory, config, executor)
    print(f"Wrote {output_directory}. Use it with --model, or as an experiment's `seed`.")
