"""Benchmarks every interface at two input sizes."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import click
import library_calls
from benchmark import CLI_COMMAND, KILOBYTES_PER_MEGABYTE, WARM_UP_LINE
from data_directory import HUMAN_LABELED_GOLD, SCRIPT_SETTINGS, add_data_option
from model_server import serve_model

from bootstrap_tn.evaluation.formatting import Table, format_table

_COMMANDS = ("normalize", "normalize --format jsonl", "evaluate", "asr-lm")
_SIZE_DIVISORS = (10, 1)  # each interface gets a tenth of its input, and then the whole
_HISTORICAL_WORDS_PER_LINE = 20
_TRAINING_CORPUS_FRACTION = 0.3
_EXPERIMENT_NAME = "round"
_EXPERIMENT_TEMPLATE = """
rounds = 1
corpus_share = {corpus_fraction}
[domains.general]
corpus = "{{data}}/corpora/general"
gold = "{{data}}/gold/general-human.gold"
[domains.parliament]
corpus = "{{data}}/corpora/parliament"
"""


class ProcessResult(NamedTuple):
    seconds: float
    peak_megabytes: float
    stdout: bytes


class Measurement(NamedTuple):
    value: float  # words per second, or seconds for training
    peak_megabytes: float | None = None


def count_words(lines: Iterable[str]) -> int:
    return sum(len(line.split()) for line in lines)


class BenchmarkRunner:
    """Runs each measurement in a new process, with its files and MLflow store in `working_directory`."""

    def __init__(self, data_directory: Path, working_directory: Path) -> None:
        self._data_directory = data_directory
        self._working_directory = working_directory
        self._environment = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{working_directory}/mlflow.db"}

    def _run_process(self, *command: str | Path) -> ProcessResult:
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, cwd=self._working_directory, env=self._environment
        ) as process:
            assert process.stdout
            stdout = process.stdout.read()
            _, wait_status, usage = os.wait4(process.pid, 0)
        if wait_status:
            raise SystemExit(f"exit status {os.waitstatus_to_exitcode(wait_status)} from {command}")
        return ProcessResult(time.perf_counter() - start, usage.ru_maxrss / KILOBYTES_PER_MEGABYTE, stdout)

    def _write_file(self, name: str, text: str) -> Path:
        path = self._working_directory / name
        path.write_text(text, "utf-8")
        return path

    def measure_library_call(self, name: str, lines: Sequence[str]) -> Measurement:
        text = library_calls.LIBRARY_CALLS[name].prepare_input("\n".join(lines))
        result = self._run_process(
            sys.executable, library_calls.__file__, name, self._write_file("input.txt", text)
        )
        return Measurement(count_words(lines) / float(result.stdout), result.peak_megabytes)

    def measure_command(self, command: str, lines: Sequence[str]) -> Measurement:
        input_path = self._write_file("news.gold" if command == "evaluate" else "input.txt", "\n".join(lines))
        result = self._run_process(*CLI_COMMAND, *command.split(), input_path)
        return Measurement(count_words(lines) / result.seconds, result.peak_megabytes)

    def measure_training(self, corpus_fraction: float, jobs: int) -> Measurement:
        experiment = _EXPERIMENT_TEMPLATE.format(corpus_fraction=round(corpus_fraction, 3))
        experiment_path = self._write_file(f"{_EXPERIMENT_NAME}.toml", experiment)
        options = [
            f"--data={self._data_directory}",
            f"--jobs={jobs}",
            f"--output=run-{corpus_fraction}-{jobs}",
        ]
        result = self._run_process(*CLI_COMMAND, "bootstrap", experiment_path, *options)
        return Measurement(result.seconds, result.peak_megabytes)

    def measure_server(self, requests: Sequence[list[str]]) -> Measurement:
        """Serve the model that `measure_training` registered last."""
        model_uri = f"models:/{_EXPERIMENT_NAME}/latest"
        with serve_model(model_uri, self._working_directory, self._environment) as client:
            client.time_request([WARM_UP_LINE.strip()])
            seconds = sum(map(client.time_request, requests))
        return Measurement(sum(map(count_words, requests)) / seconds)


def read_historical_lines(data_directory: Path) -> list[str]:
    with gzip.open(data_directory / "historical" / "icelandic.train.tsv.gz", "rt", encoding="utf-8") as pairs:
        words = [line.partition("\t")[0].strip() for line in pairs]
    return [" ".join(line) for line in batched(words, _HISTORICAL_WORDS_PER_LINE, strict=False)]


def slice_inputs(lines: list[str]) -> list[list[str]]:
    return [lines[: len(lines) // divisor] for divisor in _SIZE_DIVISORS]


def format_row(name: str, measurements: Sequence[Measurement]) -> list[str]:
    values = [f"{value:,.0f}" for value, _ in measurements]
    megabytes = ["" if peak is None else f"{peak:.0f}" for _, peak in measurements]
    return [name, *values, *megabytes]


def measure_local_rows(
    runner: BenchmarkRunner, data_directory: Path, lines: list[str]
) -> Iterator[list[str]]:
    """Yield a row for each library call and each command."""
    special_inputs = {
        "evaluate": (data_directory / "gold" / f"{HUMAN_LABELED_GOLD}.gold").read_text("utf-8").splitlines(),
        "modernize": read_historical_lines(data_directory),
    }
    for name in library_calls.LIBRARY_CALLS:
        inputs = slice_inputs(special_inputs.get(name, lines))
        yield format_row(name, [runner.measure_library_call(name, part) for part in inputs])
    for command in _COMMANDS:
        inputs = slice_inputs(special_inputs.get(command, lines))
        yield format_row(f"the command {command}", [runner.measure_command(command, part) for part in inputs])


def measure_server_rows(runner: BenchmarkRunner, lines: list[str]) -> Iterator[list[str]]:
    inputs = slice_inputs(lines)
    yield format_row("served, one request", [runner.measure_server([part]) for part in inputs])
    yield format_row(
        "served, a line in each", [runner.measure_server([[line] for line in part]) for part in inputs]
    )


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
def main(data_directory: Path) -> None:
    """Measure each interface on one core, with a small input and one ten times larger.

    Library calls and the served model are timed after a warm-up call, and commands with their start-up.
    Finally the larger training round runs again with two jobs on two cores.
    """
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    lines = (data_directory / "corpora" / "timing.txt").read_text("utf-8").splitlines()
    with tempfile.TemporaryDirectory() as working_directory:
        runner = BenchmarkRunner(data_directory, Path(working_directory))
        rows = list(measure_local_rows(runner, data_directory, lines))
        training = [
            runner.measure_training(_TRAINING_CORPUS_FRACTION / divisor, jobs=1) for divisor in _SIZE_DIVISORS
        ]
        rows += measure_server_rows(runner, lines)
        rows.append(format_row("a round of training, in seconds", training))
        print(
            format_table(Table(["", "words/s, a tenth", "whole", "MB, a tenth", "whole"], rows)), flush=True
        )

        os.sched_setaffinity(0, cores[:2])
        speedup = training[-1].value / runner.measure_training(_TRAINING_CORPUS_FRACTION, jobs=2).value
        print(f"Two jobs train {speedup:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
