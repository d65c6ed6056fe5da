"""Each kind of supervision alone teaches an extended model the case that an invented verb governs."""

import pytest
from support.commands import run_cli
from support.synthetic_corpus import ADVERBIALS, DATIVE_OBJECTS, SUBJECTS, generate_corpus

from bootstrap_tn import Normalizer
from bootstrap_tn.evaluation.review import Review


@pytest.mark.parametrize("supervision", DATIVE_OBJECTS)
def test_round_1_learns_a_synthetic_rule_and_round_0_does_not(tmp_path, normalizer, supervision):
    (tmp_path / "text.txt").write_text(generate_corpus(supervision), "utf-8")
    (tmp_path / "lexicon.tsv").write_text("bt.\tbátur", "utf-8")
    teach_table = "\n".join(f"{key} = {str(key == supervision).lower()}" for key in DATIVE_OBJECTS)
    (tmp_path / f"{supervision}.toml").write_text(
        f'extends = "shipped"\nrounds = 1\nlexicon = "lexicon.tsv"\n[teach]\n{teach_table}\n'
        '[network]\nteacher = "window"\npasses = 12\n[domains.farm]\ncorpus = "text.txt"'
    )
    run_cli("bootstrap", f"{supervision}.toml", cwd=tmp_path)
    initial = Normalizer(model=tmp_path / "runs" / supervision / "round-0")
    trained = Normalizer(model=tmp_path / "runs" / supervision / "round-1")
    sentence = "Hún glorpaði 4 kg í gær."
    assert "fjórum kílóum" not in initial.normalize(sentence, "farm")
    assert "fjórum kílóum" in trained.normalize(sentence, "farm")
    # The other domains are unchanged, and the model includes its lexicon.
    assert trained.analyze(sentence, domain="news") == normalizer.analyze(sentence, domain="news")
    assert trained.normalize("bt. hér") == "bátur hér"


def test_review_judgments_train_an_extended_model(tmp_path, normalizer):
    sentences = [
        f"{subject} glorpaði {number} kg {adverbial}."
        for subject in SUBJECTS
        for adverbial in ADVERBIALS
        for number in (2, 3)
    ]
    (tmp_path / "text.txt").write_text("\n".join(sentences), "utf-8")
    run_cli("review", "text.txt", stdin="q\n", cwd=tmp_path)
    review = Review(tmp_path / "text.review", normalizer.language.speech)
    for i, item in enumerate(review.items[:120]):
        review.record_judgment(i, "tveimur kílóum" if " 2 " in item.sentence else "þremur kílóum")
    run_cli("review", "text.txt", "--train", "farm", cwd=tmp_path)
    trained = Normalizer("farm", tmp_path / "runs/farm/champion")
    assert "fjórum kílóum" in trained.normalize("Hún glorpaði 4 kg í dag.")
