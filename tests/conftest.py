import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.commands import ROOT_DIRECTORY
from support.grammars import GrammarCopy

import bootstrap_tn

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def normalizer():
    return bootstrap_tn.Normalizer()


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keep commands away from the user's cache directory and MLflow store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path_factory.mktemp('store')}/mlflow.db")
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("MLFLOW_MODEL_CATALOG_URI", "")
        patch.setenv("PYTHONPATH", str(Path(bootstrap_tn.__file__).parents[1]), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def shared_directory():
    directory = ROOT_DIRECTORY.parent / "shared"
    if not (directory / "gold").is_dir():
        pytest.skip("needs the gold sets and the scorer in ../shared")
    return directory


@pytest.fixture
def grammar_copy(tmp_path):
    return GrammarCopy(tmp_path)
