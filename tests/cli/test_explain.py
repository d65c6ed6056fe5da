from support.commands import run_cli


def test_explain_lists_candidates_with_tags_and_probabilities():
    stdout = run_cli("explain", "Hún kom með 2 börnum")
    assert all(expected in stdout for expected in ("tveimur", "tveggja", "neut dat", "%"))
