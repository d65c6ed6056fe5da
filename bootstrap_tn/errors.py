"""How invalid input is reported."""

import sys


class InputError(ValueError):
    """Invalid user input. The message is one line with the location, the problem and the remedy."""


def print_warning(message: str) -> None:
    print(f"bootstrap-tn: {message}", file=sys.stderr)
