"""Measures the denormalizer's round-trip accuracy and its false positives."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from data_directory import (
    SCRIPT_SETTINGS,
    add_data_option,
    get_spoken_text,
    read_domain_corpora,
    read_gold_sets,
)

from bootstrap_tn import Denormalizer
from bootstrap_tn.evaluation.gold import PARTS, GoldSentence
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.languages.loading import load_language

GOLD_DOMAINS = ("news", "sports", "weather", "recipes", "parliament")
NUMERIC_PATTERN = re.compile(r"[\d¼-¾⅐-⅞]")
SMALL_NUMBER_PATTERN = re.compile(r"\d|10")  # left as a word by default
THOUSANDS_SEPARATOR_PATTERN = re.compile(r"(?<=\d)\.(?=\d{3})")
RANGE_SEPARATOR_PATTERN = re.compile(r"(?<=[\d.%]) til (?=-?\d)| ?[–-] ?(?=\d)(?<=[\d.%].)")
# How much of the output is printed with an error, in characters.
LEFT_EXCERPT_LENGTH = 20
RIGHT_EXCERPT_LENGTH = 130
MAX_LISTED_FALSE_POSITIVES = 60


def canonicalize_numbers(text: str) -> str:
    """Remove thousands separators, and write each range with a hyphen."""
    return RANGE_SEPARATOR_PATTERN.sub("-", THOUSANDS_SEPARATOR_PATTERN.sub("", text))


def check_round_trips(
    denormalizer: Denormalizer, sentence: GoldSentence, list_errors: bool
) -> Iterator[bool]:
    """Yield whether each numeric span is restored, in order, from the spoken side of `sentence`."""
    output = canonicalize_numbers(denormalizer.denormalize(get_spoken_text(sentence)))
    offset = 0
    for span in sentence.spans:
        written = sentence.text[span.start : span.end]
        if not NUMERIC_PATTERN.search(written) or SMALL_NUMBER_PATTERN.fullmatch(written):
            continue
        # The lookarounds reject a match inside a longer number.
        pattern = re.compile(rf"(?<![\d,:/]){re.escape(canonicalize_numbers(written))}(?![\d/]|[,:]\d)")
        if match := pattern.search(output, offset):
            offset = match.end()
        elif list_errors:
            excerpt = output[max(0, offset - LEFT_EXCERPT_LENGTH) : offset + RIGHT_EXCERPT_LENGTH]
            print(f"{written} | {excerpt}")
        yield match is not None


def select_number_free_lines(lines: Iterable[str]) -> list[str]:
    """Return the lines with no digit, and no number word other than a homograph."""
    language = load_language()
    number_words = language.speech.number_words.keys() - language.tables.word_classes["homograph"]
    return [
        line
        for line in lines
        if not re.search(r"\d", line) and number_words.isdisjoint(re.findall(r"\w+", line.lower()))
    ]


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
@click.option("--part", type=click.Choice(PARTS), default="test", help="Which gold lines to use.")
@click.option("--errors", "list_errors", is_flag=True, help="List the errors.")
def main(data_directory: Path, part: str, list_errors: bool) -> None:
    """Print how many gold spans are restored as written, and how many words change that should not."""
    denormalizer = Denormalizer()
    is_restored: dict[str, list[bool]] = {domain: [] for domain in GOLD_DOMAINS}
    for sentence in read_gold_sets(data_directory, part):
        if sentence.domain in GOLD_DOMAINS:
            is_restored[sentence.domain] += check_round_trips(denormalizer, sentence, list_errors)
    accuracies = {domain: Proportion.from_flags(flags) for domain, flags in is_restored.items()}
    accuracies["(all)"] = Proportion.pool(list(accuracies.values()))
    for domain, accuracy in accuracies.items():
        print(f"{domain}: {accuracy} restored as written")

    lines = select_number_free_lines(read_domain_corpora(data_directory))
    false_positives = [span.spoken for line in lines for span in denormalizer.analyze(line).spans]
    changed_words = Proportion(count_words(false_positives), count_words(lines))
    print(f"words changed on lines with no digits, and no number words but homographs: {changed_words}")
    if list_errors:
        print(", ".join(false_positives[:MAX_LISTED_FALSE_POSITIVES]))


if __name__ == "__main__":
    main()
