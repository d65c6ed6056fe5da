"""`denormalize`: converts spoken text to its written form, line by line."""

import gc

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.json_lines import format_record
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.normalization.denormalizer import DEFAULT_SMALLEST, UNIT_STYLES, Denormalizer
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.storage.atomic import open_text_output
from bootstrap_tn.storage.decoding import is_input_idle, read_lines
from bootstrap_tn.storage.outputs import check_output_file


@click.command(cls=Command)
@options.add_filter_options
@click.option(
    "--format",
    "output_format",
    type=click.Choice(("text", "jsonl")),
    default="text",
    help="Output format. jsonl gives each span's offsets.",
)
@click.option(
    "--smallest",
    type=options.NON_NEGATIVE_INTEGER,
    default=DEFAULT_SMALLEST,
    metavar="N",
    help="The smallest lone number to write in digits.",
)
@click.option("--units", type=click.Choice(UNIT_STYLES), default="full", help="How units are written.")
@click.option(
    "--model", metavar="MODEL", help="The model that ranks candidates. By default, the shipped one."
)
def run_denormalize(
    filter_options: options.FilterOptions, output_format: str, smallest: int, units: str, model: str | None
) -> None:
    check_output_file(filter_options.output_path, filter_options.input_paths)
    denormalizer = Denormalizer(Normalizer(model=model), smallest, units)
    gc.freeze()  # later collections skip the loaded model
    with open_text_output(filter_options.output_path) as output:
        for path in filter_options.input_paths:
            for line in read_lines(path, filter_options.encoding):
                analysis = denormalizer.analyze(line)
                output.write(format_record(analysis) if output_format == "jsonl" else analysis.text + "\n")
                if is_input_idle(path):
                    output.flush()
