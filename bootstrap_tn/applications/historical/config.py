"""The hyperparameters for training a historical model."""

from dataclasses import dataclass

from bootstrap_tn.applications.historical.candidates import CandidateFeatures
from bootstrap_tn.applications.historical.ngram_models import ContextFeatures
from bootstrap_tn.applications.historical.reranker import RerankerWeights

_PRIOR_WEIGHTS = RerankerWeights(
    CandidateFeatures(
        tagger_score_if_unseen=0.5,
        log_relative_frequency=1.0,
        log_count=1.0,
        is_in_dictionary=1.0,
        character_model_score_if_unseen=0.3,
    ),
    ContextFeatures(target_model_score=0.5),
)


@dataclass(frozen=True)
class TrainingConfig:
    random_seed: int = 1

    # The held-out split, which fits the reranker.
    held_out_interval: int = 8  # one block in this many is held out
    max_block_size: int = 100  # pairs
    target_held_out_size: int = 12_000  # pairs; the interval grows to stay near this on a large corpus

    # The character tagger.
    embedding_size: int = 40
    embedding_stddev: float = 1.0  # at initialization
    hidden_size: int = 80
    dropout_rate: float = 0.15
    loss_scale: float = 0.25  # multiplies the mean loss of a word, before gradients are clipped
    batch_size: int = 64
    learning_rate: float = 0.006
    epoch_count: int = 24
    min_steps: int = 250
    max_steps: int = 5000
    # A pair is sampled by this power of its count, since the tagger matters most for rare words.
    sampling_exponent: float = 0.3
    fine_tuning_fraction: float = 0.2  # of the steps, for the final pass that includes the held-out pairs

    # The n-gram models.
    character_model_order: int = 4
    pair_model_order: int = 2
    target_model_order: int = 3
    corpus_model_order: int = 2
    max_corpus_words: int = 50_000
    max_corpus_ngrams: int = 110_000

    # The reranker.
    prior_weights: RerankerWeights = _PRIOR_WEIGHTS
    l2_strength: float = 2.0  # of the pull toward `prior_weights`
    label_noise_rate: float = 0.003
