import pytest

from bootstrap_tn.evaluation.formatting import Table, format_table, render_tables


def test_text_table_is_left_aligned():
    table = Table(["gold", "p", "n"], [["news", 0.03125, 7], ["(all)", 1.0, 1200]])
    assert format_table(table).splitlines() == [
        "gold   p       n",
        "news   0.0312  7",
        "(all)  1       1200",
    ]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_numeric_text_is_not_reformatted(output_format):
    written_forms = ["007", "1.500", "1e5", "2,50"]
    output = render_tables({"errors": Table(["written"], [[text] for text in written_forms])}, output_format)
    assert [line.strip("| ") for line in output.splitlines()[-4:]] == written_forms


def test_empty_table_keeps_its_header():
    table = Table(["written", "spoken"], [])
    assert format_table(table) == "written  spoken"
    header, separator = render_tables({"errors": table}, "markdown").splitlines()
    assert header.split() == ["|", "written", "|", "spoken", "|"]
    assert set(separator) == {"|", "-"}
