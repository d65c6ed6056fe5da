"""The `modernize-train` command, on synthetic texts."""

import random

from support.commands import run_cli, run_cli_expecting_error

from bootstrap_tn import Modernizer
from bootstrap_tn.registry.connection import connect_store, mlflow

# Only the preceding word determines the modern form of `ta`.
AMBIGUOUS_PHRASES = [[("ek", "ég"), ("ta", "tá")], [("vit", "við"), ("ta", "það")]]


def generate_pairs(words, vowel, rng):
    """Yield a text whose scribe writes `vowel` as v."""
    for _ in range(200):
        yield from ((word.replace(vowel, "v"), word) for word in rng.sample(words, 2))
        yield from rng.choice(AMBIGUOUS_PHRASES)


def test_model_learns_characters_context_and_text_conventions(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choice("bdlmnrs") + rng.choice("aiuo") for _ in range(3)) for _ in range(400)]
    for name, vowel in (("first", "u"), ("second", "o"), ("test", "u")):
        lines = map("\t".join, generate_pairs(words, vowel, rng))
        (tmp_path / f"{name}.tsv").write_text("\n".join(lines), "utf-8")

    stdout = run_cli("modernize-train", "first.tsv", "second.tsv", "--test", "test.tsv", cwd=tmp_path)
    assert "held out" in stdout
    model_directory = tmp_path / "modernizer"
    assert Modernizer(model_directory).modernize("ek ta dvdvdv vit ta") == "ég tá dududu við það"
    assert Modernizer(model_directory, text="second").modernize("ek ta dvdvdv") == "ég tá dododo"

    with connect_store():
        (run,) = mlflow.search_runs(experiment_names=["modernize"], output_format="list")
    assert run.data.metrics["test_word_accuracy/unseen"] > 0.7

    (model_directory / "pairs.arpa").write_text("\\data\\")
    assert "damaged" in run_cli_expecting_error("modernize", "--model", model_directory)
