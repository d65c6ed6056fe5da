"""`abbreviations`: writes proposed readings as a lexicon, for the user to check."""

import click

from bootstrap_tn.applications.abbreviations.corpus import tokenize_corpus
from bootstrap_tn.applications.abbreviations.proposals import (
    format_lexicon,
    is_already_read,
    propose_readings,
)
from bootstrap_tn.cli import options
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.storage.outputs import check_output_file, check_unedited, write_editable_file
from bootstrap_tn.text.corpora import list_corpus_files, read_paragraphs


@click.command(cls=Command)
@click.argument("corpus_paths", nargs=-1, required=True, metavar="CORPUS...")
@click.option("-o", "--output", "output_path", metavar="FILE", help="By default, stdout.")
@click.option(
    "--lexicon",
    "lexicon_paths",
    multiple=True,
    metavar="FILE",
    help="Abbreviations that you already have. May be repeated.",
)
@click.option(
    "--hide-known", is_flag=True, help="Propose as if the grammar and lexicons had no abbreviations."
)
@options.add_encoding_option
def run_abbreviations(
    corpus_paths: tuple[str, ...],
    output_path: str | None,
    lexicon_paths: tuple[str, ...],
    hide_known: bool,
    encoding: str | None,
) -> None:
    corpus_files = list(list_corpus_files(corpus_paths))
    normalizer = Normalizer(lexicon=lexicon_paths)
    check_output_file(output_path, [*corpus_files, *lexicon_paths])
    check_unedited(output_path)

    analyzer = normalizer.language.analyzer
    corpus = tokenize_corpus(track_progress(read_paragraphs(corpus_files, encoding), "reading"), analyzer)
    proposals = propose_readings(corpus, analyzer)
    if not hide_known:
        proposals = [proposal for proposal in proposals if not is_already_read(proposal.written, normalizer)]
    write_editable_file(output_path, format_lexicon(proposals))
