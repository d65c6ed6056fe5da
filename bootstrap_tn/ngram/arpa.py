"""The ARPA format: written from an `NgramModel`, and loaded and queried through KenLM."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

import kenlm
import numpy as np

from bootstrap_tn.ngram.witten_bell import FloatArray, NgramModel, OrderTable

_LOG_ZERO: Final = -99.0  # the ARPA convention for log10(0)
_LOG_DECIMALS: Final = 6
_ROWS_PER_BLOCK: Final = 200_000  # bounds the memory used for formatting
_State: Final = kenlm.State


def load_arpa(path: Path) -> kenlm.Model:
    """Load `path` without KenLM's progress bar and hints. An invalid file raises `OSError`."""
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def score_symbols(
    model: kenlm.Model, history: tuple[str, ...], symbols: Sequence[str]
) -> tuple[list[float], int]:
    """Return log10 P(symbol | history) for each of `symbols`, and the matched history length.

    The matched length is that of the longest suffix of `history` that is an n-gram of `model`.
    """
    state = _State()
    next_state = _State()
    matched_length = 0
    model.NullContextWrite(state)
    for word in history:
        matched_length = model.BaseFullScore(state, word, next_state).ngram_length
        state, next_state = next_state, state
    score = model.BaseScore
    return [score(state, symbol, next_state) for symbol in symbols], matched_length


def _compute_log10(values: FloatArray) -> FloatArray:
    return np.log10(np.maximum(values, 10**_LOG_ZERO)).round(_LOG_DECIMALS).astype(float)


def _format_entries(table: OrderTable, vocabulary: Sequence[str]) -> Iterator[str]:
    words = np.array(vocabulary, dtype=object)
    for start in range(0, len(table.keys), _ROWS_PER_BLOCK):
        block = slice(start, start + _ROWS_PER_BLOCK)
        # KenLM rejects a positive log probability, which rounding can produce.
        log_probabilities = np.minimum(_compute_log10(table.probabilities[block]), 0).tolist()
        log_backoffs = _compute_log10(table.backoff_weights[block]).tolist()
        ngrams = words[table.ngrams[block]].tolist()
        for log_probability, ngram, log_backoff in zip(log_probabilities, ngrams, log_backoffs):
            entry = f"{log_probability:.5g}\t{' '.join(ngram)}"
            yield f"{entry}\t{log_backoff:.5g}\n" if log_backoff else f"{entry}\n"


def write_arpa(model: NgramModel, path: Path) -> None:
    """Write `model` to `path`, creating the parent directories."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write("\\data\\\n")
        for order, table in enumerate(model.orders, 1):
            stream.write(f"ngram {order}={len(table.keys)}\n")
        for order, table in enumerate(model.orders, 1):
            stream.write(f"\n\\{order}-grams:\n")
            stream.writelines(_format_entries(table, model.vocabulary))
        stream.write("\n\\end\\\n")
