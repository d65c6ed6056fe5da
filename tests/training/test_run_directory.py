import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.training.run_directory import open_run_directory


@pytest.fixture
def run_path(tmp_path):
    with open_run_directory(tmp_path / "run", {"code": "a"}) as run_directory:
        run_directory.run_id = "first"
        run_directory.write_record()
    (run_directory.path / "round-0").mkdir()
    (run_directory.path / ".round-1.123.partial").mkdir()
    return run_directory.path


def test_run_with_equal_fingerprints_is_resumed_without_its_temporary_files(run_path):
    with open_run_directory(run_path, {"code": "a"}) as run_directory:
        assert run_directory.run_id == "first"
    assert {path.name for path in run_path.iterdir()} == {"run.json", "round-0"}


def test_run_with_other_fingerprints_is_renamed(run_path, capsys):
    with open_run_directory(run_path, {"code": "b"}) as run_directory:
        assert run_directory.run_id is None
    assert "code changed" in capsys.readouterr().err
    assert (run_path.with_name("run.1") / "round-0").exists()
    assert not (run_path / "round-0").exists()


def test_directory_that_is_not_a_run_is_rejected(run_path):
    (run_path / "run.json").unlink()
    with pytest.raises(InputError, match="give another --output"), open_run_directory(run_path, {}):
        pass
