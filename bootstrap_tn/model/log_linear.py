"""The log-linear model over n-gram features, indicator features and the grammar's conditions.

A tag's logit is the weighted sum of its feature values. An n-gram feature's value is
ln(P(symbol | history) / P(symbol)), or 0 for an unseen history. Every feature depends on a tag only through
a projection, such as its case, so scores are summed for each projected value first and for each tag last.
The sums are in fixed point, which makes them independent of that order.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Final, NamedTuple

import kenlm

from bootstrap_tn.grammar.candidates import TagSet
from bootstrap_tn.languages.features import Context, FeatureGroup, NgramHistory, TagProjection, get_variant
from bootstrap_tn.languages.language import Language
from bootstrap_tn.model.class_lm import FIXED_POINT_SCALE, DomainNgramModel, InterpolatedNgramModel
from bootstrap_tn.model.layout import GENERAL_DOMAIN
from bootstrap_tn.model.weights import (
    ConditionWeightKey,
    IndicatorWeightKey,
    LogLinearWeights,
    NgramWeightKey,
    WeightKey,
)

_SCORE_SCALE: Final = float(FIXED_POINT_SCALE**2)  # a score is a product of two fixed-point numbers
_CACHE_SIZE: Final = 4096


class FeatureValues(NamedTuple):
    """The nonzero values of one feature: the tag at `tag_indexes[i]` has `values[i]`."""

    key: WeightKey
    tag_indexes: list[int]
    values: list[float]


class _TagPartition:
    """The tags of a set, grouped by their projected value. Those with none form a last group."""

    def __init__(self, tag_set: TagSet, projection: TagProjection) -> None:
        value_by_tag = [projection(tag) for tag in tag_set.tags]
        self.values = [value for value in dict.fromkeys(value_by_tag) if value]
        self.group_by_tag = [
            self.values.index(value) if value else len(self.values) for value in value_by_tag
        ]

    def create_indicator(self, key: WeightKey, group: int) -> FeatureValues:
        tag_indexes = [i for i, tag_group in enumerate(self.group_by_tag) if tag_group == group]
        return FeatureValues(key, tag_indexes, [1.0] * len(tag_indexes))


_get_partition: Final[Callable[[TagSet, TagProjection], _TagPartition]] = lru_cache(2048)(_TagPartition)


class _PartitionScores:
    """A fixed-point score for each group of a partition."""

    def __init__(self, partition: _TagPartition) -> None:
        self._group_by_tag = partition.group_by_tag
        self._scores = [0] * (len(partition.values) + 1)

    def add_score(self, group: int, score: int) -> None:
        self._scores[group] = self._scores[group] + score  # mypyc compiles `+=` to a slower generic call

    def get_tag_score(self, tag_index: int) -> int:
        return self._scores[self._group_by_tag[tag_index]]


class _TemplateScores:
    """What a feature template or a condition adds to a tag's score, by projected value."""

    def __init__(self, projection: TagProjection, weights: dict[str, float]) -> None:
        self.projection = projection
        self.score_by_value = {
            value: _to_fixed_point(weight) * FIXED_POINT_SCALE for value, weight in weights.items()
        }


class _ScoreAccumulator:
    """Sums the scores of one span's tags."""

    def __init__(self, tag_set: TagSet) -> None:
        self._tag_set = tag_set
        self._scores_by_partition: dict[_TagPartition, _PartitionScores] = {}

    def get_partition_scores(self, partition: _TagPartition) -> _PartitionScores:
        scores = self._scores_by_partition.get(partition)
        if scores is None:
            scores = _PartitionScores(partition)
            self._scores_by_partition[partition] = scores
        return scores

    def add_template_scores(self, templates: list[_TemplateScores]) -> None:
        for template in templates:
            partition = _get_partition(self._tag_set, template.projection)
            scores = self.get_partition_scores(partition)
            for group, value in enumerate(partition.values):
                scores.add_score(group, template.score_by_value.get(value, 0))

    def compute_logits(self) -> list[float]:
        all_scores = list(self._scores_by_partition.values())
        logits: list[float] = []
        for tag_index in range(len(self._tag_set.tags)):
            total = 0
            for scores in all_scores:
                total += scores.get_tag_score(tag_index)
            logits.append(total / _SCORE_SCALE)
        return logits


class _NgramQuery:
    """How the n-gram feature at `feature_index` scores one tag set."""

    def __init__(self, feature_index: int, model: InterpolatedNgramModel, partition: _TagPartition) -> None:
        self.feature_index = feature_index
        self.model = model
        self.partition = partition
        self.group_by_symbol = [partition.values.index(symbol) for symbol in model.symbols]


class _NgramWeight:
    """An n-gram feature's total weight in some weight groups. It is enabled only by the first group."""

    def __init__(self, feature_name: str, weight_groups: tuple[str, ...], weights: LogLinearWeights) -> None:
        group_weights = [weights.ngram.get(group, {}) for group in weight_groups]
        self.is_enabled = feature_name in group_weights[0]
        self.total = sum([_to_fixed_point(row.get(feature_name, 0.0)) for row in group_weights])


def _to_fixed_point(weight: float) -> int:
    return round(weight * FIXED_POINT_SCALE)


class LogLinearModel:
    """`ngram_models` and `interpolation_weights` are indexed by domain, then by n-gram feature."""

    def __init__(
        self,
        language: Language,
        ngram_models: Mapping[str, Mapping[str, kenlm.Model]],
        interpolation_weights: Mapping[str, Mapping[str, float]],
        weights: LogLinearWeights,
    ) -> None:
        self.weights = weights
        self._ngram_features = language.ngram_features
        self._ngram_models = ngram_models
        self._interpolation_weights = interpolation_weights
        # A language has few tag sets and weight groups, so these three caches need no size limit.
        self._get_queries: Callable[[TagSet], list[_NgramQuery]] = cache(self._create_queries)
        self._get_interpolated_model: Callable[..., InterpolatedNgramModel] = cache(
            self._create_interpolated_model
        )
        self._get_ngram_weights: Callable[[tuple[str, ...]], list[_NgramWeight]] = cache(
            self._sum_ngram_weights
        )
        limited_cache = lru_cache(_CACHE_SIZE)
        self._get_log_ratios: Callable[[InterpolatedNgramModel, NgramHistory, str], list[int]] = (
            limited_cache(InterpolatedNgramModel.compute_log_ratios)
        )
        self._get_indicator_scores: Callable[[FeatureGroup], list[_TemplateScores]] = limited_cache(
            self._create_indicator_scores
        )
        self._get_condition_scores: Callable[[tuple[str, ...]], list[_TemplateScores]] = limited_cache(
            self._create_condition_scores
        )
        self._get_indicator_values: Callable[[TagSet, FeatureGroup], list[FeatureValues]] = limited_cache(
            _extract_indicator_values
        )

    def _create_interpolated_model(self, model_name: str, *symbols: str) -> InterpolatedNgramModel:
        domain_models = {
            domain: DomainNgramModel(self._ngram_models[domain][model_name], float(weights[model_name]))
            for domain, weights in self._interpolation_weights.items()
            if domain != GENERAL_DOMAIN and model_name in self._ngram_models.get(domain, {})
        }
        general_model = self._ngram_models[GENERAL_DOMAIN][model_name]
        return InterpolatedNgramModel(general_model, domain_models, list(symbols))

    def _create_queries(self, tag_set: TagSet) -> list[_NgramQuery]:
        queries: list[_NgramQuery] = []
        if len(tag_set.tags) <= 1:
            return queries
        for feature_index, feature in enumerate(self._ngram_features):
            model_name = feature.shared_model or feature.name
            general_model = self._ngram_models.get(GENERAL_DOMAIN, {}).get(model_name)
            if general_model is None:
                continue
            partition = _get_partition(tag_set, feature.get_symbol)
            if symbols := [symbol for symbol in partition.values if symbol in general_model]:
                model = self._get_interpolated_model(model_name, *symbols)
                queries.append(_NgramQuery(feature_index, model, partition))
        return queries

    def _sum_ngram_weights(self, weight_groups: tuple[str, ...]) -> list[_NgramWeight]:
        return [_NgramWeight(feature.name, weight_groups, self.weights) for feature in self._ngram_features]

    def _create_indicator_scores(self, feature_group: FeatureGroup) -> list[_TemplateScores]:
        weights = self.weights.indicator
        return [
            _TemplateScores(template.projection, weights[template.name])
            for template in feature_group.templates
            if template.name in weights
        ]

    def _create_condition_scores(self, conditions: tuple[str, ...]) -> list[_TemplateScores]:
        weights = self.weights.condition
        return [_TemplateScores(get_variant, weights[name]) for name in conditions if name in weights]

    def _add_ngram_scores(
        self, scores: _PartitionScores, query: _NgramQuery, history: NgramHistory, domain: str, weight: int
    ) -> None:
        for log_ratio, group in zip(
            self._get_log_ratios(query.model, history, domain), query.group_by_symbol
        ):
            scores.add_score(group, weight * log_ratio)

    def compute_logits(
        self, tag_set: TagSet, context: Context, active_conditions: tuple[str, ...], domain: str
    ) -> list[float]:
        accumulator = _ScoreAccumulator(tag_set)
        ngram_weights = self._get_ngram_weights(context.weight_groups)
        histories = context.histories
        for query in self._get_queries(tag_set):
            weight = ngram_weights[query.feature_index]
            if weight.is_enabled and (history := histories[query.feature_index]):
                scores = accumulator.get_partition_scores(query.partition)
                self._add_ngram_scores(scores, query, history, domain, weight.total)
        for feature_group in context.feature_groups:
            accumulator.add_template_scores(self._get_indicator_scores(feature_group))
        if active_conditions:
            accumulator.add_template_scores(self._get_condition_scores(active_conditions))
        return accumulator.compute_logits()

    def extract_features(
        self, tag_set: TagSet, context: Context, active_conditions: tuple[str, ...], domain: str
    ) -> Iterator[FeatureValues]:
        """Yield the feature values whose weighted sum `compute_logits` returns, for fitting the weights.

        A key may be yielded more than once, and its values then add up. The lists are shared with a cache.
        """
        for feature_group in context.feature_groups:
            yield from self._get_indicator_values(tag_set, feature_group)
        variants = _get_partition(tag_set, get_variant)
        for condition in active_conditions:
            for group, variant in enumerate(variants.values):
                yield variants.create_indicator(ConditionWeightKey(condition, variant), group)
        yield from self._extract_ngram_values(tag_set, context, domain)

    def _extract_ngram_values(self, tag_set: TagSet, context: Context, domain: str) -> list[FeatureValues]:
        features: list[FeatureValues] = []
        ngram_weights = self._get_ngram_weights(context.weight_groups)
        for query in self._get_queries(tag_set):
            history = context.histories[query.feature_index]
            if not history or not ngram_weights[query.feature_index].is_enabled:
                continue
            log_ratios = _PartitionScores(query.partition)
            self._add_ngram_scores(log_ratios, query, history, domain, weight=1)
            if tag_indexes := [i for i in range(len(tag_set.tags)) if log_ratios.get_tag_score(i)]:
                values = [log_ratios.get_tag_score(i) / FIXED_POINT_SCALE for i in tag_indexes]
                feature_name = self._ngram_features[query.feature_index].name
                for weight_group in context.weight_groups:
                    key = NgramWeightKey(weight_group, feature_name)
                    features.append(FeatureValues(key, tag_indexes, values))
        return features


def _extract_indicator_values(tag_set: TagSet, feature_group: FeatureGroup) -> list[FeatureValues]:
    features: list[FeatureValues] = []
    for template in feature_group.templates:
        partition = _get_partition(tag_set, template.projection)
        for group, value in enumerate(partition.values):
            features.append(partition.create_indicator(IndicatorWeightKey(template.name, value), group))
    return features
