"""An executor on a Dask cluster. It polls the cluster, so that a command never hangs on a dead one."""

import logging
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import distributed

from bootstrap_tn.errors import InputError, print_warning
from bootstrap_tn.parallel.executors import WORKER_LOCAL_PATHS, PoolExecutor

TIMEOUT_SECONDS = 20  # for a scheduler's response, and for a worker to connect
_CONNECT_TIMEOUT_SECONDS = 10
_CLOSE_TIMEOUT_SECONDS = 2
_WORKER_POLL_SECONDS = 0.5
_RESULT_POLL_SECONDS = 2
_MIN_WORKER_COUNT = 2  # more workers may connect later
_CONNECTION_ERRORS = (OSError, CancelledError, distributed.client.ClosedClientError)


class _FileUploadPlugin(distributed.WorkerPlugin):
    """Writes a copy of the client's files on each worker, including those that connect later."""

    def __init__(self, path: Path, files: Iterable[Path]) -> None:
        self._client_path = path
        self._contents = {file.relative_to(path.parent): file.read_bytes() for file in files}

    def setup(self, worker: distributed.Worker) -> None:
        self._directory = tempfile.TemporaryDirectory(dir=worker.local_directory)
        for relative_path, content in self._contents.items():
            local_path = Path(self._directory.name, relative_path)
            local_path.parent.mkdir(parents=True, exist_ok=True)
            local_path.write_bytes(content)
        WORKER_LOCAL_PATHS[self._client_path] = Path(self._directory.name, self._client_path.name)

    def teardown(self, worker: distributed.Worker) -> None:
        self._directory.cleanup()


class ClusterExecutor(PoolExecutor):
    """Submits shards through the Dask `client` that is connected to `address`."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._plugin_names: list[str] = []
        worker_count = max(_MIN_WORKER_COUNT, self._wait_for_workers())
        super().__init__(partial(client.submit, pure=False), worker_count)

    def _count_worker_threads(self) -> int:
        return sum(self._client.nthreads(callback_timeout=TIMEOUT_SECONDS).values())

    def _wait_for_workers(self) -> int:
        """Return the number of worker threads, as soon as there is at least one."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        has_warned = False
        while not (thread_count := self._count_worker_threads()):
            if time.monotonic() > deadline:
                raise InputError(
                    f"--scheduler {self._address}: no worker connected within {TIMEOUT_SECONDS} s; "
                    f"start one with `dask worker {self._address}`"
                )
            if not has_warned:
                print_warning(f"--scheduler {self._address}: waiting up to {TIMEOUT_SECONDS} s for a worker")
                has_warned = True
            time.sleep(_WORKER_POLL_SECONDS)
        return thread_count

    def wait_for_result(self, future: Any) -> Any:
        while not future.done():
            try:
                future.exception(timeout=_RESULT_POLL_SECONDS)
            except TimeoutError:
                self._wait_for_workers()
        if future.cancelled():
            raise CancelledError
        if isinstance(future.exception(), distributed.KilledWorker):
            raise InputError(
                f"--scheduler {self._address}: several workers died on one task; increase their memory limit"
            )
        return future.result()

    def upload_files(self, path: Path, files: Iterable[Path]) -> None:
        plugin_name = f"{self._client.id}-{len(self._plugin_names)}"
        self._plugin_names.append(plugin_name)
        self._client.register_plugin(_FileUploadPlugin(path, files), name=plugin_name)

    def remove_uploaded_files(self) -> None:
        for plugin_name in self._plugin_names:
            self._client.unregister_worker_plugin(plugin_name)


def _create_client(address: str) -> Any:
    for logger_name in ("distributed", "tornado", "asyncio"):
        logging.getLogger(logger_name).setLevel(logging.CRITICAL)
    client_class: Any = distributed.Client  # its constructor has no annotations
    try:
        return client_class(address, timeout=_CONNECT_TIMEOUT_SECONDS)
    except OSError, ValueError:
        raise InputError(f"--scheduler {address}: no Dask scheduler responds; check the address") from None


@contextmanager
def connect_cluster(address: str) -> Iterator[ClusterExecutor]:
    """Yield an executor for the Dask scheduler at `address`. A lost connection raises `InputError`."""
    client = _create_client(address)
    executor: ClusterExecutor | None = None
    is_connected = True
    try:
        executor = ClusterExecutor(client, address)
        yield executor
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | TimeoutError):
            raise
        is_connected = False
        raise InputError(
            f"--scheduler {address}: the Dask scheduler stopped responding; restart it, and run again"
        ) from None
    finally:
        with suppress(*_CONNECTION_ERRORS):
            if executor is not None and is_connected:
                executor.remove_uploaded_files()
            client.close(timeout=_CLOSE_TIMEOUT_SECONDS)
