"""Encodes running text and training examples as arrays, and stores them as safetensors."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from bootstrap_tn.grammar.candidates import SpanFeatures, Tag
from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY
from bootstrap_tn.languages.language import Language
from bootstrap_tn.model.encoding import (
    MAX_LEFT_WORDS,
    MAX_RIGHT_WORDS,
    POSITION_BUCKETS,
    FeatureEncoder,
    extract_window,
    find_inherent_value,
    get_position_bucket,
)
from bootstrap_tn.model.layers import Array
from bootstrap_tn.morphology.analyzer import NOUN, LexicalEntry
from bootstrap_tn.training.examples import TrainingExample

BOUNDARY_WORD_ID = 0
PADDING_TAG_ID = -1
_EXAMPLE_TENSOR_NAMES = ("words", "tags", "windows", "spans", "candidates", "targets")  # in field order


class EncodedText(NamedTuple):
    """Running text for masked morphology. A word ID indexes the arrays that are "by word"."""

    word_ids: Array  # by token
    position_inputs: Array  # by token: the input for its position in the sentence
    word_inputs: Array  # by word: its inputs as context
    span_inputs: Array  # by word: the inputs that replace it when it is masked
    candidate_masks: Array  # by word: a bit for each competing form, or 0 if it cannot be masked
    target_masks: Array  # by word: a bit for each form that it can be


class EncodedExamples(NamedTuple):
    word_inputs: Array  # by word ID
    tag_outputs: Array  # by tag ID: the outputs whose sum is its logit
    context_word_ids: Array  # by example, as are the remaining fields
    span_inputs: Array
    candidate_tag_ids: Array  # padded with `PADDING_TAG_ID`
    targets: Array  # parallel to `candidate_tag_ids`


class _Vocabulary[Item](dict[Item, int]):
    """Assigns the next ID to each new item."""

    def __missing__(self, item: Item) -> int:
        return self.setdefault(item, len(self))


class _MaskedWord(NamedTuple):
    inherent_value: str  # revealed to the network, such as a noun's gender
    candidate_mask: int


def list_form_tags(language: Language) -> list[Tag]:
    """Return a tag for each inflectional form, in the bit order of a form mask."""
    inflection = language.inflection
    return [Tag("", "", inflection.get_bundle(form), "") for form in inflection.forms]


@cache
def _mask_word(language: Language, part_of_speech: str, form_mask: int) -> _MaskedWord:
    tags = list_form_tags(language)
    inherent_value = ""
    if part_of_speech == NOUN:
        inherent_value = find_inherent_value(tuple(tag for i, tag in enumerate(tags) if form_mask >> i & 1))
    candidate_mask = sum(
        1 << i for i, tag in enumerate(tags) if not inherent_value or inherent_value in tag.features.values
    )
    is_informative = bool(part_of_speech) and form_mask != candidate_mask
    return _MaskedWord(inherent_value, candidate_mask if is_informative else 0)


def _encode_positions(encoder: FeatureEncoder, word_ids: Array) -> Array:
    indexes = np.arange(len(word_ids))
    last_boundary_indexes = np.maximum.accumulate(np.where(word_ids == BOUNDARY_WORD_ID, indexes, 0))
    positions = np.clip(indexes - last_boundary_indexes - 1, 0, len(POSITION_BUCKETS) - 1)
    input_by_position = [encoder.encode_span(SpanFeatures(), "", bucket)[-1] for bucket in POSITION_BUCKETS]
    return np.array(input_by_position, np.int32)[positions]


def encode_text(encoder: FeatureEncoder, sentences: Iterable[str]) -> EncodedText:
    """Encode `sentences` so that any unambiguous noun or adjective can be masked."""
    language = encoder.language
    vocabulary = _Vocabulary[str]({SENTENCE_BOUNDARY: BOUNDARY_WORD_ID})
    chunks = " ".join(f"{sentence} {SENTENCE_BOUNDARY}" for sentence in sentences).split()
    tokens = language.tokenizer.tokenize(chunks)
    word_ids = np.array([BOUNDARY_WORD_ID, *(vocabulary[token] for token in tokens)], np.int32)
    is_boundary = word_ids == BOUNDARY_WORD_ID
    is_repeated_boundary = np.concatenate([[False], is_boundary[1:] & is_boundary[:-1]])
    word_ids = word_ids[~is_repeated_boundary]

    span_inputs = []
    candidate_masks = []
    target_masks = []
    for word in vocabulary:
        entry = language.analyzer.look_up_word(word) if word[0].isalpha() else LexicalEntry()
        masked_word = _mask_word(language, entry.part_of_speech, entry.form_mask)
        features = SpanFeatures(
            entry.part_of_speech, lemma=entry.lemma if entry.part_of_speech == NOUN else ""
        )
        span_inputs.append(encoder.encode_span(features, masked_word.inherent_value, 0))
        candidate_masks.append(masked_word.candidate_mask)
        target_masks.append(entry.form_mask)
    return EncodedText(
        word_ids=word_ids,
        position_inputs=_encode_positions(encoder, word_ids),
        word_inputs=np.array([encoder.encode_word(word) for word in vocabulary], np.int32),
        span_inputs=np.array(span_inputs, np.int32),
        candidate_masks=np.array(candidate_masks, np.int64),
        target_masks=np.array(target_masks, np.int64),
    )


def _select_candidates(example: TrainingExample, max_candidates: int) -> list[int]:
    """Return the indexes of the competing tags, in descending order of their targets."""
    mask = example.candidate_mask
    indexes = [i for i in range(len(example.targets)) if mask is None or mask[i]]
    return sorted(indexes, key=example.targets.__getitem__, reverse=True)[:max_candidates]


def encode_examples(
    encoder: FeatureEncoder, examples: Sequence[TrainingExample], max_candidates: int
) -> EncodedExamples:
    word_vocabulary = _Vocabulary[str]({SENTENCE_BOUNDARY: BOUNDARY_WORD_ID})
    # It starts with an arbitrary tag, so that `tag_outputs` has its width even with no examples.
    tag_vocabulary = _Vocabulary[Tag]({list_form_tags(encoder.language)[0]: 0})
    candidate_tag_ids = np.full((len(examples), max_candidates), PADDING_TAG_ID, np.int16)
    targets = np.zeros(candidate_tag_ids.shape, np.float16)
    context_word_ids = []
    span_inputs = []
    for row, example in enumerate(examples):
        candidates, left, right = example.span
        tags = candidates.tag_set.tags
        indexes = _select_candidates(example, max_candidates)
        candidate_tag_ids[row, : len(indexes)] = [tag_vocabulary[tags[i]] for i in indexes]
        targets[row, : len(indexes)] = [example.targets[i] for i in indexes]
        context_word_ids.append([word_vocabulary[word] for word in extract_window(left, right)])
        span_inputs.append(
            encoder.encode_span(
                candidates.span_features, find_inherent_value(tags), get_position_bucket(left)
            )
        )
    inputs_per_span = len(encoder.encode_span(SpanFeatures(), "", 0))
    return EncodedExamples(
        word_inputs=np.array([encoder.encode_word(word) for word in word_vocabulary], np.int32),
        tag_outputs=np.array([encoder.encode_tag(tag) for tag in tag_vocabulary], np.int16),
        context_word_ids=np.array(context_word_ids, np.int32).reshape(-1, MAX_LEFT_WORDS + MAX_RIGHT_WORDS),
        span_inputs=np.array(span_inputs, np.int32).reshape(-1, inputs_per_span),
        candidate_tag_ids=candidate_tag_ids,
        targets=targets,
    )


def _write_tensors(tensors: dict[str, Array], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save(tensors))


def write_encoded_text(text: EncodedText, path: Path) -> None:
    tensors = {
        "tokens": text.word_ids,
        "position_inputs": text.position_inputs,
        "words": text.word_inputs,
        "spans": text.span_inputs,
        "masks": np.stack([text.candidate_masks, text.target_masks], axis=1),
    }
    _write_tensors(tensors, path)


def read_encoded_text(path: Path) -> EncodedText:
    tensors = load_file(path)
    candidate_masks, target_masks = tensors["masks"].T
    return EncodedText(
        tensors["tokens"],
        tensors["position_inputs"],
        tensors["words"],
        tensors["spans"],
        candidate_masks,
        target_masks,
    )


def write_encoded_examples(examples: EncodedExamples, path: Path) -> None:
    """Write no file if there are no examples, so that every file can fill a batch."""
    if len(examples.targets):
        _write_tensors(dict(zip(_EXAMPLE_TENSOR_NAMES, examples, strict=True)), path)


def read_encoded_examples(path: Path) -> EncodedExamples:
    tensors = load_file(path)
    return EncodedExamples(*(tensors[name] for name in _EXAMPLE_TENSOR_NAMES))
