"""Reads the `--data` directory that every script takes: `corpora/DOMAIN/`, `gold/` and `historical/`."""

from pathlib import Path

import click

from bootstrap_tn.evaluation.gold import GoldSentence, read_gold
from bootstrap_tn.text.corpora import read_paragraphs

DOMAINS = ("news", "sports", "weather", "recipes")
HUMAN_LABELED_GOLD = "general-human"
_BIASED_GOLD_SETS = ("reported", "failing")  # collections of known errors

SCRIPT_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}
add_data_option = click.option(
    "--data",
    "data_directory",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    required=True,
    help="A directory with corpora/DOMAIN/, gold/ and historical/.",
)


def read_domain_corpora(data_directory: Path) -> list[str]:
    """Return the paragraphs of all the `DOMAINS`."""
    return list(read_paragraphs(data_directory / "corpora" / domain for domain in DOMAINS))


def read_gold_sets(data_directory: Path, part: str) -> list[GoldSentence]:
    paths = sorted(data_directory.glob("gold/*.gold"))
    return read_gold([path for path in paths if path.stem not in _BIASED_GOLD_SETS], part)


def get_spoken_text(sentence: GoldSentence) -> str:
    """Return the sentence with each span replaced by its first accepted reading."""
    text = sentence.text
    for span in reversed(sentence.spans):
        text = f"{text[: span.start]} {span.readings[0]} {text[span.end :]}"
    return " ".join(text.split())
