"""Normalizes input files into chunks of output, each as soon as it is final."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from bootstrap_tn.cli.blocks import is_awaiting_output, split_at_segments
from bootstrap_tn.cli.json_lines import format_line_records, format_record
from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.normalization.stream import Stream
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.storage.decoding import STANDARD_INPUT, read_chunks
from bootstrap_tn.text.markup import SSML, TEXT, detect_markup_by_prefix, detect_markup_by_suffix


class _InputFile(NamedTuple):
    path: str
    markup: str
    chunks: Iterable[str]


@dataclass(frozen=True)
class FileConverter:
    normalizer_config: NormalizerConfig
    executor: Executor
    encoding: str | None
    markup: str | None  # None detects it for each file
    output_format: str  # text, jsonl or ssml
    n_best: int

    def convert_files(self, paths: Iterable[str]) -> Iterator[str]:
        """With SSML output, consecutive files that are not SSML already form one document."""
        for is_ssml, files in groupby(map(self._open_file, paths), lambda file: file.markup == SSML):
            output_chunks = chain.from_iterable(map(self._convert_file, files))
            if self.output_format == "ssml" and not is_ssml:
                from bootstrap_tn.cli.ssml_output import wrap_in_ssml  # imported late: it loads an XML parser

                yield from wrap_in_ssml(output_chunks, self.normalizer_config.load())
            else:
                yield from output_chunks

    def _open_file(self, path: str) -> _InputFile:
        """Read as much of the file as it takes to detect its markup."""
        chunks = read_chunks(path, self.encoding)
        markup = self.markup or detect_markup_by_suffix(path)
        prefix = ""
        while not markup:
            chunk = next(chunks, "")
            prefix += chunk
            markup = detect_markup_by_prefix(prefix, is_final=not chunk)
        return _InputFile(path, markup, chain([prefix], chunks) if prefix else chunks)

    def _convert_file(self, file: _InputFile) -> Iterator[str]:
        if file.markup != TEXT:
            return self._convert_markup(file)
        if self.output_format == "jsonl" or self.executor.worker_count > 1:
            return self._convert_text_in_blocks(file)
        return self._stream_text(file)

    def _stream_text(self, file: _InputFile) -> Iterator[str]:
        """Unlike blocks, a stream never holds a whole segment in memory."""
        stream = self.normalizer_config.load().stream(TEXT)
        for chunk in file.chunks:
            yield stream.flush(chunk) if is_awaiting_output(chunk, file.path) else stream.feed(chunk)
        yield stream.flush()

    def _convert_text_in_blocks(self, file: _InputFile) -> Iterator[str]:
        is_jsonl = self.output_format == "jsonl"
        blocks = split_at_segments(
            file.chunks,
            self.normalizer_config.load().pipeline.segmenter,
            whole_lines=is_jsonl,
            is_final=partial(is_awaiting_output, path=file.path),
        )
        if is_jsonl:
            return self.executor.map(partial(_analyze_block, self.normalizer_config, self.n_best), blocks)
        return self.executor.map(partial(_normalize_block, self.normalizer_config), blocks)

    def _convert_markup(self, file: _InputFile) -> Iterator[str]:
        normalizer = self.normalizer_config.load()
        if self.output_format == "jsonl":
            yield format_record(normalizer.analyze("".join(file.chunks), self.n_best, markup=file.markup))
            return
        source_name = "standard input" if file.path == STANDARD_INPUT else file.path
        stream = Stream(normalizer.pipeline, file.markup, domain=None, source_name=source_name)
        yield from map(stream.feed, file.chunks)
        # Only SSML keeps the final line break of its input.
        yield stream.flush() if file.markup == SSML else stream.flush() + "\n"


def _normalize_block(normalizer_config: NormalizerConfig, block: str) -> str:
    return normalizer_config.load().normalize(block, markup=TEXT)


def _analyze_block(normalizer_config: NormalizerConfig, n_best: int, block: str) -> str:
    return format_line_records(normalizer_config.load().analyze(block, n_best, markup=TEXT))
