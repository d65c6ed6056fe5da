"""The library calls of the interface benchmark. Run as a script, it times one of them in a fresh process."""

import html
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import click
from benchmark import STREAM_CHUNK_LENGTH, WARM_UP_LINE

import bootstrap_tn

_get_normalizer = cache(bootstrap_tn.Normalizer)


class LibraryCall(NamedTuple):
    function: Callable[[str], object]
    prepare_input: Callable[[str], str] = str  # converts plain text to the input of `function`


def _format_lines(text: str, line_template: str) -> str:
    return "".join(line_template.format(html.escape(line, quote=False)) for line in text.splitlines())


def _convert_to_markdown(text: str) -> str:
    return _format_lines(text, "{}\n\n")


def _convert_to_html(text: str) -> str:
    return _format_lines(text, "<p>{}</p>\n")


def _convert_to_ssml(text: str) -> str:
    return "<speak>" + _format_lines(text, "<s>{}</s>\n") + "</speak>"


def _stream_text(text: str, markup: str) -> list[str]:
    stream = _get_normalizer().stream(markup)
    outputs = [
        stream.feed(text[i : i + STREAM_CHUNK_LENGTH]) for i in range(0, len(text), STREAM_CHUNK_LENGTH)
    ]
    return [*outputs, stream.flush()]


LIBRARY_CALLS = {
    "normalize": LibraryCall(bootstrap_tn.normalize),
    "normalize, a line at a time": LibraryCall(
        lambda text: list(map(bootstrap_tn.normalize, text.splitlines()))
    ),
    "normalize_all, on the lines": LibraryCall(
        lambda text: _get_normalizer().normalize_all(text.splitlines())
    ),
    "analyze": LibraryCall(lambda text: _get_normalizer().analyze(text)),
    "markdown": LibraryCall(partial(bootstrap_tn.normalize, markup="markdown"), _convert_to_markdown),
    "html": LibraryCall(partial(bootstrap_tn.normalize, markup="html"), _convert_to_html),
    "ssml": LibraryCall(bootstrap_tn.normalize, _convert_to_ssml),
    f"stream, {STREAM_CHUNK_LENGTH} characters at a time": LibraryCall(partial(_stream_text, markup="text")),
    "stream of markdown": LibraryCall(partial(_stream_text, markup="markdown"), _convert_to_markdown),
    "denormalize": LibraryCall(bootstrap_tn.denormalize, bootstrap_tn.normalize),
    "modernize": LibraryCall(bootstrap_tn.modernize),
}


@click.command()
@click.argument("name", type=click.Choice(LIBRARY_CALLS), metavar="NAME")
@click.argument("input_path", type=Path)
def main(name: str, input_path: Path) -> None:
    """Print the seconds that call NAME takes on the prepared input in INPUT_PATH, after a warm-up call."""
    call = LIBRARY_CALLS[name]
    text = input_path.read_text("utf-8")
    call.function(call.prepare_input(WARM_UP_LINE))
    start = time.perf_counter()
    call.function(text)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
