"""A language that consists only of tables normalizes and trains."""

import random

from support.commands import ROOT_DIRECTORY, run_cli

NOUNS = ["lanto", "sipa", "vero", "kumi", "patal", "rinu", "oska", "temi"]
EXPERIMENT = """
language = "tolvan"
rounds = 1
seed_text = "seed.txt"
[network]
teacher = "window"
[domains.tales]
corpus = "corpus.txt"
"""


def generate_corpus(phrases, rng):
    return "\n".join(
        f"{rng.choice(NOUNS)} {rng.choice(phrases)} {' '.join(rng.sample(NOUNS, 2))}." for _ in range(600)
    )


def test_invented_language_normalizes_and_trains(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_TN_GRAMMARS", str(ROOT_DIRECTORY / "tests" / "languages"))
    rng = random.Random(0)
    (tmp_path / "seed.txt").write_text(generate_corpus(["ba dalek", "ba tirek", "ga dal", "ga un"], rng))
    corpus = generate_corpus(["zo moruk", "zo unek", "zo dalek", "ga moru", "ga tir", "ba 2"], rng)
    (tmp_path / "corpus.txt").write_text(corpus)
    (tmp_path / "tolvan.toml").write_text(EXPERIMENT)
    run_cli("bootstrap", "tolvan.toml", cwd=tmp_path)
    written = "sipa ba 3 st vero. sipa ga 2 kumi 40. sipa zo 3 rinu."
    seed_output, champion_output = (
        run_cli("normalize", "--model", f"runs/tolvan/{name}", stdin=written, cwd=tmp_path)
        for name in ("round-0", "champion")
    )
    assert champion_output == "sipa ba tirek stepek vero. sipa ga dal kumi kor nul. sipa zo tirek rinu.\n"
    assert seed_output.startswith("sipa ba tirek stepek vero. sipa ga dal kumi")
