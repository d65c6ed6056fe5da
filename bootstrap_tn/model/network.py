"""Runs the neural model in NumPy. It only scores the grammar's tags, so it cannot generate a reading."""

import json
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Final, NamedTuple

import msgspec
import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from bootstrap_tn.grammar.candidates import CandidateSet, TagSet
from bootstrap_tn.languages.language import Language
from bootstrap_tn.model import layers
from bootstrap_tn.model.encoding import (
    FeatureEncoder,
    extract_window,
    find_inherent_value,
    get_position_bucket,
)
from bootstrap_tn.model.layers import Array, Weights

_METADATA_KEY: Final = "about"
_ARCHITECTURE_KEY: Final = "kind"


class SpanContext(NamedTuple):
    """A span's candidates and the tokens on each side of it, nearest first."""

    candidates: CandidateSet
    left: list[str]
    right: list[str]


def write_weights(path: Path, weights: Weights, metadata: Mapping[str, Any]) -> None:
    """Write a safetensors file in half precision, with `metadata` as JSON."""
    tensors = {name: np.asarray(tensor, np.float16) for name, tensor in weights.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save(tensors, {_METADATA_KEY: json.dumps(metadata, ensure_ascii=False)}))


def read_weights(path: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return the weights, in single precision, and the metadata that `write_weights` wrote."""
    open_tensors: Any = safe_open  # it has no type annotations
    with open_tensors(path, "numpy") as file:
        names = file.keys()
        weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
        return weights, msgspec.json.decode(file.metadata()[_METADATA_KEY])


class _TagSetEncoding:
    def __init__(self, encoder: FeatureEncoder, tag_set: TagSet) -> None:
        tags = tag_set.tags
        output_count = len(encoder.output_names)
        flat_indexes = [
            row * output_count + column for row, tag in enumerate(tags) for column in encoder.encode_tag(tag)
        ]
        counts = np.bincount(flat_indexes, minlength=len(tags) * output_count)
        # Its product with the network's output scores is the logit of each tag.
        self.output_matrix: Array = counts.reshape(-1, output_count).astype(np.float32)
        self.inherent_value = find_inherent_value(tags)


class Network:
    def __init__(self, architecture: str, weights: Weights, encoder: FeatureEncoder) -> None:
        self.architecture = architecture
        self.weights = weights
        self.encoder = encoder
        self._get_tag_set_encoding: Callable[[TagSet], _TagSetEncoding] = cache(self._encode_tag_set)

    @staticmethod
    def read(path: Path, language: Language) -> Network:
        weights, metadata = read_weights(path)
        return Network(metadata[_ARCHITECTURE_KEY], weights, FeatureEncoder.from_json(language, metadata))

    def write(self, path: Path) -> None:
        write_weights(path, self.weights, {_ARCHITECTURE_KEY: self.architecture, **self.encoder.to_json()})

    def _encode_tag_set(self, tag_set: TagSet) -> _TagSetEncoding:
        return _TagSetEncoding(self.encoder, tag_set)

    def _encode_contexts(self, spans: Sequence[SpanContext]) -> Array:
        left_size, right_size = layers.CONTEXT_SIZES[self.architecture]
        indexes = array("i")
        for span in spans:
            for word in extract_window(span.left, span.right, left_size, right_size):
                indexes += self.encoder.encode_word(word)
        shape = (len(spans), left_size + right_size, self.encoder.inputs_per_word)
        word_vectors = layers.sum_embeddings(self.weights, np.ndarray(shape, np.intc, indexes))
        return layers.encode_context(layers.NUMPY_BACKEND, self.weights, self.architecture, word_vectors)

    def _embed_spans(self, spans: Sequence[SpanContext], encodings: list[_TagSetEncoding]) -> Array:
        indexes = array("i")
        for span, encoding in zip(spans, encodings):
            indexes += self.encoder.encode_span(
                span.candidates.span_features, encoding.inherent_value, get_position_bucket(span.left)
            )
        return layers.sum_embeddings(self.weights, np.frombuffer(indexes, np.intc).reshape(len(spans), -1))

    def compute_logits(self, spans: Sequence[SpanContext]) -> list[list[float]]:
        """Return the logit of each tag of each span. The spans form one batch."""
        if not spans:
            return []
        encodings = [self._get_tag_set_encoding(span.candidates.tag_set) for span in spans]
        output_scores = layers.compute_output_scores(
            layers.NUMPY_BACKEND,
            self.weights,
            self._encode_contexts(spans),
            self._embed_spans(spans, encodings),
        )
        return [encoding.output_matrix.dot(row).tolist() for encoding, row in zip(encodings, output_scores)]
