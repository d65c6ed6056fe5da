"""Aligns the two forms of a pair to give the character tagger's labels."""

from rapidfuzz.distance import Levenshtein

from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.applications.historical.tagger import COPY


def compute_labels(pair: WordPair) -> list[str]:
    """Return a label for the word start and one for each historical character.

    An inserted character is appended to the label on its left.
    """
    labels = [""] + [COPY] * len(pair.historical)
    for edit in Levenshtein.editops(pair.historical, pair.modern):
        match edit.tag:
            case "insert":
                labels[edit.src_pos] += pair.modern[edit.dest_pos]
            case "replace":
                labels[edit.src_pos + 1] = pair.modern[edit.dest_pos]
            case "delete":
                labels[edit.src_pos + 1] = ""
    return labels
