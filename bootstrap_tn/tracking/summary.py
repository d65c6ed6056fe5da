"""Summarizes a run or a sweep in tables."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from bootstrap_tn.evaluation.alignment import NUMBERS
from bootstrap_tn.evaluation.formatting import Cell, Table, format_table
from bootstrap_tn.evaluation.results import SpanResult, compare_results, compute_error_rate, group_results
from bootstrap_tn.evaluation.statistics import PairedComparison, Proportion
from bootstrap_tn.evaluation.tables import TOTAL_LABEL
from bootstrap_tn.training.results import CorpusMetrics, History, RoundResult, get_check_label

_GAIN_HEADER = (
    "errors, without oracle errors",
    "round 0",
    "champion",
    "reduction",
    "p",
    "verdict",
    "acceptance",
    "precision",
)
# The field names of sweep.csv and sweep.json.
_SWEEP_HEADER = (
    "arm",
    "domain",
    "spans",
    "mean errors",
    "deviation",
    "errors by seed",
    "fixed",
    "broken",
    "p",
    "verdict",
)

type ResultsByDomain = dict[str, list[SpanResult]]


class FinishedRun(NamedTuple):
    arm: str  # "" outside a sweep
    history: History
    word_counts: Mapping[str, int]  # of each domain's corpus


class _SpanKey(NamedTuple):
    source: str
    line: int
    start: int


def group_by_domain(results: Sequence[SpanResult]) -> ResultsByDomain:
    """Return `results` by domain. With several domains, TOTAL_LABEL has all of them."""
    groups = group_results(results, lambda result: result.domain)
    if len(groups) > 1:
        groups[TOTAL_LABEL] = list(results)
    return groups


def group_by_arm(runs: Sequence[FinishedRun]) -> dict[str, list[ResultsByDomain]]:
    """Return, for each arm of a sweep, the champion's test results with each random seed."""
    arms: dict[str, list[ResultsByDomain]] = {}
    for run in runs:
        arms.setdefault(run.arm, []).append(group_by_domain(run.history.champion.test_results))
    return arms


def count_model_errors(results: Sequence[SpanResult]) -> int:
    """Return the number of errors that are not oracle errors, which no model could correct."""
    return sum(not result.is_correct and result.has_correct_candidate for result in results)


def compute_check_error_rate(round_result: RoundResult, check_name: str) -> Proportion:
    return Proportion.from_flags(not is_correct for is_correct in round_result.checks.get(check_name, ()))


def compute_check_error_rates(history: History) -> dict[str, list[Proportion]]:
    """Return each validation check's error rate in each round, by the check's label."""
    return {
        get_check_label(check_name): [
            compute_check_error_rate(round_result, check_name) for round_result in history.rounds
        ]
        for check_name in history.rounds[-1].checks
    }


def compute_test_error_rates(history: History, category: str | None = None) -> dict[str, list[Proportion]]:
    """Return each domain's error rate on the test spans of `category` in each round."""
    rounds = [group_by_domain(round_result.test_results) for round_result in history.rounds]
    return {
        domain: [compute_error_rate(results[domain], category) for results in rounds] for domain in rounds[0]
    }


def _describe_comparison(comparison: PairedComparison) -> str:
    if comparison.fixed == comparison.broken:
        return "same"
    direction = "better" if comparison.fixed > comparison.broken else "worse"
    return direction if comparison.is_significant else f"{direction}, not significant"


def _format_domain_rate(rates: Mapping[str, Proportion], domain: str) -> str:
    rate = Proportion.pool(rates.values()) if domain == TOTAL_LABEL else rates.get(domain, Proportion(0, 0))
    return rate.format_without_interval()


def build_gain_table(history: History) -> Table:
    """Compare the champion with round 0 on the test spans that have a correct candidate in both."""
    champion = history.champion
    pairs = [
        (initial, final)
        for initial, final in zip(history.rounds[0].test_results, champion.test_results, strict=True)
        if initial.has_correct_candidate and final.has_correct_candidate
    ]
    final_by_domain = group_by_domain([final for _, final in pairs])
    rows: list[list[Cell]] = []
    for domain, initial_results in group_by_domain([initial for initial, _ in pairs]).items():
        initial_errors = count_model_errors(initial_results)
        final_errors = count_model_errors(final_by_domain[domain])
        comparison = compare_results(initial_results, final_by_domain[domain])
        rows.append(
            [
                domain,
                initial_errors,
                final_errors,
                f"{(initial_errors - final_errors) / initial_errors:.0%}" if initial_errors else "-",
                comparison.p_value,
                _describe_comparison(comparison),
                _format_domain_rate(champion.acceptance_rates, domain),
                _format_domain_rate(champion.precisions, domain),
            ]
        )
    return Table(_GAIN_HEADER, rows)


def _format_corpus_metrics(metrics: CorpusMetrics | None) -> str:
    if metrics is None:
        return "-"
    return f"{metrics.accepted_fraction:.0%} / {metrics.mean_confidence:.1%} / {metrics.changed_fraction:.1%}"


def _build_rate_table(header: Sequence[str], rates_by_name: Mapping[str, Sequence[Proportion]]) -> Table:
    rows = [
        [name, *(rate.format_without_interval() for rate in rates)] for name, rates in rates_by_name.items()
    ]
    return Table(header, rows)


def format_run_summary(history: History) -> str:
    """Return the tables that are printed when a run ends."""
    round_columns = [
        f"round {result.number}*" if result.number == history.champion_number else f"round {result.number}"
        for result in history.rounds
    ]
    tables = [
        _build_rate_table(["error rate on held-out data", *round_columns], compute_check_error_rates(history))
    ]
    corpus_rows = [
        [domain, *(_format_corpus_metrics(result.corpus_metrics.get(domain)) for result in history.rounds)]
        for domain in history.rounds[-1].corpus_metrics
    ]
    if corpus_rows:
        tables.append(Table(["corpus: accepted / confidence / changed", *round_columns], corpus_rows))
    if history.champion.test_results:
        number_error_rates = compute_test_error_rates(history, NUMBERS)
        tables += [
            build_gain_table(history),
            _build_rate_table(["number error rate on the test gold", *round_columns], number_error_rates),
        ]
    return "\n\n".join([*map(format_table, tables), "* the champion"])


def _compute_span_accuracies(seeds: Sequence[ResultsByDomain], domain: str) -> dict[_SpanKey, float]:
    """Return, for each span of `domain`, the fraction of the `seeds` with which it is correct."""
    accuracies = {}
    for seed_results in zip(*(results.get(domain, ()) for results in seeds), strict=True):
        span = seed_results[0]
        key = _SpanKey(span.source, span.line, span.start)
        accuracies[key] = fmean(result.is_correct for result in seed_results)
    return accuracies


def _compare_arms(
    baseline_seeds: Sequence[ResultsByDomain], arm_seeds: Sequence[ResultsByDomain], domain: str
) -> PairedComparison:
    """Return a sign test over spans, since all seeds share them: a span is fixed if its accuracy rises."""
    baseline_accuracies = _compute_span_accuracies(baseline_seeds, domain)
    differences = [
        accuracy - baseline_accuracies[key]
        for key, accuracy in _compute_span_accuracies(arm_seeds, domain).items()
        if key in baseline_accuracies
    ]
    return PairedComparison(
        fixed=sum(difference > 0 for difference in differences),
        broken=sum(difference < 0 for difference in differences),
    )


def build_sweep_table(runs: Sequence[FinishedRun]) -> Table:
    """Return each arm's test errors by domain, compared with those of the first arm."""
    arms = group_by_arm(runs)
    baseline_arm = runs[0].arm
    rows: list[list[Cell]] = []
    for arm, seeds in arms.items():
        for domain, domain_results in seeds[0].items():
            error_counts = [count_model_errors(results[domain]) for results in seeds]
            comparison = _compare_arms(arms[baseline_arm], seeds, domain)
            rows.append(
                [
                    arm,
                    domain,
                    len(domain_results),
                    round(fmean(error_counts), 1),
                    round(stdev(error_counts), 1) if len(error_counts) > 1 else 0.0,
                    " ".join(map(str, error_counts)),
                    comparison.fixed,
                    comparison.broken,
                    comparison.p_value,
                    "baseline" if arm == baseline_arm else _describe_comparison(comparison),
                ]
            )
    return Table(_SWEEP_HEADER, rows)
