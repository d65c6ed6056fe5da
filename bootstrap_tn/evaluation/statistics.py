"""Confidence intervals for proportions, and a paired significance test."""

import math
from collections.abc import Iterable
from typing import NamedTuple

Z_SCORE = 1.96  # of a two-sided 95% interval
SIGNIFICANCE_LEVEL = 0.05


class Interval(NamedTuple):
    low: float
    high: float


def compute_wilson_interval(rate: float, sample_size: float) -> Interval:
    """Return the 95% Wilson score interval. `sample_size` may be an effective size, and so fractional."""
    if not sample_size:
        return Interval(0.0, 1.0)
    z_squared = Z_SCORE * Z_SCORE
    center = rate + z_squared / (2 * sample_size)
    margin = Z_SCORE * math.sqrt(
        rate * (1 - rate) / sample_size + z_squared / (4 * sample_size * sample_size)
    )
    scale = 1 + z_squared / sample_size
    return Interval(max(0.0, (center - margin) / scale), min(1.0, (center + margin) / scale))


class Proportion(NamedTuple):
    count: int  # type: ignore[assignment]  # hides `tuple.count`
    total: int

    @staticmethod
    def from_flags(flags: Iterable[bool]) -> Proportion:
        """Return the proportion of `flags` that are true."""
        flag_list = list(flags)
        return Proportion(sum(flag_list), len(flag_list))

    @staticmethod
    def pool(proportions: Iterable[Proportion]) -> Proportion:
        """Return the micro-average of `proportions`."""
        parts = list(proportions)
        return Proportion(sum(part.count for part in parts), sum(part.total for part in parts))

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def interval(self) -> Interval:
        return compute_wilson_interval(self.value, self.total)

    def format_without_interval(self) -> str:
        return f"{self.value:.1%} ({self.count}/{self.total})" if self.total else "-"

    def __str__(self) -> str:
        if not self.total:
            return "-"
        low, high = self.interval
        return f"{self.value:.2%} ({self.count}/{self.total}) [{low:.1%}-{high:.1%}]"


class PairedComparison(NamedTuple):
    """The discordant pairs of two systems that were evaluated on the same items."""

    fixed: int  # items on which only the second system is correct
    broken: int  # items on which only the first system is correct

    @staticmethod
    def from_pairs(pairs: Iterable[tuple[bool, bool]]) -> PairedComparison:
        """`pairs` has, for each item, whether the first and the second system are correct."""
        fixed_flags = [second for first, second in pairs if first != second]
        return PairedComparison(sum(fixed_flags), len(fixed_flags) - sum(fixed_flags))

    @property
    def p_value(self) -> float:
        """The p-value of McNemar's exact test, two-sided."""
        pair_count = self.fixed + self.broken
        tail_count = sum(math.comb(pair_count, k) for k in range(min(self.fixed, self.broken) + 1))
        return min(1.0, tail_count * 2 / (1 << pair_count))

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL

    @property
    def is_significantly_worse(self) -> bool:
        return self.broken > self.fixed and self.is_significant
