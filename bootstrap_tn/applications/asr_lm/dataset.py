"""Loads the training, held-out and test texts of a mixture model."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bootstrap_tn.applications.asr_lm.spoken_text import SpokenTextReader, split_held_out
from bootstrap_tn.errors import InputError
from bootstrap_tn.ngram.word_models import WordIds

HELD_OUT_INTERVAL = 20  # without a held-out text, one sentence in this many is held out


class DatasetConfig(NamedTuple):
    source_paths: Mapping[str, str]  # by source name
    held_out_path: str | None
    test_path: str | None
    word_list_path: str | None
    is_raw: bool  # leave the sources unnormalized, as a baseline


class Dataset(NamedTuple):
    words: list[str]  # by ID
    base_word_ids: WordIds  # in the vocabulary whatever their counts
    sources: dict[str, WordIds]
    held_out: WordIds  # fits the interpolation weights
    test: WordIds


def load_dataset(config: DatasetConfig, reader: SpokenTextReader) -> Dataset:
    base_word_ids = (
        reader.read_word_list(config.word_list_path) if config.word_list_path else np.zeros(0, np.int32)
    )
    held_out = reader.read_corpus(config.held_out_path) if config.held_out_path else None
    test = reader.read_corpus(config.test_path) if config.test_path else None
    sources = {name: reader.read_corpus(path, config.is_raw) for name, path in config.source_paths.items()}
    if held_out is None:
        sources, held_out = _hold_out_sentences(sources)
    return Dataset(
        list(reader.vocabulary), base_word_ids, sources, held_out, held_out if test is None else test
    )


def _hold_out_sentences(sources: Mapping[str, WordIds]) -> tuple[dict[str, WordIds], WordIds]:
    """Return what remains of each source, and the sentences held out from all of them."""
    training_texts = {}
    held_out_texts = []
    for name, text in sources.items():
        training_texts[name], held_out_text = split_held_out(text, HELD_OUT_INTERVAL)
        held_out_texts.append(held_out_text)
    held_out = np.concatenate(held_out_texts)
    if not len(held_out):
        raise InputError(
            f"no source has {HELD_OUT_INTERVAL} sentences, so none can be held out; give --held-out"
        )
    return training_texts, held_out
