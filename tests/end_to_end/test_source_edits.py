"""A run survives edits to comments in the code and the grammar, but not edits that could change a model."""

import shutil
from pathlib import Path

import pytest
from support.commands import SAMPLES_DIRECTORY, run_cli

import bootstrap_tn
from bootstrap_tn.resources import get_shipped_directory

EXPERIMENT = f"""
extends = "shipped"
teach.readings = false
domains.coast.corpus = "{SAMPLES_DIRECTORY}/corpora/weather"
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the code and the grammars, from which the command runs."""
    directory = tmp_path / "checkout"
    ignore = shutil.ignore_patterns("__pycache__", "grammars", "lm")
    shutil.copytree(Path(bootstrap_tn.__file__).parent, directory / "bootstrap_tn", ignore=ignore)
    shutil.copytree(get_shipped_directory("grammars"), directory / "grammars")
    (directory / "lm").symlink_to(get_shipped_directory("lm"))
    # An installed wheel's compiled modules load a shared library that is beside the package.
    for library in Path(bootstrap_tn.__file__).parents[1].glob("bootstrap_tn__mypyc*"):
        (directory / library.name).symlink_to(library)
    monkeypatch.setenv("PYTHONPATH", str(directory))
    return directory


def append_line(path, line):
    path.write_text(path.read_text("utf-8") + line + "\n", "utf-8")


def run_experiment(directory, round_count):
    """Return the modification time of each model and cached artifact of the run."""
    (directory / "edited.toml").write_text(f"rounds = {round_count}\n{EXPERIMENT}", "utf-8")
    run_cli("bootstrap", "edited.toml", cwd=directory)
    paths = [*directory.glob("runs/edited/materials/*"), *directory.glob("runs/edited/round-*")]
    return {path.name: path.stat().st_mtime_ns for path in paths}


def test_only_edits_to_code_and_tables_discard_a_run(tmp_path, checkout):
    module_path = checkout / "bootstrap_tn/training/phases.py"
    table_path = checkout / "grammars/icelandic/units.tsv"
    modification_times = run_experiment(tmp_path, 1)
    assert any(name.startswith("window-") for name in modification_times)

    append_line(module_path, '\n# A comment.\n"""A docstring."""')
    append_line(checkout / "bootstrap_tn/tracking/figures.py", "UNRELATED_CONSTANT = 1")
    append_line(checkout / "grammars/icelandic/language.toml", "# A comment.")
    append_line(checkout / "grammars/icelandic/regression.gold", "# A comment.")
    append_line(table_path, "# A comment.")
    assert run_experiment(tmp_path, 1) == modification_times
    assert not (tmp_path / "runs/edited.1").exists()

    append_line(module_path, "NEW_CONSTANT = 1")
    names_after_code_edit = run_experiment(tmp_path, 0).keys()
    assert names_after_code_edit & modification_times.keys() == {"round-0"}
    assert (tmp_path / "runs/edited.1").exists()

    append_line(table_path, "xyz\t{króna}\tmoney")
    assert run_experiment(tmp_path, 0).keys() & names_after_code_edit == {"round-0"}
    assert (tmp_path / "runs/edited.2").exists()
