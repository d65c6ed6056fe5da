"""Learns the network's input vocabulary from token counts."""

import io
import json
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import sentencepiece

from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import load_language
from bootstrap_tn.model.encoding import (
    FEATURES_SCHEME,
    WORD_END,
    WORDS_SCHEME,
    FeatureEncoder,
    list_fixed_names,
    list_word_features,
)
from bootstrap_tn.training.hyperparameters import VocabularyConfig

_UNKNOWN_NAME = ""
_ERRORS_ONLY_LOG_LEVEL = 2


def _learn_subwords(word_counts: Mapping[str, int], subword_count: int) -> list[str]:
    """Return a byte-pair vocabulary. Inference segments by longest match, so it needs no SentencePiece."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in word_counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=subword_count,
        hard_vocab_limit=False,
        add_dummy_prefix=False,
        split_by_unicode_script=False,
        split_by_number=False,
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=_ERRORS_ONLY_LOG_LEVEL,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(i) for i in range(processor.get_piece_size())]


def learn_encoder(
    language: Language, token_counts: Counter[str], scheme: str, subword_count: int, config: VocabularyConfig
) -> FeatureEncoder:
    word_counts = Counter[str]()
    feature_counts = Counter[str]()
    for token, count in sorted(token_counts.items()):
        word_counts[token.lower() + WORD_END] += count
        if scheme == FEATURES_SCHEME and count >= config.min_count:
            feature_counts.update(dict.fromkeys(list_word_features(language, token), count))
    fixed_names = list_fixed_names(language)
    names = {*fixed_names.input_names, SENTENCE_BOUNDARY + WORD_END}
    names.update(name for name, _ in feature_counts.most_common(config.max_features))
    if scheme == WORDS_SCHEME:
        names.update(
            word for word, count in word_counts.most_common(config.max_words) if count >= config.min_count
        )
    else:
        names.update(_learn_subwords(word_counts, subword_count))
    input_names = [_UNKNOWN_NAME, *sorted(names - {_UNKNOWN_NAME})]
    return FeatureEncoder(language, scheme, input_names, fixed_names.output_names)


def write_encoder(encoder: FeatureEncoder, path: Path) -> None:
    path.write_text(json.dumps(encoder.to_json()), "utf-8")


@lru_cache(maxsize=2)
def read_encoder(path: Path, language_name: str) -> FeatureEncoder:
    """The result is cached by `path`, which must be in the artifact cache so that it never changes."""
    return FeatureEncoder.from_json(load_language(language_name), json.loads(path.read_bytes()))
