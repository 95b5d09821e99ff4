"""Confidence intervals for a share, and for a paired difference on the same questions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_RESAMPLES = 2000


def wilson(right: float, count: int, z: float = 1.96) -> tuple[float, float]:
    if not count:
        return 0.0, 1.0
    centre = (right + z * z / 2) / (count + z * z)
    reach = z * math.sqrt(max(right * (count - right), 0) / count + z * z / 4) / (count + z * z)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


@dataclass(frozen=True)
class Comparison:
    """The difference between two sets of scores on the same questions, with its 95% interval.

    `p` is the two-sided sign test's, which is McNemar's exact test if scores are 0 or 1.
    """

    pairs: int
    repairs: int
    regressions: int
    gain: float
    interval: tuple[float, float]
    p: float

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.gain:+.3f}, 95% interval {low:+.3f} to {high:+.3f}; "
            f"{self.repairs} better and {self.regressions} worse of {self.pairs}"
        )


def compare(before: Sequence[float], after: Sequence[float], sources: Sequence[str]) -> Comparison:
    """Compare paired scores. It resamples whole sources, as questions on one video go together."""
    gains = [new - old for old, new in zip(before, after, strict=True)]
    groups = defaultdict(list)
    for source, gain in zip(sources, gains, strict=True):
        groups[source].append(gain)
    totals = np.array([(sum(group), len(group)) for group in groups.values()])
    low, high = -1.0, 1.0
    if len(groups) > 1:
        chance = np.random.default_rng(0)
        sums = np.array([chance.choice(totals, len(totals)).sum(axis=0) for _ in range(_RESAMPLES)])
        low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975]).tolist()
    repairs, regressions = sum(g > 0 for g in gains), sum(g < 0 for g in gains)
    changed = repairs + regressions
    tail = sum(math.comb(changed, k) for k in range(min(repairs, regressions) + 1)) / 2**changed
    mean = sum(gains) / (len(gains) or 1)
    return Comparison(len(gains), repairs, regressions, mean, (low, high), min(2 * tail, 1.0))
