"""No command overwrites or removes a file that the user wrote."""

import subprocess

import pytest
from support.commands import COMMAND, SAMPLES_DIRECTORY, run_cli, run_cli_expecting_error

NEWS_CORPUS = SAMPLES_DIRECTORY / "corpora" / "news"


@pytest.mark.parametrize(
    "command", [["asr-lm", NEWS_CORPUS], ["seed", "--text", "spoken.txt"]], ids=["asr-lm", "seed"]
)
def test_rerun_keeps_user_files_in_output_directory(tmp_path, command):
    run_cli("normalize", *SAMPLES_DIRECTORY.glob("corpora/*/*.txt"), "-o", tmp_path / "spoken.txt")
    output_directory = tmp_path / "out"
    run_cli(*command, "-o", "out", cwd=tmp_path)
    user_paths = [output_directory / name for name in ("notes.json", "text.gz", "user.arpa", "user.vocab")]
    for path in user_paths:
        path.write_text("user content")

    run_cli(*command, "-o", "out", cwd=tmp_path)

    assert all(path.read_text() == "user content" for path in user_paths)
    assert not (output_directory / "replaced.1").exists()


@pytest.mark.parametrize(
    "command",
    [["abbreviations", NEWS_CORPUS, "-o"], ["review", NEWS_CORPUS, "--export"]],
    ids=["abbreviations", "review"],
)
def test_editable_output_is_replaced_only_while_unedited(tmp_path, command):
    run_cli("review", NEWS_CORPUS, stdin="\nq\n", cwd=tmp_path)
    output_path = tmp_path / "output"
    for _ in range(2):
        run_cli(*command, output_path, cwd=tmp_path)
    edited_content = b"user line\n" + output_path.read_bytes()
    output_path.write_bytes(edited_content)

    assert "edited" in run_cli_expecting_error(*command, output_path, cwd=tmp_path)
    assert output_path.read_bytes() == edited_content


def test_concurrent_review_is_rejected_but_report_is_allowed(tmp_path):
    command = [*COMMAND, "review", NEWS_CORPUS]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path
    ) as first_review:
        first_review.stdout.readline()
        assert "another review" in run_cli_expecting_error("review", NEWS_CORPUS, stdin="\n\n", cwd=tmp_path)
        assert "0 judged" in run_cli("review", NEWS_CORPUS, "--report", cwd=tmp_path)
        stdout, _ = first_review.communicate(b"\nq\n")
        assert b"1 judged" in stdout
