"""Repeats the comparison of Bollmann and Søgaard (COLING 2016) on the Anselm corpus."""

from collections import Counter
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np
from data_directory import SCRIPT_SETTINGS, add_data_option

from bootstrap_tn.applications.historical.config import TrainingConfig
from bootstrap_tn.applications.historical.pair_files import read_pairs
from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.applications.historical.tagger import CharacterTagger
from bootstrap_tn.applications.historical.tagger_training import (
    TrainingExample,
    initialize_tagger,
    train_tagger,
)

PAIRS_PER_TEXT = 1000
TRAINING_PAIRS_PER_TEXT = 500


class Text(NamedTuple):
    training_pairs: Sequence[WordPair]
    test_pairs: Sequence[WordPair]


def measure_tagger_accuracy(tagger: CharacterTagger, text_index: int, pairs: Sequence[WordPair]) -> float:
    hypotheses = tagger.predict_spellings((pair.historical for pair in pairs), text_index)
    predicted = {
        word: max(scores, key=scores.__getitem__, default=word) for word, scores in hypotheses.items()
    }
    return fmean(predicted[pair.historical] == pair.modern for pair in pairs)


def measure_lookup_accuracy(text: Text) -> float:
    """The baseline maps a word to its most frequent modern form in training, or else to itself."""
    predicted: dict[str, str] = {}
    for pair, _ in Counter(text.training_pairs).most_common():
        predicted.setdefault(pair.historical, pair.modern)
    return fmean(predicted.get(pair.historical, pair.historical) == pair.modern for pair in text.test_pairs)


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
@click.option(
    "--texts",
    "reported_text_count",
    type=click.IntRange(min=1),
    default=12,
    help="How many texts to report on. All the texts train the shared layers.",
)
def main(data_directory: Path, reported_text_count: int) -> None:
    """Compare one character tagger for each text with a shared one that has an output layer for each.

    Blocks of 1,000 pairs of historical/anselm.dev.tsv.gz serve as texts, each with its first half for
    training and its second for testing. The taggers are measured without the reranker.
    """
    config = TrainingConfig()
    rng = np.random.default_rng(config.random_seed)
    pairs = read_pairs(data_directory / "historical" / "anselm.dev.tsv.gz")
    texts = [
        Text(block[:TRAINING_PAIRS_PER_TEXT], block[TRAINING_PAIRS_PER_TEXT:])
        for block in batched(pairs, PAIRS_PER_TEXT, strict=False)
    ]
    examples = [TrainingExample(i, pair) for i, text in enumerate(texts) for pair in text.training_pairs]
    training_pairs = [example.pair for example in examples]
    shared_tagger = train_tagger(
        initialize_tagger(training_pairs, len(texts), config, rng), examples, config, rng
    )

    lookup_accuracies = []
    single_task_accuracies = []
    multi_task_accuracies = []
    for text_index in np.linspace(0, len(texts) - 1, reported_text_count, dtype=int).tolist():
        text = texts[text_index]
        text_examples = [TrainingExample(0, pair) for pair in text.training_pairs]
        tagger = train_tagger(initialize_tagger(training_pairs, 1, config, rng), text_examples, config, rng)
        lookup_accuracies.append(measure_lookup_accuracy(text))
        single_task_accuracies.append(measure_tagger_accuracy(tagger, 0, text.test_pairs))
        multi_task_accuracies.append(measure_tagger_accuracy(shared_tagger, text_index, text.test_pairs))
    print(f"lookup: {fmean(lookup_accuracies):.2%}")
    print(f"one model for each text: {fmean(single_task_accuracies):.2%}")
    print(f"multi-task learning: {fmean(multi_task_accuracies):.2%}")


if __name__ == "__main__":
    main()
