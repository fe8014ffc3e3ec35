"""What changed over time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from opinionmill.report.statistics.significance import FEW_MENTIONS, FEW_REVIEWS, Share, discoveries, p_values
from opinionmill.report.statistics.topic_matrix import SIDES, Grid, sum_by

_MOST_PERIODS = 36
_EARLY, _LATE = 0.05, 0.002  # the shares of reviews at either end that may be gathered into one period
_LEAST_RATIO = 1.3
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
    shares: dict[str, dict[str, Share]]  # by side, then topic


@dataclass(frozen=True, slots=True)
class Change:
    """A step, `inside` being every period from `start` on, or a spike, `inside` being that period alone."""

    topic: str
    side: str
    kind: str
    start: int
    inside: Share
    outside: Share
    p_value: float

    @property
    def rose(self) -> bool:
        return self.inside.rate > self.outside.rate


@dataclass(frozen=True, slots=True)
class Timeline:
    unit: str
    periods: list[Period]
    changes: list[Change]  # the surest first


def make_timeline(grid: Grid) -> Timeline | None:
    """None where the reviews have no dates, or all have the same."""
    dated = ~np.isnat(grid.days)
    days = grid.days[dated]
    if not len(days) or days.min() == days.max():
        return None
    unit, first, places = _choose_unit(days)
    sizes = np.bincount(places)
    count = len(sizes)
    ratings = grid.ratings[dated]
    stars = sum_by(places, count, np.column_stack([np.nan_to_num(ratings), ~np.isnan(ratings)])).tolist()
    observed = {side: sum_by(places, count, grid.said[side][dated]).astype(int) for side in SIDES}
    periods = []
    for place, (size, (total, given)) in enumerate(zip(sizes.tolist(), stars, strict=True)):
        start, end = unit.first_day(first + place), unit.first_day(first + place + 1) - 1
        label = unit.label(start.item())
        if place == 0 and days.min() < start:
            start, label = days.min(), f"{label} or before"
        if place == count - 1 and days.max() > end:
            end, label = days.max(), f"{label} or after"
        shares = {
            side: {topic: Share(n, size) for topic, n in zip(grid.topics, rows[place].tolist(), strict=True)}
            for side, rows in observed.items()
        }
        periods.append(
            Period(label, start.item(), end.item(), size, total / given if given else None, shares)
        )
    gathered = bool(days.min() < unit.first_day(first)) and count > 3
    return Timeline(unit.name, periods, _changes(grid, dated, places, observed, gathered))


def _choose_unit(days: np.ndarray) -> tuple[_Unit, int, np.ndarray]:
    """The finest unit whose typical period has enough reviews; its first period; each review's place."""
    ordered = np.sort(days)
    ends = ordered[[int(len(days) * _EARLY), -1 - int(len(days) * _LATE)]]
    if ends[0] == ends[1]:
        ends = ordered[[0, -1]]
    for unit in _UNITS:
        first, last = unit.numbers(ends).tolist()
        if first == last:
            break
        first = max(first, last - _MOST_PERIODS + 1) if unit is _UNITS[-1] else first
        places = np.clip(unit.numbers(days), first, last) - first
        chosen = unit, first, places
        if last - first < _MOST_PERIODS and np.median(np.bincount(places)) >= FEW_REVIEWS:
            break
    return chosen


def _changes(
    grid: Grid, dated: np.ndarray, places: np.ndarray, observed: dict[str, np.ndarray], gathered: bool
) -> list[Change]:
    """Each topic's clearest step or spike, where it outlasts a correction for all those that were tried.

    What a period is due comes from its own mix of products, so a product's arrival is not a change.
    Nor is it one that the `gathered` oldest reviews, alone, are unlike the rest.
    """
    count = places.max() + 1
    windows = np.concatenate([np.triu(np.ones((count, count), int))[1:], np.eye(count, dtype=int)[:-1]])
    names = [("step", start) for start in range(1, count)] + [("spike", start) for start in range(count - 1)]
    inside = windows @ np.bincount(places)
    outside = len(places) - inside
    products, kinds = grid.products[dated], len(grid.product_names)
    mix = np.bincount(places * kinds + products, minlength=count * kinds).reshape(count, kinds)
    sizes, held = np.maximum(mix.sum(axis=0), 1), windows @ mix
    spread = held * (1 - held / sizes)
    candidates = []
    for side in SIDES:
        rates = sum_by(products, kinds, grid.said[side][dated]) / sizes[:, None]
        totals, found, due = observed[side].sum(axis=0), windows @ observed[side], held @ rates
        p = p_values(found, due, spread @ (rates * (1 - rates)), totals)
        rate = found / np.maximum(inside, 1)[:, None]
        rest = (totals - found) / np.maximum(outside, 1)[:, None]
        rose = (found > due) & (rate >= rest * _LEAST_RATIO) & (found >= FEW_MENTIONS)
        fell = (found < due) & (rate * _LEAST_RATIO <= rest)
        fell[count - 1 :] = False  # one quiet period is not news
        p[~(rose | fell) | (np.minimum(inside, outside) < FEW_REVIEWS)[:, None]] = 1
        if gathered:
            p[[names.index(("step", 1)), names.index(("spike", 0))]] = 1
        for column in np.flatnonzero(totals >= FEW_MENTIONS):
            best = p[:, column].argmin()
            here = int(found[best, column])
            shares = Share(here, int(inside[best])), Share(int(totals[column]) - here, int(outside[best]))
            corrected = min(1.0, float(p[best, column]) * len(windows))
            candidates.append(Change(grid.topics[column], side, *names[best], *shares, corrected))
    clear = discoveries(np.array([change.p_value for change in candidates]))
    kept = [change for change, passed in zip(candidates, clear, strict=True) if passed]
    return sorted(kept, key=lambda change: change.p_value)
