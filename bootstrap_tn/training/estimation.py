"""Estimates the class n-gram models from counts.

A count often allows several class symbols: `tvö` is nominative or accusative. EM distributes it in proportion
to the other counts of the same history, and Witten-Bell smooths the expected counts.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bootstrap_tn.model.layout import ARPA_SUFFIX, GENERAL_DOMAIN
from bootstrap_tn.ngram.arpa import write_arpa
from bootstrap_tn.ngram.mixture import fit_interpolation_weights
from bootstrap_tn.ngram.witten_bell import (
    END_WORD,
    START_WORD,
    UNKNOWN_WORD,
    FloatArray,
    NgramCounts,
    NgramModel,
    estimate_witten_bell,
)
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.training.counts import COUNT_SCALE, SYMBOL_SEPARATOR, CountKey, CountTable, FeatureCounts
from bootstrap_tn.training.hyperparameters import EstimationConfig
from bootstrap_tn.training.labels import LabelCounts

# A model's vocabulary is these, then the class symbols, then the history words.
_RESERVED_WORDS = (UNKNOWN_WORD, START_WORD, END_WORD)
_UNKNOWN_ID = 0
_FIRST_SYMBOL_ID = len(_RESERVED_WORDS)
_NO_WORD_ID = 0  # in `_Events`, the far word of a history that has one word
_BIGRAM_PROBABILITY_FACTOR = 1 / 4  # of `estimation.min_probability`
_WEIGHT_DECIMALS = 3

type _IndexArray = NDArray[np.int64]


class _Events(NamedTuple):
    """Parallel arrays with an element for each class symbol that each count allows."""

    count_ids: _IndexArray  # equal for the alternatives of one count
    far_ids: _IndexArray
    near_ids: _IndexArray
    symbol_indexes: _IndexArray
    counts: FloatArray  # the whole count, repeated for each alternative


class _Estimate(NamedTuple):
    """Parallel to `_Events`, at one order."""

    expected_counts: FloatArray
    probabilities: FloatArray  # of the event's symbol, given its history


def _expand_counts(table: Mapping[CountKey, int], words: Sequence[str], symbols: Sequence[str]) -> _Events:
    word_ids = {word: i for i, word in enumerate(words)}
    symbol_indexes = {symbol: i for i, symbol in enumerate(symbols)}
    label_ids = {label: i for i, label in enumerate(sorted({key.label for key in table}))}
    is_allowed = np.zeros((len(label_ids), len(symbols)), bool)
    for label, label_id in label_ids.items():
        is_allowed[label_id, [symbol_indexes[symbol] for symbol in label.split(SYMBOL_SEPARATOR)]] = True
    rows = np.array(
        [
            (word_ids[key.far_word], word_ids[key.near_word], label_ids[key.label], count)
            for key, count in table.items()
        ],
        np.int64,
    )
    # Sorting makes the floating-point sums independent of the table's insertion order.
    far_ids, near_ids, row_label_ids, counts = rows[np.lexsort(rows.T)].T
    count_ids, allowed_symbols = np.nonzero(is_allowed[row_label_ids])
    return _Events(
        count_ids, far_ids[count_ids], near_ids[count_ids], allowed_symbols, counts[count_ids] / COUNT_SCALE
    )


def _run_em(
    events: _Events, history_ids: _IndexArray, prior: FloatArray, config: EstimationConfig
) -> _Estimate:
    """Estimate P(symbol | history) for each event, smoothed towards `prior`."""
    symbol_count = events.symbol_indexes.max() + 1
    _, ngram_ids = np.unique(history_ids * symbol_count + events.symbol_indexes, return_inverse=True)
    probabilities = prior
    for _ in range(config.em_iterations):
        label_probabilities = np.bincount(events.count_ids, probabilities)[events.count_ids]
        expected_counts = events.counts * probabilities / label_probabilities
        history_totals = np.bincount(history_ids, expected_counts)[history_ids]
        ngram_totals = np.bincount(ngram_ids, expected_counts)[ngram_ids]
        probabilities = (ngram_totals + config.prior_count * prior) / (history_totals + config.prior_count)
    return _Estimate(expected_counts, probabilities)


def _compute_gains(history_ids: _IndexArray, estimate: _Estimate, backoff: _Estimate) -> FloatArray:
    """Return, by history ID, the log-likelihood in nats that `estimate` gains over `backoff`."""
    log_ratios = np.log(estimate.probabilities / backoff.probabilities)
    return np.bincount(history_ids, estimate.expected_counts * log_ratios).astype(float)


def _get_word_ids(model: NgramModel) -> dict[str, int]:
    return {word: i for i, word in enumerate(model.vocabulary)}


def _compute_bigram_prior(model: NgramModel, events: _Events, words: Sequence[str]) -> FloatArray:
    """Return P(symbol | near word) under `model`, which must have the same symbols as `events`."""
    model_word_ids = _get_word_ids(model)
    word_ids = np.array([model_word_ids.get(word, _UNKNOWN_ID) for word in words])
    bigrams = np.stack([word_ids[events.near_ids], events.symbol_indexes + _FIRST_SYMBOL_ID], axis=1)
    return model.compute_probabilities(bigrams.astype(np.int32))


def _smooth_events(
    events: _Events, counts: FloatArray, orders: _IndexArray, words: Sequence[str], symbols: Sequence[str]
) -> NgramModel:
    """Return the Witten-Bell model in which each event has the n-gram order in `orders`."""
    used_ids = np.unique(np.concatenate([events.far_ids[orders == 3], events.near_ids[orders >= 2]]))
    vocabulary = [*_RESERVED_WORDS, *symbols, *(words[i] for i in used_ids)]
    first_word_id = _FIRST_SYMBOL_ID + len(symbols)
    columns = [
        np.searchsorted(used_ids, events.far_ids) + first_word_id,
        np.searchsorted(used_ids, events.near_ids) + first_word_id,
        events.symbol_indexes + _FIRST_SYMBOL_ID,
    ]
    trigrams = np.stack(columns, axis=1).astype(np.int32)
    is_symbol = np.zeros(len(vocabulary), bool)
    is_symbol[_FIRST_SYMBOL_ID:first_word_id] = True
    tables = [NgramCounts(trigrams[orders == order, -order:], counts[orders == order]) for order in (1, 2, 3)]
    return estimate_witten_bell(vocabulary, is_symbol, tables)


def estimate_class_model(
    table: Mapping[CountKey, int],
    symbols: Sequence[str],
    config: EstimationConfig,
    general_model: NgramModel | None = None,
) -> NgramModel:
    """Return P(symbol | far word, near word) as a pruned trigram model that predicts only `symbols`.

    A domain has too few counts to resolve its ambiguous ones, so its `general_model` is the prior of EM.
    """
    words = ["", *sorted({word for key in table for word in (key.far_word, key.near_word)} - {""})]
    events = _expand_counts(table, words, symbols)
    near_ids = events.near_ids
    _, pair_ids = np.unique(events.far_ids * len(words) + near_ids, return_inverse=True)

    unigram = _run_em(events, np.zeros_like(near_ids), np.full(len(near_ids), 1 / len(symbols)), config)
    bigram_prior = (
        _compute_bigram_prior(general_model, events, words) if general_model else unigram.probabilities
    )
    bigram = _run_em(events, near_ids, bigram_prior, config)
    trigram = _run_em(events, pair_ids, bigram.probabilities, config)

    min_gain = config.min_likelihood_gain
    keeps_pair = (events.far_ids != _NO_WORD_ID) & (
        _compute_gains(pair_ids, trigram, bigram)[pair_ids] >= min_gain
    )
    # A near word is also kept if a pair that ends with it is.
    near_gains = _compute_gains(near_ids, bigram, unigram) + min_gain * np.bincount(near_ids, keeps_pair)
    keeps_near_word = near_gains[near_ids] >= min_gain

    orders = np.ones_like(near_ids)
    orders[
        keeps_near_word & (bigram.probabilities >= config.min_probability * _BIGRAM_PROBABILITY_FACTOR)
    ] = 2
    orders[keeps_pair & (trigram.probabilities >= config.min_probability)] = 3
    counts = np.where(keeps_pair, trigram.expected_counts, bigram.expected_counts)
    return _smooth_events(events, counts, orders, words, symbols)


def _compute_likelihoods(model: NgramModel, keys: Sequence[CountKey]) -> FloatArray:
    """Return, for each of `keys`, the total probability of the symbols that its label allows."""
    word_ids = _get_word_ids(model)
    key_indexes = []
    trigrams = []
    for i, key in enumerate(keys):
        for symbol in key.label.split(SYMBOL_SEPARATOR):
            key_indexes.append(i)
            trigrams.append(
                [word_ids.get(word, _UNKNOWN_ID) for word in (key.far_word, key.near_word, symbol)]
            )
    return np.bincount(key_indexes, model.compute_probabilities(np.array(trigrams, np.int32))).astype(float)


def _fit_domain_weight(
    domain_model: NgramModel, general_model: NgramModel, held_out: CountTable, config: EstimationConfig
) -> float:
    # At inference, a domain's model is queried only for near words in its vocabulary.
    vocabulary = set(domain_model.vocabulary)
    keys = sorted(key for key in held_out if key.near_word in vocabulary)
    if not keys:
        return config.default_interpolation_weight
    likelihoods = np.stack([_compute_likelihoods(model, keys) for model in (domain_model, general_model)])
    counts = np.array([held_out[key] / COUNT_SCALE for key in keys])
    domain_weight, _ = fit_interpolation_weights(likelihoods, counts)
    return round(float(domain_weight), _WEIGHT_DECIMALS)


class _FeatureTables(NamedTuple):
    """All counts of one n-gram feature: the unit of work of one worker."""

    feature_name: str
    general: CountTable
    training: dict[str, CountTable]  # by domain
    held_out: dict[str, CountTable]  # by domain


def _write_feature_models(
    model_directory: Path, config: EstimationConfig, write_general: bool, tables: _FeatureTables
) -> dict[str, float]:
    """Write one feature's ARPA files, and return the interpolation weight of each domain that has one."""
    file_name = tables.feature_name + ARPA_SUFFIX
    all_tables = [tables.general, *tables.training.values(), *tables.held_out.values()]
    labels = {key.label for table in all_tables for key in table}
    symbols = sorted({symbol for label in labels for symbol in label.split(SYMBOL_SEPARATOR)})
    general_model = estimate_class_model(tables.general, symbols, config)
    if write_general:
        write_arpa(general_model, model_directory / GENERAL_DOMAIN / file_name)
    weights = {}
    for domain, training in tables.training.items():
        if training:
            held_out = tables.held_out[domain]
            training_model = estimate_class_model(training, symbols, config, general_model)
            weights[domain] = _fit_domain_weight(training_model, general_model, held_out, config)
            final_model = estimate_class_model(training + held_out, symbols, config, general_model)
            write_arpa(final_model, model_directory / domain / file_name)
    return weights


def write_ngram_models(
    model_directory: Path,
    general_counts: FeatureCounts,
    domain_counts: Mapping[str, LabelCounts],
    config: EstimationConfig,
    executor: Executor,
    write_general: bool = True,
) -> dict[str, dict[str, float]]:
    """Write a model's ARPA files, and return the interpolation weights by domain and n-gram feature.

    Without `write_general`, `general_counts` only provide the prior of the domains' models.
    """
    model_directory.mkdir(parents=True, exist_ok=True)
    sizes = {name: len(table) for name, table in general_counts.tables.items() if table}
    feature_names = sorted(sizes, key=lambda name: (-sizes[name], name))  # the slowest first
    feature_tables = (
        _FeatureTables(
            name,
            general_counts.get_table(name),
            training={domain: counts.training.get_table(name) for domain, counts in domain_counts.items()},
            held_out={domain: counts.held_out.get_table(name) for domain, counts in domain_counts.items()},
        )
        for name in feature_names
    )
    # A small model needs less pruning.
    min_gain = config.min_likelihood_gain * min(1.0, len(general_counts) / config.full_pruning_entries)
    scaled_config = config.model_copy(update={"min_likelihood_gain": min_gain})
    write_models = partial(_write_feature_models, model_directory, scaled_config, write_general)
    interpolation_weights: dict[str, dict[str, float]] = {domain: {} for domain in domain_counts}
    for name, weights in zip(feature_names, executor.map(write_models, feature_tables), strict=True):
        for domain, weight in weights.items():
            interpolation_weights[domain][name] = weight
    return interpolation_weights
