"""Expands the `[sweep]` table of an experiment file into a grid of runs."""

import math
from collections.abc import Mapping
from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.training.config import ExperimentConfig, flatten_table
from bootstrap_tn.training.experiment_file import Document, parse_experiment
from bootstrap_tn.training.hyperparameters import Hyperparameters

SWEEP_KEY = "sweep"
_ARMS_KEY = "arms"
_RANDOM_SEED_KEY = "random_seed"
_MAX_RUNS = 1000

type _Overrides = Mapping[str, Any]  # values by their dotted keys


class SweepRun(NamedTuple):
    arm: str  # its overrides, except the random seed; the first arm is the baseline
    config: ExperimentConfig

    @property
    def name(self) -> str:
        return f"{self.arm}, seed {self.config.random_seed}"


def _format_override(key: str, value: object) -> str:
    # Hyperparameters keep their section, since names such as `learning_rate` occur in several.
    is_hyperparameter = key.partition(".")[0] in Hyperparameters.model_fields
    label = key if is_hyperparameter else key.rpartition(".")[2]
    return f"{label}={str(value).lower() if isinstance(value, bool) else value}"


def _format_overrides(overrides: _Overrides) -> str:
    return " ".join(_format_override(key, value) for key, value in overrides.items())


def describe_overrides(config: ExperimentConfig) -> str:
    """Return the settings of `config` that differ from the defaults, as `key=value` pairs."""
    keys = {"teach", "network", "corpus_share", "weights", _RANDOM_SEED_KEY, *Hyperparameters.model_fields}
    overrides = flatten_table(config.model_dump(exclude_defaults=True, include=keys))
    return _format_overrides(overrides) or "defaults"


def _parse_axis(key: str, values: object, path: Path) -> list[_Overrides]:
    """Return the overrides at each point of one axis of the grid."""
    if not isinstance(values, list) or not values:
        raise InputError(f"{path}, sweep.{key}: got {values!r}; give a list of values")
    if key != _ARMS_KEY:
        return [{key: value} for value in values]
    if not all(isinstance(arm, dict) for arm in values):
        raise InputError(f"{path}, sweep.{key}: got {values!r}; give a list of values, each a table")
    return [flatten_table(arm) for arm in values]


def _apply_overrides(document: Document, overrides: _Overrides, path: Path) -> Document:
    result = deepcopy(document)
    for dotted_key, value in overrides.items():
        *table_names, key = dotted_key.split(".")
        table = result
        for name in table_names:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise InputError(f"{path}, sweep.{dotted_key}: {name} is not a table; check the key")
        table[key] = value
    return result


def expand_sweep(document: Document, path: Path, data_directory: Path | None = None) -> list[SweepRun]:
    """Return a run for each point of the grid.

    Every list in `[sweep]` is an axis. Each element of the list `arms` is a table that sets several keys.
    """
    base_document = dict(document)
    sweep_table = base_document.pop(SWEEP_KEY)
    if not isinstance(sweep_table, dict):
        raise InputError(
            f"{path}, sweep: got {sweep_table!r}; give a table with a list of values for each key"
        )
    axes = [_parse_axis(key, values, path) for key, values in flatten_table(sweep_table).items()]
    run_count = math.prod(map(len, axes))
    if run_count > _MAX_RUNS:
        raise InputError(
            f"{path}, sweep: {run_count} runs exceed the limit of {_MAX_RUNS}; list fewer values"
        )
    runs = []
    for point in product(*axes):
        overrides = {key: value for axis_overrides in point for key, value in axis_overrides.items()}
        config = parse_experiment(_apply_overrides(base_document, overrides, path), path, data_directory)
        overrides.pop(_RANDOM_SEED_KEY, None)
        runs.append(SweepRun(_format_overrides(overrides) or "baseline", config))
    if len({run.name for run in runs}) < len(runs):
        raise InputError(f"{path}, sweep: two runs have the same settings; list each value once")
    return runs
