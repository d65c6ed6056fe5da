"""`compare`: tests two systems against each other on the same gold."""

from collections.abc import Sequence
from pathlib import Path

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command, VariadicOption
from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.formatting import format_table, render_tables
from bootstrap_tn.evaluation.gold import GoldSentence, read_gold
from bootstrap_tn.evaluation.results import SpanResult, evaluate_normalizer, evaluate_output
from bootstrap_tn.evaluation.tables import build_comparison_table, build_difference_table
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.registry.addresses import is_registry_uri
from bootstrap_tn.storage.decoding import read_lines

_SHIPPED_SYSTEM = "shipped"


@click.command(cls=Command)
@click.argument(
    "systems",
    nargs=-1,
    metavar="[SYSTEM]...",
    help=f"A and B, each a model, `{_SHIPPED_SYSTEM}` or a file of another normalizer's output. "
    "A single system is compared with the shipped model.",
)
@click.option("--gold", "gold_paths", cls=VariadicOption, required=True, metavar="GOLD...")
@click.option("--print-text", is_flag=True, help="Print the gold's written text, for another normalizer.")
@options.add_part_option
@options.add_table_format_option
@options.add_encoding_option
def run_compare(
    systems: tuple[str, ...],
    gold_paths: tuple[str, ...],
    print_text: bool,
    part: str,
    output_format: str,
    encoding: str | None,
) -> None:
    sentences = read_gold(gold_paths, part)
    if print_text:
        print(*(sentence.text for sentence in sentences), sep="\n")
        return
    if len(systems) not in (1, 2):
        raise InputError(f"give one or two systems before --gold, not {len(systems)}; see `compare --help`")
    system_a, system_b = systems if len(systems) == 2 else (_SHIPPED_SYSTEM, *systems)
    results_a = _evaluate_system(system_a, sentences, encoding)
    results_b = _evaluate_system(system_b, sentences, encoding)
    comparison = build_comparison_table(results_a, results_b)
    differences = build_difference_table(results_a, results_b, load_language().speech)
    if output_format != "text":
        print(render_tables({"comparison": comparison, "differences": differences}, output_format))
        return
    for location, verdict, written, predicted_a, predicted_b, sentence in differences.rows:
        print(f"{location}\t{verdict}\t{written}\tA: {predicted_a}\tB: {predicted_b}\t{sentence}")
    print(f"\nA: {system_a}\nB: {system_b}\n{format_table(comparison)}\np: McNemar's exact test")


def _evaluate_system(
    system: str, sentences: Sequence[GoldSentence], encoding: str | None
) -> list[SpanResult]:
    if system == _SHIPPED_SYSTEM:
        return evaluate_normalizer(Normalizer(), sentences).span_results
    if is_registry_uri(system) or Path(system).is_dir():
        return evaluate_normalizer(Normalizer(model=system), sentences).span_results
    output_lines = _read_output_lines(system, len(sentences), encoding)
    return evaluate_output(sentences, output_lines, load_language().speech).span_results


def _read_output_lines(path: str, sentence_count: int, encoding: str | None) -> list[str]:
    """Return one line for each sentence, ignoring extra blank lines at the end."""
    lines = list(read_lines(path, encoding))
    while len(lines) > sentence_count and not lines[-1].strip():
        lines.pop()
    if len(lines) != sentence_count:
        raise InputError(
            f"{path}: {len(lines)} lines for {sentence_count} sentences; normalize the output of --print-text"
        )
    return lines
