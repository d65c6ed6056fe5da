"""Hypothesis strategies that several test modules share."""

from hypothesis import strategies as st

# Number grammars tend to fail on round numbers and on zeros in the middle.
_DIGIT_GROUPS = st.sampled_from([0, 1, 2, 11, 20, 21, 100, 101, 120]) | st.integers(0, 999)
INTEGERS = st.lists(_DIGIT_GROUPS, min_size=1, max_size=5).map(
    lambda groups: int("".join(f"{group:03}" for group in groups))
)
