"""Progress reporting on standard error."""

import sys
from collections.abc import Iterable

_TERMINAL_DELAY_SECONDS = 1.0
_TERMINAL_INTERVAL_SECONDS = 0.2
_LOG_INTERVAL_SECONDS = 15.0


def track_progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Wrap `items` in a progress bar, which updates rarely if standard error is not a terminal."""
    from tqdm import tqdm  # slow to import

    is_terminal = sys.stderr.isatty()
    return tqdm(
        items,
        desc=label,
        total=total,
        leave=False,
        mininterval=_TERMINAL_INTERVAL_SECONDS if is_terminal else _LOG_INTERVAL_SECONDS,
        delay=_TERMINAL_DELAY_SECONDS if is_terminal else _LOG_INTERVAL_SECONDS,
    )
