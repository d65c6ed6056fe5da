"""The `normalize` command, run as a subprocess."""

import json
import os
import select
import subprocess
from subprocess import PIPE

import pytest
from support.commands import COMMAND, run_cli, run_cli_expecting_error

WRITTEN = "Þórður á 2 kýr – og 3 ær.\n\n„Ég fékk 21 €,“ sagði hún.\n"
SPOKEN = "Þórður á tvær kýr – og þrjár ær.\n\n„Ég fékk tuttugu og eina evru,“ sagði hún.\n"
TIMEOUT_SECONDS = 60


def test_output_has_one_line_for_each_input_line():
    assert run_cli("normalize", stdin=WRITTEN) == SPOKEN
    assert run_cli("normalize", stdin=WRITTEN.rstrip()) == SPOKEN
    assert run_cli("normalize") == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252", "mac-iceland"])
def test_file_encoding_is_detected(tmp_path, encoding):
    input_path = tmp_path / "in.txt"
    input_path.write_bytes(WRITTEN.replace("\n", "\r\n").replace("€", "EUR").encode(encoding))
    assert run_cli("normalize", input_path) == SPOKEN


def test_standard_input_defaults_to_utf8():
    assert "--encoding" in run_cli_expecting_error("normalize", stdin=WRITTEN.encode("cp1252"))
    assert run_cli("normalize", "--encoding", "cp1252", stdin=WRITTEN.encode("cp1252")) == SPOKEN


def test_jsonl_has_offsets_and_n_best_alternatives():
    stdout = run_cli("normalize", "--format", "jsonl", "--n-best", 2, stdin=WRITTEN)
    first_record, blank_record, _ = map(json.loads, stdout.splitlines())
    span = first_record["spans"][0]
    assert first_record["text"][span["output_start"] : span["output_end"]] == span["spoken"] == "tvær"
    assert len(span["alternatives"]) == 2
    assert blank_record["spans"] == []


def test_multiline_ssml_keeps_its_markup():
    document = '<?xml version="1.0"?>\n<speak version="1.1">\nmeð {}\n<emphasis>börnum</emphasis>\n</speak>\n'
    assert run_cli("normalize", stdin=document.format(2)) == document.format("tveimur")


def test_ssml_flag_sets_the_markup():
    fragment = "<s>með {} börnum</s>\n"
    assert run_cli("normalize", "--ssml", stdin=fragment.format(2)) == fragment.format("tveimur")


def test_parallel_jobs_preserve_line_order(tmp_path):
    input_path = tmp_path / "in.txt"
    input_path.write_text("".join(f"Hún á {number} kindur.\n" for number in range(40_000)), "utf-8")
    assert run_cli("normalize", input_path, "--jobs", 2) == run_cli("normalize", input_path)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_line_is_flushed_and_closed_pipe_exits_silently(jobs):
    command = [*COMMAND, "normalize", "-j", jobs]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        process.stdin.write(b"3 epli\n")
        assert process.stdout.readline().decode() == "þrjú epli\n"
        process.stdout.close()
        process.stdin.write(b"4 epli\n")
        assert process.wait(TIMEOUT_SECONDS) == 0
        assert process.stderr.read() == b""


def test_line_without_sentence_end_is_streamed():
    with subprocess.Popen([*COMMAND, "normalize"], stdin=PIPE, stdout=PIPE) as process:
        os.write(process.stdin.fileno(), b"3 epli og " * 300)
        readable, _, _ = select.select([process.stdout], [], [], TIMEOUT_SECONDS)
        assert readable
        stdout, _ = process.communicate()
        assert stdout.decode() == "þrjú epli og " * 300 + "\n"


def test_long_line_output_equals_library_output(normalizer):
    line = "".join(f"Hún seldi {number} bækur í verslunarmiðstöðinni. " for number in range(15_000))
    assert run_cli("normalize", stdin=line) == normalizer.normalize(line) + "\n"


@pytest.mark.parametrize(
    "repeated", ["1 ", "1", ".", "-", " ", "1.", "1-", "1,", "a.", "a", "A", "A ", "kr. ", "(", "1/", "é"]
)
def test_long_repetition_terminates(normalizer, repeated):
    """Quadratic work would not finish on input of this length."""
    assert not any(map(str.isdigit, normalizer.normalize(f"2{repeated * 40_000}3")))


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["--domain", "music"], "general, news, sports"),
        (["--model", "nowhere"], "model.json"),
        (["--encoding", "runes"], "unknown encoding"),
        (["--lexicon", "missing.tsv"], "missing.tsv"),
    ],
)
def test_invalid_input_gives_one_line_error(arguments, expected_message):
    assert expected_message in run_cli_expecting_error("normalize", *arguments)
