"""Tunes an assembled model on the tuning gold, and cross-validates it there."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bootstrap_tn.model.ensemble import Ensemble, combine_logits
from bootstrap_tn.model.layout import GENERAL_DOMAIN, NETWORK_FILE
from bootstrap_tn.model.manifest import Manifest
from bootstrap_tn.model.network import Network
from bootstrap_tn.model.weights import EnsembleWeights, LogLinearWeights, ModelWeights
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.background import BackgroundTasks
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.examples import LabeledInstance, select_informative
from bootstrap_tn.training.experiment import Experiment
from bootstrap_tn.training.results import TUNING_CHECK_PREFIX, Checks
from bootstrap_tn.training.validation import create_weak_label_instances
from bootstrap_tn.training.weight_fitting import (
    LogLinearFitter,
    ScoredInstance,
    estimate_oracle_error_rates,
    fit_ensemble_weights,
)

type FineTuner = Callable[[Sequence[LabeledInstance]], Network]  # trains the student on the given gold


class TunedModel(NamedTuple):
    weights: ModelWeights
    network: Network | None
    checks: Checks  # the cross-validation result of each domain


def _cross_validate(
    gold: Sequence[LabeledInstance],
    folds: Sequence[int],
    fitter: LogLinearFitter,
    initial_weights: LogLinearWeights,
    fold_networks: Mapping[int, Callable[[], Network | None]],
) -> list[ScoredInstance]:
    """Score each of `gold` with the weights and the network that were trained without its fold."""
    scored_by_index: dict[int, ScoredInstance] = {}
    for fold, wait_for_network in fold_networks.items():
        is_held_out = np.array(folds) == fold
        indexes = np.flatnonzero(is_held_out).tolist()
        log_linear_logits = fitter.compute_logits(fitter.fit_weights(initial_weights, ~is_held_out))
        if network := wait_for_network():
            network_logits = network.compute_logits([gold[i].instance.span for i in indexes])
        else:
            network_logits = [[0.0] * len(gold[i].labels) for i in indexes]
        for i, logits in zip(indexes, network_logits, strict=True):
            scored_by_index[i] = ScoredInstance(gold[i], log_linear_logits[i], logits)
    return [scored_by_index[i] for i in range(len(gold))]


def _score_instances(
    instances: Sequence[LabeledInstance], untuned: Ensemble, network: Network
) -> list[ScoredInstance]:
    predictions = untuned.predict([labeled.instance for labeled in instances])
    network_logits = network.compute_logits([labeled.instance.span for labeled in instances])
    return [
        ScoredInstance(labeled, prediction.log_linear_logits, logits)
        for labeled, prediction, logits in zip(instances, predictions, network_logits, strict=True)
    ]


def _tune_ensemble_weights(
    experiment: Experiment,
    corpus: Corpus,
    normalizer: Normalizer,
    network: Network,
    scored_gold: list[ScoredInstance],
) -> EnsembleWeights:
    """Start from the untuned model's weights if it has a network, and otherwise from the configured ones."""
    config = experiment.config.weight_fitting
    untuned = normalizer.pipeline.get_ensemble(experiment.base_adapter_name)
    if untuned.network is not None:
        return fit_ensemble_weights(scored_gold, untuned.model_factors, config)
    instances = scored_gold
    if len(scored_gold) < config.min_ensemble_spans:
        weak_labels = create_weak_label_instances(
            normalizer, corpus.read_held_out_sentences(), experiment.config.examples
        )
        instances = scored_gold + _score_instances(weak_labels, untuned, network)
    initial_weights = EnsembleWeights(config.initial_log_linear_weight, config.initial_network_weight)
    return fit_ensemble_weights(instances, initial_weights, config)


def _create_tuning_checks(scored_gold: Sequence[ScoredInstance], weights: EnsembleWeights) -> Checks:
    checks: Checks = {}
    for labeled, log_linear_logits, network_logits in scored_gold:
        is_correct = labeled.is_prediction_correct(combine_logits(log_linear_logits, network_logits, weights))
        checks.setdefault(TUNING_CHECK_PREFIX + labeled.instance.domain, []).append(is_correct)
    return checks


def tune_model(
    experiment: Experiment,
    corpus: Corpus,
    normalizer: Normalizer,
    tuning_instances: Sequence[LabeledInstance],
    fine_tune: FineTuner | None,
    background_tasks: BackgroundTasks,
) -> TunedModel:
    """Fit the untuned model of `normalizer` to `tuning_instances`, which its n-gram counts exclude.

    If `fine_tune` is None there is no student: the model keeps its network, if any, and its ensemble weights.
    """
    config = experiment.config.weight_fitting
    untuned = normalizer.pipeline.get_ensemble(experiment.base_adapter_name)
    gold = select_informative(tuning_instances)
    folds = [labeled.sentence_checksum % config.fold_count for labeled in gold]

    def train_without_fold(excluded_fold: int | None) -> Network | None:
        if fine_tune is None:
            return untuned.network
        return fine_tune([labeled for labeled, fold in zip(gold, folds) if fold != excluded_fold])

    fold_networks = {
        fold: background_tasks.submit(partial(train_without_fold, fold)) for fold in sorted(set(folds))
    }
    wait_for_network = background_tasks.submit(partial(train_without_fold, None))
    fitter = LogLinearFitter(untuned.log_linear, gold, config)
    scored_gold = _cross_validate(gold, folds, fitter, untuned.weights.log_linear, fold_networks)
    log_linear_weights = fitter.fit_weights(untuned.weights.log_linear)
    oracle_error_rates = estimate_oracle_error_rates(tuning_instances, untuned.weights, config)

    network = wait_for_network()
    stored_weights = untuned.weights.ensemble
    effective_weights = untuned.model_factors
    if fine_tune is not None and network is not None:
        effective_weights = _tune_ensemble_weights(experiment, corpus, normalizer, network, scored_gold)
        stored_weights = effective_weights
    return TunedModel(
        ModelWeights(log_linear_weights, stored_weights, oracle_error_rates),
        network,
        _create_tuning_checks(scored_gold, effective_weights),
    )


def write_tuned_model(experiment: Experiment, tuned: TunedModel, model_directory: Path) -> None:
    """Store the network and the weights of `tuned` as the experiment's adapter in an assembled model."""
    manifest = Manifest.read(model_directory)
    adapter_name = experiment.adapter_name
    if tuned.network is not None:
        tuned.network.write(model_directory / adapter_name / NETWORK_FILE)
    if adapter_name == GENERAL_DOMAIN:
        manifest.weights = tuned.weights
    else:
        manifest.adapter_weights[adapter_name] = tuned.weights
        manifest.adapter_by_domain |= dict.fromkeys(experiment.config.domains, adapter_name)
    manifest.write(model_directory)
