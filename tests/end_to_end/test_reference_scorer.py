"""Checks the alignment and its totals against an independent scorer."""

import re
import shlex
import subprocess
import sys

from support.commands import COMMAND

from bootstrap_tn.evaluation.gold import read_gold
from bootstrap_tn.evaluation.results import compute_error_rate, evaluate_normalizer

REGRESSION_SETS = ("reported", "failing")


def test_totals_equal_reference_scorer(shared_directory, normalizer):
    # Blank lines keep a sentence that starts in lower case from continuing the previous one.
    pipeline = f"sed G | {shlex.join([*COMMAND, 'normalize', '--domain', '{domain}'])} | sed 'n;d'"
    scorer_path = shared_directory / "tools" / "score.py"
    for path in sorted(shared_directory.glob("gold/*.gold")):
        if path.stem in REGRESSION_SETS:
            continue
        reference = subprocess.check_output([sys.executable, scorer_path, path, "--run", pipeline], text=True)
        results = evaluate_normalizer(normalizer, read_gold([path]))
        error_rates = [
            compute_error_rate(results.span_results, category)
            for category in ("numbers", "inflected", "other")
        ]
        counts = [f"{rate.count}/{rate.total}" for rate in error_rates if rate.total]
        assert re.findall(r"\((\d+/\d+)\)", reference) == counts
        assert reference.endswith(f"words changed {results.changed_words[path.stem].count}\n")
