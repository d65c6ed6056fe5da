import pytest
from support.commands import run_cli_expecting_error

from bootstrap_tn.evaluation.gold import read_gold


@pytest.mark.parametrize("line", ["með {2|tveimur börnum", "með {2} börnum", "með 2} börnum"])
def test_syntax_error_reports_line_number(write_gold, line):
    assert "news.gold, line 2" in run_cli_expecting_error("evaluate", write_gold("{1|einn}", line))


def test_tuning_part_excludes_test_sentences(write_gold):
    path = write_gold("með {2|tveimur} börnum", "Með {2|tveimur} börnum!", "á {3|þremur} dögum")
    assert [sentence.line for sentence in read_gold([path], "tune")] == [3]
