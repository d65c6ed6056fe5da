"""The stages that turn word pairs into a model directory.

A held-out split fits the reranker. It then joins the training data for the final tagger and n-gram models.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bootstrap_tn.applications.historical.artifact import TAGGER_FILE, Manifest, write_manifest
from bootstrap_tn.applications.historical.candidates import CandidateGenerator, PairCounts
from bootstrap_tn.applications.historical.config import TrainingConfig
from bootstrap_tn.applications.historical.metrics import evaluate_reranker
from bootstrap_tn.applications.historical.ngram_models import NgramModels
from bootstrap_tn.applications.historical.ngram_training import write_corpus_model, write_pair_models
from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.applications.historical.reranker import (
    FEATURE_COUNT,
    OutOfVocabularyRates,
    Reranker,
    RerankerWeights,
)
from bootstrap_tn.applications.historical.tagger_training import (
    TrainingExample,
    initialize_tagger,
    train_tagger,
)
from bootstrap_tn.optimization.log_linear import LogLinearTrainer


class TrainingData(NamedTuple):
    pairs_by_text: Mapping[str, Sequence[WordPair]]
    modern_words: Iterable[str] = ()  # a modern corpus, read once
    language_name: str | None = None  # whose analyzer serves as the dictionary


def split_examples(
    examples: Sequence[TrainingExample], config: TrainingConfig
) -> tuple[list[TrainingExample], list[WordPair]]:
    """Return the training examples and the held-out pairs, split in blocks so that both are running text."""
    interval = max(config.held_out_interval, len(examples) // config.target_held_out_size)
    # Blocks shrink on a small corpus, so that at least two are held out.
    block_size = min(config.max_block_size, max(1, len(examples) // (2 * interval)))
    training_examples = []
    held_out_pairs = []
    for i, example in enumerate(examples):
        if (i // block_size) % interval == interval - 1:
            held_out_pairs.append(example.pair)
        else:
            training_examples.append(example)
    return training_examples, held_out_pairs


def count_pairs(pairs: Iterable[WordPair]) -> PairCounts:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        counts[pair.historical][pair.modern] += 1
    return dict(counts)


def estimate_oov_rates(generator: CandidateGenerator, held_out: Sequence[WordPair]) -> OutOfVocabularyRates:
    """Return the rate on each side of `held_out`, with add-one smoothing."""

    def estimate_rate(words: Iterable[str]) -> float:
        oov_count = sum(not generator.is_modern_word(word) for word in words)
        return (oov_count + 1) / (len(held_out) + 2)

    return OutOfVocabularyRates(
        historical=estimate_rate(pair.historical for pair in held_out),
        modern=estimate_rate(pair.modern for pair in held_out),
    )


def fit_reranker_weights(
    generator: CandidateGenerator, held_out: Sequence[WordPair], config: TrainingConfig
) -> RerankerWeights:
    """Maximize the likelihood of each held-out modern form among its candidates, given the gold context."""
    candidates_by_word = generator.generate_candidates(pair.historical for pair in held_out)
    feature_rows = []
    is_correct = []
    for index, pair in enumerate(held_out):
        candidates = candidates_by_word[pair.historical]
        spellings = [candidate.spelling for candidate in candidates]
        if len(spellings) > 1 and pair.modern in spellings:
            context_features = generator.ngram_models.score_in_context(held_out, index, spellings)
            for candidate, features in zip(candidates, context_features, strict=True):
                feature_rows.append([*candidate.features, *features])
            is_correct.append([spelling == pair.modern for spelling in spellings])
    design_matrix = sparse.csr_matrix(np.array(feature_rows).reshape(-1, FEATURE_COUNT))
    trainer = LogLinearTrainer(design_matrix, is_correct, config.l2_strength, config.label_noise_rate)
    return RerankerWeights.from_vector(trainer.fit_weights(config.prior_weights.to_vector()))


def train_model(data: TrainingData, model_directory: Path, config: TrainingConfig) -> dict[str, float]:
    """Write a model into `model_directory`. Return the held-out metrics from before the final pass."""
    rng = np.random.default_rng(config.random_seed)
    all_examples = [
        TrainingExample(text_index, pair)
        for text_index, pairs in enumerate(data.pairs_by_text.values())
        for pair in pairs
    ]
    all_pairs = [example.pair for example in all_examples]
    training_examples, held_out_pairs = split_examples(all_examples, config)
    training_pairs = [example.pair for example in training_examples]

    write_corpus_model(model_directory, data.modern_words, config)
    write_pair_models(model_directory, training_pairs, config)
    tagger = initialize_tagger(all_pairs, len(data.pairs_by_text), config, rng)
    tagger = train_tagger(tagger, training_examples, config, rng)

    generator = CandidateGenerator(
        tagger, NgramModels(model_directory), count_pairs(training_pairs), data.language_name
    )
    weights = fit_reranker_weights(generator, held_out_pairs, config)
    oov_rates = estimate_oov_rates(generator, held_out_pairs)
    held_out_metrics = evaluate_reranker(Reranker(generator, weights, oov_rates), held_out_pairs)

    tagger = train_tagger(tagger, all_examples, config, rng, config.fine_tuning_fraction)
    tagger.write(model_directory / TAGGER_FILE)
    write_pair_models(model_directory, all_pairs, config)
    text_names = list(data.pairs_by_text)
    manifest = Manifest(data.language_name, text_names, weights, count_pairs(all_pairs), oov_rates)
    write_manifest(model_directory, manifest)
    return held_out_metrics
