"""Measures what normalization gains a speech recognizer's language model."""

import tempfile
from pathlib import Path

import click
from data_directory import DOMAINS, SCRIPT_SETTINGS, add_data_option, get_spoken_text, read_gold_sets

from bootstrap_tn import cli
from bootstrap_tn.applications.asr_lm.mixture import VOCABULARY_FILE


def run_asr_lm(*arguments: str | Path) -> None:
    if status := cli.main(["asr-lm", *map(str, arguments)]):
        raise SystemExit(status)


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
def main(data_directory: Path) -> None:
    """Build mixtures of four domains from normalized and from raw text, with one vocabulary.

    The spoken side of the gold's odd lines fits the weights, and that of its even lines is the test.
    """
    with tempfile.TemporaryDirectory() as temporary_name:
        directory = Path(temporary_name)
        for part in ("tune", "test"):
            lines = (f"{get_spoken_text(sentence)}\n" for sentence in read_gold_sets(data_directory, part))
            (directory / part).write_text("".join(lines), "utf-8")
        arguments: list[str | Path] = [data_directory / "corpora" / domain for domain in DOMAINS]
        arguments += ["--held-out", directory / "tune", "--test", directory / "test"]

        print("Normalized:")
        run_asr_lm(*arguments, "--output", directory / "spoken")
        print("\nRaw, with the same vocabulary:")
        arguments += ["--raw", "--max-words", "0", "--words", directory / "spoken" / VOCABULARY_FILE]
        run_asr_lm(*arguments, "--output", directory / "raw")


if __name__ == "__main__":
    main()
