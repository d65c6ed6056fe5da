"""Reads the files that list word pairs in running order."""

import unicodedata
from pathlib import Path

from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.errors import InputError
from bootstrap_tn.text.corpora import read_file_lines


def read_pairs(path: str | Path, encoding: str | None = None) -> list[WordPair]:
    """Read lower-cased pairs from two tab-separated columns, skipping blank lines and `# ` comments."""
    pairs = []
    for line_number, line in enumerate(read_file_lines(Path(path), encoding), 1):
        if not line.strip() or line.startswith("# "):
            continue
        columns = unicodedata.normalize("NFC", line).lower().rstrip().split("\t")
        forms = [column.strip() for column in columns]
        if len(forms) != 2 or not all(forms):
            raise InputError(
                f"{path}, line {line_number}: expected the historical form, a tab and the modern form"
            )
        pairs.append(WordPair(*forms))
    if not pairs:
        raise InputError(f"{path}: no pairs; give a historical form, a tab and the modern form on each line")
    return pairs
