"""Manual review of a sample of spans.

A review file is JSON Lines: the sample on the first line, then an append-only log of judgments.
`{"item": 3, "reading": "tvö"}` labels item 3, a null reading skips it, and no reading undoes its judgment.
"""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.gold import UNLABELED
from bootstrap_tn.evaluation.sampling import (
    WeightedItem,
    compute_disagreement,
    compute_importance,
    draw_sample,
    estimate_error_rate,
)
from bootstrap_tn.grammar.speech import SpokenForms
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.storage.atomic import open_text_output
from bootstrap_tn.storage.decoding import open_binary
from bootstrap_tn.text.corpora import batch_by_length
from bootstrap_tn.text.unicode import normalize_unicode

FORMAT_VERSION = 1
SAMPLE_SIZE = 5000
_N_BEST = 9  # one digit key selects a reading
_CONFIDENCE_DECIMALS = 4
_GOLD_SYNTAX_REPLACEMENTS = str.maketrans("{}|", "()/")


class ScoredReading(NamedTuple):
    spoken: str
    confidence: float


class TextRange(NamedTuple):
    start: int
    end: int


class ReviewItem(NamedTuple):
    """A span to review. It is stored as a JSON array, so the field order is fixed."""

    sentence: str
    start: int
    end: int
    readings: list[ScoredReading]  # best first
    sentence_spans: list[TextRange]  # every span of `sentence`, this one included

    @property
    def predicted(self) -> str:
        return self.readings[0].spoken


class _LogRecord(TypedDict):
    item: int
    reading: NotRequired[str | None]


def _extract_items(normalizer: Normalizer, sentence: str) -> Iterator[WeightedItem[ReviewItem]]:
    """Yield an item for each span of `sentence`, weighted by its importance."""
    spans = normalizer.analyze(sentence, _N_BEST).spans
    sentence_spans = [TextRange(span.start, span.end) for span in spans]
    for span in spans:
        readings = [
            ScoredReading(reading.spoken, round(reading.confidence, _CONFIDENCE_DECIMALS))
            for reading in span.alternatives
        ]
        best_reading = span.alternatives[0]
        disagreement = compute_disagreement(best_reading.views, best_reading.network)
        item = ReviewItem(sentence, span.start, span.end, readings, sentence_spans)
        yield WeightedItem(item, compute_importance(span.confidence, disagreement))


def _extract_batch_items(normalizer: Normalizer, paragraphs: list[str]) -> list[WeightedItem[ReviewItem]]:
    items: list[WeightedItem[ReviewItem]] = []
    for paragraph in map(normalize_unicode, paragraphs):
        if any(normalizer.pipeline.locate_spans(paragraph)):
            for sentence in normalizer.language.split_sentences(paragraph):
                items += _extract_items(normalizer, sentence)
    return items


def _get_item_key(item: ReviewItem) -> tuple[str, int, int]:
    return item.sentence, item.start, item.end


def create_review(
    path: Path, normalizer: Normalizer, paragraphs: Iterable[str], metadata: object, seed: int
) -> None:
    """Sample the spans of `paragraphs` into a new review file. `metadata` must be serializable as JSON."""
    batches = track_progress(batch_by_length(paragraphs), "sampling")
    sample = draw_sample((_extract_batch_items(normalizer, batch) for batch in batches), SAMPLE_SIZE, seed)
    if not sample.draws:
        raise InputError("the corpus has no numbers or abbreviations to review; give more text")
    distinct_items = {_get_item_key(draw.item): draw.item for draw in sample.draws}
    item_indexes = {key: index for index, key in enumerate(distinct_items)}
    header = {
        "format": FORMAT_VERSION,
        "about": metadata,
        "spans": sample.population_size,
        "items": list(distinct_items.values()),
        "draws": [(item_indexes[_get_item_key(draw.item)], draw.weight) for draw in sample.draws],
    }
    with open_text_output(path) as stream:
        print(json.dumps(header, ensure_ascii=False), file=stream)


def _format_gold_line(sentence: str, readings: dict[TextRange, str]) -> str:
    line = sentence.translate(_GOLD_SYNTAX_REPLACEMENTS)
    for (start, end), reading in sorted(readings.items(), reverse=True):
        gold_span = f"{{{line[start:end]}|{reading.translate(_GOLD_SYNTAX_REPLACEMENTS)}}}"
        line = line[:start] + gold_span + line[end:]
    return line


class Review:
    """An open review file. Each judgment is synced to disk when it is recorded."""

    def __init__(self, path: Path, speech: SpokenForms) -> None:
        self.path = path
        self.speech = speech
        # The correct reading for each judged item index, or None if the item was skipped.
        self.judgments: dict[int, str | None] = {}
        with open_binary(path) as stream:
            *lines, partial_line = stream.read().split(b"\n")
        # A crash can leave a partial last line, which the next record overwrites.
        self._append_offset = path.stat().st_size - len(partial_line)
        line_number = 1
        try:
            self._parse_header(lines[0])
            for line in lines[1:]:
                line_number += 1
                self._apply_record(json.loads(line))
        except ValueError, KeyError, TypeError, IndexError:
            raise InputError(
                f"{path}, line {line_number}: not a valid record of review format {FORMAT_VERSION}; "
                "correct the line, or give another --file"
            ) from None

    def _parse_header(self, line: bytes) -> None:
        header = json.loads(line)
        if header["format"] != FORMAT_VERSION:
            raise ValueError(f"unsupported format {header['format']!r}")
        self.metadata: object = header["about"]
        self.population_size = int(header["spans"])
        self.items = [
            ReviewItem(
                sentence,
                start,
                end,
                [ScoredReading(*reading) for reading in readings],
                [TextRange(*span) for span in sentence_spans],
            )
            for sentence, start, end, readings, sentence_spans in header["items"]
        ]
        # Each draw's item is an index into `self.items`.
        self.draws = [WeightedItem(int(index), float(weight)) for index, weight in header["draws"]]

    def _apply_record(self, record: _LogRecord) -> None:
        index = record["item"]
        reading = record.get("reading")
        if not isinstance(index, int) or not 0 <= index < len(self.items):
            raise ValueError(f"item {index!r} is not an index of the sample")
        if not isinstance(reading, str | None):
            raise ValueError(f"reading {reading!r} is not a string")
        if "reading" in record:
            self.judgments[index] = reading
        else:
            del self.judgments[index]

    def _append_record(self, record: _LogRecord) -> None:
        line = json.dumps(record, ensure_ascii=False).encode() + b"\n"
        with self.path.open("r+b") as stream:
            stream.seek(self._append_offset)
            stream.write(line)
            stream.truncate()
            os.fsync(stream)
        self._append_offset += len(line)
        self._apply_record(record)

    def record_judgment(self, index: int, reading: str | None) -> None:
        """Record the correct `reading` of the item at `index`. None skips the item."""
        self._append_record({"item": index, "reading": reading})

    def undo_judgment(self) -> None:
        """Remove the latest judgment, if there is one."""
        if self.judgments:
            self._append_record({"item": next(reversed(self.judgments))})

    def get_next_index(self) -> int | None:
        """Return the index of the first drawn item with no judgment, or None if the review is complete."""
        return next((index for index, _ in self.draws if index not in self.judgments), None)

    def _canonicalize_reading(self, reading: str) -> str:
        return self.speech.canonicalize(self.speech.split_words(reading))

    def _list_judged_draws(self) -> list[WeightedItem[bool]]:
        """Return whether each draw is an error, up to the first with no judgment.

        An item that is drawn repeatedly is judged once, and counts once for each draw.
        """
        judged_draws = []
        for index, weight in self.draws:
            if index not in self.judgments:
                break
            if (expected := self.judgments[index]) is not None:
                predicted = self.items[index].predicted
                is_error = self._canonicalize_reading(expected) != self._canonicalize_reading(predicted)
                judged_draws.append(WeightedItem(is_error, weight))
        return judged_draws

    def format_summary(self) -> str:
        """Return the progress of the review and its estimate of the error rate, on one line."""
        skipped_count = list(self.judgments.values()).count(None)
        judged_count = len(self.judgments) - skipped_count
        progress = f"{judged_count} judged and {skipped_count} skipped, of {self.population_size} spans"
        judged_draws = self._list_judged_draws()
        return f"{progress}: {estimate_error_rate(judged_draws)}" if judged_draws else progress

    def generate_gold_lines(self) -> Iterator[str]:
        """Yield a gold line for each sentence with a judged span. Its other spans are unlabeled."""
        readings_by_sentence: dict[str, dict[TextRange, str]] = {}
        for index, reading in self.judgments.items():
            if reading is not None:
                item = self.items[index]
                unlabeled_spans = dict.fromkeys(item.sentence_spans, UNLABELED)
                readings = readings_by_sentence.setdefault(item.sentence, unlabeled_spans)
                readings[TextRange(item.start, item.end)] = reading
        for sentence, readings in readings_by_sentence.items():
            yield _format_gold_line(sentence, readings)
