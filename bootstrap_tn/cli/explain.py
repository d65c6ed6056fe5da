"""`explain`: prints each span's candidates, with the probability that each model gives them."""

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.evaluation.formatting import Table, format_table
from bootstrap_tn.normalization.analysis import Reading, Span

_MAX_READINGS = 100
_HEADER = ("", "  joint", "n-grams", "network", "", "", "")  # the empty first column indents the table


@click.command(cls=Command)
@click.argument("words", nargs=-1, required=True, metavar="SENTENCE...")
@options.add_model_options
def run_explain(words: tuple[str, ...], model_options: options.ModelOptions) -> None:
    analysis = model_options.load_config().load().analyze(" ".join(words), n_best=_MAX_READINGS)
    print(analysis.text)
    for span in analysis.spans:
        _print_span(span)


def _print_span(span: Span) -> None:
    print(f"\n{span.written}  ({span.start}-{span.end}, domain {span.domain})")
    if span.entry:
        print(f"  decided by {span.entry}")
    elif variant := span.tags.get("variant"):
        print(f"  decided for the variant `{variant}`")
    print(format_table(Table(_HEADER, [_format_row(reading) for reading in span.alternatives])))


def _format_row(reading: Reading) -> list[str]:
    probabilities = map(_format_probability, (reading.confidence, reading.views, reading.network))
    return ["", *probabilities, reading.spoken, reading.kind, " ".join(reading.tags.values())]


def _format_probability(probability: float | None) -> str:
    return "-" if probability is None else f"{probability:7.2%}"
