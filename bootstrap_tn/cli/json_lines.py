"""The output of `--format jsonl`."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from bootstrap_tn.normalization.analysis import Analysis


def format_record(record: object) -> str:
    """Return `record`, a dataclass instance, as one line of JSON with its line break."""
    return json.dumps(record, default=vars, ensure_ascii=False) + "\n"


def format_line_records(analysis: Analysis) -> str:
    """Return a record for each line of `analysis`, whose source must end in a line break."""
    return "".join(map(format_record, _split_lines(analysis)))


def _split_lines(analysis: Analysis) -> Iterator[Analysis]:
    """Yield each line with offsets relative to it. A span that crosses a line break is cut at the break."""
    remaining_spans = deque(analysis.spans)
    source_offset = output_offset = 0
    source_lines = analysis.source.split("\n")[:-1]
    output_lines = analysis.text.split("\n")[:-1]
    for source_line, output_line in zip(source_lines, output_lines, strict=True):
        line_end = source_offset + len(source_line)
        line_spans = []
        while remaining_spans and remaining_spans[0].start <= line_end:
            span = remaining_spans.popleft()
            end = min(span.end, line_end)
            line_span = replace(
                span,
                start=span.start - source_offset,
                end=end - source_offset,
                output_start=span.output_start - output_offset,
                output_end=span.output_end - output_offset,
                written=analysis.source[span.start : end],
            )
            line_spans.append(line_span)
        yield Analysis(source_line, output_line, tuple(line_spans))
        source_offset = line_end + 1
        output_offset += len(output_line) + 1
