"""The tuned weights of a model, and their stored names in `model.json` and `priors.tsv`."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from bootstrap_tn.languages.language import DEFAULT_WEIGHT_GROUP, Language

DEFAULT_ORACLE_ERROR_RATE = 0.02
_DEFAULT_NGRAM_WEIGHT = 0.5  # for a language with no `priors.tsv`

# Only `decode_weights` and `encode_weights` use the stored names.
_NGRAM_PREFIX = "view"
_CONDITION_PREFIX = "when"
_ORACLE_ERROR_PREFIX = "miss"
_ENSEMBLE_LOG_LINEAR_NAME = "joint:views"
_ENSEMBLE_NETWORK_NAME = "joint:network"

type WeightTable = dict[str, dict[str, float]]


# The keys are structs because named tuples of different types would compare equal.
class NgramWeightKey(Struct, frozen=True):
    """Identifies the weight of an n-gram feature in one of `Context.weight_groups`."""

    group: str
    feature: str


class IndicatorWeightKey(Struct, frozen=True):
    """Identifies the weight of the tags that a `FeatureTemplate` projects to `value`."""

    template: str
    value: str


class ConditionWeightKey(Struct, frozen=True):
    """Identifies the weight of a variant where one of the grammar's conditions is active."""

    condition: str
    variant: str


type WeightKey = NgramWeightKey | IndicatorWeightKey | ConditionWeightKey


def _merge_tables(base: WeightTable, overrides: WeightTable) -> WeightTable:
    return {name: base.get(name, {}) | overrides.get(name, {}) for name in base | overrides}


class LogLinearWeights(Struct, frozen=True):
    """Weights in nats. One that is absent is 0."""

    ngram: WeightTable = {}  # by weight group, then n-gram feature
    indicator: WeightTable = {}  # by feature template, then value
    condition: WeightTable = {}  # by condition, then variant

    def _locate_weight(self, key: WeightKey) -> tuple[WeightTable, str, str]:
        """Return the table, the row and the column of `key`."""
        match key:
            case NgramWeightKey():
                return self.ngram, key.group, key.feature
            case IndicatorWeightKey():
                return self.indicator, key.template, key.value
            case ConditionWeightKey():
                return self.condition, key.condition, key.variant

    def get_weight(self, key: WeightKey) -> float:
        table, row, column = self._locate_weight(key)
        return table.get(row, {}).get(column, 0.0)

    def replace_weights(self, overrides: Mapping[WeightKey, float]) -> LogLinearWeights:
        """Return a copy in which the keys of `overrides` have their new weights."""
        updated = LogLinearWeights(
            _merge_tables(self.ngram, {}),
            _merge_tables(self.indicator, {}),
            _merge_tables(self.condition, {}),
        )
        for key, weight in overrides.items():
            table, row, column = updated._locate_weight(key)
            table.setdefault(row, {})[column] = weight
        return updated


class EnsembleWeights(Struct, frozen=True):
    """The factor of each model's logits in the ensemble. The default disables the network."""

    log_linear: float = 1.0
    network: float = 0.0


class ModelWeights(Struct, frozen=True):
    log_linear: LogLinearWeights = field(default_factory=LogLinearWeights)
    ensemble: EnsembleWeights | None = None  # None until it has been tuned with a network
    # By semiotic class, the probability that none of a span's candidates is correct.
    oracle_error_rates: dict[str, float] = {}

    def get_oracle_error_rate(self, semiotic_class: str) -> float:
        return self.oracle_error_rates.get(semiotic_class, DEFAULT_ORACLE_ERROR_RATE)

    def add_missing_conditions(self, priors: ModelWeights) -> ModelWeights:
        """Return a copy that takes from `priors` each condition weight that it lacks."""
        condition = _merge_tables(priors.log_linear.condition, self.log_linear.condition)
        return replace(self, log_linear=replace(self.log_linear, condition=condition))


def decode_weights(stored: Mapping[str, float]) -> ModelWeights:
    """Parse the stored names. A name with no reserved prefix is `TEMPLATE:VALUE`."""
    log_linear = LogLinearWeights()
    oracle_error_rates: dict[str, float] = {}
    ensemble = None
    for name, weight in stored.items():
        qualifier, _, column = name.rpartition(":")
        prefix, _, row = qualifier.partition(":")
        if prefix == _NGRAM_PREFIX:
            log_linear.ngram.setdefault(row, {})[column] = weight
        elif prefix == _CONDITION_PREFIX:
            log_linear.condition.setdefault(row, {})[column] = weight
        elif prefix == _ORACLE_ERROR_PREFIX:
            oracle_error_rates[column] = weight
        elif name == _ENSEMBLE_LOG_LINEAR_NAME:
            ensemble = replace(ensemble or EnsembleWeights(), log_linear=weight)
        elif name == _ENSEMBLE_NETWORK_NAME:
            ensemble = replace(ensemble or EnsembleWeights(), network=weight)
        else:
            log_linear.indicator.setdefault(qualifier, {})[column] = weight
    return ModelWeights(log_linear, ensemble, oracle_error_rates)


def encode_weights(weights: ModelWeights) -> dict[str, float]:
    """Return the weights by their stored names, sorted. This is the inverse of `decode_weights`."""
    tables_by_prefix = {
        "": weights.log_linear.indicator,
        f"{_NGRAM_PREFIX}:": weights.log_linear.ngram,
        f"{_CONDITION_PREFIX}:": weights.log_linear.condition,
    }
    stored = {
        f"{prefix}{row}:{column}": weight
        for prefix, table in tables_by_prefix.items()
        for row, row_weights in table.items()
        for column, weight in row_weights.items()
    }
    for semiotic_class, rate in weights.oracle_error_rates.items():
        stored[f"{_ORACLE_ERROR_PREFIX}:{semiotic_class}"] = rate
    if weights.ensemble is not None:
        stored[_ENSEMBLE_LOG_LINEAR_NAME] = weights.ensemble.log_linear
        stored[_ENSEMBLE_NETWORK_NAME] = weights.ensemble.network
    return dict(sorted(stored.items()))


def get_prior_weights(language: Language) -> ModelWeights:
    """Return the weights before tuning: those of `priors.tsv` and of the grammar's variants."""
    rows = language.tables.get_rows("priors")
    priors = decode_weights({row["feature"]: float(row["weight"]) for row in rows})
    overrides: dict[WeightKey, float] = {}
    if not rows:
        for feature in language.ngram_features:
            overrides[NgramWeightKey(DEFAULT_WEIGHT_GROUP, feature.name)] = _DEFAULT_NGRAM_WEIGHT
    for variant, condition_weights in language.grammar.variants.items():
        for condition, weight in condition_weights.items():
            overrides[ConditionWeightKey(condition, variant)] = float(weight)
    return replace(priors, log_linear=priors.log_linear.replace_weights(overrides))
