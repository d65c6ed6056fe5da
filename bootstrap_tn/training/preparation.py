"""The stages that need no trained model. Each result is cached under a key of its inputs."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.model.encoding import FeatureEncoder
from bootstrap_tn.model.layout import NETWORK_FILE
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.storage.cache import ArtifactCache
from bootstrap_tn.training.corpus import (
    Corpus,
    hash_gold_sentences,
    read_corpus,
    read_sentences,
    write_corpus,
)
from bootstrap_tn.training.counts import FeatureCounts, read_counts, write_counts
from bootstrap_tn.training.encoding import (
    encode_examples,
    encode_text,
    write_encoded_examples,
    write_encoded_text,
)
from bootstrap_tn.training.experiment import Experiment
from bootstrap_tn.training.hyperparameters import Hyperparameters
from bootstrap_tn.training.labels import (
    TEXT_SUFFIX,
    WEAK_LABEL_SUFFIX,
    LabelCounts,
    get_examples_path,
    label_corpus,
)
from bootstrap_tn.training.seed import SEED_COUNTS_FILE_NAME, count_weak_labels
from bootstrap_tn.training.vocabulary import learn_encoder, read_encoder, write_encoder
from bootstrap_tn.training.weak_labels import extract_weak_labels

_ENCODER_FILE_NAME = "inputs.json"


class TrainingData(NamedTuple):
    corpus: Corpus
    encoder: FeatureEncoder
    label_directory: Path  # the encoded text and the weak labels


def _list_gold_texts(experiment: Experiment) -> list[str]:
    """Return all of the gold that affects a corpus: which sentences are excluded from it."""
    return sorted({sentence.text for sentence in experiment.gold.all_sentences})


def prepare_corpus(experiment: Experiment, cache: ArtifactCache, executor: Executor) -> Corpus:
    config = experiment.config

    def build_corpus(directory: Path) -> None:
        excluded_hashes = hash_gold_sentences(experiment.language, experiment.gold.all_sentences)
        write_corpus(config, experiment.language, excluded_hashes, executor, directory)

    inputs = {
        "domains": {
            name: [experiment.fingerprints[f"{name}.corpus"], domain.keywords]
            for name, domain in config.domains.items()
            if domain.corpus
        },
        "gold": _list_gold_texts(experiment),
        **config.dump_sections("corpus_share", "sharding"),
    }
    return read_corpus(cache.get_or_build("corpus", inputs, build_corpus))


def prepare_seed_counts(experiment: Experiment, cache: ArtifactCache, executor: Executor) -> FeatureCounts:
    """Return the counts of `seed_text` if the experiment has it, and otherwise those of its seed."""
    config = experiment.config
    if not config.seed_text:
        return read_counts(config.seed_directory / SEED_COUNTS_FILE_NAME)

    def build_counts(directory: Path) -> None:
        gold = experiment.gold.all_sentences
        counts = count_weak_labels(experiment.language, config.seed_text, gold, config, executor)
        write_counts(counts, directory / SEED_COUNTS_FILE_NAME)

    inputs = {
        "text": experiment.fingerprints["seed"],
        "gold": _list_gold_texts(experiment),
        **config.dump_sections("examples", "counting"),
    }
    return read_counts(cache.get_or_build("seed", inputs, build_counts) / SEED_COUNTS_FILE_NAME)


def _prepare_encoder(experiment: Experiment, corpus: Corpus, cache: ArtifactCache) -> Path:
    """Return the path of the encoder, which is the base network's if there is one."""
    config = experiment.config

    def build_encoder(directory: Path) -> None:
        if base_network := experiment.load_base_network(NETWORK_FILE):
            encoder = base_network.encoder
        else:
            token_counts = sum(corpus.token_counts.values(), Counter[str]())
            encoder = learn_encoder(
                experiment.language,
                token_counts,
                config.network.inputs,
                config.network.subwords,
                config.vocabulary,
            )
        write_encoder(encoder, directory / _ENCODER_FILE_NAME)

    inputs = {
        "corpus": corpus.directory.name,
        "base_model": [experiment.fingerprints["extends"], experiment.base_adapter_name],
        "scheme": config.network.inputs,
        "subwords": config.network.subwords,
        **config.dump_sections("vocabulary"),
    }
    return cache.get_or_build("inputs", inputs, build_encoder) / _ENCODER_FILE_NAME


def _prepare_shard(
    language_name: str, encoder_path: Path, config: Hyperparameters, label_directory: Path, shard_path: Path
) -> LabelCounts:
    """Write a shard's encoded text and weak labels, and return the counts of those labels."""
    encoder = read_encoder(encoder_path, language_name)
    language = encoder.language
    sentences = read_sentences(shard_path)
    counts = LabelCounts()
    examples = []
    for sentence in sentences:
        for weak_label in extract_weak_labels(language, sentence, config.examples.weak_label_context_length):
            examples.append(weak_label.example)
            counts.add_observation(language.ngram_features, weak_label.observation, sentence, config.counting)
    counts.statistics.example_count = len(examples)
    write_encoded_text(
        encode_text(encoder, sentences), get_examples_path(label_directory, shard_path, TEXT_SUFFIX)
    )
    write_encoded_examples(
        encode_examples(encoder, examples, config.examples.max_candidates),
        get_examples_path(label_directory, shard_path, WEAK_LABEL_SUFFIX),
    )
    return counts


def prepare_training_data(
    experiment: Experiment, corpus: Corpus, cache: ArtifactCache, executor: Executor
) -> TrainingData:
    """Learn the vocabulary, encode `corpus` with it, and extract its weak labels."""
    config = experiment.config
    encoder_path = _prepare_encoder(experiment, corpus, cache)
    prepare_shard = partial(_prepare_shard, experiment.language.name, encoder_path, config)
    inputs = {
        "corpus": corpus.directory.name,
        "encoder": encoder_path.parent.name,
        **config.dump_sections("examples", "counting"),
    }
    label_directory = cache.get_or_build(
        "examples", inputs, partial(label_corpus, corpus, prepare_shard, config.counting, executor)
    )
    return TrainingData(corpus, read_encoder(encoder_path, experiment.language.name), label_directory)
