"""Drives a `Stream` in tests."""

from itertools import cycle


def feed_in_chunks(stream, text, chunk_sizes):
    """Feed `text` in chunks whose lengths cycle through `chunk_sizes`, flush, and return all the output."""
    outputs = []
    offset = 0
    for chunk_size in cycle(chunk_sizes):
        if offset >= len(text):
            break
        outputs.append(stream.feed(text[offset : offset + chunk_size]))
        offset += chunk_size
    return "".join(outputs) + stream.flush()
