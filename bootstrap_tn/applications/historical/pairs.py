"""A historical word and its modern form."""

from typing import NamedTuple


class WordPair(NamedTuple):
    historical: str
    modern: str


def format_pair_token(historical: str, modern: str) -> str:
    """Return the pair as one token of the pair n-gram model."""
    return f"{historical}>{modern}".replace(" ", "_")
