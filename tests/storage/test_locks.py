import subprocess
import sys

import pytest
from support.processes import run_in_background

from bootstrap_tn.errors import InputError
from bootstrap_tn.storage.locks import lock_path

LOCK_HOLDER_SCRIPT = """
import pathlib, sys
from bootstrap_tn.storage.locks import lock_path

with lock_path(pathlib.Path(sys.argv[1])):
    print("locked", flush=True)
    sys.stdin.read()
"""


def test_lock_is_exclusive_until_its_holder_is_killed(tmp_path):
    path = tmp_path / "run"
    command = [sys.executable, "-c", LOCK_HOLDER_SCRIPT, path]
    with run_in_background(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"locked\n"
        assert (tmp_path / ".run.lock").exists()
        with pytest.raises(InputError, match="run: in use"), lock_path(path, "in use"):
            pass
        holder.kill()
        holder.communicate()
    with lock_path(path, "in use"):
        pass
