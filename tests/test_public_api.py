"""The functions at the top of the package, and what importing it loads."""

import subprocess
import sys

import pytest

import bootstrap_tn
from bootstrap_tn import InputError, normalize, version

LAZILY_IMPORTED_MODULES = {
    "chardet",
    "filelock",
    "jax",
    "markdown_it",
    "mlflow",
    "pydantic",
    "scipy",
    "sentencepiece",
    "tabulate",
    "tqdm",
}


def run_python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def test_normalize_uses_shipped_model():
    assert normalize("Hún kom með 2 börnum") == "Hún kom með tveimur börnum"


def test_normalize_rejects_unknown_domain():
    with pytest.raises(InputError, match="unknown domain 'music'"):
        normalize("2", domain="music")


def test_version_is_exported():
    assert bootstrap_tn.__version__ == version.__version__


def test_import_opens_no_data_file():
    code = (
        "import sys; paths = []\n"
        "sys.addaudithook(lambda event, arguments: event == 'open' and paths.append(str(arguments[0])))\n"
        "import bootstrap_tn.languages.icelandic.language\n"
        "print(*(path for path in paths if path.endswith(('.tsv', '.toml', '.bin', '.json'))))"
    )
    assert run_python(code).strip() == ""


def test_normalize_imports_no_optional_library():
    code = "import sys, bootstrap_tn; bootstrap_tn.normalize('2 börn'); print(*sys.modules)"
    modules = set(run_python(code).split())
    assert "kenlm" in modules
    assert not LAZILY_IMPORTED_MODULES & modules
