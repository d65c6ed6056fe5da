import pytest
from support.commands import run_cli

from bootstrap_tn import InputError, Normalizer


def test_lexicon_adds_and_overrides_entries(tmp_path):
    path = tmp_path / "lexicon.tsv"
    path.write_text(
        "hrd.\thæstaréttardómur\ntn\t{tunna}\tunit\nB5\tbé fimm\tfixed\nt.d.\ttökum dæmi\n", "utf-8"
    )
    normalize = Normalizer(lexicon=path).normalize
    assert normalize("Sjá hrd. um B5, t.d. hér") == "Sjá hæstaréttardómur um bé fimm, tökum dæmi hér"
    assert normalize("Þeir lönduðu frá 3 tn. af síld") == "Þeir lönduðu frá þremur tunnum af síld"


@pytest.mark.parametrize(
    ("entries", "written", "spoken"),
    [
        ("Stöð [2]\ttvistur\tcontext", "Á Stöð 2 voru 2 menn.", "Á Stöð tvistur voru tveir menn."),
        (
            "Stöð [2]\ttvistur\tcontext",
            "Á STÖÐ 2, ekki Stöð 22.",
            "Á STÖÐ tvistur, ekki Stöð tuttugu og tvö.",
        ),
        ("virðul.\t{virðulegur}", "Ég talaði við virðul. konur.", "Ég talaði við virðulegar konur."),
        ("þv.\t{þurr} {vigt}", "Það er miðað út frá þv. hér.", "Það er miðað út frá þurri vigt hér."),
        (
            "gagnv.\tgagnvart\tgoverns dative",
            "Þetta er ósanngjarnt gagnv. 3. gr. hér",
            "Þetta er ósanngjarnt gagnvart þriðju grein hér",
        ),
        (
            "áb.\tábyrgð á\tgoverns genitive",
            "Hann sat áb. 2 km og fór.",
            "Hann sat ábyrgð á tveggja kílómetra og fór.",
        ),
        ("hrd.\tdómur", "Hrd. og HRD. og hrd. hér", "Dómur og dómur og dómur hér"),
        ("Bt\tbé té\tfixed", "Bt og bt", "bé té og bt"),
    ],
)
def test_each_entry_type_is_applied(tmp_path, entries, written, spoken):
    (tmp_path / "lexicon.tsv").write_text(entries, "utf-8")
    assert Normalizer(lexicon=tmp_path / "lexicon.tsv").normalize(written) == spoken


def test_lexicons_combine_and_do_not_affect_other_normalizers(tmp_path, normalizer):
    (tmp_path / "a.tsv").write_text("aa.\tfyrri\nbb.\tfyrri\npt\t{pottur}\tunit", "utf-8")
    (tmp_path / "b.tsv").write_text("bb.\tseinni", "utf-8")
    options = ["--lexicon", tmp_path / "a.tsv", "--lexicon", tmp_path / "b.tsv"]
    assert run_cli("normalize", *options, stdin="aa. og bb. hér") == "fyrri og seinni hér\n"
    assert "b.tsv, line 1" in run_cli("explain", *options, "bb. hér")
    assert "potta" in Normalizer(lexicon=tmp_path / "a.tsv").normalize("Hún keypti 5 pt af mjólk")
    assert "pottur" not in normalizer.language.inflection.paradigms and "pt" in normalizer.normalize("5 pt")


@pytest.mark.parametrize(
    "line",
    [
        "only one column",
        "a\tb\tverb",
        "a\t2 b",
        "a\t{zzzq}",
        "a\t{tunna",
        "a\tb\tgoverns x",
        "a 2\tb\tcontext",
    ],
)
def test_invalid_entry_is_reported_with_its_line(tmp_path, line):
    (path := tmp_path / "lexicon.tsv").write_text(f"x.\tex\n{line}\n", "utf-8")
    with pytest.raises(InputError, match=r"lexicon\.tsv, line 2"):
        Normalizer(lexicon=path)


def test_unit_entry_does_not_break_rates(tmp_path):
    (path := tmp_path / "lexicon.tsv").write_text("tn\t{tunna}\tunit", "utf-8")
    assert Normalizer(lexicon=path).normalize("Aflinn er 5 tn/klst") == "Aflinn er fimm tunnur á klukkustund"
