import random
import shutil
from dataclasses import replace

import pytest

from bootstrap_tn import InputError, Normalizer
from bootstrap_tn.model import manifest
from bootstrap_tn.model.location import get_shipped_model_directory
from bootstrap_tn.model.manifest import Manifest
from bootstrap_tn.model.weights import decode_weights
from bootstrap_tn.ngram.arpa import load_arpa, score_symbols
from bootstrap_tn.resources import get_shipped_directory

RESERVED_WORDS = ("<>", "<s>", "</s>", "<unk>")


def read_ngrams(arpa_path):
    entries = [line.split("\t") for line in arpa_path.read_text("utf-8").split("\n") if "\t" in line]
    return [tuple(words.split(" ")) for _, words, *_ in entries]


def is_class_symbol(word):
    return word.startswith("<") and word not in ("<", *RESERVED_WORDS)


@pytest.mark.parametrize(
    "arpa_path",
    sorted(get_shipped_model_directory().glob("*/*.arpa")),
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_shipped_distributions_sum_to_one(arpa_path):
    ngrams = read_ngrams(arpa_path)
    symbols = [ngram[0] for ngram in ngrams if len(ngram) == 1 and is_class_symbol(ngram[0])]
    histories = [(), ("unseen",), *(ngram[:-1] for ngram in random.Random(0).choices(ngrams, k=200))]
    model = load_arpa(arpa_path)
    for history in histories:
        scores, _ = score_symbols(model, history, symbols)
        assert sum(10**score for score in scores) == pytest.approx(1, abs=1e-3)


def test_shipped_files_are_under_40_mb():
    total_size = sum(path.stat().st_size for path in get_shipped_directory("lm").rglob("*"))
    assert 0 < total_size < 40_000_000


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(get_shipped_model_directory(), tmp_path / "model")


def test_rewritten_manifest_is_byte_identical(model_directory):
    expected = (model_directory / "model.json").read_bytes()
    Manifest.read(model_directory).write(model_directory)
    assert (model_directory / "model.json").read_bytes() == expected


@pytest.mark.parametrize(
    ("file_name", "content", "expected_message"),
    [
        ("general/head.arpa", "\\data\\", "head.arpa: damaged"),
        ("general/network.safetensors", "{}", "safetensors: damaged"),
        ("model.json", "{", "model.json: damaged"),
        ("model.json", "[]", "model.json: damaged"),
    ],
)
def test_overwritten_file_is_rejected(model_directory, file_name, content, expected_message):
    (model_directory / file_name).write_text(content)
    with pytest.raises(InputError, match=expected_message):
        Normalizer(model=model_directory)


def test_missing_file_is_rejected(model_directory):
    (model_directory / "news/head.arpa").unlink()
    with pytest.raises(InputError, match=r"head\.arpa: No such file"):
        Normalizer(model=model_directory)


@pytest.mark.parametrize(("original", "corrupted"), [(b":0.", b":1."), (b'"format":2', b'"format":1')])
def test_corrupted_manifest_fails_its_checksum(model_directory, original, corrupted):
    path = model_directory / "model.json"
    path.write_bytes(path.read_bytes().replace(original, corrupted, 1))
    with pytest.raises(InputError, match=r"model\.json: damaged \(its checksum"):
        Normalizer(model=model_directory)


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"weights": decode_weights({"a:b": float("nan")})}, "model.json: damaged"),
        ({"interpolation_weights": {}}, "model.json: damaged"),
        ({"adapter_by_domain": {"news": "news"}}, "adapter 'news' has no weights"),
        ({"language": "os"}, "unknown language"),
    ],
)
def test_invalid_manifest_with_valid_checksum_is_rejected(model_directory, changes, expected_message):
    replace(Manifest.read(model_directory), **changes).write(model_directory)
    with pytest.raises(InputError, match=expected_message):
        Normalizer(model=model_directory)


def test_newer_format_is_rejected(model_directory, monkeypatch):
    shipped_manifest = Manifest.read(model_directory)
    with monkeypatch.context() as patch:
        patch.setattr(manifest, "FORMAT_VERSION", 99)
        shipped_manifest.write(model_directory)
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        Normalizer(model=model_directory)
