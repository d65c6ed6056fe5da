import pytest

from bootstrap_tn.languages.loading import load_language


@pytest.mark.parametrize(
    ("template", "form", "expected"),
    [
        ("{tveir} {metri}", ("masc", "dat", "pl"), "tveimur metrum"),
        ("{tveir+neut} {metri}", ("masc", "nom", "pl"), "tvö metrar"),
        ("{metri}", ("fem", "nom", "sg"), "metri"),  # a noun's gender is inherent
        ("{þrír}", ("fem", "measure", "pl"), "þriggja"),
        ("{köttur}", ("masc", "dat", "sg"), "ketti"),  # not in the tables
    ],
)
def test_slots_take_the_requested_form_except_for_fixed_features(template, form, expected):
    assert load_language().inflection.fill_slots(template, form) == expected


def test_feature_bundle_is_interned_and_read_by_name():
    inflection = load_language().inflection
    bundle = inflection.get_bundle(("fem", "dat", "pl"))
    assert bundle is inflection.get_bundle(("fem", "dat", "pl"))
    assert bundle.get_value("case") == "dat"
    assert bundle.is_inflected and not inflection.empty_bundle.is_inflected
