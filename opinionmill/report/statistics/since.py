"""The reviews from a date on, against those before it."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from opinionmill.report.statistics.incidence import Incidence, sum_by
from opinionmill.report.statistics.significance import FEW_MENTIONS, Share, discoveries
from opinionmill.report.statistics.windows import compare_windows
from opinionmill.report.themes import SIDES


@dataclass(frozen=True, slots=True)
class Shift:
    """`direction` is 1 or -1 where the recent share is clearly above or below the earlier one."""

    theme: str
    side: str
    recent: Share
    earlier: Share
    direction: int

    @property
    def excess(self) -> float:
        """The recent reviews beyond what the earlier rate would give."""
        return self.recent.count - self.earlier.rate * self.recent.total


@dataclass(frozen=True, slots=True)
class Since:
    day: date
    recent: int  # reviews
    earlier: int
    shifts: list[Shift]  # clear rises, then clear falls, then the rest; each by its excess

    @property
    def eve(self) -> date:
        """The last of the earlier days."""
        return max(self.day, date.min + timedelta(1)) - timedelta(1)


def compare_since(incidence: Incidence, day: date) -> Since:
    strata = incidence.by_period(2, lambda days: (days >= np.datetime64(day)).astype(int))
    earlier, recent = np.bincount(strata.periods, strata.sizes, 2).astype(int).tolist()
    before, found = sum_by(strata.periods, 2, strata.said).astype(int)
    totals = before + found
    directions = np.zeros(len(totals), int)
    if recent and earlier:
        tests = compare_windows(np.array([[0, 1]]), strata)
        tested = totals >= FEW_MENTIONS
        directions[tested] = tests.directions[0, tested] * discoveries(tests.p[0, tested])
    columns = [(theme, side) for side in SIDES for theme in incidence.themes]
    shifts = [
        Shift(theme, side, Share(here, recent), Share(total - here, earlier), direction)
        for (theme, side), here, total, direction in zip(
            columns, found.tolist(), totals.tolist(), directions.tolist(), strict=True
        )
    ]
    shifts.sort(key=lambda shift: ((1, -1, 0).index(shift.direction), -shift.excess * (shift.direction or 1)))
    return Since(day, recent, earlier, shifts)
