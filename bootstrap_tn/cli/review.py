"""`review`: collects judgments on a sample of spans, and reports, exports or trains on them."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from bootstrap_tn.cli import options
from bootstrap_tn.cli.bootstrap import run_experiment
from bootstrap_tn.cli.parsing import Command
from bootstrap_tn.cli.review_session import run_review_session
from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.review import Review, ReviewItem, create_review
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.storage.atomic import STANDARD_OUTPUT
from bootstrap_tn.storage.checksums import compute_digest
from bootstrap_tn.storage.locks import lock_path
from bootstrap_tn.storage.outputs import check_output_file, write_editable_file
from bootstrap_tn.text.corpora import list_corpus_files, read_paragraphs

_MAX_COMPARED_ITEMS = 200  # to detect that the model has changed since the review began
_BUSY_MESSAGE = "another review has it open; quit that one, or give another --file"


@click.command(cls=Command)
@click.argument("corpus_paths", nargs=-1, required=True, metavar="CORPUS...")
@click.option(
    "--file",
    "review_path",
    type=Path,
    metavar="FILE",
    help="The review file. By default, CORPUS-NAME.review.",
)
@click.option("--export", "export_path", metavar="GOLD", help="Write the judgments as a gold file, and exit.")
@click.option(
    "--train",
    "train_domain",
    metavar="DOMAIN",
    help="Extend the model with this domain from the corpus and the judgments, and exit.",
)
@click.option(
    "-o",
    "--output",
    "output_directory",
    type=Path,
    metavar="DIR",
    help="For --train. By default, runs/DOMAIN.",
)
@click.option("--report", "report_only", is_flag=True, help="Print the current estimate, and exit.")
@click.option(
    "--seed", "random_seed", type=options.POSITIVE_INTEGER, default=1, metavar="N", help="Seed of the sample."
)
@options.add_model_options
@options.add_encoding_option
@options.add_executor_options
def run_review(
    corpus_paths: tuple[str, ...],
    review_path: Path | None,
    export_path: str | None,
    train_domain: str | None,
    output_directory: Path | None,
    report_only: bool,
    random_seed: int,
    model_options: options.ModelOptions,
    encoding: str | None,
    executor_options: options.ExecutorOptions,
) -> None:
    review_path = review_path or Path(f"{Path(corpus_paths[0]).resolve().stem}.review")
    is_interactive = not (export_path or train_domain or report_only)
    with lock_path(review_path, _BUSY_MESSAGE) if is_interactive else nullcontext():
        corpus_files = list(list_corpus_files(corpus_paths))
        normalizer = model_options.load_config().load()
        metadata = {"corpus": compute_digest(corpus_files)}
        if is_interactive and not review_path.exists():
            create_review(
                review_path, normalizer, read_paragraphs(corpus_files, encoding), metadata, random_seed
            )
        review = _load_review(review_path, normalizer, metadata)

        if export_path:
            check_output_file(export_path, [review_path, *corpus_files])
            write_editable_file(export_path, review.generate_gold_lines())
        if train_domain:
            base_settings = {
                "extends": str(normalizer.model.directory),
                "lexicon": list(model_options.lexicon_paths),
            }
            _train_domain(
                review, train_domain, corpus_paths, base_settings, output_directory, executor_options
            )
        if is_interactive:
            run_review_session(review)
    summary_stream = sys.stderr if export_path == STANDARD_OUTPUT else sys.stdout
    print(f"\n{review.format_summary()}\nKept in {review_path}.", file=summary_stream)


def _load_review(path: Path, normalizer: Normalizer, metadata: object) -> Review:
    """Load the review, which must have `metadata`. Warn if it judges another model than `normalizer`."""
    if not path.exists():
        raise InputError(f"{path}: no review yet; run `review` without --export, --report and --train first")
    review = Review(path, normalizer.language.speech)
    if review.metadata != metadata:
        raise InputError(f"{path}: a review of another text; give another --file")
    if any(
        item.predicted != _predict_reading(normalizer, item) for item in review.items[:_MAX_COMPARED_ITEMS]
    ):
        print(
            f"{path} keeps the readings of the model that created it; give another --file for this model.",
            file=sys.stderr,
        )
    return review


def _predict_reading(normalizer: Normalizer, item: ReviewItem) -> str | None:
    spans = normalizer.analyze(item.sentence, n_best=1).spans
    return next((span.spoken for span in spans if span.start == item.start), None)


def _train_domain(
    review: Review,
    domain: str,
    corpus_paths: Sequence[str],
    base_settings: Mapping[str, object],
    output_directory: Path | None,
    executor_options: options.ExecutorOptions,
) -> None:
    """Run one round that adds `domain` to the experiment `base_settings`, tuned on the judgments."""
    gold_lines = list(review.generate_gold_lines())
    if not gold_lines:
        raise InputError(f"{review.path}: no judgments yet; make some with `review` first")
    with tempfile.TemporaryDirectory() as temporary_directory:
        gold_path = Path(temporary_directory, "judged.gold")
        write_editable_file(gold_path, gold_lines)
        domains = {domain: {"corpus": list(corpus_paths), "tuning": str(gold_path)}}
        document = {**base_settings, "name": domain, "rounds": 1, "domains": domains}
        # This path names the option in error messages, and resolves others from the working directory.
        run_experiment(document, Path("--train"), None, output_directory, executor_options)
