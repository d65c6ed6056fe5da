"""The `modernize` and `modernize-train` commands. The historical text is model-written."""

import json

import pytest
from support.commands import run_cli, run_cli_expecting_error


def test_output_pipes_into_normalize():
    modern_text = run_cli("modernize", stdin="Hann for med 2 hestvm.")
    assert run_cli("normalize", stdin=modern_text) == "Hann fór með tveimur hestum.\n"


def test_jsonl_describes_changed_words():
    record = json.loads(run_cli("modernize", "--format", "jsonl", stdin="þeir villdu"))
    assert record["spans"][0]["spoken"] == "vildu"


@pytest.mark.parametrize("line", ["eitt", "a\tb\tc", "\tb"])
def test_malformed_pair_error_names_its_line(tmp_path, line):
    (tmp_path / "pairs.tsv").write_text(f"ok\tog\n\n{line}\n", "utf-8")
    assert "pairs.tsv, line 3" in run_cli_expecting_error("modernize-train", "pairs.tsv", cwd=tmp_path)
