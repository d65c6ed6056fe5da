"""Help, exit statuses and failure handling, which all commands share."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from support.commands import COMMAND, run_cli, run_cli_expecting_error

from bootstrap_tn.cli.group import COMMANDS
from bootstrap_tn.version import __version__

TRAINING_MODULES = {"mlflow", "jax", "scipy", "pydantic", "rapidfuzz"}


@pytest.fixture(scope="module")
def overview():
    return run_cli("--help")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(overview, name):
    assert f"  bootstrap-tn {name} " in overview
    assert f"  bootstrap-tn {name} " in run_cli(name, "--help")


def test_short_flag_and_empty_command_line_print_help(overview):
    assert run_cli("-h") == run_cli() == overview
    assert "--n-best" in run_cli("normalize", "-h")


def test_version_option_prints_the_version():
    assert run_cli("--version") == f"{__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["speak"], "see `bootstrap-tn --help`"),
        (["normalize", "--loud"], "see `bootstrap-tn normalize --help`"),
        (["normalize", "--jobs", "0"], "--jobs"),
        (["normalize", "--output"], "--output"),
        (["compare", "shipped"], "--gold"),
        (["evaluate"], "GOLD"),
    ],
)
def test_usage_error_is_one_line_with_status_2(arguments, expected_message):
    (message,) = run_cli(*arguments, status=2).splitlines()
    assert expected_message in message


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_leaves_no_output_file(tmp_path, signal_number):
    with subprocess.Popen(
        [*COMMAND, "normalize", "-o", tmp_path / "out"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    ) as process:
        process.stdin.write(b"3 epli\n" * 50_000)  # exceeds the pipe's buffer, so the command has started
        process.send_signal(signal_number)
        assert process.wait(60) == 128 + signal_number
    assert not list(tmp_path.iterdir())


def test_full_disk_preserves_previous_output(tmp_path):
    output_path = tmp_path / "out"
    output_path.write_text("previous")
    process = subprocess.run(
        [*COMMAND, "normalize", "-o", output_path],
        input=b"3 epli\n" * 5000,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert process.returncode == 1
    assert process.stderr.count(b"\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["previous"]


def test_output_never_overwrites_an_input(tmp_path):
    text = "Þórður á 2 kýr.\n"
    input_path = tmp_path / "in.txt"
    input_path.write_text(text, "utf-8")
    (tmp_path / "link").symlink_to(input_path)
    assert "also an input" in run_cli_expecting_error("normalize", input_path, "-o", tmp_path / "link")
    assert "inside an input" in run_cli_expecting_error("seed", "--text", tmp_path, "-o", tmp_path)
    assert input_path.read_text("utf-8") == text


def run_python(program):
    return subprocess.run([sys.executable, "-c", program], input="", capture_output=True, text=True)


def test_missing_extra_is_named():
    program = (
        "import sys, bootstrap_tn.cli as cli; sys.modules['pydantic'] = None; cli.main(['bootstrap', 'x'])"
    )
    assert '".[train]"' in run_python(program).stderr


def test_help_needs_no_training_extra():
    process = run_python(
        f"import sys; sys.modules.update(dict.fromkeys({TRAINING_MODULES})); import bootstrap_tn.cli as cli\n"
        f"sys.exit(any(cli.main([name, '--help']) for name in {list(COMMANDS)}))"
    )
    assert process.returncode == 0, process.stderr


def test_normalize_imports_no_other_command_or_slow_module():
    process = run_python("import sys, bootstrap_tn.cli as cli; cli.main(['normalize']); print(*sys.modules)")
    imported_modules = set(process.stdout.split())
    command_modules = {f"bootstrap_tn.cli.{name.replace('-', '_')}" for name in COMMANDS}
    assert imported_modules & command_modules == {"bootstrap_tn.cli.normalize"}
    assert not imported_modules & (
        TRAINING_MODULES | {"filelock", "tabulate", "tqdm", "markdown_it", "hashlib"}
    )
