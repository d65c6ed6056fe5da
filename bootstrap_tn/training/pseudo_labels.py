"""Labels the corpus's ambiguous spans with an ensemble of a log-linear model and a teacher network."""

from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.grammar.candidates import Tag
from bootstrap_tn.languages.features import Observation
from bootstrap_tn.model.ensemble import Ensemble, Prediction, get_best_reading, softmax
from bootstrap_tn.model.network import Network
from bootstrap_tn.model.weights import EnsembleWeights, ModelWeights
from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.training.corpus import read_sentences
from bootstrap_tn.training.encoding import encode_examples, write_encoded_examples
from bootstrap_tn.training.examples import TrainingExample
from bootstrap_tn.training.hyperparameters import Hyperparameters, PseudoLabelingConfig
from bootstrap_tn.training.labels import (
    CONFIDENCE_SCALE,
    PSEUDO_LABEL_SUFFIX,
    LabelCounts,
    LabelStatistics,
    get_examples_path,
)
from bootstrap_tn.training.results import CorpusMetrics

_SPANS_PER_BATCH = 256


class PseudoLabeler(NamedTuple):
    """A picklable description of the labeling ensemble, from which each worker loads its own."""

    normalizer_config: NormalizerConfig  # supplies the grammar and the log-linear model
    domain: str  # selects the adapter of that model
    teacher_path: Path
    confidence_threshold: float
    config: PseudoLabelingConfig

    def load_ensemble(self) -> Ensemble:
        """Each process caches the ensemble that it loaded last."""
        return _load_ensemble(self)

    def select_label(self, prediction: Prediction) -> str | None:
        """Return the 1-best reading as a pseudo-label, or None to reject it.

        The log-linear model and the network must each rank it first, and its ensemble probability must be
        at least `self.confidence_threshold`.
        """
        candidates = prediction.instance.span.candidates
        reading, confidence = get_best_reading(candidates, prediction.probabilities)
        for logits in (prediction.log_linear_logits, prediction.network_logits):
            if logits and _get_top_reading(prediction, logits) != reading:
                return None
        return reading if confidence >= self.confidence_threshold else None


def _get_top_reading(prediction: Prediction, logits: list[float]) -> str:
    """Return the 1-best reading under the `logits` of one model."""
    reading, _ = get_best_reading(prediction.instance.span.candidates, softmax(logits))
    return reading


@lru_cache(maxsize=1)
def _load_ensemble(labeler: PseudoLabeler) -> Ensemble:
    normalizer = labeler.normalizer_config.load()
    log_linear = normalizer.pipeline.get_ensemble(
        normalizer.model.get_adapter_name(labeler.domain)
    ).log_linear
    teacher = Network.read(labeler.teacher_path, normalizer.language)
    weights = EnsembleWeights(labeler.config.log_linear_weight, labeler.config.teacher_weight)
    return Ensemble(log_linear, teacher, ModelWeights(ensemble=weights))


def _select_probable_tags(prediction: Prediction, reading: str, min_probability: float) -> tuple[Tag, ...]:
    candidates = prediction.instance.span.candidates
    rows = zip(candidates.tag_set.tags, candidates.readings, prediction.probabilities, strict=True)
    return tuple(
        tag
        for tag, tag_reading, probability in rows
        if tag_reading == reading and probability >= min_probability
    )


def pseudo_label_shard(
    labeler: PseudoLabeler, config: Hyperparameters, label_directory: Path, shard_path: Path
) -> LabelCounts:
    """Write the ensemble's distribution for every ambiguous span, and count only the accepted labels."""
    normalizer = labeler.normalizer_config.load()
    pipeline = normalizer.pipeline
    features = normalizer.language.ngram_features
    ensemble = labeler.load_ensemble()
    assert ensemble.network is not None
    domain = normalizer.resolve_domain(shard_path.parent.name)
    ambiguous_spans = (
        span
        for sentence in read_sentences(shard_path)
        for span in pipeline.locate_spans(sentence)
        if not span.match.candidates.is_unambiguous
    )
    counts = LabelCounts()
    examples = []
    for spans in batched(ambiguous_spans, _SPANS_PER_BATCH, strict=False):
        predictions = ensemble.predict([pipeline.create_instance(span, domain) for span in spans])
        for span, prediction in zip(spans, predictions, strict=True):
            examples.append(TrainingExample(prediction.instance.span, prediction.probabilities))
            reading, confidence = get_best_reading(span.match.candidates, prediction.probabilities)
            counts.statistics.example_count += 1
            counts.statistics.total_confidence += round(confidence * CONFIDENCE_SCALE)
            if reading != _get_top_reading(prediction, prediction.log_linear_logits):
                counts.statistics.changed_count += 1
            if labeler.select_label(prediction):
                counts.statistics.accepted_count += 1
                tags = _select_probable_tags(
                    prediction, reading, labeler.config.min_tag_fraction * confidence
                )
                observation = Observation(prediction.instance.context, tags)
                counts.add_observation(features, observation, span.segment, config.counting)
    write_encoded_examples(
        encode_examples(ensemble.network.encoder, examples, config.examples.max_candidates),
        get_examples_path(label_directory, shard_path, PSEUDO_LABEL_SUFFIX),
    )
    return counts


def compute_corpus_metrics(statistics: LabelStatistics) -> CorpusMetrics:
    denominator = max(1, statistics.example_count)
    return CorpusMetrics(
        span_count=statistics.example_count,
        mean_confidence=statistics.total_confidence / CONFIDENCE_SCALE / denominator,
        accepted_fraction=statistics.accepted_count / denominator,
        changed_fraction=statistics.changed_count / denominator,
    )
