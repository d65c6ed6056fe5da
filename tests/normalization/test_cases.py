"""Model-written cases for each class of expression: the written text, a tab, and the accepted readings."""

import unicodedata

import pytest
from support.commands import ROOT_DIRECTORY

CASES = [
    pytest.param(*line.split("\t", 1), id=f"{path.stem}-{line_number}")
    for path in sorted((ROOT_DIRECTORY / "tests" / "cases").glob("*.tsv"))
    for line_number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
]


@pytest.mark.parametrize(("written", "accepted_readings"), CASES)
def test_output_is_accepted_idempotent_and_independent_of_unicode_form(
    normalizer, written, accepted_readings
):
    spoken = normalizer.normalize(written)
    assert spoken in accepted_readings.split("\t")
    assert normalizer.normalize(spoken) == spoken
    decomposed_output = normalizer.normalize(unicodedata.normalize("NFD", written))
    assert unicodedata.normalize("NFC", decomposed_output) == spoken
