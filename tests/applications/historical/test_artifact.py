import json
import shutil

import pytest

from bootstrap_tn import InputError
from bootstrap_tn.applications.historical.artifact import MANIFEST_FILE, read_manifest, write_manifest
from bootstrap_tn.resources import get_shipped_directory


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(get_shipped_directory("lm") / "historical", tmp_path / "model")


def test_manifest_round_trip_is_byte_identical(model_directory):
    expected = (model_directory / MANIFEST_FILE).read_bytes()
    write_manifest(model_directory, read_manifest(model_directory))
    assert (model_directory / MANIFEST_FILE).read_bytes() == expected


def test_newer_format_asks_for_an_upgrade(model_directory):
    (model_directory / MANIFEST_FILE).write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        read_manifest(model_directory)
