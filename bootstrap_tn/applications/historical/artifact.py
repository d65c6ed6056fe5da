"""The stored form of a historical model: a directory with a manifest, the tagger and the n-gram models."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.applications.historical.candidates import CandidateGenerator, PairCounts
from bootstrap_tn.applications.historical.ngram_models import (
    CHARACTER_MODEL_FILE,
    CORPUS_MODEL_FILE,
    PAIR_MODEL_FILE,
    TARGET_MODEL_FILE,
    NgramModels,
)
from bootstrap_tn.applications.historical.reranker import OutOfVocabularyRates, Reranker, RerankerWeights
from bootstrap_tn.applications.historical.tagger import CharacterTagger
from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.checksums import compute_digest

FORMAT_VERSION = 1
MANIFEST_FILE = "modernizer.json"
TAGGER_FILE = "letters.safetensors"


class Manifest(NamedTuple):
    language_name: str | None
    text_names: Sequence[str]
    weights: RerankerWeights
    pair_counts: PairCounts
    oov_rates: OutOfVocabularyRates


def _compute_checksum(model_directory: Path, document: Mapping[str, object]) -> str:
    """Return a digest of the model's files and of `document`, the manifest without its checksum."""
    file_names = [TAGGER_FILE, CHARACTER_MODEL_FILE, PAIR_MODEL_FILE, TARGET_MODEL_FILE]
    if (model_directory / CORPUS_MODEL_FILE).exists():
        file_names.append(CORPUS_MODEL_FILE)
    paths = [model_directory / name for name in file_names]
    return compute_digest(paths, json.dumps(document, sort_keys=True).encode())


def write_manifest(model_directory: Path, manifest: Manifest) -> None:
    """The other files must be in `model_directory` already, since the checksum covers them."""
    document: dict[str, object] = {
        "format": FORMAT_VERSION,
        "language": manifest.language_name,
        "texts": manifest.text_names,
        "weights": manifest.weights.to_vector(),
        "seen": manifest.pair_counts,
        "unknown": manifest.oov_rates,
    }
    document["checksum"] = _compute_checksum(model_directory, document)
    serialized = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    (model_directory / MANIFEST_FILE).write_text(serialized, "utf-8")


def read_manifest(model_directory: Path) -> Manifest:
    """Read the manifest, and verify its format version and the model's checksum."""
    try:
        document = json.loads((model_directory / MANIFEST_FILE).read_bytes())
        if document["format"] != FORMAT_VERSION:
            raise InputError(
                f"{model_directory}: format {document['format']!r}, "
                f"but this release reads format {FORMAT_VERSION}; upgrade bootstrap_tn"
            )
        if document.pop("checksum") != _compute_checksum(model_directory, document):
            raise ValueError("checksum mismatch")
        return Manifest(
            language_name=document["language"],
            text_names=document["texts"],
            weights=RerankerWeights.from_vector(document["weights"]),
            pair_counts=document["seen"],
            oov_rates=OutOfVocabularyRates(*document["unknown"]),
        )
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{model_directory}: damaged, or not a `modernize` model ({error}); copy or train it again"
        ) from None


def load_reranker(model_directory: Path, text_name: str | None = None) -> Reranker:
    """`text_name` selects the tagger's output layer. The default is that of the first training text."""
    manifest = read_manifest(model_directory)
    if text_name and text_name not in manifest.text_names:
        raise InputError(f"unknown text {text_name!r}; the model has {', '.join(manifest.text_names)}")
    generator = CandidateGenerator(
        CharacterTagger.read(model_directory / TAGGER_FILE),
        NgramModels(model_directory),
        manifest.pair_counts,
        manifest.language_name,
        manifest.text_names.index(text_name) if text_name else 0,
    )
    return Reranker(generator, manifest.weights, manifest.oov_rates)
