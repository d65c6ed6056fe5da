"""Word accuracy and character error rate of a historical model."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from bootstrap_tn.applications.historical.pairs import WordPair
from bootstrap_tn.applications.historical.reranker import Reranker

_SUBSETS = ("all", "seen", "unseen")  # by whether the training pairs contain the historical form
METRIC_NAMES = tuple(
    f"{metric}/{subset}" for metric in ("word_accuracy", "character_error") for subset in _SUBSETS
)


def evaluate_reranker(reranker: Reranker, pairs: Sequence[WordPair]) -> dict[str, float]:
    """Return the `METRIC_NAMES` on the running text `pairs`, omitting those of an empty subset."""
    rankings = reranker.rank_spellings([pair.historical for pair in pairs])
    distances: dict[str, list[int]] = {subset: [] for subset in _SUBSETS}
    character_counts = dict.fromkeys(_SUBSETS, 0)
    for pair, (best, *_) in zip(pairs, rankings, strict=True):
        for subset in ("all", "seen" if pair.historical in reranker.generator.pair_counts else "unseen"):
            distances[subset].append(Levenshtein.distance(pair.modern, best.spelling))
            character_counts[subset] += len(pair.modern)

    metrics = {}
    for subset, subset_distances in distances.items():
        if subset_distances:
            metrics[f"word_accuracy/{subset}"] = subset_distances.count(0) / len(subset_distances)
            metrics[f"character_error/{subset}"] = sum(subset_distances) / character_counts[subset]
    return metrics
