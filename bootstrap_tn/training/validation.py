"""Evaluates a model on text that it was not trained on."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import batched, cycle
from typing import NamedTuple

from bootstrap_tn.evaluation.gold import GoldSentence
from bootstrap_tn.evaluation.results import SpanResult, evaluate_normalizer
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.model.ensemble import Instance
from bootstrap_tn.model.layout import GENERAL_DOMAIN
from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.parallel.progress import track_progress
from bootstrap_tn.training.examples import LabeledInstance, create_gold_instances
from bootstrap_tn.training.hyperparameters import ExampleConfig
from bootstrap_tn.training.pseudo_labels import PseudoLabeler
from bootstrap_tn.training.results import REGRESSION_CHECK, WEAK_LABEL_CHECK, Checks
from bootstrap_tn.training.weak_labels import extract_weak_labels

_SENTENCES_PER_SHARD = 250


class LabelerQuality(NamedTuple):
    """By domain, over ambiguous gold spans."""

    acceptance_rates: dict[str, Proportion]
    precisions: dict[str, Proportion]  # of the accepted labels


def create_weak_label_instances(
    normalizer: Normalizer, sentences_by_domain: Mapping[str, Sequence[str]], config: ExampleConfig
) -> list[LabeledInstance]:
    """Label every tag as correct that has the same reading as a weakly labeled tag."""
    instances = []
    for domain, sentences in sentences_by_domain.items():
        model_domain = normalizer.resolve_domain(domain)
        for sentence in sentences:
            weak_labels = extract_weak_labels(normalizer.language, sentence, config.weak_label_context_length)
            for example, observation in weak_labels:
                readings = example.span.candidates.readings
                correct_readings = {reading for reading, target in zip(readings, example.targets) if target}
                instance = Instance(
                    example.span, observation.context, active_conditions=(), domain=model_domain
                )
                instances.append(
                    LabeledInstance(instance, [reading in correct_readings for reading in readings])
                )
    return instances


def check_predictions(normalizer: Normalizer, instances: Sequence[LabeledInstance]) -> list[bool]:
    """Return whether `normalizer` is correct on each of `instances`."""
    predictions = normalizer.pipeline.predict_instances([labeled.instance for labeled in instances])
    return [
        labeled.is_prediction_correct(prediction.probabilities)
        for labeled, prediction in zip(instances, predictions, strict=True)
    ]


def run_held_out_checks(
    normalizer: Normalizer,
    held_out_sentences: Mapping[str, Sequence[str]],
    regression_gold: Sequence[GoldSentence],
    config: ExampleConfig,
) -> Checks:
    """Run the checks that need no tuning gold.

    The regression spans are assigned in rotation to the general domain and those of `held_out_sentences`.
    """
    domains = [GENERAL_DOMAIN, *map(normalizer.resolve_domain, held_out_sentences)]
    regression_instances = [
        labeled._replace(instance=labeled.instance._replace(domain=domain))
        for labeled, domain in zip(create_gold_instances(normalizer, regression_gold), cycle(domains))
    ]
    weak_label_instances = create_weak_label_instances(normalizer, held_out_sentences, config)
    return {
        WEAK_LABEL_CHECK: check_predictions(normalizer, weak_label_instances),
        REGRESSION_CHECK: check_predictions(normalizer, regression_instances),
    }


def _evaluate_shard(
    normalizer_config: NormalizerConfig, sentences: Sequence[GoldSentence]
) -> list[SpanResult]:
    return evaluate_normalizer(normalizer_config.load(), sentences).span_results


def evaluate_test_gold(
    normalizer_config: NormalizerConfig, gold: Sequence[GoldSentence], executor: Executor
) -> list[SpanResult]:
    shards = list(batched(gold, _SENTENCES_PER_SHARD, strict=False))
    shard_results = executor.map(partial(_evaluate_shard, normalizer_config), shards)
    return [
        result for results in track_progress(shard_results, "evaluating", len(shards)) for result in results
    ]


def evaluate_labeler(labeler: PseudoLabeler, gold: Sequence[GoldSentence]) -> LabelerQuality:
    """Pseudo-label `gold`, to measure how many labels are accepted and how many of those are correct."""
    instances = create_gold_instances(labeler.normalizer_config.load(), gold)
    ambiguous = [labeled for labeled in instances if not labeled.candidates.is_unambiguous]
    predictions = labeler.load_ensemble().predict([labeled.instance for labeled in ambiguous])
    is_accepted: dict[str, list[bool]] = {}
    is_correct: dict[str, list[bool]] = {}
    for labeled, prediction in zip(ambiguous, predictions, strict=True):
        domain = labeled.instance.domain
        label = labeler.select_label(prediction)
        is_accepted.setdefault(domain, []).append(bool(label))
        is_correct.setdefault(domain, [])
        if label:
            is_correct[domain].append(labeled.is_prediction_correct(prediction.probabilities))
    return LabelerQuality(
        acceptance_rates={domain: Proportion.from_flags(flags) for domain, flags in is_accepted.items()},
        precisions={domain: Proportion.from_flags(flags) for domain, flags in is_correct.items()},
    )
