"""Estimates a Witten-Bell model for each source, and writes their interpolation as one ARPA file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bootstrap_tn.applications.asr_lm.dataset import Dataset
from bootstrap_tn.applications.asr_lm.spoken_text import remove_reserved_ids
from bootstrap_tn.ngram.arpa import load_arpa, write_arpa
from bootstrap_tn.ngram.mixture import fit_interpolation_weights, mix_models
from bootstrap_tn.ngram.witten_bell import FloatArray, NgramModel
from bootstrap_tn.ngram.word_models import (
    RESERVED_WORDS,
    START_ID,
    UNKNOWN_ID,
    WordIds,
    estimate_word_model,
    extract_ngrams,
)

ARPA_FILE = "model.arpa"
VOCABULARY_FILE = "model.vocab"
MIXTURE_NAME = "(mixture)"  # parenthesized, so that no source has the same name


class MixtureConfig(NamedTuple):
    order: int
    min_count: int  # in one source, for a word to join the vocabulary
    max_words: int  # from each source


class ModelReport(NamedTuple):
    word_count: int
    interpolation_weight: float
    perplexity: float
    oov_rate: float


def build_mixture(dataset: Dataset, config: MixtureConfig, output_directory: Path) -> dict[str, ModelReport]:
    """Write `ARPA_FILE` and `VOCABULARY_FILE`. Return a test report for each source and `MIXTURE_NAME`.

    All the models share one vocabulary, so that their perplexities are comparable.
    """
    source_word_ids = {
        name: np.union1d(dataset.base_word_ids, _select_frequent_words(text, config))
        for name, text in dataset.sources.items()
    }
    selected_word_ids = np.unique(np.concatenate(list(source_word_ids.values())))
    vocabulary, new_ids = _build_vocabulary(dataset.words, selected_word_ids)
    word_lines = (f"{word}\n" for word in vocabulary[len(RESERVED_WORDS) :])
    (output_directory / VOCABULARY_FILE).write_text("".join(word_lines), "utf-8")

    arpa_path = output_directory / ARPA_FILE
    reports = _write_interpolated_model(
        arpa_path, dataset, vocabulary, new_ids, source_word_ids, config.order
    )
    reports[MIXTURE_NAME] = ModelReport(
        word_count=sum(report.word_count for report in reports.values()),
        interpolation_weight=1.0,
        perplexity=_compute_kenlm_perplexity(arpa_path, vocabulary, new_ids[dataset.test]),
        oov_rate=_compute_oov_rate(dataset.test, selected_word_ids),
    )
    return reports


def _select_frequent_words(text: WordIds, config: MixtureConfig) -> WordIds:
    counts = np.bincount(text)
    counts[: len(RESERVED_WORDS)] = 0
    frequent_ids = np.argsort(-counts, kind="stable")[: config.max_words]
    return frequent_ids[counts[frequent_ids] >= config.min_count].astype(np.int32)


def _build_vocabulary(words: Sequence[str], selected_word_ids: WordIds) -> tuple[list[str], WordIds]:
    """Return the reserved and the sorted selected words, and the new ID of each of `words`."""
    old_ids = [*range(len(RESERVED_WORDS)), *sorted(selected_word_ids.tolist(), key=words.__getitem__)]
    new_ids = np.full(len(words), UNKNOWN_ID, np.int32)
    new_ids[old_ids] = np.arange(len(old_ids))
    return [words[i] for i in old_ids], new_ids


def _write_interpolated_model(
    arpa_path: Path,
    dataset: Dataset,
    vocabulary: Sequence[str],
    new_ids: WordIds,
    source_word_ids: Mapping[str, WordIds],
    order: int,
) -> dict[str, ModelReport]:
    """Return a report for each source. Their models are freed on return, before KenLM loads the mixture."""
    models = [estimate_word_model(vocabulary, new_ids[text], order) for text in dataset.sources.values()]
    held_out_likelihoods = [_compute_likelihoods(model, new_ids[dataset.held_out], order) for model in models]
    weights = fit_interpolation_weights(np.stack(held_out_likelihoods))
    write_arpa(mix_models(models, weights), arpa_path)

    reports = {}
    for (name, text), model, weight in zip(dataset.sources.items(), models, weights, strict=True):
        test_likelihoods = _compute_likelihoods(model, new_ids[dataset.test], order)
        reports[name] = ModelReport(
            word_count=len(remove_reserved_ids(text)),
            interpolation_weight=float(weight),
            perplexity=float(np.exp(-np.log(test_likelihoods).mean())),
            oov_rate=_compute_oov_rate(dataset.test, source_word_ids[name]),
        )
    return reports


def _compute_likelihoods(model: NgramModel, text: WordIds, order: int) -> FloatArray:
    """Return the probability of each predicted token of `text`, grouped by history length."""
    return np.concatenate([model.compute_probabilities(ngrams) for ngrams in extract_ngrams(text, order)])


def _compute_oov_rate(text: WordIds, vocabulary_ids: WordIds) -> float:
    return float(np.isin(remove_reserved_ids(text), vocabulary_ids, invert=True).mean())


def _compute_kenlm_perplexity(arpa_path: Path, vocabulary: Sequence[str], text: WordIds) -> float:
    """Measure the written file as a decoder would load it."""
    model = load_arpa(arpa_path)
    log10_probability = 0.0
    for sentence in np.split(text, np.flatnonzero(text == START_ID)[1:]):
        log10_probability += model.score(" ".join(vocabulary[word_id] for word_id in sentence[1:-1]))
    return float(10 ** (-log10_probability / np.count_nonzero(text != START_ID)))
