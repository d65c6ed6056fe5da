"""Streams the paragraphs of corpora in plain text, JSON Lines or TEI, optionally compressed or in a ZIP."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from bootstrap_tn.errors import InputError, print_warning
from bootstrap_tn.storage.archives import (
    COMPRESSION_SUFFIXES,
    ZIP_SUFFIX,
    InputFile,
    open_decompressed,
    open_input_file,
    open_zip_members,
)
from bootstrap_tn.storage.decoding import STANDARD_INPUT, decode_chunks, read_lines, split_lines
from bootstrap_tn.text.tei import read_tei

CORPUS_SUFFIXES = (".txt", ".jsonl", ".xml", *COMPRESSION_SUFFIXES, ZIP_SUFFIX)
_IGNORED_PREFIXES = (".", "__MACOSX")


def _is_corpus_file(relative_path: PurePath) -> bool:
    is_ignored = any(part.startswith(_IGNORED_PREFIXES) for part in relative_path.parts)
    return relative_path.suffix.lower() in CORPUS_SUFFIXES and not is_ignored


def _parse_json_lines(lines: Iterable[str], source_name: str) -> Iterator[str]:
    """Yield the lines of each record's text."""
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            # The Gigaword Corpus also has sentence offsets, but they are off by one.
            text: str = record["document" if "document" in record else "text"]
            text.encode()  # rejects lone surrogates
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            raise InputError(
                f"{source_name}, line {line_number}: "
                'expected one JSON object per line, with a "document" or "text" string'
            ) from None
        yield from text.splitlines()


def _skip_blank_lines(lines: Iterable[str], source_name: str) -> Iterator[str]:
    """A file with no text causes only a warning, because corpora include indexes and speaker lists."""
    has_text = False
    for line in filter(str.strip, lines):
        has_text = True
        yield line
    if not has_text:
        hint = ", or not TEI" if ".xml" in source_name.lower() else ""
        print_warning(f"{source_name}: no text found{hint}")


def _parse_file(stored_file: InputFile, encoding: str | None) -> Iterator[str]:
    with open_decompressed(stored_file) as file:
        if file.suffix == ZIP_SUFFIX:
            for member in open_zip_members(file, _is_corpus_file):
                yield from _skip_blank_lines(_parse_file(member, encoding), member.name)
        elif file.suffix == ".xml":
            yield from read_tei(file.stream, file.name)
        else:
            lines = split_lines(decode_chunks(file.stream, file.name, encoding))
            yield from _parse_json_lines(lines, file.name) if file.suffix == ".jsonl" else lines


def list_corpus_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Yield `paths`, with each directory replaced by the sorted corpus files under it."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        files = [
            file for file in path.rglob("*") if _is_corpus_file(file.relative_to(path)) and file.is_file()
        ]
        if not files:
            raise InputError(f"{path}: no corpus files found; use the suffixes {', '.join(CORPUS_SUFFIXES)}")
        yield from sorted(files)


def read_file_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the text lines of one corpus file. Blank lines are included, except in ZIP members."""
    with open_input_file(path) as file:
        yield from _parse_file(file, encoding)


def read_paragraphs(paths: Iterable[str | Path], encoding: str | None = None) -> Iterator[str]:
    """Yield the nonblank paragraphs of `paths`: files, directories or `STANDARD_INPUT`."""
    for path in list_corpus_files(paths):
        if str(path) == STANDARD_INPUT:
            yield from filter(str.strip, read_lines(STANDARD_INPUT, encoding))
        else:
            yield from _skip_blank_lines(read_file_lines(path, encoding), str(path))


def batch_by_length(texts: Iterable[str], min_characters: int = 100_000) -> Iterator[list[str]]:
    """Yield batches of at least `min_characters`, except the last. They do not depend on the worker count."""
    batch = []
    character_count = 0
    for text in texts:
        batch.append(text)
        character_count += len(text)
        if character_count >= min_characters:
            yield batch
            batch = []
            character_count = 0
    if batch:
        yield batch
