"""Inter-process locks on output paths."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bootstrap_tn.errors import InputError


@contextmanager
def lock_path(path: Path, busy_message: str | None = None) -> Iterator[None]:
    """Hold an exclusive lock on `path`, through the sibling file `.NAME.lock`.

    If the lock is held elsewhere, raise `InputError` with `busy_message`, or block if that is None.
    The operating system releases the lock of a killed process.
    """
    import filelock  # slow to import, and not needed for normalization

    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A soft lock is a marker file, which would outlive a killed process.
    lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), fallback_to_soft=False)
    try:
        lock.acquire(blocking=busy_message is None)
    except filelock.Timeout:
        raise InputError(f"{path}: {busy_message}") from None
    try:
        yield
    finally:
        lock.release()
