"""What changed over time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from opinionmill.report.statistics.incidence import Incidence, Strata, sum_by
from opinionmill.report.statistics.significance import (
    ERROR_RATE,
    FEW_MENTIONS,
    FEW_REVIEWS,
    Share,
    discoveries,
)
from opinionmill.report.statistics.windows import WindowTests, compare_windows
from opinionmill.report.themes import SIDES

_MOST_PERIODS = 36
_EARLY, _LATE = 0.05, 0.002  # the shares of reviews at either end that may be gathered into one period
_MONDAY = 4  # days from 1 January 1970


@dataclass(frozen=True, slots=True)
class _Unit:
    name: str
    code: str  # NumPy's
    length: int
    origin: int
    label: Callable[[date], str]

    def numbers(self, days: np.ndarray) -> np.ndarray:
        return (days.astype(f"datetime64[{self.code}]").astype(int) - self.origin) // self.length

    def first_day(self, number: int) -> np.ndarray:
        return np.array(number * self.length + self.origin, f"datetime64[{self.code}]").astype(
            "datetime64[D]"
        )


def spell_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


_UNITS = (
    _Unit("day", "D", 1, 0, spell_day),
    _Unit("week", "D", 7, _MONDAY, spell_day),
    _Unit("month", "M", 1, 0, lambda day: f"{day:%b %Y}"),
    _Unit("quarter", "M", 3, 0, lambda day: f"Q{(day.month + 2) // 3} {day.year}"),
    _Unit("year", "Y", 1, 0, lambda day: str(day.year)),
)


@dataclass(frozen=True, slots=True)
class Period:
    label: str
    first: date
    last: date
    reviews: int
    rating: float | None
    shares: dict[str, dict[str, Share]]  # by side, then theme


@dataclass(frozen=True, slots=True)
class Change:
    """A step, `inside` being every period from `start` on, or a spike, `inside` being that period alone."""

    theme: str
    side: str
    kind: str
    start: int
    inside: Share
    outside: Share
    p_value: float

    @property
    def periods(self) -> slice:
        return slice(self.start, self.start + 1 if self.kind == "spike" else None)

    @property
    def rose(self) -> bool:
        return self.inside.rate > self.outside.rate


@dataclass(frozen=True, slots=True)
class Timeline:
    unit: str
    periods: list[Period]
    changes: list[Change]  # the surest first


def make_timeline(incidence: Incidence, reviews_by_day: Mapping[date, int]) -> Timeline | None:
    """None where the reviews have no dates, or all have the same."""
    if len(reviews_by_day) < 2:
        return None
    dates, weights = zip(*sorted(reviews_by_day.items()), strict=True)
    days = np.array(dates, "datetime64[D]")
    unit, first, count = _choose_unit(days, np.array(weights))
    strata = incidence.by_period(count, lambda some: np.clip(unit.numbers(some) - first, 0, count - 1))
    sizes = np.bincount(strata.periods, strata.sizes, count).astype(int)
    stars = sum_by(strata.periods, count, np.column_stack([strata.stars, strata.rated])).tolist()
    said = sum_by(strata.periods, count, strata.said).astype(int)
    observed = {side: said[:, incidence.columns(side)] for side in SIDES}
    periods = []
    for place, (size, (total, given)) in enumerate(zip(sizes.tolist(), stars, strict=True)):
        start, end = unit.first_day(first + place), unit.first_day(first + place + 1) - np.timedelta64(1, "D")
        label = unit.label(start.item())
        if place == 0 and days.min() < start:
            start, label = days.min(), f"{label} or before"
        if place == count - 1 and days.max() > end:
            end, label = days.max(), f"{label} or after"
        shares = {
            side: {
                theme: Share(n, size) for theme, n in zip(incidence.themes, rows[place].tolist(), strict=True)
            }
            for side, rows in observed.items()
        }
        periods.append(
            Period(label, start.item(), end.item(), size, total / given if given else None, shares)
        )
    gathered = bool(days.min() < unit.first_day(first)) and count > 3
    return Timeline(unit.name, periods, _changes(incidence, _ChangeSearch(strata, sizes, gathered)))


def _choose_unit(days: np.ndarray, weights: np.ndarray) -> tuple[_Unit, int, int]:
    """The finest unit whose typical period has enough reviews; its first period; and the number of periods.

    `days` rise, and `weights` are their numbers of reviews.
    """
    total = weights.sum()
    ends = days[weights.cumsum().searchsorted([int(total * _EARLY), total - 1 - int(total * _LATE)], "right")]
    if ends[0] == ends[1]:
        ends = days[[0, -1]]
    for unit in _UNITS:
        first, last = unit.numbers(ends).tolist()
        if first == last:
            break
        first = max(first, last - _MOST_PERIODS + 1) if unit is _UNITS[-1] else first
        places = np.clip(unit.numbers(days), first, last) - first
        chosen = unit, first, last - first + 1
        if last - first < _MOST_PERIODS and np.median(np.bincount(places, weights)) >= FEW_REVIEWS:
            break
    return chosen


def _changes(incidence: Incidence, search: _ChangeSearch) -> list[Change]:
    """Each theme's clearest step and its peak, where they outlast a correction for all that were tried."""
    tests, totals = compare_windows(search.windows, search.strata), search.strata.said.sum(axis=0)
    pairs = [
        search.step_and_peak(theme, side, column, tests.of(column))
        for side in SIDES
        for column, theme in enumerate(incidence.themes, incidence.columns(side).start)
        if totals[column] >= FEW_MENTIONS
    ]
    least = np.array([min(change.p_value for change in pair) for pair in pairs])
    threshold = ERROR_RATE * discoveries(least).sum() / max(len(pairs), 1)
    clear = (change for pair in pairs for change in pair if threshold and change.p_value <= threshold)
    return sorted(clear, key=lambda change: change.p_value)


class _ChangeSearch:
    """`windows` are a step up at each period but the first, and then a spike at each period.

    It is no change that the `gathered` oldest reviews, alone, are unlike the rest.
    """

    def __init__(self, strata: Strata, sizes: np.ndarray, gathered: bool) -> None:
        self.strata, self._places, self._sizes, self._total = strata, strata.periods, sizes, int(sizes.sum())
        count = len(self._sizes)
        self._steps = count - 1
        self.windows = np.concatenate([np.triu(np.ones((count, count), int))[1:], np.eye(count, dtype=int)])
        self._inside = self.windows @ self._sizes
        self._excluded = np.minimum(self._inside, self._total - self._inside) < FEW_REVIEWS
        self._excluded[[0, self._steps]] |= gathered
        self._excluded[-1] = True  # it is the same window as the last step

    def step_and_peak(self, theme: str, side: str, column: int, tests: WindowTests) -> list[Change]:
        """A step must agree with the chart: the theme's highest period lies on its higher side."""
        counts = tests.found[self._steps :]
        solid = (self._sizes >= FEW_REVIEWS) & (counts >= FEW_MENTIONS)
        peak = int(np.argmax(counts / np.maximum(self._sizes, 1) * (solid if solid.any() else 1)))
        agrees = tests.directions == np.where(self.windows[:, peak], 1, -1)
        p = np.where(agrees & ~self._excluded, self._corrected(tests.p), 1)
        step, spike = int(p[: self._steps].argmin()), self._steps + peak
        # The weaker of the two must also hold apart from the stronger.
        if p[step] < min(p[spike], ERROR_RATE):
            weaker, among = spike, self.windows[step, self._places] == self.windows[step, peak]
        else:
            weaker, among = step, self._places != peak
        if p[weaker] < ERROR_RATE:
            apart = compare_windows(self.windows[[weaker]], self.strata.only(among, column)).of(0)
            holds = apart.directions[0] == tests.directions[weaker]
            p[weaker] = max(p[weaker], self._corrected(apart.p)[0]) if holds else 1
        changes = []
        for kind, window, start in (("step", step, step + 1), ("spike", spike, peak)):
            inside = Share(int(tests.found[window]), int(self._inside[window]))
            outside = Share(int(counts.sum()) - inside.count, self._total - inside.total)
            changes.append(Change(theme, side, kind, start, inside, outside, float(p[window])))
        return changes

    def _corrected(self, p: np.ndarray) -> np.ndarray:
        return np.minimum(1, p * len(self.windows))
