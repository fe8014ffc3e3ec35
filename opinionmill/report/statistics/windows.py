"""Testing whether a theme is said more or less often inside a window of periods than outside it."""

from dataclasses import dataclass

import numpy as np

from opinionmill.report.statistics.incidence import Strata, sum_by
from opinionmill.report.statistics.significance import FEW_MENTIONS, p_values

_LEAST_RATIO = 1.3


@dataclass(frozen=True, slots=True)
class WindowTests:
    """Each array has a row for each window and a column for each theme."""

    found: np.ndarray  # reviews inside the window that say it
    p: np.ndarray
    directions: np.ndarray  # 1 or -1 where the share inside is enough above or below the rest to matter

    def of(self, column: int) -> WindowTests:
        """One theme's figures, for each window."""
        return WindowTests(self.found[:, column], self.p[:, column], self.directions[:, column])


def compare_windows(windows: np.ndarray, strata: Strata) -> WindowTests:
    """`windows[window, period]` is 1 inside.

    A window's expected count comes from its own mix of products, so a product's arrival is not a change.
    """
    count, kinds = windows.shape[1], strata.products.max() + 1
    mix = np.zeros((count, kinds))
    mix[strata.periods, strata.products] = strata.sizes
    sizes, held = np.maximum(mix.sum(axis=0), 1), windows @ mix
    inside = held.sum(axis=1, keepdims=True)
    rates = sum_by(strata.products, kinds, strata.said) / sizes[:, None]
    totals, expected = strata.said.sum(axis=0), held @ rates
    found = windows @ sum_by(strata.periods, count, strata.said).astype(int)
    variance = (held * (1 - held / sizes)) @ (rates * (1 - rates))
    rate, rest = found / np.maximum(inside, 1), (totals - found) / np.maximum(mix.sum() - inside, 1)
    rose = (found > expected) & (rate >= rest * _LEAST_RATIO) & (found >= FEW_MENTIONS)
    fell = (found < expected) & (rate * _LEAST_RATIO <= rest)
    return WindowTests(found, p_values(found, expected, variance, totals), rose.astype(int) - fell)
