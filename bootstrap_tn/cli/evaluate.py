"""`evaluate`: prints a model's error rates on gold files."""

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.evaluation.formatting import render_tables
from bootstrap_tn.evaluation.gold import read_gold
from bootstrap_tn.evaluation.results import evaluate_normalizer
from bootstrap_tn.evaluation.tables import (
    build_calibration_table,
    build_class_table,
    build_error_table,
    build_source_table,
)
from bootstrap_tn.parallel.progress import track_progress


@click.command(cls=Command)
@click.argument(
    "gold_paths",
    nargs=-1,
    required=True,
    metavar="GOLD...",
    help="A file's name gives its domain: news.gold, news-2.gold.",
)
@options.add_part_option
@click.option("--errors", "list_errors", is_flag=True, help="List the incorrect spans.")
@click.option("--auto-domain", is_flag=True, help="Select the domain from the text, not from the file name.")
@options.add_table_format_option
@options.add_model_options
def run_evaluate(
    gold_paths: tuple[str, ...],
    part: str,
    list_errors: bool,
    auto_domain: bool,
    output_format: str,
    model_options: options.ModelOptions,
) -> None:
    sentences = read_gold(gold_paths, part, model_options.domain)
    normalizer = model_options.load_config().load()
    results = evaluate_normalizer(
        normalizer, track_progress(sentences, "evaluating", len(sentences)), auto_domain
    )
    tables = {
        "gold": build_source_table(results),
        "kinds": build_class_table(results.span_results),
        "calibration": build_calibration_table(results.span_results),
    }
    if list_errors:
        errors = build_error_table(results.span_results)
        if output_format == "text":
            for location, error_type, written, predicted, expected, sentence in errors.rows:
                readings = f"got: {predicted}\twant: {expected}"
                print(f"{location}\twrong {error_type}\t{written}\t{readings}\t{sentence}")
            print()
        else:
            tables["errors"] = errors
    print(render_tables(tables, output_format))
