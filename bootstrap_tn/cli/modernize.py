"""`modernize`: converts historical spelling to modern spelling, keeping the lines."""

import click

from bootstrap_tn.applications.historical.modernizer import Modernizer
from bootstrap_tn.cli import options
from bootstrap_tn.cli.blocks import read_line_blocks
from bootstrap_tn.cli.json_lines import format_line_records
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.storage.atomic import open_text_output
from bootstrap_tn.storage.outputs import check_output_file

_BLOCK_LENGTH = 200_000  # characters; a word's context does not reach beyond its block


@click.command(cls=Command)
@options.add_filter_options
@click.option("--model", metavar="DIR", help="A model from modernize-train. By default, the Icelandic model.")
@click.option(
    "--text",
    "text_name",
    metavar="NAME",
    help="The training text that the input resembles. By default, the first.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(("text", "jsonl")),
    default="text",
    help="Output format. jsonl describes every changed word.",
)
@click.option(
    "--n-best",
    type=options.POSITIVE_INTEGER,
    default=3,
    metavar="N",
    help="Spellings for each word in jsonl.",
)
def run_modernize(
    filter_options: options.FilterOptions,
    model: str | None,
    text_name: str | None,
    output_format: str,
    n_best: int,
) -> None:
    check_output_file(filter_options.output_path, filter_options.input_paths)
    modernizer = Modernizer(model, text_name)
    with open_text_output(filter_options.output_path) as output:
        for path in filter_options.input_paths:
            for block in read_line_blocks(path, filter_options.encoding, _BLOCK_LENGTH):
                if output_format == "jsonl":
                    output.write(format_line_records(modernizer.analyze(block, n_best)))
                else:
                    output.write(modernizer.modernize(block))
                output.flush()
