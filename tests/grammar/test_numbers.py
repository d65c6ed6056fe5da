"""Every candidate reading has the value that was written."""

import re
from itertools import pairwise
from typing import NamedTuple

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from support.number_parser import parse_decimal, parse_integer
from support.strategies import INTEGERS

from bootstrap_tn import InputError, spell

CASES = ["nom", "acc", "dat", "gen"]
GENDERS = ["masc", "fem", "neut"]


def generate_readings(normalizer, written):
    """Return the candidates that read `written` as one number."""
    (span,) = normalizer.pipeline.locate_spans(f"og {written} hér")
    assert (span.start, span.end) == (3, 3 + len(written))
    candidates = span.match.candidates
    return {
        reading
        for tag, reading in zip(candidates.tag_set.tags, candidates.readings, strict=True)
        if tag.variant not in ("apart", "phone", "host")
    }


@given(INTEGERS, st.sampled_from([".", " ", "\u00a0"]))
@example(10**15, ".")
def test_cardinal_keeps_its_value(normalizer, value, separator):
    readings = generate_readings(normalizer, f"{value:,}".replace(",", separator))
    assert {parse_integer(reading) for reading in readings} == {value}


def test_every_ungrouped_integer_below_2200_keeps_its_value(normalizer):
    for value in range(2200):
        assert {parse_integer(reading) for reading in generate_readings(normalizer, str(value))} == {value}


@given(st.integers(1, 999) | st.integers(1, 999).map(lambda n: n * 1000))
def test_ordinal_keeps_its_value(normalizer, value):
    assert {parse_integer(reading) for reading in generate_readings(normalizer, f"{value}.")} == {value}


@given(st.sampled_from(["", "-"]), st.integers(0, 99_999), st.text("0123456789", min_size=1, max_size=2))
def test_decimal_keeps_its_value(normalizer, sign, value, decimals):
    written = f"{sign}{value},{decimals}"
    assert {parse_decimal(reading) for reading in generate_readings(normalizer, written)} == {written}


@given(st.integers(0, 99), st.integers(1, 300))
def test_range_keeps_its_bounds(normalizer, low, step):
    readings = generate_readings(normalizer, f"{low}-{low + step}")
    ranges = [reading.split(" til ") for reading in readings if " til " in reading]
    assert {tuple(map(parse_integer, ends)) for ends in ranges} == {(low, low + step)}


@given(INTEGERS, st.sampled_from([("%", "prósent"), (" kr", "krón"), (" km", "kílómet"), (" dl", "desilít")]))
def test_measure_keeps_its_value_and_unit(normalizer, value, unit):
    written_unit, expected_stem = unit
    for reading in generate_readings(normalizer, f"{value:,}".replace(",", ".") + written_unit):
        name, _, spoken_unit = reading.rpartition(" ")
        assert parse_integer(name) == value and spoken_unit.startswith(expected_stem)


@given(st.integers(0, 23), st.integers(10, 59))
def test_clock_time_has_one_neuter_reading(normalizer, hour, minute):
    assert generate_readings(normalizer, f"{hour}:{minute}") == {
        f"{spell(hour, 'neuter')} {spell(minute, 'neuter')}"
    }


@pytest.mark.parametrize(
    "text",
    [
        "Stofur 201 202 203",
        "512 300 417 620 118 905 777",
        "Hafnarbraut 6-8 780 Höfn",
        "árið 2000 15 sinnum",
        "12\r300",
    ],
)
def test_adjacent_numbers_are_not_merged(normalizer, text):
    spoken = normalizer.normalize(text)
    assert "milljón" not in spoken and ("þúsund," in spoken if "2000" in text else "þúsund" not in spoken)


def test_two_has_six_forms_and_second_has_thirteen(normalizer):
    assert generate_readings(normalizer, "2") == {"tveir", "tvo", "tvær", "tvö", "tveimur", "tveggja"}
    assert len(generate_readings(normalizer, "2.")) == 13


def test_digits_with_no_name_are_read_one_by_one(normalizer):
    written = "9876543210" * 500
    assert "".join(str(parse_integer(word)) for word in normalizer.normalize(written).split()) == written


@pytest.mark.parametrize(
    ("value", "form", "name"),
    [
        (21, {"gender": "feminine", "case": "dative"}, "tuttugu og einni"),
        (2, {"gender": "hk", "case": "þgf", "ordinal": True}, "öðru"),
        (101, {"ordinal": True}, "hundraðasti og fyrsti"),
        (-3, {"gender": "neuter"}, "mínus þrjú"),
        (1_020, {}, "þúsund og tuttugu"),
        (1_120, {}, "þúsund eitt hundrað og tuttugu"),
        (2_000_000_000, {"gender": "neuter"}, "tveir milljarðar"),
        (22_300_000, {"case": "dative"}, "tuttugu og tveimur milljónum og þrjú hundruð þúsund"),
    ],
)
def test_spell_returns_the_requested_form(value, form, name):
    assert spell(value, **form) == name


@pytest.mark.parametrize(
    "arguments", [{"value": 10**18}, {"value": -1, "ordinal": True}, {"value": 1, "case": "x"}]
)
def test_spell_rejects_invalid_arguments(arguments):
    with pytest.raises(InputError):
        spell(**arguments)


SIGNS = {"": "", "-": "mínus ", "+": "plús "}
CURRENCY_STEMS = {"$": "doll", "€": "evr", "£": "pund", "kr. ": "krón"}
UNIT_STEMS = {
    "%": "prósent",
    " kg": "kíló",
    " mg": "milligr",
    " kr.": "krón",
    " m": "metr",
    "°C": "gráð",
    " EUR": "evr",
}
DECIMALS = {"": "", ",5": " komma fimm", ",25": r" komma (?:tuttugu og|tv\w+) fimm"}


class Amount(NamedTuple):
    sign: str
    currency: str
    value: int
    decimals: str
    unit: str


AMOUNTS = st.builds(
    Amount,
    st.sampled_from(list(SIGNS)),
    st.sampled_from(["", *CURRENCY_STEMS]),
    st.integers(1, 99) | st.integers(1, 9999),
    st.sampled_from(list(DECIMALS)),
    st.sampled_from(["", *UNIT_STEMS]),
).filter(lambda amount: not (amount.currency and amount.unit))


def build_inflected_pattern(value):
    return "|".join(spell(value, gender, case) for gender in GENDERS for case in CASES)


def build_name_pattern(value):
    pattern = build_inflected_pattern(value)
    if 1100 <= value < 2000:
        pattern += f"|{spell(value // 100)} hundruð"
        if value % 100:
            pattern += f" (?:og )?(?:{build_inflected_pattern(value % 100)})"
    return pattern


def is_ambiguous(prefix, amounts, separator):
    first = amounts[0]
    if prefix and not first.sign and first.currency == "kr. ":  # the currency may be the prefix's
        return True
    if prefix == "árið 2009 " and first == Amount("-", "", first.value, "", "") and first.value >= 1000:
        return True
    # After one space, three digits may be a group of thousands, a currency may be the previous number's,
    # and `5 -12` may be a range.
    return separator == " " and any(
        (not second.sign and (second.currency or 99 < second.value < 1000))
        or (not first.unit and second.sign == "-")
        for first, second in pairwise(amounts)
    )


@settings(max_examples=1500)
@given(
    st.sampled_from(["", "árið 2009 ", "B12 ", "nr. 7 "]),
    st.lists(AMOUNTS, min_size=1, max_size=3),
    st.sampled_from([", ", " og ", "; ", "\r", "\t", " "]),
)
def test_adjacent_amounts_keep_their_values_signs_and_units(normalizer, prefix, amounts, separator):
    assume(not is_ambiguous(prefix, amounts, separator))
    text = prefix + separator.join("".join(map(str, amount)) for amount in amounts) + " hér"
    spoken = normalizer.normalize(text).removesuffix(" hér")
    for amount in reversed(amounts):
        if unit_stem := CURRENCY_STEMS.get(amount.currency) or UNIT_STEMS.get(amount.unit):
            spoken, matched_unit, _ = spoken.rpartition(f" {unit_stem}")
            assert matched_unit, text
        pattern = (
            f"{SIGNS[amount.sign]}(?:{build_name_pattern(amount.value)}){DECIMALS[amount.decimals]}[,; ]*$"
        )
        match = re.search(pattern, spoken)
        assert match, (text, spoken)
        spoken = re.sub(r"(?:,|;| og)?\s*$", "", spoken[: match.start()])
