"""Splits each domain's text into shards of distinct sentences and a held-out set, without gold sentences."""

import hashlib
import json
import re
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.gold import GoldSentence, hash_sentence
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.storage.compressed_tables import read_rows, write_rows
from bootstrap_tn.text.corpora import batch_by_length, read_paragraphs
from bootstrap_tn.text.unicode import normalize_unicode
from bootstrap_tn.training.config import ExperimentConfig
from bootstrap_tn.training.hyperparameters import ShardingConfig

_SHARD_HEADER = "# bootstrap_tn sentences, format 2: sentence"
_SUMMARY_FILE_NAME = "summary.json"
_HELD_OUT_FILE_NAME = "held-out.tsv.gz"


class Corpus(NamedTuple):
    """The sharded text. Its dictionaries have a key for each domain that has a corpus."""

    directory: Path
    word_counts: dict[str, int]
    token_counts: dict[str, Counter[str]]  # of the first `sharding.token_sample_size` words

    @property
    def word_count(self) -> int:
        return sum(self.word_counts.values())

    def list_shards(self, domain: str) -> list[Path]:
        return sorted((self.directory / domain).glob("[0-9]*.gz"))

    def read_held_out_sentences(self) -> dict[str, list[str]]:
        return {
            domain: read_sentences(self.directory / domain / _HELD_OUT_FILE_NAME)
            for domain in self.word_counts
        }


class _HashedSentence(NamedTuple):
    digest: bytes
    text: str


def read_corpus(directory: Path) -> Corpus:
    summary = json.loads((directory / _SUMMARY_FILE_NAME).read_bytes())
    token_counts = {domain: Counter(counts) for domain, counts in summary["tokens"].items()}
    return Corpus(directory, summary["words"], token_counts)


def read_sentences(shard_path: Path) -> list[str]:
    return [sentence for (sentence,) in read_rows(shard_path, _SHARD_HEADER)]


def hash_gold_sentences(language: Language, gold: Iterable[GoldSentence]) -> set[bytes]:
    """Hash each gold line and each sentence in it, since a corpus may contain any one of them."""
    return {
        hash_sentence(text)
        for line in gold
        for text in (line.text, *language.split_sentences(normalize_unicode(line.text)))
    }


def _is_sampled(paragraph: str, fraction: float) -> bool:
    """Sample by content, so that a smaller `fraction` selects a subset of what a larger one does."""
    return fraction == 1 or int.from_bytes(hashlib.sha1(paragraph.encode()).digest()[:4]) < fraction * 2**32


def _extract_sentences(
    language_name: str, keywords: Sequence[str], fraction: float, paragraphs: list[str]
) -> list[_HashedSentence]:
    language = load_language(language_name)
    alternatives = "|".join(re.escape(normalize_unicode(keyword)) for keyword in keywords)
    keyword_pattern = re.compile(rf"\b(?:{alternatives})", re.IGNORECASE)
    sampled = (normalize_unicode(paragraph) for paragraph in paragraphs if _is_sampled(paragraph, fraction))
    return [
        _HashedSentence(hash_sentence(sentence), sentence)
        for paragraph in sampled
        if keyword_pattern.search(paragraph)
        for sentence in language.split_sentences(paragraph)
    ]


def _deduplicate(
    sentences: Iterable[_HashedSentence], excluded_hashes: Set[bytes]
) -> Iterator[_HashedSentence]:
    # An unnamed SQLite database spills to disk, so memory use does not grow with the corpus.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID")
        for sentence in sentences:
            if sentence.digest in excluded_hashes:
                continue
            if database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (sentence.digest,)).rowcount:
                yield sentence


def _split_off_held_out(
    sentences: Iterable[_HashedSentence], held_out: list[str], config: ShardingConfig
) -> Iterator[str]:
    """Yield the training sentences, which include the first, and append the others to `held_out`."""
    for i, sentence in enumerate(sentences):
        is_selected = zlib.crc32(sentence.digest) % config.held_out_interval == 0
        if i > 0 and is_selected and len(held_out) < config.max_held_out_sentences:
            held_out.append(sentence.text)
        else:
            yield sentence.text


def _write_shards(
    directory: Path, sentences: Iterable[_HashedSentence], language: Language, config: ShardingConfig
) -> tuple[int, Counter[str]]:
    """Write one domain's files. Return the number of training words, and a sample's token counts."""
    held_out: list[str] = []
    word_count = 0
    token_counts = Counter[str]()
    shards = batch_by_length(_split_off_held_out(sentences, held_out, config), config.shard_size)
    for i, shard in enumerate(shards):
        rows = ([sentence] for sentence in shard)
        write_rows(directory / f"{i:06}.tsv.gz", _SHARD_HEADER, rows, compression_level=1)
        if word_count < config.token_sample_size:
            token_counts.update(language.tokenizer.tokenize(" ".join(shard).split()))
        word_count += sum(sentence.count(" ") + 1 for sentence in shard)
    write_rows(directory / _HELD_OUT_FILE_NAME, _SHARD_HEADER, ([sentence] for sentence in held_out))
    return word_count, token_counts


def write_corpus(
    config: ExperimentConfig,
    language: Language,
    excluded_hashes: Set[bytes],
    executor: Executor,
    directory: Path,
) -> None:
    """Write what `read_corpus` reads, without the sentences whose hash is in `excluded_hashes`."""
    word_counts: dict[str, int] = {}
    token_counts: dict[str, Counter[str]] = {}
    for name, domain in config.domains.items():
        if not domain.corpus:
            continue
        extract_sentences = partial(_extract_sentences, language.name, domain.keywords, config.corpus_share)
        batches = executor.map(extract_sentences, batch_by_length(read_paragraphs(domain.corpus)))
        sentences = _deduplicate(
            chain.from_iterable(track_progress(batches, f"reading {name}")), excluded_hashes
        )
        word_counts[name], token_counts[name] = _write_shards(
            directory / name, sentences, language, config.sharding
        )
        if not word_counts[name] and config.corpus_share == 1:
            raise InputError(
                f"{domain.corpus[0]}: no sentence for domains.{name} that is not in the gold; "
                "give more text, or other keywords"
            )
    summary = {"words": word_counts, "tokens": token_counts}
    (directory / _SUMMARY_FILE_NAME).write_text(json.dumps(summary), "utf-8")
