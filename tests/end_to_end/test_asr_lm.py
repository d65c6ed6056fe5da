"""The `asr-lm` command, checked through KenLM and MLflow."""

import re

import pytest
from support.commands import SAMPLES_DIRECTORY, run_cli

from bootstrap_tn.ngram.arpa import load_arpa, score_symbols
from bootstrap_tn.registry.connection import connect_store, mlflow

HELD_OUT_SENTENCES = [
    "hiti tvö til sjö stig",
    "bætið við tveimur desilítrum af vatni",
    "norðan fimm til tíu og óþekktorð",
]


def test_reported_perplexity_equals_kenlm_perplexity(tmp_path):
    (tmp_path / "held-out.txt").write_text("\n".join(HELD_OUT_SENTENCES), "utf-8")
    (tmp_path / "words.txt").write_text("Grunnorð k r ʏ n\n", "utf-8")
    sources = [SAMPLES_DIRECTORY / "corpora" / domain for domain in ("weather", "recipes")]
    stdout = run_cli("asr-lm", *sources, "--held-out", "held-out.txt", "--words", "words.txt", cwd=tmp_path)

    *source_perplexities, mixture_perplexity = map(float, re.findall(r"([\d.]+) +[\d.]+%", stdout))
    model = load_arpa(tmp_path / "asr-lm" / "model.arpa")
    token_count = sum(len(sentence.split()) + 1 for sentence in HELD_OUT_SENTENCES)
    kenlm_perplexity = 10 ** (-sum(map(model.score, HELD_OUT_SENTENCES)) / token_count)
    assert kenlm_perplexity == pytest.approx(mixture_perplexity, abs=0.01)
    assert len(source_perplexities) == 2
    assert mixture_perplexity < min(source_perplexities)

    vocabulary = (tmp_path / "asr-lm" / "model.vocab").read_text("utf-8").split()
    assert "grunnorð" in vocabulary
    assert not re.search(r"\d", "".join(vocabulary))
    for history in [(), ("hiti",), ("bætið", "við"), ("<s>", "norðan")]:
        log10_probabilities, _ = score_symbols(model, history, [*vocabulary, "</s>", "<unk>"])
        assert sum(10**score for score in log10_probabilities) == pytest.approx(1, abs=1e-3)

    with connect_store():
        (run,) = mlflow.search_runs(
            experiment_names=["asr-lm"], filter_string="params.words = 'words.txt'", output_format="list"
        )
    assert run.data.metrics["perplexity/mixture"] == pytest.approx(mixture_perplexity, abs=0.01)


def test_empty_source_is_rejected(tmp_path):
    (tmp_path / "empty.txt").touch()
    assert "no words" in run_cli("asr-lm", "empty.txt", cwd=tmp_path, status=1)
