import shutil

import pytest
from support.commands import ROOT_DIRECTORY, run_cli, run_cli_expecting_error

TOLVAN_DIRECTORY = ROOT_DIRECTORY / "tests" / "languages" / "tolvan"


@pytest.mark.parametrize("arguments", [[], [TOLVAN_DIRECTORY]], ids=["icelandic", "tolvan"])
def test_check_passes_with_every_example_and_compiled_file(arguments):
    assert "no errors" in run_cli("grammar", "check", *arguments)


def test_check_lists_every_error_and_other_commands_give_the_first(grammar_copy, monkeypatch):
    grammar_copy.replace_text("rules/times.toml", "if = ", "iff = ")
    grammar_copy.replace_text("rules/dates.toml", "if = ", "iff = ")
    stderr = run_cli("grammar", "check", grammar_copy.directory, status=1)
    assert "times.toml, rules.dotted_race_time, key iff" in stderr
    assert "dates.toml, rules.day_and_month_with_slash, key iff" in stderr
    monkeypatch.setenv("BOOTSTRAP_TN_GRAMMARS", str(grammar_copy.directory.parent))
    assert "times.toml, rules.dotted_race_time, key iff" in run_cli_expecting_error("normalize")


def test_build_replaces_stale_files(tmp_path):
    directory = shutil.copytree(TOLVAN_DIRECTORY, tmp_path / "tolvan")
    run_cli("grammar", "build", directory)
    for file_name, old, new in [("numbers.tsv", "pem", "pim"), ("rules/numbers.toml", r"'\d+'", r"'\d\d+'")]:
        (directory / file_name).write_text((directory / file_name).read_text().replace(old, new))
    stderr = run_cli("grammar", "check", directory, status=1)
    assert "numbers.far: is stale" in stderr and "prefixes.marisa: is stale" in stderr
    run_cli("grammar", "build", directory)
    assert "no errors" in run_cli("grammar", "check", directory)


def test_unknown_language_is_reported():
    assert "unknown language 'elvish'" in run_cli_expecting_error("grammar", "check", "elvish")
