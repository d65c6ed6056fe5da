import pytest

from bootstrap_tn.storage.cache import ArtifactCache


def write_artifact(directory):
    (directory / "data.txt").write_text("complete")


def fail_to_build(directory):
    (directory / "data.txt").write_text("incomplete")
    raise RuntimeError("build failed")


def test_artifact_with_equal_inputs_is_not_rebuilt(tmp_path):
    directory = ArtifactCache(tmp_path, "code").get_or_build("stage", {"size": 1}, write_artifact)
    assert ArtifactCache(tmp_path, "code").get_or_build("stage", {"size": 1}, fail_to_build) == directory


def test_key_depends_on_name_inputs_and_code(tmp_path):
    keys = [("code", "stage", 1), ("code", "stage", 2), ("code", "other", 1), ("new code", "stage", 1)]
    directories = {
        ArtifactCache(tmp_path, code).get_or_build(name, {"size": size}, write_artifact)
        for code, name, size in keys
    }
    assert len(directories) == len(keys)


def test_failed_build_leaves_no_artifact(tmp_path):
    cache = ArtifactCache(tmp_path, "code")
    with pytest.raises(RuntimeError):
        cache.get_or_build("stage", {}, fail_to_build)
    assert not any(tmp_path.iterdir())
    assert (cache.get_or_build("stage", {}, write_artifact) / "data.txt").read_text() == "complete"
