"""The records of labeled spans."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from bootstrap_tn.evaluation.gold import GoldSentence, hash_sentence
from bootstrap_tn.evaluation.oracle import find_correct_readings
from bootstrap_tn.grammar.candidates import CandidateSet
from bootstrap_tn.model.ensemble import Instance, get_best_reading
from bootstrap_tn.model.network import SpanContext
from bootstrap_tn.normalization.normalizer import Normalizer


class TrainingExample(NamedTuple):
    """A span on which to train a network. The lists have an element for each of its tags."""

    span: SpanContext
    targets: list[float]  # a probability distribution, or 1 for every tag that may be correct
    candidate_mask: list[bool] | None = None  # the tags that enter the softmax; None for all


class LabeledInstance(NamedTuple):
    """A span on which to fit weights or to validate."""

    instance: Instance
    labels: list[bool]  # for each tag, whether its reading is correct
    sentence_checksum: int = 0  # determines the fold, so that equal sentences share one

    @property
    def candidates(self) -> CandidateSet:
        return self.instance.span.candidates

    @property
    def is_informative(self) -> bool:
        """Whether it has both a correct and an incorrect tag."""
        return any(self.labels) and not all(self.labels)

    def is_prediction_correct(self, probabilities: list[float]) -> bool:
        """Return whether the 1-best reading under the tags' `probabilities` is correct."""
        best_reading, _ = get_best_reading(self.candidates, probabilities)
        return self.labels[self.candidates.readings.index(best_reading)]


def create_gold_instances(normalizer: Normalizer, sentences: Iterable[GoldSentence]) -> list[LabeledInstance]:
    """The result depends on the grammar, the lexicons and the domains of `normalizer`, not on its weights."""
    instances = []
    for sentence in sentences:
        domain = normalizer.resolve_domain(sentence.domain)
        checksum = zlib.crc32(hash_sentence(sentence.text))
        for labeled_span in find_correct_readings(normalizer, sentence):
            instance = normalizer.pipeline.create_instance(labeled_span.span, domain)
            labels = [
                reading in labeled_span.correct_readings for reading in instance.span.candidates.readings
            ]
            instances.append(LabeledInstance(instance, labels, checksum))
    return instances


def select_informative(instances: Iterable[LabeledInstance]) -> list[LabeledInstance]:
    return [labeled for labeled in instances if labeled.is_informative]
