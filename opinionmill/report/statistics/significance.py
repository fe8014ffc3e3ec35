"""How far a count can be trusted: intervals, and tests that allow for the many comparisons a report makes."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import betainc

FEW_REVIEWS = 30  # a share of fewer reviews than this is flagged, and never called a finding
FEW_MENTIONS = 5  # nor is a share that counts fewer than this
ERROR_RATE = 0.05
_Z = 1.959964
_MOST_NARROWING = 3  # past this, what is rare is the reviews that do not say it, and the tail is theirs


@dataclass(frozen=True, slots=True)
class Share:
    """`count` of `total` reviews."""

    count: int
    total: int

    @property
    def rate(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def small(self) -> bool:
        return self.total < FEW_REVIEWS

    @property
    def thin(self) -> bool:
        """Whether either number is too small to build on."""
        return self.small or self.count < FEW_MENTIONS

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        if not self.total:
            return 0.0, 1.0
        centre = self.count + _Z**2 / 2
        reach = _Z * sqrt(self.count * (1 - self.rate) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def p_values(
    observed: np.ndarray, expected: np.ndarray, variance: np.ndarray, total: np.ndarray
) -> np.ndarray:
    """Two-sided: of `total` mentions, `observed` fell in a group of reviews where `expected` were due.

    The tails are a binomial's, which hold for small counts too, narrowed to the count's own `variance`.
    """
    due = np.clip(expected / np.maximum(total, 1), 0, 1)
    weight = np.clip(total * due * (1 - due) / np.maximum(variance, 1e-9), 1, _MOST_NARROWING)
    here, rest = observed * weight, (total - observed) * weight
    above = np.where(here > 0, betainc(np.maximum(here, 1), rest + weight, due), 1)
    below = np.where(rest > 0, betainc(np.maximum(rest, 1), here + weight, 1 - due), 1)
    return np.minimum(1, 2 * np.minimum(above, below))


def discoveries(p: np.ndarray) -> np.ndarray:
    """Which tests pass Benjamini and Hochberg's procedure."""
    ordered = np.sort(p, axis=None)
    passing = ordered[ordered <= ERROR_RATE * np.arange(1, p.size + 1) / max(p.size, 1)]
    return p <= passing.max(initial=-1)
