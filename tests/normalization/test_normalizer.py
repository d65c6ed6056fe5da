"""`Normalizer`, on clean and on noisy text."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import SAMPLES_DIRECTORY

from bootstrap_tn import InputError, Normalizer

WORDS = """0 1 2 14 21 007 1994 1.500 2,5 ½ ² ٣ ① kr. km m/s % °C kl. t.d. o.fl. sl. mín gr. maí des.
KR NA IV Á og til í börnum sæti Rás Jón www.a.is a@b.is m.kr. tvö U x"""
SEPARATORS = "     ..,,--–−/:()$€+&\"'\t\n\u00ad\u200b\u00a0\u0301\ue000"
TOKENS = [*WORDS.split(), *SEPARATORS]
MAX_TOKEN_COUNT = 14
# Terminal escape sequences are dropped from the output, so they are not text outside a span.
ARBITRARY_TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\x1b"))
# Known defects: the first pass leaves `kr.` or `gr.` unexpanded, and the second pass expands it.
KNOWN_NON_IDEMPOTENT_TEXTS = [
    "€ 1 m.kr. ² (   €",
    "gr. 2,5 °C gr. IV gr.",
    ". x – / gr. \n ² U t.d. \ue000 t.d. \t sl. 1",
    "  gr. \n ٣ 14 – kr. / – 0 \u00ad ,   \u00ad",
    "Rás www.a.is gr. IV   gr. \n \u0301 14",
]


@settings(max_examples=3000)
@given(st.lists(st.sampled_from(TOKENS), max_size=MAX_TOKEN_COUNT).map("".join) | ARBITRARY_TEXTS)
def test_output_has_no_digits_and_offsets_are_exact(normalizer, text):
    analysis = normalizer.analyze(text)
    assert analysis.text == normalizer.normalize(text)
    assert not any(map(str.isdigit, analysis.text))
    source_offset = output_offset = 0
    for span in analysis.spans:
        assert text[span.start : span.end] == span.written
        assert analysis.text[span.output_start : span.output_end] == span.spoken
        source_gap = text[source_offset : span.start]
        output_gap = analysis.text[output_offset : span.output_start]
        assert source_gap in output_gap
        assert source_gap.strip(" ") == output_gap.strip(" ")
        source_offset = span.end
        output_offset = span.output_end
    assert text[source_offset:].strip(" ") == analysis.text[output_offset:].strip(" ")


def test_normalize_is_idempotent_except_on_known_inputs(normalizer):
    # The inputs are fixed, so that the known failures can be listed.
    rng = random.Random(0)
    failures = []
    for _ in range(3000):
        text = " ".join(rng.choices(TOKENS, k=rng.randint(0, MAX_TOKEN_COUNT)))
        spoken = normalizer.normalize(text)
        if normalizer.normalize(spoken) != spoken:
            failures.append(text)
    assert failures == KNOWN_NON_IDEMPOTENT_TEXTS


@pytest.mark.parametrize(
    ("noisy", "clean"),
    [
        ("Við seldum 2.5\u200b00 miða", "Við seldum 2.500 miða"),
        ("Við seldum 1\u00ad2 miða", "Við seldum 12 miða"),
        ("Við seldum 1\ue0002 miða", "Við seldum 12 miða"),
        ("Við seldum 12\u202f000 miða", "Við seldum 12.000 miða"),
        ("Það tekur 3\u20144 daga", "Það tekur 3-4 daga"),
        ("Hiti fór í \u22124 stig", "Hiti fór í -4 stig"),
        ("Við seldum \uff11\uff12 miða", "Við seldum 12 miða"),
    ],
)
def test_unicode_variants_do_not_change_output(normalizer, noisy, clean):
    assert normalizer.normalize(noisy) == normalizer.normalize(clean)


def test_sentences_on_one_line_are_independent(normalizer):
    sentences = [
        "Hún á 2 hunda.",
        "Norðan 3-8 m/s og éljagangur.",
        "Fylkir vann leikinn 2-1.",
        "Það kostar 21 kr.",
    ]
    assert normalizer.normalize(" ".join(sentences)) == " ".join(map(normalizer.normalize, sentences))


def test_analyze_returns_tags_and_ranked_readings(normalizer):
    (span,) = normalizer.analyze("Ég gaf 2 konum blóm", n_best=2).spans
    assert (span.kind, span.tags["gender"], span.tags["case"]) == ("cardinal", "fem", "dat")
    best, second_best = span.alternatives
    assert best.spoken == "tveimur"
    assert best.views > 0.5
    assert best.network > 0.5
    assert 1 >= best.confidence > 0.9 > second_best.confidence


@pytest.mark.parametrize(
    ("text", "expected_domain"),
    [
        ("Norðaustan 8-13 m/s og él, frost 2 til 7 stig.", "weather"),
        ("Liðið skoraði 2 mörk í seinni hálfleik leiksins.", "sports"),
        ("Hrærið 2 dl af rjóma saman við deigið og bakið.", "recipes"),
    ],
)
def test_domain_is_selected_from_text(normalizer, text, expected_domain):
    assert {span.domain for span in normalizer.analyze(text).spans} == {expected_domain}


def test_letter_names_spell_acronyms():
    assert Normalizer(letter_names=True).normalize("KR og RÚV") == "ká err og RÚV"


def test_normalizer_is_thread_safe(normalizer):
    lines = (SAMPLES_DIRECTORY / "corpora" / "weather" / "written.txt").read_text("utf-8").splitlines() * 3
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(Normalizer().normalize, lines)) == list(map(normalizer.normalize, lines))


def test_normalize_all_equals_normalize_of_each_text(normalizer):
    texts = [
        "Hún gekk með",
        "2 börn sungu",
        "",
        "<speak>3 konur <sub alias='a&amp;b'>x</sub></speak>",
        "kl. 7",
    ]
    repeat_count = 150  # more than one batch
    expected = [normalizer.normalize(text) for text in texts]
    assert normalizer.normalize_all(iter(texts * repeat_count)) == expected * repeat_count


def test_normalize_all_rejects_one_string(normalizer):
    with pytest.raises(InputError, match="list of texts"):
        normalizer.normalize_all("2 börn")
