"""Executors that map a function over shards, in this process or in a local process pool."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any, Protocol

# Filled on a cluster worker: each path that the client uploaded, and the path of the worker's copy.
WORKER_LOCAL_PATHS: dict[Path, Path] = {}

_PENDING_SHARDS_PER_WORKER = 2


class Executor:
    """Runs shards serially in this process. Subclasses distribute them."""

    worker_count = 1

    def map[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """Yield the results lazily, in the order of `shards`."""
        return map(function, shards)

    def upload_files(self, path: Path, files: Iterable[Path]) -> None:
        """Copy `files`, which are at or under `path`, to any workers that do not share this file system.

        Such a worker finds its copy of `path` in `WORKER_LOCAL_PATHS`.
        """


class _Future(Protocol):
    """The part that the futures of the standard library and of Dask have in common."""

    def result(self) -> Any: ...


class PoolExecutor(Executor):
    """Runs shards through `submit(function, shard)`, which returns a future."""

    def __init__(self, submit: Callable[..., _Future], worker_count: int) -> None:
        self._submit = submit
        self.worker_count = worker_count

    def wait_for_result(self, future: _Future) -> Any:
        return future.result()

    def map[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """The queue of pending shards is bounded, so memory use does not grow with the input."""
        pending: Queue[_Future | BaseException | None] = Queue(_PENDING_SHARDS_PER_WORKER * self.worker_count)

        def submit_shards() -> None:
            try:
                for shard in shards:
                    pending.put(self._submit(function, shard))
            except BaseException as error:
                pending.put(error)
            pending.put(None)

        # A separate thread submits, so that results are yielded while `shards` blocks on its input.
        Thread(target=submit_shards, daemon=True).start()
        while (item := pending.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield self.wait_for_result(item)


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _initialize_worker() -> None:
    """Leave SIGINT to the parent process, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()


@contextmanager
def start_local_executor(jobs: int) -> Iterator[Executor]:
    """Yield a pool of `jobs` processes, or the serial executor if `jobs` is 1."""
    if jobs <= 1:
        yield Executor()
        return
    from concurrent.futures import ProcessPoolExecutor

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # one core per worker
    # The default start method does not fork this process, which is unsafe once JAX has started threads.
    pool = ProcessPoolExecutor(jobs, initializer=_initialize_worker)
    try:
        yield PoolExecutor(pool.submit, jobs)
    except BaseException:
        pool.kill_workers()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
