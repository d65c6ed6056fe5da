"""Commands on a Dask cluster: model upload, and errors when the cluster does not respond."""

import shutil
import subprocess
import sys
from subprocess import PIPE

from support.commands import COMMAND, run_cli, run_cli_expecting_error
from support.processes import LOOPBACK, get_free_port, run_in_background, start_scheduler, start_worker

from bootstrap_tn.model.location import get_shipped_model_directory

# A worker imports the cluster module when it receives the upload plugin.
WAIT_FOR_UPLOAD_SCRIPT = """
import sys, time, distributed

client = distributed.Client(sys.argv[1])
while not any(client.run(lambda: "bootstrap_tn.parallel.cluster" in sys.modules).values()):
    time.sleep(0.1)
"""


def test_missing_workers_and_missing_scheduler_are_reported(tmp_path):
    port = get_free_port()
    arguments = ["normalize", "--scheduler", f"tcp://{LOOPBACK}:{port}"]
    with start_scheduler(port, tmp_path):
        assert "no worker connected" in run_cli(*arguments, stdin="2", status=1)
    assert "no Dask scheduler" in run_cli_expecting_error(*arguments)


def test_worker_uses_uploaded_model_and_scheduler_loss_ends_command(tmp_path):
    port = get_free_port()
    address = f"tcp://{LOOPBACK}:{port}"
    model_directory = shutil.copytree(get_shipped_model_directory(), tmp_path / "model")
    command = [*COMMAND, "normalize", "--model", model_directory, "--scheduler", address]
    with (
        start_scheduler(port, tmp_path) as scheduler,
        start_worker(port, tmp_path),
        run_in_background(*command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as client,
    ):
        subprocess.run([sys.executable, "-c", WAIT_FOR_UPLOAD_SCRIPT, address], check=True, timeout=120)
        shutil.rmtree(model_directory)
        client.stdin.write(b"3 epli\n")
        assert client.stdout.readline().decode() == "þrjú epli\n"

        scheduler.kill()
        client.stdin.write(b"4 epli\n")
        assert client.wait(120) == 1
        assert b"stopped responding" in client.stderr.read()
