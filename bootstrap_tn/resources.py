"""Locates the shipped grammars, models and samples."""

from pathlib import Path


def get_shipped_directory(name: str) -> Path:
    """Return a data directory, which is inside the package in a wheel and beside it in a checkout."""
    package_directory = Path(__file__).parent
    if (package_directory / name).is_dir():
        return package_directory / name
    return package_directory.parent / name
