"""The hyperparameters of training. Each section is a table of the experiment file."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from bootstrap_tn.optimization.config import (
    ConfigSection,
    NonNegativeFloat,
    OptimizerConfig,
    PositiveFloat,
    PositiveFraction,
    ProperFraction,
)

_IntAboveOne = Annotated[int, Field(gt=1)]


class ShardingConfig(ConfigSection):
    """How each domain's corpus is split into shards and a held-out set."""

    shard_size: PositiveInt = 300_000  # characters
    token_sample_size: PositiveInt = 1_500_000  # words at the start of a domain whose tokens are counted
    held_out_interval: _IntAboveOne = 10  # one sentence in this many is held out
    max_held_out_sentences: NonNegativeInt = 1500  # for each domain


class VocabularyConfig(ConfigSection):
    """The network's input vocabulary. `network.subwords` sets the number of subwords."""

    max_words: PositiveInt = 20_000  # with `network.inputs = "words"`
    max_features: PositiveInt = 14_000  # lemmas and morphological features
    min_count: PositiveInt = 3  # occurrences that a word needs to contribute either


class ExampleConfig(ConfigSection):
    """How a span becomes a training example."""

    max_candidates: _IntAboveOne = 48  # tags that are kept, in descending order of their targets
    weak_label_context_length: PositiveInt = 140  # characters on each side of a spelled-out number


class CountingConfig(ConfigSection):
    """How weak labels and pseudo-labels become n-gram counts."""

    max_ambiguity: PositiveInt = 3  # a label that allows more class symbols is not counted
    held_out_interval: _IntAboveOne = 5  # one sentence in this many fits the interpolation weights
    max_entries: Annotated[int, Field(ge=8)] = 400_000  # of a domain; 10 million words give about half
    label_weight: PositiveFloat = 2.0  # of a corpus label, relative to a seed count
    max_history_count: PositiveFloat = 60.0  # the cap on the weighted count of one history


class EstimationConfig(ConfigSection):
    """How counts become n-gram models."""

    em_iterations: PositiveInt = 25  # that distribute ambiguous counts among their class symbols
    prior_count: PositiveFloat = 1.0  # the pseudo-count of the lower-order distribution in EM
    min_probability: ProperFraction = (
        0.02  # a rarer trigram backs off, as does a bigram under a quarter of it
    )
    min_likelihood_gain: NonNegativeFloat = 3.0  # nats by which a history must beat its back-off to be kept
    full_pruning_entries: PositiveInt = 120_000  # with fewer counts, that threshold shrinks in proportion
    default_interpolation_weight: PositiveFraction = 0.5  # of a domain's model that has no held-out counts


class AssemblyConfig(ConfigSection):
    """What the model directory includes."""

    min_domain_count: NonNegativeFloat = 3.0  # that a history needs to enter a domain's n-gram model
    large_corpus_words: NonNegativeInt = 5_000_000  # from this size, redundant n-gram features are dropped
    stored_word_count: PositiveInt = 12_000  # frequent words, against which a later domain is contrasted


class LayerConfig(ConfigSection):
    """The layers of a new network. A network that is inherited through `extends` keeps its own."""

    embedding_size: PositiveInt = 48  # of a token and of the span
    lstm_state_size: PositiveInt = 96  # of each direction, in the `sentence` architecture
    hidden_size: PositiveInt = 192  # of both feed-forward layers
    embedding_stddev: PositiveFloat = 0.1  # of the initial embeddings


class RegularizationConfig(ConfigSection):
    dropout_rate: ProperFraction = 0.1  # of the input IDs in a labeled span's context
    z_loss_weight: NonNegativeFloat = 0.03  # of the squared log partition function


class BatchingConfig(ConfigSection):
    """Batches of masked morphology and weak labels, which every training phase mixes in."""

    sequence_length: Annotated[int, Field(ge=8)] = 64  # tokens in a row of running text
    mask_interval: Annotated[int, Field(ge=1, le=8)] = 4  # at most one token in this many is masked
    weak_label_batch_size: PositiveInt = 32  # spans
    shuffle_buffer_shards: PositiveInt = 48  # that are in memory and shuffled together
    max_domain_repeats: PositiveInt = 4  # of a small domain's shards in one epoch


class PretrainingConfig(ConfigSection):
    """Training on masked morphology and weak labels."""

    sequence_count: PositiveInt = 48  # rows of running text in a batch
    window_epochs: PositiveFloat = 2.5  # of a `window` network, for each of `network.passes`
    sentence_epochs: PositiveFloat = 1.0  # of a `sentence` network, which takes about as long
    window_learning_rate: PositiveFloat = 0.004  # of a new `window` network
    sentence_learning_rate: PositiveFloat = 0.006  # of a new `sentence` network
    inherited_learning_rate: PositiveFloat = 0.002  # of a network that is inherited through `extends`
    min_steps: NonNegativeInt = 60  # however small the corpus
    max_steps: NonNegativeInt = 40_000  # however large the corpus
    weak_label_step_fraction: PositiveFraction = 0.25  # of the steps, if `teach.hidden` is false


class PseudoLabelingConfig(ConfigSection):
    """How the teacher and the log-linear model label the corpus. See also `teach.confidence`."""

    log_linear_weight: NonNegativeFloat = 0.6  # of the log-linear model's logits
    teacher_weight: PositiveFloat = 0.6  # of the teacher's logits
    min_tag_fraction: ProperFraction = 0.1  # of the reading's probability that a tag needs to be counted


class DistillationConfig(ConfigSection):
    """Training on the probabilities of the pseudo-labeler."""

    batch_size: PositiveInt = 256  # pseudo-labeled spans
    sequence_count: PositiveInt = 12  # rows of running text in a batch
    epochs: NonNegativeInt = 6  # over the pseudo-labeled spans
    extra_steps: NonNegativeInt = 30  # added to the steps of the epochs
    max_steps: NonNegativeInt = 4000  # however large the corpus
    learning_rate: PositiveFloat = 0.003  # at the schedule's peak
    teacher_step_fraction: PositiveFraction = 0.25  # of the student's steps, that the next teacher takes


class FineTuningConfig(ConfigSection):
    """Training on the tuning gold."""

    batch_size: PositiveInt = 128  # gold spans
    sequence_count: PositiveInt = 12  # rows of running text in a batch
    epochs: NonNegativeInt = 8  # over the gold spans
    extra_steps: NonNegativeInt = 20  # added to the steps of the epochs
    max_steps: NonNegativeInt = 400  # however large the gold
    learning_rate: PositiveFloat = 0.002  # at the schedule's peak


class WeightFittingConfig(ConfigSection):
    """Fitting the log-linear and ensemble weights. L2 penalizes the distance from the initial weights."""

    fold_count: _IntAboveOne = 3  # for cross-validation on the tuning gold
    ngram_l2_strength: NonNegativeFloat = 40.0  # high, since n-gram features are few and take large values
    condition_l2_strength: NonNegativeFloat = 4.0  # of the grammar's conditions
    indicator_l2_strength: NonNegativeFloat = 2.0  # of all other indicator features
    ensemble_l2_strength: NonNegativeFloat = 20.0  # of the two ensemble weights
    label_noise_rate: PositiveFraction = 0.003  # the probability that a label is independent of its context
    oracle_prior_count: PositiveFloat = 50.0  # the pseudo-count of the initial oracle error rate
    initial_log_linear_weight: NonNegativeFloat = 0.8  # in a new ensemble
    initial_network_weight: NonNegativeFloat = 0.3  # in a new ensemble
    min_ensemble_spans: NonNegativeInt = 300  # with less gold, held-out weak labels also fit a new ensemble


class ValidationConfig(ConfigSection):
    """The checks that decide promotion."""

    min_tuning_spans: NonNegativeInt = 200  # with less gold, weak labels and the regression set also count
    max_masked_sequences: PositiveInt = 192  # rows of held-out text in the masked morphology check


class PublishedNgramConfig(ConfigSection):
    """How the `seed` command weights published n-grams. Experiments do not read them."""

    unit_frequency: PositiveFloat = 2.0  # the frequency of an n-gram that counts as one observation
    frequency_exponent: PositiveFloat = 0.6  # under 1, since repeats of a phrase are not independent
    min_history_count: NonNegativeFloat = 4.0  # that a history needs to be kept


class Hyperparameters(ConfigSection):
    """The sections, in the order of the stages that use them."""

    sharding: ShardingConfig = ShardingConfig()
    vocabulary: VocabularyConfig = VocabularyConfig()
    examples: ExampleConfig = ExampleConfig()
    counting: CountingConfig = CountingConfig()
    estimation: EstimationConfig = EstimationConfig()
    assembly: AssemblyConfig = AssemblyConfig()
    layers: LayerConfig = LayerConfig()
    regularization: RegularizationConfig = RegularizationConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    batching: BatchingConfig = BatchingConfig()
    pretraining: PretrainingConfig = PretrainingConfig()
    pseudo_labeling: PseudoLabelingConfig = PseudoLabelingConfig()
    distillation: DistillationConfig = DistillationConfig()
    fine_tuning: FineTuningConfig = FineTuningConfig()
    weight_fitting: WeightFittingConfig = WeightFittingConfig()
    validation: ValidationConfig = ValidationConfig()
