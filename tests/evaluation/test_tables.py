"""The tables, as `evaluate` and `compare` print them."""

import csv
import json
import re

from support.commands import run_cli, run_cli_expecting_error


def test_evaluate_prints_errors_and_rates(write_gold):
    path = write_gold("með {2|tveimur} börnum", "með {3|þrjú} börnum")
    stdout = run_cli("evaluate", path, "--errors")
    assert "news:2\twrong form\t3\tgot: þremur" in stdout
    assert "50.00% (1/2) [9.5%-90.5%]" in stdout
    assert "(0/1)" in run_cli("evaluate", path, "--part", "tune")


def test_csv_markdown_and_json_formats(write_gold):
    path = write_gold("=SUM(A1) <b>|{3|þrjú} börnum", "með {2|tveimur} börnum")
    rows = list(csv.DictReader(run_cli("evaluate", path, "--errors", "--format", "csv").splitlines()))
    assert (rows[0]["numbers"], rows[0]["numbers of"]) == ("1", "2")
    assert rows[-1]["sentence"] == "'=SUM(A1) <b>|3 börnum"
    assert r"=SUM(A1) \<b\>\|3" in run_cli("evaluate", path, "--errors", "--format", "markdown")
    tables = json.loads(run_cli("compare", "shipped", "--gold", path, "--format", "json"))
    assert tables["comparison"][0]["B"] == 1


def test_compare_with_output_of_another_normalizer(write_gold, tmp_path):
    path = write_gold(*["með {2|tveimur} börnum"] * 6)
    output_path = tmp_path / "output.txt"
    output_path.write_text(run_cli("compare", "--gold", path, "--print-text").replace("2", "tveir"), "utf-8")
    stdout = run_cli("compare", output_path, "--gold", path)
    assert stdout.count("A right\t2\tA: tveimur\tB: tveir") == 6
    assert re.search(r"\(all\).* 0 +6 +0\.031", stdout)
    message = run_cli_expecting_error("compare", output_path, "--gold", write_gold("{1|einn}"))
    assert "normalize the output of --print-text" in message
