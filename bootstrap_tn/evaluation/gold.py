"""Reads gold files: one sentence per line, each span as `{written|reading|other accepted reading}`."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.decoding import read_lines
from bootstrap_tn.text.unicode import normalize_unicode

PARTS = ("all", "tune", "test")
UNLABELED = "*"  # the only reading of a span that is marked but has no label
_COMMENT_PREFIX = "# "
_HASH_SIZE_BYTES = 12
_NON_ALPHANUMERIC_PATTERN = re.compile(r"[\W_]+")
_SPAN_PATTERN = re.compile(r"\{([^{}]*)\}")
_SYNTAX_HINT = "write each span as {written|reading}"


class GoldSpan(NamedTuple):
    start: int
    end: int
    readings: tuple[str, ...]  # all are accepted

    @property
    def is_labeled(self) -> bool:
        return self.readings != (UNLABELED,)


class GoldSentence(NamedTuple):
    source: str  # the stem of the file name
    line: int
    domain: str
    text: str  # the written form, without the span syntax
    spans: tuple[GoldSpan, ...]


def hash_sentence(sentence: str) -> bytes:
    """Return a digest of `sentence` that ignores case, spacing and punctuation."""
    characters = _NON_ALPHANUMERIC_PATTERN.sub("", normalize_unicode(sentence).lower())
    return hashlib.blake2b(characters.encode(), digest_size=_HASH_SIZE_BYTES).digest()


def get_domain_from_path(path: Path) -> str:
    """Return the file name up to its first period or hyphen: `news-2.gold` has the domain `news`."""
    return re.split(r"[.-]", path.name)[0]


def _parse_line(line: str, location: str) -> tuple[str, tuple[GoldSpan, ...]]:
    """Return the written text of `line` and its spans. `location` is for error messages."""
    text = ""
    spans = []
    for i, part in enumerate(_SPAN_PATTERN.split(line)):
        is_span = i % 2 == 1
        if not is_span:
            if "{" in part or "}" in part:
                raise InputError(f"{location}: unmatched brace; {_SYNTAX_HINT}")
            text += part
            continue
        written, *readings = part.split("|")
        if not (written.strip() and readings):
            raise InputError(f"{location}: {{{part}}} has no written form or no reading; {_SYNTAX_HINT}")
        spans.append(GoldSpan(len(text), len(text) + len(written), tuple(readings)))
        text += written
    return text, tuple(spans)


def _read_gold_file(path: Path, domain: str) -> list[GoldSentence]:
    sentences = []
    for line_number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith(_COMMENT_PREFIX):
            text, spans = _parse_line(line, f"{path}, line {line_number}")
            sentences.append(GoldSentence(path.stem, line_number, domain, text, spans))
    if not any(sentence.spans for sentence in sentences):
        raise InputError(f"{path}: no spans in the file; {_SYNTAX_HINT}")
    return sentences


def _select_part(sentences: list[GoldSentence], part: str) -> list[GoldSentence]:
    test_sentences = sentences[1::2]
    match part:
        case "all":
            return sentences
        case "test":
            return test_sentences
        case "tune":
            test_hashes = {hash_sentence(sentence.text) for sentence in test_sentences}
            return [
                sentence for sentence in sentences[::2] if hash_sentence(sentence.text) not in test_hashes
            ]
    raise ValueError(f"part {part!r} is not one of {', '.join(PARTS)}")


def read_gold(
    paths: Iterable[str | Path], part: str = "all", domain: str | None = None
) -> list[GoldSentence]:
    """Return one `part` of each file. `domain` overrides the domain that the file name gives.

    `tune` is a file's odd sentences and `test` its even ones. A sentence in both is dropped from `tune`.
    """
    sentences = []
    for path in map(Path, paths):
        sentences += _select_part(_read_gold_file(path, domain or get_domain_from_path(path)), part)
    return sentences
