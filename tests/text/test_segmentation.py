import json

from support.commands import run_cli


def test_wrapped_lines_keep_context_and_line_count(tmp_path):
    path = tmp_path / "wrapped.txt"
    path.write_text("Þar sátu 2\nkonur\n" * 30_000, "utf-8")
    assert run_cli("normalize", path) == "Þar sátu tvær\nkonur\n" * 30_000
    lines = run_cli("normalize", "--format", "jsonl", stdin="Þar sátu 2\nkonur\n").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Þar sátu tvær", "konur"]
