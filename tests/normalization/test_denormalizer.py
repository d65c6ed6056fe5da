import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import run_cli
from support.strategies import INTEGERS

from bootstrap_tn import InputError, denormalize, spell


def draw_digits(low, high):
    return st.integers(low, high).map(str)


def fill_template(template, *parts):
    return st.tuples(*parts).map(lambda values: template.format(*values))


SENTENCES = st.one_of(
    fill_template("Þar voru {} kindur", draw_digits(11, 99_999)),
    fill_template("Gildið er {},{} núna", draw_digits(0, 999), draw_digits(1, 999)),
    fill_template("Hitinn var -{} stig", draw_digits(1, 60)),
    fill_template("Það hækkar um {},{}% í ár", draw_digits(0, 99), draw_digits(1, 9)),
    fill_template("Hún varð í {}. sæti", draw_digits(1, 999)),
    fill_template("Hann kom {}. maí {}", draw_digits(1, 31), draw_digits(1100, 2099)),
    fill_template("Mæting kl. {}:{}", draw_digits(0, 23), draw_digits(10, 59)),
    fill_template("Liðið vann {}-{} í gær", draw_digits(30, 130), draw_digits(0, 29)),
    fill_template("Hún hljóp á {}:{},{} í gær", draw_digits(1, 9), draw_digits(10, 59), draw_digits(10, 99)),
    fill_template("Síminn er {} {}", draw_digits(400, 899), draw_digits(1000, 9999)),
    fill_template("Sjá lög nr. {}/{}", draw_digits(1, 160), draw_digits(1900, 2030)),
    fill_template("Á árunum {}-{} gerðist það", draw_digits(1800, 1949), draw_digits(1950, 2030)),
    fill_template("Það kostar {} kr. hér", draw_digits(11, 99_999)),
    fill_template("Þetta eru {},{} milljónir", draw_digits(1, 99), draw_digits(1, 9)),
    fill_template("Hún ók {} km í dag", draw_digits(11, 999)),
)


@given(SENTENCES, st.sampled_from(["full", "short"]))
def test_round_trip_preserves_values(normalizer, text, units):
    def extract_values(text):
        return re.findall(r"(?:(?<= )-)?\d+(?:,\d+)?", re.sub(r"(?<=\d)\.(?=\d{3})", "", text))

    assert extract_values(denormalize(normalizer.normalize(text), units=units)) == extract_values(text)


@given(
    INTEGERS.filter(lambda value: value > 10 and value % 10**6 and value not in (100, 1000)),
    st.sampled_from(["masculine", "feminine", "neuter"]),
    st.sampled_from(["nominative", "accusative", "dative", "genitive"]),
)
def test_denormalize_inverts_spell(value, gender, case):
    assert denormalize(spell(value, gender, case)).replace(".", "") == str(value)


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("tuttugu og þremur prósentum", "23%"),
        ("hún á þrjá ketti og fjórtán hænur", "hún á þrjá ketti og 14 hænur"),
        ("tvö komma fimm stig", "2,5 stig"),
        ("þrjú komma tvö þúsund", "3,2 þúsund"),
        ("annan maí nítján hundruð níutíu og fjögur", "2. maí 1994"),
        ("klukkan fjórtán þrjátíu til sautján núll núll", "klukkan 14:30 til 17:00"),
        ("þrjú hundruð og fimmtíu milljónir króna", "350 milljónir króna"),
        ("tvö hundruð og þrjú hundruð", "200 og 300"),
        ("leikurinn fór níutíu og sjö hundrað og fjögur", "leikurinn fór 97-104"),
        ("valur vann þrjú eitt", "valur vann 3-1"),
        ("fimmtán hundruð og fimmtíu þúsund krónur", "1.550.000 krónur"),
        ("tvö hundruð og fimmtugasti fundur", "250. fundur"),
        ("tvö hundruð öðrum til mæðu", "200 öðrum til mæðu"),
        ("árið nítján hundruð níutíu og átta og síðar", "árið 1998 og síðar"),
        ("mínus tólf", "-12"),
        ("einn níundi", "1/9"),
        ("í síma fimm sextíu og tveir ellefu fjörutíu", "í síma 562 1140"),
        ("lög númer sjö nítján hundruð níutíu og átta", "lög númer 7/1998"),
        ("hún synti á tveimur núll fjórum komma tólf", "hún synti á 2:04,12"),
    ],
)
def test_each_semiotic_class_is_written(spoken, expected):
    assert denormalize(spoken) == expected


@pytest.mark.parametrize(
    "spoken",
    [
        "eins og",
        "einu sinni",
        "annar dagur",
        "flest önnur lið",
        "úr öðrum flokki",
        "frá fyrstu mínútu",
        "átta sig",
        "á þriðja hundrað gestir",
        "á fjórða hundrað þúsund",
        "sex til sjö hundruð gestir",
        "hundrað og þremur þúsund evrum",
        "nokkur hundruð þúsund",
        "hálf milljón",
    ],
)
def test_ambiguous_expression_is_unchanged(spoken):
    assert denormalize(spoken) == spoken


def test_smallest_and_units_select_the_style():
    spoken = "þrír hestar gengu tólf kílómetra fyrir tvö þúsund krónur."
    assert denormalize(spoken, smallest=0, units="short") == "3 hestar gengu 12 km fyrir 2000 kr."
    assert denormalize(spoken, smallest=100) == "þrír hestar gengu tólf kílómetra fyrir 2.000 krónur."
    with pytest.raises(InputError, match="full or short"):
        denormalize(spoken, units="long")


def test_jsonl_offsets_index_the_source_and_the_output():
    record = json.loads(run_cli("denormalize", "--format", "jsonl", stdin="tólf og svo tuttugu prósent"))
    pairs = [
        (
            record["source"][span["start"] : span["end"]],
            record["text"][span["output_start"] : span["output_end"]],
        )
        for span in record["spans"]
    ]
    assert pairs == [("tólf", "12"), ("tuttugu prósent", "20%")]
