"""Converts a round's results to MLflow metrics. Users query the metric names, so they are fixed.

MLflow groups its charts by the part of a name before the last slash and sorts the groups alphabetically,
so the `error/` charts come first.
"""

from collections.abc import Sequence

from bootstrap_tn.evaluation.alignment import SPAN_CATEGORIES
from bootstrap_tn.evaluation.results import SpanResult, compare_results, compute_error_rate, group_results
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.tracking.summary import compute_check_error_rate
from bootstrap_tn.training.results import TUNING_CHECK_PREFIX, RoundResult

type Metrics = dict[str, float]


def _expand_proportion(name: str, proportion: Proportion) -> Metrics:
    """Return the rate and its bounds. The bounds have their own prefix, so that the rates stay together."""
    if not proportion.total:
        return {}
    low, high = proportion.interval
    return {name: proportion.value, f"interval/{name}/low": low, f"interval/{name}/high": high}


def _compute_test_metrics(results: Sequence[SpanResult], previous_results: Sequence[SpanResult]) -> Metrics:
    metrics: Metrics = {}
    previous_by_domain = group_results(previous_results, lambda result: result.domain)
    for domain, domain_results in group_results(results, lambda result: result.domain).items():
        metrics |= _expand_proportion(f"error/{domain}", compute_error_rate(domain_results))
        for category in SPAN_CATEGORIES:
            error_rate = compute_error_rate(domain_results, category)
            metrics |= _expand_proportion(f"error_{category}/{domain}", error_rate)
        results_by_class = group_results(domain_results, lambda result: result.semiotic_class)
        for semiotic_class, class_results in results_by_class.items():
            metrics[f"kinds/{domain}/{semiotic_class}"] = compute_error_rate(class_results).value
        comparison = compare_results(previous_by_domain[domain], domain_results)
        metrics[f"spans_fixed/{domain}"] = comparison.fixed
        metrics[f"spans_broken/{domain}"] = comparison.broken
    return metrics


def _get_check_metric_name(check_name: str) -> str:
    if check_name.startswith(TUNING_CHECK_PREFIX):
        return f"tuning_error/{check_name.removeprefix(TUNING_CHECK_PREFIX)}"
    first_word = check_name.split()[0]
    return f"held_out_error/{first_word}"


def compute_round_metrics(round_result: RoundResult, previous_result: RoundResult) -> Metrics:
    """Return the metrics of `round_result`. Fixed and broken spans are relative to `previous_result`."""
    metrics = _compute_test_metrics(round_result.test_results, previous_result.test_results)
    for check_name in round_result.checks:
        error_rate = compute_check_error_rate(round_result, check_name)
        if error_rate.total:
            metrics[_get_check_metric_name(check_name)] = error_rate.value
    for domain, acceptance_rate in round_result.acceptance_rates.items():
        metrics |= _expand_proportion(f"gold_accepted/{domain}", acceptance_rate)
        metrics |= _expand_proportion(f"gold_precision/{domain}", round_result.precisions[domain])
    for domain, corpus_metrics in round_result.corpus_metrics.items():
        for name, value in corpus_metrics.to_stored().items():
            metrics[f"unlabelled_{name}/{domain}"] = value
    for stage, seconds in round_result.stage_seconds.items():
        metrics[f"seconds/{stage}"] = seconds
    return metrics
