"""Background threads for training several networks at once. One small network uses only one core."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Event

_cancellation_event: ContextVar[Event | None] = ContextVar("cancellation_event", default=None)


def raise_if_cancelled() -> None:
    """Raise `CancelledError` in a background task whose `start_background_tasks` block has exited.

    A thread cannot be interrupted, so a long task must call this regularly.
    """
    event = _cancellation_event.get()
    if event is not None and event.is_set():
        raise CancelledError


class BackgroundTasks:
    """Runs tasks on `thread_pool`, or lazily in the caller's thread if that is None."""

    def __init__(self, thread_pool: ThreadPoolExecutor | None) -> None:
        self._thread_pool = thread_pool

    @property
    def is_concurrent(self) -> bool:
        return self._thread_pool is not None

    def submit[Result](self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Return a function that waits for the result of `work`, which runs at most once."""
        if self._thread_pool is None:
            return cache(work)
        return self._thread_pool.submit(work).result


@contextmanager
def start_background_tasks(jobs: int) -> Iterator[BackgroundTasks]:
    """Use up to `jobs` threads, at most one per core. Unfinished tasks are cancelled on exit."""
    cancellation_event = Event()
    thread_count = min(jobs, os.process_cpu_count() or 1)
    thread_pool = ThreadPoolExecutor(
        thread_count, initializer=_cancellation_event.set, initargs=(cancellation_event,)
    )
    try:
        yield BackgroundTasks(thread_pool if thread_count > 1 else None)
    finally:
        cancellation_event.set()
        thread_pool.shutdown(cancel_futures=True)
