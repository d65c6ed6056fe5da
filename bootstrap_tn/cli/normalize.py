"""`normalize`: converts written text to its spoken form. Plain text keeps its lines."""

import gc

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.conversion import FileConverter
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.storage.atomic import open_text_output
from bootstrap_tn.storage.outputs import check_output_file
from bootstrap_tn.text.markup import MARKUPS, SSML


@click.command(cls=Command)
@options.add_filter_options
@options.add_model_options
@click.option(
    "--format",
    "output_format",
    type=click.Choice(("text", "jsonl", "ssml")),
    default="text",
    help="Output format. jsonl describes every span.",
)
@click.option(
    "--n-best", type=options.POSITIVE_INTEGER, default=3, metavar="N", help="Readings for each span in jsonl."
)
@click.option(
    "--markup",
    type=click.Choice(MARKUPS),
    help="Input markup. By default it is detected from the file's suffix or an SSML root element.",
)
@click.option("--ssml", "markup", flag_value=SSML, help="The same as --markup ssml.")
@options.add_executor_options
def run_normalize(
    filter_options: options.FilterOptions,
    model_options: options.ModelOptions,
    executor_options: options.ExecutorOptions,
    output_format: str,
    n_best: int,
    markup: str | None,
) -> None:
    check_output_file(filter_options.output_path, [*filter_options.input_paths, *model_options.lexicon_paths])
    config = model_options.load_config()
    gc.freeze()  # later collections skip the loaded model
    with (
        executor_options.start_executor() as executor,
        open_text_output(filter_options.output_path) as output,
    ):
        config.upload_files(executor)
        converter = FileConverter(config, executor, filter_options.encoding, markup, output_format, n_best)
        for text in converter.convert_files(filter_options.input_paths):
            output.write(text)
            output.flush()
