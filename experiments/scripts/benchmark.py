"""Benchmarks the normalizer against a peer."""

import math
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from data_directory import SCRIPT_SETTINGS, add_data_option

from bootstrap_tn.evaluation.formatting import Table, format_table

PYTHON_COMMAND = [sys.executable, "-P"]  # imports the installed, compiled package instead of the checkout
CLI_COMMAND = [*PYTHON_COMMAND, "-m", "bootstrap_tn"]
WARM_UP_LINE = "Hún kom með 2 börnum.\n"
STREAM_CHUNK_LENGTH = 4  # characters
KILOBYTES_PER_MEGABYTE = 1024

_NORMALIZE_COMMAND = [*CLI_COMMAND, "normalize"]
_LATENCY_CORPUS = "timing.txt"
_NEWS_CORPUS = "news/visir.txt"
_PROSE_CORPORA = (_LATENCY_CORPUS, "timing-official.txt", _NEWS_CORPUS)
_RECIPE_CORPUS = "recipes/web.txt"
_LONG_LINE_BYTES = 10_000_000
_READ_BYTES = 1 << 20
# Prints the seconds that `function` takes on each of `inputs`, which may refer to `normalizer` and `text`.
_TIMING_PROGRAM = """
import sys, time, bootstrap_tn
normalizer = bootstrap_tn.Normalizer()
normalizer.normalize({warm_up_line!r})
text = sys.stdin.read()
function = {function}
for argument in {inputs}:
    start = time.perf_counter()
    function(argument)
    print(time.perf_counter() - start)
"""


class FilterProcess:
    """A running filter that has answered `WARM_UP_LINE`."""

    def __init__(self, command: Sequence[str]) -> None:
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}  # a peer need not flush its output
        start = time.perf_counter()
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )
        assert self._process.stdin and self._process.stdout
        self._stdin = self._process.stdin
        self._stdout = self._process.stdout
        self.time_line(WARM_UP_LINE)
        self.startup_seconds = time.perf_counter() - start

    def time_line(self, line: str) -> float:
        """Return the seconds until the filter answers `line`, which ends in a line break."""
        start = time.perf_counter()
        self._stdin.write(line.encode())
        self._stdin.flush()
        if not self._stdout.readline():
            raise SystemExit(f"no output from {self._process.args!r}")
        return time.perf_counter() - start

    def time_text(self, text: str) -> float:
        """Return the seconds until the filter answers the last line of `text`, which is piped in whole."""
        with tempfile.TemporaryFile() as source:
            source.write(text.encode())
            source.seek(0)
            pending_line_count = text.count("\n")
            start = time.perf_counter()
            writer = subprocess.Popen(["cat"], stdin=source, stdout=self._stdin)
            while pending_line_count > 0 and (block := os.read(self._stdout.fileno(), _READ_BYTES)):
                pending_line_count -= block.count(b"\n")
            writer.wait()
        return time.perf_counter() - start

    def read_peak_megabytes(self) -> float:
        match = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())
        return int(match[1]) / KILOBYTES_PER_MEGABYTE if match else 0.0

    def close(self) -> None:
        self._process.communicate()


class FilterRun(NamedTuple):
    seconds: float  # without start-up
    startup_seconds: float
    peak_megabytes: float


class CorpusRuns(NamedTuple):
    word_count: int
    peer_runs: list[FilterRun]
    command_runs: list[FilterRun]
    library_seconds: list[float]

    def compute_throughput(self, seconds: Iterable[float]) -> float:
        return self.word_count / statistics.median(seconds)


def run_filter(command: Sequence[str], text: str) -> FilterRun:
    process = FilterProcess(command)
    run = FilterRun(process.time_text(text), process.startup_seconds, process.read_peak_megabytes())
    process.close()
    return run


def time_filter_lines(command: Sequence[str], text: str) -> list[float]:
    process = FilterProcess(command)
    seconds = [process.time_line(line + "\n") for line in text.split("\n")[:-1]]
    process.close()
    return seconds


def time_library_calls(function: str, inputs: str, text: str) -> list[float]:
    """Run `_TIMING_PROGRAM` in a new process. `function` and `inputs` are Python expressions."""
    program = _TIMING_PROGRAM.format(warm_up_line=WARM_UP_LINE, function=function, inputs=inputs)
    output = subprocess.check_output([*PYTHON_COMMAND, "-c", program], input=text.encode())
    return list(map(float, output.split()))


def read_texts(data_directory: Path) -> dict[str, str]:
    names = (*_PROSE_CORPORA, _RECIPE_CORPUS)
    texts = {name: (data_directory / "corpora" / name).read_text("utf-8") for name in names}
    for name in _PROSE_CORPORA:
        texts[f"{name}, lines with digits"] = "".join(re.findall(r"(?m)^.*\d.*\n", texts[name]))
    return texts


def run_corpus(text: str, peer_command: Sequence[str], repeat_count: int) -> CorpusRuns:
    """The systems alternate, so that a change in the machine's load affects them alike."""
    runs = CorpusRuns(len(text.split()), [], [], [])
    for _ in range(repeat_count):
        runs.peer_runs.append(run_filter(peer_command, text))
        runs.command_runs.append(run_filter(_NORMALIZE_COMMAND, text))
        runs.library_seconds.append(
            sum(time_library_calls("normalizer.normalize", "text.splitlines()", text))
        )
    return runs


def build_throughput_table(runs_by_corpus: Mapping[str, CorpusRuns]) -> Table:
    rows = []
    for name, runs in runs_by_corpus.items():
        peer = runs.compute_throughput(run.seconds for run in runs.peer_runs)
        command = runs.compute_throughput(run.seconds for run in runs.command_runs)
        library = runs.compute_throughput(runs.library_seconds)
        throughputs = [f"{throughput:,.0f}" for throughput in (peer, command, library)]
        rows.append([name, *throughputs, f"{command / peer:.1f}x", f"{library / peer:.1f}x"])
    return Table(["words/s", "peer", "command", "library", "command/peer", "library/peer"], rows)


def format_percentile(seconds: Sequence[float], percentile: int) -> str:
    """Return the percentile in milliseconds."""
    return f"{1000 * statistics.quantiles(seconds, n=100)[percentile - 1]:.2f}"


def measure_latency_rows(text: str, peer_command: Sequence[str]) -> list[list[str]]:
    line_seconds = [time_filter_lines(command, text) for command in (peer_command, _NORMALIZE_COMMAND)]
    chunks = f"(text[i : i + {STREAM_CHUNK_LENGTH}] for i in range(0, len(text), {STREAM_CHUNK_LENGTH}))"
    feed_seconds = time_library_calls("normalizer.stream().feed", chunks, text)
    return [
        ["median line, ms", *(format_percentile(seconds, 50) for seconds in line_seconds)],
        ["99th-percentile line, ms", *(format_percentile(seconds, 99) for seconds in line_seconds)],
        [
            f"99th-percentile feed of {STREAM_CHUNK_LENGTH} characters, ms",
            "",
            format_percentile(feed_seconds, 99),
        ],
    ]


def build_resource_rows(runs_by_corpus: Mapping[str, CorpusRuns]) -> list[list[str]]:
    peer_runs = [run for runs in runs_by_corpus.values() for run in runs.peer_runs]
    command_runs = [run for runs in runs_by_corpus.values() for run in runs.command_runs]
    startup_row = ["start to first output, s"]
    memory_row = ["peak memory, MB"]
    for filter_runs in (peer_runs, command_runs):
        startup_row.append(f"{statistics.median(run.startup_seconds for run in filter_runs):.2f}")
        memory_row.append(f"{max(run.peak_megabytes for run in filter_runs):.0f}")
    return [startup_row, memory_row]


def measure_long_line_rows(text: str) -> list[list[str]]:
    prose = text.replace("\n", " ")
    long_line = prose * math.ceil(_LONG_LINE_BYTES / len(prose.encode()))
    lines = {"10 MB line": long_line, "10 MB line with no sentence end": re.sub("[.!?]", ",", long_line)}
    rows = []
    for name, line in lines.items():
        run = run_filter(_NORMALIZE_COMMAND, line + "\n")
        rows.append([f"peak memory on a {name}, MB", "", f"{run.peak_megabytes:.0f}"])
    return rows


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
@click.option("--peer", required=True, metavar="COMMAND", help="A filter from stdin to stdout.")
@click.option("--repeats", type=click.IntRange(min=1), default=3, help="The median is reported.")
def main(data_directory: Path, peer: str, repeats: int) -> None:
    """Measure throughput, latency, start-up time and memory beside a peer, on one core.

    Install the package without -e first, so that it is compiled. Each measurement starts a new process and
    repeats no line, so no cache has seen its text. Throughput excludes start-up.
    """
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    peer_command = shlex.split(peer)
    texts = read_texts(data_directory)
    runs_by_corpus = {name: run_corpus(text, peer_command, repeats) for name, text in texts.items()}
    print(format_table(build_throughput_table(runs_by_corpus)), end="\n\n")

    rows = measure_latency_rows(texts[_LATENCY_CORPUS], peer_command)
    rows += build_resource_rows(runs_by_corpus)
    rows += measure_long_line_rows(texts[_NEWS_CORPUS])
    print(format_table(Table(["", "peer", "command"], rows)))


if __name__ == "__main__":
    main()
