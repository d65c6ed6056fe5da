"""Reads corpora as a recognizer's transcripts: sentences of lower-case spoken words, encoded as IDs."""

import re
from array import array
from collections.abc import Sequence
from functools import partial

import numpy as np

from bootstrap_tn.errors import InputError
from bootstrap_tn.ngram.witten_bell import END_WORD, START_WORD
from bootstrap_tn.ngram.word_models import END_ID, START_ID, Vocabulary, WordIds
from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.storage.decoding import read_lines
from bootstrap_tn.text.corpora import batch_by_length, read_paragraphs
from bootstrap_tn.text.unicode import normalize_unicode

_WORD_PATTERN = re.compile(r"[^\W_]+")
# A paragraph with no match is one sentence, which saves running the sentence splitter.
_INNER_SENTENCE_END_PATTERN = re.compile(r"[.!?]\S* +\S")


def remove_reserved_ids(word_ids: WordIds) -> WordIds:
    return word_ids[word_ids > END_ID]


def split_held_out(text: WordIds, interval: int) -> tuple[WordIds, WordIds]:
    """Return the training sentences, and the held-out ones: one in each `interval`."""
    is_held_out = np.cumsum(text == START_ID) % interval == 0
    return text[~is_held_out], text[is_held_out]


def _transcribe_paragraphs(
    normalizer_config: NormalizerConfig, is_raw: bool, paragraphs: Sequence[str]
) -> str:
    """Return the words and sentence boundaries as one string, which is cheap to send from a worker."""
    normalizer = normalizer_config.load()
    tokens = []
    for paragraph in map(normalize_unicode, paragraphs):
        spoken = paragraph if is_raw else normalizer.normalize(paragraph)
        may_split = _INNER_SENTENCE_END_PATTERN.search(spoken)
        for sentence in normalizer.language.split_sentences(spoken) if may_split else [spoken]:
            if words := _WORD_PATTERN.findall(sentence.lower()):
                tokens += [START_WORD, *words, END_WORD]
    return " ".join(tokens)


class SpokenTextReader:
    """Encodes every file that it reads with one growing `vocabulary`."""

    def __init__(self, normalizer_config: NormalizerConfig, executor: Executor, encoding: str | None) -> None:
        self.vocabulary = Vocabulary()
        self._normalizer_config = normalizer_config
        self._executor = executor
        self._encoding = encoding
        normalizer_config.upload_files(executor)

    def read_word_list(self, path: str) -> WordIds:
        """Read the first word of each line, so that `path` may be a pronunciation dictionary."""
        word_ids = []
        for line in read_lines(path, self._encoding):
            if fields := normalize_unicode(line).lower().split():
                word_ids.append(self.vocabulary[fields[0]])
        return remove_reserved_ids(np.array(word_ids, np.int32))

    def read_corpus(self, path: str, is_raw: bool = False) -> WordIds:
        """Read a corpus file or directory. With `is_raw`, the text is not normalized."""
        batches = batch_by_length(read_paragraphs([path], self._encoding))
        transcripts = self._executor.map(
            partial(_transcribe_paragraphs, self._normalizer_config, is_raw), batches
        )
        word_ids = array("i")
        for transcript in track_progress(transcripts, f"reading {path}"):
            word_ids.extend(map(self.vocabulary.__getitem__, transcript.split()))
        if not word_ids:
            raise InputError(f"{path}: no words; give a file or directory that contains text")
        return np.frombuffer(word_ids, np.int32)
