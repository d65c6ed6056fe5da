"""Compiles the hot modules with mypyc. If that fails, the wheel runs the same source uncompiled."""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from shutil import copytree
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PACKAGE = "bootstrap_tn"
_OUTPUT_DIRECTORY = "extensions"
_SETUP_SCRIPT = f"""
import sys
from mypyc.build import mypycify
from setuptools import setup

options = ["--ignore-missing-imports", "--follow-imports=silent", "--no-site-packages"]
extensions = mypycify([*options, *sys.argv[1:]], opt_level="2", debug_level="0", group_name="{_PACKAGE}")
for extension in extensions:  # fused multiply-add would round differently from the interpreter
    extension.extra_compile_args.append("-ffp-contract=off")
setup(packages=[], ext_modules=extensions, script_args=["build_ext", "--build-lib", "{_OUTPUT_DIRECTORY}"])
"""


class MypycBuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._temporary_directory = tempfile.TemporaryDirectory()
        if version == "editable":  # compiled modules would shadow every edit
            return
        build_directory = Path(self._temporary_directory.name)
        copytree(Path(self.root, _PACKAGE), build_directory / _PACKAGE)
        module_paths = [f"{_PACKAGE}/{name.replace('.', '/')}.py" for name in self.config["modules"]]
        command = [sys.executable, "-c", _SETUP_SCRIPT, *module_paths]
        process = subprocess.run(command, cwd=build_directory, capture_output=True, text=True)
        if process.returncode:
            self.app.display_warning(
                f"{process.stdout}{process.stderr}\nNot compiled: {_PACKAGE} will work, but slower."
            )
            return
        output_directory = build_directory / _OUTPUT_DIRECTORY
        for path in output_directory.rglob(f"*{sysconfig.get_config_var('EXT_SUFFIX')}"):
            build_data["force_include"][str(path)] = str(path.relative_to(output_directory))
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._temporary_directory.cleanup()
