"""A derived prefix filter rejects only positions at which its pattern cannot match."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bootstrap_tn.grammar.prefix_analysis import derive_prefix_filter
from bootstrap_tn.grammar.prefixes import ATOM_PATTERN, extract_prefix, get_key_index
from bootstrap_tn.languages.loading import load_language

FRAGMENTS = """0 1 3 07 21 555 1994 123456789012 1.500 2,5 ½ ² ⁻ kr. km m/s % ° € N NA IV Ⅳ KR
kl. t.d. hv. þm. maí sæti til lands www.a.is a@b.is x ja Ω"""
TEXTS = st.lists(st.sampled_from([*FRAGMENTS.split(), *"    ..,,--/:()+=^#'\""]), min_size=1, max_size=8).map(
    "".join
)
REGEX_ATOMS = [
    r"\d",
    r"\w",
    r"\W",
    r"\S",
    r"[^\W\d]",
    "[^a.]",
    "[A-Ω]",
    "a",
    "A",
    "1",
    " ",
    r"\.",
    ".",
    r"\b",
]
REGEXES = st.recursive(
    st.sampled_from(REGEX_ATOMS),
    lambda parts: st.one_of(
        st.lists(parts, min_size=2, max_size=4).map("".join),
        st.builds("(?:{}|{})".format, parts, parts),
        st.builds("(?:{}){}".format, parts, st.sampled_from(["?", "*", "+", "{2}", "{2,13}", "++"])),
        st.builds("({}{})".format, st.sampled_from(["?=", "?!", "?i:", "?>"]), parts),
    ),
    max_leaves=6,
)


def passes_filter(prefix_filter, text, start=0):
    prefix = extract_prefix(text, start, ATOM_PATTERN.match(text, start).end())
    return bool(prefix_filter >> get_key_index(prefix) & 1)


@pytest.mark.parametrize(
    ("pattern", "accepted", "rejected"),
    [
        (r"\d\d?:\d\d", ["7:45", "17:45"], ["117:45", "7.45", "7: 4", "kl"]),
        (r"\d+(?= -\d)", ["3 -8", "1234567890123 -8"], ["3-8", "3 a"]),
        (r"[A-Z]{3,}\.", ["ABC.", "ABCDEF. a"], ["Abc.", "A.B.", "ABC,"]),
        (r"(?i:kl)\.", ["kl.", "KL."], ["kl ", "12."]),
        (r"(?P<mark>[./])\d(?P=mark)", [".1.", "/1/"], ["-1-", "..."]),
    ],
)
def test_filter_separates_possible_from_impossible_prefixes(pattern, accepted, rejected):
    prefix_filter = derive_prefix_filter([pattern])
    assert [text for text in accepted + rejected if passes_filter(prefix_filter, text)] == accepted


@given(REGEXES, st.lists(st.text("aA1 .Ω½", min_size=1, max_size=6), min_size=20, max_size=20))
def test_filter_of_any_pattern_accepts_its_matches(pattern, texts):
    prefix_filter = derive_prefix_filter([pattern])
    for text in texts:
        if ATOM_PATTERN.match(text) and re.match(pattern, text):
            assert passes_filter(prefix_filter, text), text


@settings(max_examples=1500)
@given(TEXTS)
def test_shipped_filters_accept_every_match_of_their_rules(text):
    tagger = load_language().default_tagger
    for atom in ATOM_PATTERN.finditer(text):
        for rule in tagger.rules:
            if not passes_filter(rule.prefix_filter, text, atom.start()):
                assert tagger.match_rules(text, atom.start(), [rule]) is None, rule.name
