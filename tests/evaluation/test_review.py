import re

import pexpect
from support.commands import COMMAND, SAMPLES_DIRECTORY, run_cli, run_cli_expecting_error


def test_terminal_review_is_saved_resumed_and_exported(tmp_path):
    corpus = SAMPLES_DIRECTORY / "corpora" / "news"
    executable, *arguments = COMMAND
    terminal = pexpect.spawn(executable, [*arguments, "review", str(corpus)], cwd=tmp_path, encoding="utf-8")
    terminal.delaybeforesend = 0.3
    for keys, expected_output in [
        ("", "0 judged"),
        ("\r", "1 judged"),
        ("s", "1 skipped"),
        ("u", "0 skipped"),
        ("c", "Correct reading"),
    ]:
        terminal.send(keys)
        terminal.expect(expected_output)
    terminal.sendline("eitthvað annað")
    terminal.expect("2 judged.*95% interval")
    terminal.terminate(force=True)
    with (tmp_path / "news.review").open("a") as stream:
        stream.write('{"item": 3, "rea')  # a partial record, as a crash leaves it

    assert "3 judged and 0 skipped" in run_cli("review", corpus, stdin="\nq\n", cwd=tmp_path)
    run_cli("review", corpus, "--export", "news.gold", cwd=tmp_path)
    assert "|eitthvað annað}" in (tmp_path / "news.gold").read_text("utf-8")
    stdout = run_cli("evaluate", "news.gold", "--auto-domain", cwd=tmp_path)
    assert re.search(r"\(all\) +33.33% \(1/3\)", stdout)
    other_corpus = SAMPLES_DIRECTORY / "corpora" / "sports"
    message = run_cli_expecting_error("review", other_corpus, "--file", "news.review", cwd=tmp_path)
    assert "another text" in message
