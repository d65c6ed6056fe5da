from collections import Counter

import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.training.counts import COUNT_SCALE, CountKey, FeatureCounts, read_counts, write_counts


def create_counts(counts_by_key):
    table = Counter({CountKey(*key): count * COUNT_SCALE for key, count in counts_by_key.items()})
    return FeatureCounts({"feature": table})


def test_capping_keeps_the_proportions_of_a_history():
    counts = create_counts({("", "a", "<x>"): 30, ("", "a", "<y>"): 10, ("", "b", "<x>"): 1})
    expected = create_counts({("", "a", "<x>"): 3, ("", "a", "<y>"): 1, ("", "b", "<x>"): 1})
    assert counts.cap_histories(4).tables == expected.tables


def test_pruning_backs_off_rare_pairs_and_drops_rare_words():
    counts = create_counts({("a", "b", "<x>"): 3, ("c", "b", "<x>"): 1, ("", "d", "<x>"): 2})
    expected = create_counts({("a", "b", "<x>"): 3, ("", "b", "<x>"): 1})
    assert counts.prune_histories(3).tables == expected.tables


def test_counts_survive_a_round_trip(tmp_path):
    counts = create_counts({("á", "b", "<x>|<y>"): 3, ("", "d", "<x>"): 2})
    write_counts(counts, tmp_path / "counts.tsv.gz")
    assert read_counts(tmp_path / "counts.tsv.gz").tables == counts.tables


def test_invalid_count_is_reported_with_its_line(tmp_path):
    write_counts(create_counts({("", "a", "<x>"): 1, ("", "b", "<x>"): -1}), tmp_path / "counts.tsv.gz")
    with pytest.raises(InputError, match="line 3: damaged"):
        read_counts(tmp_path / "counts.tsv.gz")
