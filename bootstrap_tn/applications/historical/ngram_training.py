"""Estimates the n-gram models of a historical model, and writes them as ARPA files."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from bootstrap_tn.applications.historical.config import TrainingConfig
from bootstrap_tn.applications.historical.ngram_models import (
    CHARACTER_MODEL_FILE,
    CORPUS_MODEL_FILE,
    PAIR_MODEL_FILE,
    TARGET_MODEL_FILE,
)
from bootstrap_tn.applications.historical.pairs import WordPair, format_pair_token
from bootstrap_tn.ngram.arpa import write_arpa
from bootstrap_tn.ngram.witten_bell import (
    END_WORD,
    START_WORD,
    NgramCounts,
    count_once,
    estimate_witten_bell,
    merge_counts,
)
from bootstrap_tn.ngram.word_models import (
    END_ID,
    RESERVED_WORDS,
    START_ID,
    UNKNOWN_ID,
    Vocabulary,
    WordIds,
    extract_ngrams,
)


def write_pair_models(model_directory: Path, pairs: Sequence[WordPair], config: TrainingConfig) -> None:
    """Write the three models that are estimated from `pairs`, a running text."""
    pair_tokens = (format_pair_token(*pair) for pair in pairs)
    _write_model(model_directory / PAIR_MODEL_FILE, pair_tokens, config.pair_model_order)
    modern_words = [word for pair in pairs for word in pair.modern.split()]
    _write_model(model_directory / TARGET_MODEL_FILE, modern_words, config.target_model_order)
    # Each distinct word is a sentence of characters.
    characters = (symbol for word in dict.fromkeys(modern_words) for symbol in (END_WORD, START_WORD, *word))
    _write_model(model_directory / CHARACTER_MODEL_FILE, characters, config.character_model_order)


def write_corpus_model(model_directory: Path, modern_words: Iterable[str], config: TrainingConfig) -> None:
    """Write the model of the modern corpus, unless `modern_words` is empty."""
    remaining_words = iter(modern_words)
    if first_word := next(remaining_words, None):
        _write_model(
            model_directory / CORPUS_MODEL_FILE,
            chain([first_word], remaining_words),
            config.corpus_model_order,
            max_words=config.max_corpus_words,
            max_ngrams=config.max_corpus_ngrams,
        )


def _encode_tokens(tokens: Iterable[str], max_words: int | None) -> tuple[list[str], WordIds]:
    """Return the `max_words` most frequent tokens after the reserved ones, and the text as IDs into those."""
    vocabulary = Vocabulary()
    token_ids = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32)
    reserved_count = len(RESERVED_WORDS)
    counts = np.bincount(token_ids, minlength=len(vocabulary))[reserved_count:]
    frequent_ids = np.argsort(-counts, kind="stable")[:max_words] + reserved_count

    new_ids = np.full(len(vocabulary), UNKNOWN_ID, np.int32)
    new_ids[[START_ID, END_ID]] = START_ID, END_ID
    new_ids[frequent_ids] = np.arange(len(frequent_ids)) + reserved_count
    all_words = list(vocabulary)
    words = [*RESERVED_WORDS, *(all_words[i] for i in frequent_ids.tolist())]
    return words, np.r_[START_ID, new_ids[token_ids], END_ID].astype(np.int32)


def _prune_highest_order(counts_by_order: list[NgramCounts], max_ngrams: int) -> None:
    """Keep fewer than `max_ngrams` of the longest n-grams, and count the others as their last word."""
    ngrams, counts = counts_by_order[-1]
    if len(ngrams) > max_ngrams:
        is_frequent = counts > np.sort(counts)[-max_ngrams]
        last_words = NgramCounts(ngrams[~is_frequent, -1:], counts[~is_frequent])
        counts_by_order[0] = merge_counts([counts_by_order[0], last_words])
        counts_by_order[-1] = NgramCounts(ngrams[is_frequent], counts[is_frequent])


def _write_model(
    path: Path, tokens: Iterable[str], order: int, max_words: int | None = None, max_ngrams: int | None = None
) -> None:
    words, token_ids = _encode_tokens(tokens, max_words)
    counts_by_order = [merge_counts([count_once(ngrams)]) for ngrams in extract_ngrams(token_ids, order)]
    if max_ngrams:
        _prune_highest_order(counts_by_order, max_ngrams)
    is_predicted = np.arange(len(words)) != START_ID
    write_arpa(estimate_witten_bell(words, is_predicted, counts_by_order), path)
