import pytest

from bootstrap_tn.grammar.candidates import SpanFeatures
from bootstrap_tn.languages.icelandic import forms
from bootstrap_tn.languages.loading import load_language


def extract_histories(left_text, right_text):
    """Return the history of each n-gram feature for a cardinal between the two texts."""
    language = load_language()
    left = left_text.split()[::-1]
    context = language.extract_context(SpanFeatures("count", "small", "pl"), left, right_text.split())
    names = [feature.name for feature in language.ngram_features]
    return dict(zip(names, context.histories, strict=True))


@pytest.mark.parametrize(
    ("left_text", "right_text", "feature_name", "expected"),
    [
        ("hann kom með rúmlega", "hestum", "governor", ("kom", "með")),
        ("hann kom með rúmlega", "hestum", "skipped", ("með", "rúmlega")),
        ("hann kom með", "hestum", "skipped", None),
        ("reiknað er með", "stigum", "governor", ("reiknað", "með")),
        ("þá fékk liðið", "stig", "verb", ("#", "fékk")),
        ("hann fékk 30 % og", "menn", "conjunct", ("hann", "fékk")),
        ("hann fékk", "hesta", "head", ("fékk", "hesta")),
        ("hann fékk", "stóra hesta", "head", None),  # the adjective leaves only the accusative
        ("hann gekk", "kílómetra heim", "after", ("metri", "heim")),
        ("hún valdi", "", "bare_left", ("hún", "valdi")),
        ("hún valdi", "hesta", "bare_left", None),
    ],
)
def test_ngram_history(left_text, right_text, feature_name, expected):
    assert extract_histories(left_text, right_text)[feature_name] == expected


def test_head_noun_constrains_the_observed_form():
    (observation,) = load_language().observe_ngram(["með", "þremur", "bókum"])
    assert [tag.features.values for tag in observation.tags] == [("fem", "dat", "pl")]


def test_homograph_without_head_noun_is_not_observed():
    assert not list(load_language().observe_ngram(["að", "átta", "sig"]))


def test_form_bits_follow_the_feature_table():
    inflection = load_language().inflection
    assert inflection.feature_names == forms.FEATURE_NAMES
    assert [forms.FORM_BITS[form] for form in inflection.forms] == [1 << i for i in range(24)]
