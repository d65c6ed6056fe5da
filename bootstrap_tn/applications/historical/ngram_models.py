"""The n-gram models that score a candidate's spelling and its fit in context."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import kenlm

from bootstrap_tn.applications.historical.pairs import WordPair, format_pair_token
from bootstrap_tn.ngram.arpa import load_arpa

CHARACTER_MODEL_FILE = "spelling.arpa"  # over the characters of modern words
PAIR_MODEL_FILE = "habits.arpa"  # over whole pairs, which captures a scribe's conventions
TARGET_MODEL_FILE = "pairs.arpa"  # over the modern side of the pairs
CORPUS_MODEL_FILE = "modern.arpa"  # over a modern corpus; optional
CONTEXT_WINDOW_SIZE = 2  # words on each side


class ContextFeatures(NamedTuple):
    """Each word model's log probability of a window. Only differences between candidates matter."""

    pair_model_score: float = 0.0
    target_model_score: float = 0.0
    corpus_model_score: float = 0.0


class NgramModels:
    def __init__(self, model_directory: Path) -> None:
        self.character_model = load_arpa(model_directory / CHARACTER_MODEL_FILE)
        self.pair_model = load_arpa(model_directory / PAIR_MODEL_FILE)
        self.target_model = load_arpa(model_directory / TARGET_MODEL_FILE)
        corpus_model_path = model_directory / CORPUS_MODEL_FILE
        self.corpus_model = load_arpa(corpus_model_path) if corpus_model_path.exists() else None

    def is_in_corpus(self, word: str) -> bool:
        return self.corpus_model is not None and word in self.corpus_model

    def read_modern_words(self) -> Iterator[str]:
        yield from _read_vocabulary(self.target_model)
        if self.corpus_model is not None:
            yield from _read_vocabulary(self.corpus_model)

    def score_spelling(self, word: str) -> float:
        return float(self.character_model.score(" ".join(word)))

    def score_in_context(
        self, pairs: Sequence[WordPair], index: int, spellings: Sequence[str]
    ) -> list[ContextFeatures]:
        """Score each of `spellings` as the modern form of `pairs[index]`, given the neighboring pairs."""
        left = pairs[max(0, index - CONTEXT_WINDOW_SIZE) : index]
        right = pairs[index + 1 : index + 1 + CONTEXT_WINDOW_SIZE]
        left_tokens = " ".join([format_pair_token(*pair) for pair in left])
        right_tokens = " ".join([format_pair_token(*pair) for pair in right])
        left_words = " ".join([pair.modern for pair in left])
        right_words = " ".join([pair.modern for pair in right])
        historical = pairs[index].historical

        pair_windows = [
            f"{left_tokens} {format_pair_token(historical, spelling)} {right_tokens}"
            for spelling in spellings
        ]
        word_windows = [f"{left_words} {spelling} {right_words}" for spelling in spellings]
        scores = zip(
            _score_windows(self.pair_model, pair_windows),
            _score_windows(self.target_model, word_windows),
            _score_windows(self.corpus_model, word_windows),
        )
        return list(map(ContextFeatures._make, scores))


def _score_windows(model: kenlm.Model | None, windows: Sequence[str]) -> list[float]:
    """Return each window's log probability with no sentence boundaries, or zeros if there is no `model`."""
    if model is None:
        return [0.0] * len(windows)
    return [model.score(window, False, False) for window in windows]


def _read_vocabulary(model: kenlm.Model) -> Iterator[str]:
    """Yield the unigrams from the ARPA file, since KenLM cannot list them. Reserved symbols are skipped."""
    with open(model.path, encoding="utf-8") as stream:
        for line in takewhile(lambda line: not line.startswith("\\2"), stream):
            if "\t" in line and "<" not in line:
                _, word, *_ = line.rstrip("\n").split("\t")
                yield word
