"""The examples in the manual run as they are printed."""

import os
import re
import subprocess
import sys

import pytest
from support.commands import ROOT_DIRECTORY

# `experiments` comes first, since it trains the model that `normalizing` serves.
PAGES = ["experiments", "normalizing", "domains", "recognition", "historical", "languages"]


@pytest.fixture(scope="module")
def working_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("docs")
    for name in ("experiments", "grammars"):
        (directory / name).symlink_to(ROOT_DIRECTORY / name)
    return directory


@pytest.mark.parametrize("page", PAGES)
def test_code_blocks_run(working_directory, page):
    markdown = (ROOT_DIRECTORY / "docs" / f"{page}.md").read_text("utf-8")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", markdown, re.DOTALL)
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    assert blocks
    for language, code in blocks:
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        process = subprocess.run(
            command, cwd=working_directory, env=environment, input=b"\n\n", capture_output=True, timeout=600
        )
        assert process.returncode == 0, f"{code}\n{process.stderr.decode()}"
