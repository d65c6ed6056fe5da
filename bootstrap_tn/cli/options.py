"""Options that several commands share. A group of related options reaches a command as one record."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import click

from bootstrap_tn.model.location import resolve_model_directory
from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.parallel.executors import Executor, start_local_executor
from bootstrap_tn.storage.decoding import STANDARD_INPUT

type CommandFunction = Callable[..., None]
type Decorator = Callable[[CommandFunction], CommandFunction]

NON_NEGATIVE_INTEGER = click.IntRange(min=0)
POSITIVE_INTEGER = click.IntRange(min=1)


class FilterOptions(NamedTuple):
    input_paths: tuple[str, ...]
    output_path: str | None
    encoding: str | None


class ModelOptions(NamedTuple):
    domain: str | None
    model: str | None
    lexicon_paths: tuple[str, ...]
    letter_names: bool

    def load_config(self) -> NormalizerConfig:
        """Also load the normalizer, so that errors surface early and forked workers share its memory."""
        config = NormalizerConfig(
            model_directory=resolve_model_directory(self.model).absolute(),
            domain=self.domain,
            lexicon_paths=tuple(Path(path).absolute() for path in self.lexicon_paths),
            letter_names=self.letter_names,
            model_version=time.time_ns(),
        )
        config.load()
        return config


class ExecutorOptions(NamedTuple):
    jobs: int
    scheduler: str | None

    def start_executor(self) -> AbstractContextManager[Executor]:
        if not self.scheduler:
            return start_local_executor(self.jobs)
        from bootstrap_tn.parallel.cluster import connect_cluster

        return connect_cluster(self.scheduler)


def group_options(parameter_name: str, record_type: Callable[..., object], *options: Decorator) -> Decorator:
    """Return a decorator that adds `options`, and passes them as one `record_type` named `parameter_name`."""

    def decorate(function: CommandFunction) -> CommandFunction:
        @wraps(function)
        def call_with_record(**values: Any) -> None:
            fields = {name: values.pop(name) for name in signature(record_type).parameters}
            function(**values, **{parameter_name: record_type(**fields)})

        decorated: CommandFunction = call_with_record
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


add_encoding_option: Decorator = click.option(
    "--encoding",
    metavar="NAME",
    help="Input encoding. By default it is detected in files, and stdin is UTF-8.",
)
add_table_format_option: Decorator = click.option(
    "--format",
    "output_format",
    type=click.Choice(("text", "csv", "json", "markdown")),
    default="text",
    help="Format of the tables.",
)
add_filter_options = group_options(
    "filter_options",
    FilterOptions,
    click.argument(
        "input_paths", nargs=-1, default=(STANDARD_INPUT,), metavar="[FILE]...", help="By default, stdin."
    ),
    click.option(
        "-o", "--output", "output_path", metavar="FILE", help="Written atomically. By default, stdout."
    ),
    add_encoding_option,
)
add_model_options = group_options(
    "model_options",
    ModelOptions,
    click.option(
        "--domain",
        metavar="NAME",
        help="One of the model's domains, such as news, sports or law. By default the text selects it.",
    ),
    click.option(
        "--model",
        metavar="MODEL",
        help="A model directory, or models:/NAME@champion. By default, the shipped model.",
    ),
    click.option(
        "--lexicon",
        "lexicon_paths",
        multiple=True,
        metavar="FILE",
        help="Your own abbreviations, units and fixed readings. May be repeated.",
    ),
    click.option("--letter-names", is_flag=True, help="Spell KR as ká err, not as K R."),
)
add_executor_options = group_options(
    "executor_options",
    ExecutorOptions,
    click.option("-j", "--jobs", type=POSITIVE_INTEGER, default=1, metavar="N", help="Number of processes."),
    click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to use instead of --jobs."),
)


def add_part_option(function: CommandFunction) -> CommandFunction:
    from bootstrap_tn.evaluation.gold import (
        PARTS,  # imported late: it loads OpenSSL, which filters do not need
    )

    help_text = "Which gold lines to use: tune is the odd lines, and test the even ones."
    return click.option("--part", type=click.Choice(PARTS), default="all", help=help_text)(function)


def get_logged_parameters() -> dict[str, object]:
    """Return the running command's parameters that have a value, by their command-line names, for MLflow."""
    context = click.get_current_context()
    parameters = {}
    for parameter in context.command.params:
        value = context.params.get(parameter.name)
        if value is not None:
            name = max(parameter.opts, key=len).removeprefix("--").replace("-", "_")
            parameters[name] = list(value) if isinstance(value, tuple) else value
    return parameters


def assign_source_names(paths: Sequence[str]) -> dict[str, str]:
    """Return `paths` keyed by short, distinct names that are valid in an MLflow metric name."""
    stems = [
        re.sub(r"[^\w-]", "_", Path(path).resolve().name.partition(".")[0]) or "source" for path in paths
    ]
    return {
        stem if stems.count(stem) == 1 else f"{stem}-{number}": path
        for number, (stem, path) in enumerate(zip(stems, paths, strict=True), 1)
    }
