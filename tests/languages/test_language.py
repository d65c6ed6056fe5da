import re

import pytest
from support.commands import ROOT_DIRECTORY

from bootstrap_tn.languages.loading import create_language


@pytest.mark.parametrize("package", ["morphology", "grammar", "languages", "model", "training"])
def test_language_independent_package_has_no_icelandic(package):
    paths = list((ROOT_DIRECTORY / "bootstrap_tn" / package).glob("*.py"))
    code = "".join(re.sub(r'(?s)""".*?"""|#[^\n]*', "", path.read_text("utf-8")) for path in paths)
    assert paths and not re.search(r"[ðþæöáíúý]|\b(?:masc|fem|neut|nom|acc|dat|gen)\b", code)


@pytest.mark.parametrize(
    ("file_name", "old", "new", "is_digest_changed"),
    [
        ("rules/dates.toml", "# Dates, seasons", "# Days, seasons", False),
        ("rules/dates.toml", "Two consecutive years", "Two years in a row", False),
        ("rules/dates.toml", "var harður", "var langur", False),
        ("units.tsv", "# Units,", "# All units,", False),
        ("rules/dates.toml", "always = -9", "always = -8", True),
        ("units.tsv", "{prómill}", "{prósent}", True),
    ],
)
def test_source_digest_ignores_only_documentation(grammar_copy, file_name, old, new, is_digest_changed):
    original_digest = create_language(grammar_copy.directory).compute_source_digest()
    grammar_copy.replace_text(file_name, old, new)
    new_digest = create_language(grammar_copy.directory).compute_source_digest()
    assert (new_digest != original_digest) == is_digest_changed
