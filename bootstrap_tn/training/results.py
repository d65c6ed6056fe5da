"""The stored result of a round, and the rule that promotes a round to champion."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.evaluation.results import SpanResult
from bootstrap_tn.evaluation.statistics import PairedComparison, Proportion
from bootstrap_tn.training.hyperparameters import ValidationConfig

STATE_DIRECTORY_NAME = "round.state"  # not a valid domain name, so it cannot collide with one
_RESULT_FILE_NAME = "results.json.gz"
_RESULT_FORMAT = 2

# The stored names of the validation checks. There is a tuning check for each domain.
TUNING_CHECK_PREFIX = "tuning/"
WEAK_LABEL_CHECK = "spelled numbers"
MASKED_CHECK = "hidden forms"
REGRESSION_CHECK = "regression set"
_CHECK_LABELS = {WEAK_LABEL_CHECK: "weak labels", MASKED_CHECK: "masked morphology"}

# By the name of a check, whether the model is correct on each of its held-out items.
type Checks = dict[str, list[bool]]


def get_check_label(check_name: str) -> str:
    """Return the name to display for the stored `check_name`."""
    return _CHECK_LABELS.get(check_name, check_name)


class CorpusMetrics(NamedTuple):
    """Statistics of pseudo-labeling that need no gold, over the ambiguous spans of one corpus."""

    span_count: int
    mean_confidence: float
    accepted_fraction: float
    changed_fraction: float  # where the ensemble's 1-best reading is not the log-linear model's

    @staticmethod
    def from_stored(stored: Mapping[str, Any]) -> CorpusMetrics:
        return CorpusMetrics(stored["spans"], stored["confidence"], stored["accepted"], stored["changed"])

    def to_stored(self) -> dict[str, float]:
        return {
            "spans": self.span_count,
            "confidence": self.mean_confidence,
            "accepted": self.accepted_fraction,
            "changed": self.changed_fraction,
        }


class RoundResult(NamedTuple):
    """Each dictionary but `checks` and `stage_seconds` is keyed by domain."""

    number: int
    checks: Checks
    test_results: list[SpanResult]
    corpus_metrics: dict[str, CorpusMetrics]
    acceptance_rates: dict[str, Proportion]  # of pseudo-labels, on the test gold's ambiguous spans
    precisions: dict[str, Proportion]  # of the accepted ones
    stage_seconds: dict[str, float]
    tuning_span_count: int = 0


def write_round_result(result: RoundResult, round_directory: Path) -> None:
    stored = {
        "format": _RESULT_FORMAT,
        "number": result.number,
        "checks": result.checks,
        "test": result.test_results,
        "measures": {domain: metrics.to_stored() for domain, metrics in result.corpus_metrics.items()},
        "accepted": result.acceptance_rates,
        "precision": result.precisions,
        "seconds": result.stage_seconds,
        "labels": result.tuning_span_count,
    }
    path = round_directory / STATE_DIRECTORY_NAME / _RESULT_FILE_NAME
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(stored, ensure_ascii=False).encode(), compresslevel=1))


def _decode_round_result(stored: Mapping[str, Any]) -> RoundResult:
    checks: Checks = stored.get("checks", {})
    # Format 1 has no checks, but a full result for each tuning span.
    for span_result in map(SpanResult.from_row, stored.get("tuning", ())):
        checks.setdefault(TUNING_CHECK_PREFIX + span_result.domain, []).append(span_result.is_correct)
    return RoundResult(
        number=stored["number"],
        checks=checks,
        test_results=[SpanResult.from_row(row) for row in stored["test"]],
        corpus_metrics={domain: CorpusMetrics.from_stored(row) for domain, row in stored["measures"].items()},
        acceptance_rates={domain: Proportion(*row) for domain, row in stored["accepted"].items()},
        precisions={domain: Proportion(*row) for domain, row in stored["precision"].items()},
        stage_seconds=stored["seconds"],
        tuning_span_count=stored.get("labels", 0),
    )


def read_round_result(round_directory: Path) -> RoundResult:
    """Read a result of format 1 or 2."""
    path = round_directory / STATE_DIRECTORY_NAME / _RESULT_FILE_NAME
    try:
        return _decode_round_result(json.loads(gzip.decompress(path.read_bytes())))
    except OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError:
        raise InputError(
            f"{path}: damaged; delete {round_directory} and the later rounds, and run again"
        ) from None


class ModelComparison(NamedTuple):
    error_reduction: int  # of the challenger against the champion; -1 if a check is significantly worse
    reason: str

    @property
    def is_no_worse(self) -> bool:
        return self.error_reduction >= 0


def _count_errors(checks: Checks, names: Sequence[str]) -> int:
    return sum(checks[name].count(False) for name in names)


def compare_checks(champion: Checks, challenger: Checks, config: ValidationConfig) -> ModelComparison:
    """Compare two models on the checks that both have. A significant loss on any one is decisive."""
    common_names = [name for name in champion if len(champion[name]) == len(challenger.get(name, ()))]
    regressed_names = [
        name
        for name in common_names
        if PairedComparison.from_pairs(zip(champion[name], challenger[name])).is_significantly_worse
    ]
    if regressed_names:
        labels = ", ".join(map(get_check_label, regressed_names))
        return ModelComparison(-1, f"significantly worse on {labels}")
    counted_names = [name for name in common_names if name.startswith(TUNING_CHECK_PREFIX)]
    description = "held-out tuning errors"
    if sum(len(champion[name]) for name in counted_names) < config.min_tuning_spans:
        counted_names = [name for name in common_names if name != MASKED_CHECK]
        description = "errors on held-out text and the regression set"
    champion_errors = _count_errors(champion, counted_names)
    challenger_errors = _count_errors(challenger, counted_names)
    return ModelComparison(
        champion_errors - challenger_errors, f"{challenger_errors} {description} against {champion_errors}"
    )


@dataclass
class History:
    """The finished rounds of a run, in order from round 0, and the promotion decision on each."""

    validation_config: ValidationConfig = field(default_factory=ValidationConfig)
    rounds: list[RoundResult] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    champion_number: int = 0

    def add_round(self, result: RoundResult) -> None:
        decision = "the initial model"
        if self.rounds:
            comparison = compare_checks(self.champion.checks, result.checks, self.validation_config)
            # Small checks often tie. A model that was trained on the corpus then replaces round 0.
            if comparison.error_reduction > 0 or (comparison.is_no_worse and self.champion_number == 0):
                self.champion_number = result.number
                decision = f"promoted: {comparison.reason}"
            else:
                decision = f"not promoted: {comparison.reason}"
        self.rounds.append(result)
        self.decisions.append(decision)

    @property
    def champion(self) -> RoundResult:
        return self.rounds[self.champion_number]

    @property
    def rounds_since_promotion(self) -> int:
        return len(self.rounds) - 1 - self.champion_number
