"""Regroups a stream of chunks into blocks that can be processed independently."""

from collections.abc import Callable, Iterable, Iterator

from bootstrap_tn.storage.decoding import is_input_idle, read_chunks
from bootstrap_tn.text.segmentation import Segmenter

_SEARCH_LENGTH = 20_000  # characters at the end of a chunk that are searched for a segment boundary
_MIN_LEFT_CONTEXT = 60  # characters; a boundary with fewer before it may depend on earlier text


def is_awaiting_output(chunk: str, path: str) -> bool:
    """Return whether `chunk` ends a line and no more input is ready, as when a client waits for a reply."""
    return chunk.endswith("\n") and is_input_idle(path)


def split_at_segments(
    chunks: Iterable[str],
    segmenter: Segmenter,
    whole_lines: bool,
    is_final: Callable[[str], bool] | None = None,
) -> Iterator[str]:
    """Yield blocks that end at segment boundaries, so that each is normalized as it would be in context.

    With `whole_lines`, they also end at line breaks. A chunk for which `is_final` holds ends a block.
    """
    buffered: list[str] = []
    for chunk in chunks:
        if is_final and is_final(chunk):
            end = len(chunk)
        else:
            end = _find_last_boundary(chunk, segmenter, whole_lines, starts_block=not buffered)
        if end:
            yield "".join([*buffered, chunk[:end]])
            buffered = []
        if remainder := chunk[end:]:
            buffered.append(remainder)
    if buffered:
        yield "".join(buffered)


def _find_last_boundary(chunk: str, segmenter: Segmenter, whole_lines: bool, starts_block: bool) -> int:
    """Return the last offset in `chunk` where a segment starts whatever text follows, or 0."""
    complete_length = max(chunk.rfind(" "), chunk.rfind("\n")) + 1
    search_start = max(0, complete_length - _SEARCH_LENGTH)
    has_full_context = starts_block and search_start == 0
    last_boundary = 0
    # A lowercase letter is the continuation that produces the fewest boundaries.
    for start, _ in segmenter.find_segments(chunk[search_start:complete_length] + "a"):
        offset = search_start + start
        is_reliable = has_full_context or start > _MIN_LEFT_CONTEXT
        if is_reliable and offset <= complete_length and (not whole_lines or chunk.endswith("\n", 0, offset)):
            last_boundary = offset
    return last_boundary


def read_line_blocks(path: str, encoding: str | None, block_length: int) -> Iterator[str]:
    """Yield blocks of whole lines, each once it exceeds `block_length` characters or the input is idle."""
    buffered = []
    buffered_length = 0
    for chunk in read_chunks(path, encoding):
        lines, line_break, partial_line = chunk.rpartition("\n")
        buffered.append(lines + line_break)
        buffered_length += len(chunk)
        if line_break and (buffered_length > block_length or is_input_idle(path)):
            yield "".join(buffered)
            buffered = []
            buffered_length = 0
        buffered.append(partial_line)
    yield "".join(buffered)
