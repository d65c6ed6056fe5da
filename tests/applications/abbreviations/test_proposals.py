from support.commands import SAMPLES_DIRECTORY, run_cli


def test_proposals_work_as_a_lexicon(tmp_path):
    verbs = ["sendi", "boðaði", "spurði", "hitti"]
    genitives = ["félagsins", "bankans", "skólans", "safnsins"]
    lines = [f"Hún {verb} endurskoðanda {genitive} í gær." for verb in verbs for genitive in genitives]
    lines += [
        f"Hún {verb} endursk. {genitive} í dag." for verb, genitive in zip(verbs, genitives, strict=True)
    ]
    lines += ["Við bíðum eftir endurskini, t.d. í kvöld.", "Þetta er til dæmis gott, t.d. núna."]
    (tmp_path / "law.txt").write_text("\n".join(lines), "utf-8")

    run_cli("abbreviations", "law.txt", SAMPLES_DIRECTORY / "corpora", "-o", "proposals.tsv", cwd=tmp_path)
    proposals = (tmp_path / "proposals.tsv").read_text("utf-8")
    assert "\nendursk.\tendurskoðanda\t" in proposals
    assert "t.d.\t" not in proposals

    sentence = "Ég sá endursk. okkar\n"
    spoken = run_cli("normalize", "--lexicon", "proposals.tsv", stdin=sentence, cwd=tmp_path)
    assert spoken == "Ég sá endurskoðanda okkar\n"
    assert run_cli("normalize", stdin=sentence) == sentence
