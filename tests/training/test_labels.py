from bootstrap_tn.training.counts import COUNT_SCALE, CountKey
from bootstrap_tn.training.hyperparameters import CountingConfig
from bootstrap_tn.training.labels import (
    LabelCounts,
    merge_label_counts,
    read_label_counts,
    write_label_counts,
)

FREQUENT_KEY = CountKey("", "common", "<y>")


def generate_shard_counts(shard_count):
    for shard_index in range(shard_count):
        counts = LabelCounts()
        table = counts.training.get_table("feature")
        table.update({CountKey("", f"rare{shard_index}.{i}", "<x>"): COUNT_SCALE for i in range(100)})
        table[FREQUENT_KEY] = COUNT_SCALE // 2
        yield counts


def test_merged_counts_are_bounded_and_keep_frequent_histories(tmp_path):
    merged = merge_label_counts(generate_shard_counts(50), max_entries=800)
    write_label_counts(merged, tmp_path, CountingConfig())
    counts = read_label_counts(tmp_path).training
    assert len(counts) <= 800
    assert counts.get_table("feature")[FREQUENT_KEY] == 50 * COUNT_SCALE
