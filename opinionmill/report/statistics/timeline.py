"""What changed over time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from opinionmill.report.statistics.incidence import Incidence, sum_by
from opinionmill.report.statistics.significance import (
    ERROR_RATE,
    FEW_MENTIONS,
    FEW_REVIEWS,
    Share,
    discoveries,
)
from opinionmill.report.statistics.windows import compare_windows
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


def make_timeline(incidence: Incidence) -> Timeline | None:
    """None where the reviews have no dates, or all have the same."""
    dated = ~np.isnat(incidence.facts.days)
    days = incidence.facts.days[dated]
    if not len(days) or days.min() == days.max():
        return None
    unit, first, places = _choose_unit(days)
    sizes = np.bincount(places)
    count = len(sizes)
    ratings = incidence.facts.ratings[dated]
    stars = sum_by(places, count, np.column_stack([np.nan_to_num(ratings), ~np.isnan(ratings)])).tolist()
    observed = {side: sum_by(places, count, incidence.said[side][dated]).astype(int) for side in SIDES}
    periods = []
    for place, (size, (total, given)) in enumerate(zip(sizes.tolist(), stars, strict=True)):
        start, end = unit.first_day(first + place), unit.first_day(first + place + 1) - 1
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
    return Timeline(unit.name, periods, _changes(incidence, dated, places, gathered))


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


def _changes(incidence: Incidence, dated: np.ndarray, places: np.ndarray, gathered: bool) -> list[Change]:
    """Each theme's clearest step and its peak, where they outlast a correction for all that were tried.

    A step agrees with the chart: the theme's highest period lies on its higher side. It is no change that
    the `gathered` oldest reviews, alone, are unlike the rest.
    """
    sizes, products = np.bincount(places), incidence.facts.products[dated]
    count = len(sizes)
    steps, spikes = np.triu(np.ones((count, count), int))[1:], np.eye(count, dtype=int)
    windows = np.concatenate([steps, spikes])
    inside = windows @ sizes
    too_small = np.minimum(inside, len(places) - inside) < FEW_REVIEWS
    too_small[[0, len(steps)]] |= gathered
    candidates = []
    for side in SIDES:
        said = incidence.said[side][dated]
        tests = compare_windows(windows, places, products, said)
        for column in np.flatnonzero((totals := said.sum(axis=0)) >= FEW_MENTIONS):
            found, directions = tests.found[:, column], tests.directions[:, column]
            counts = found[len(steps) :]
            solid = (sizes >= FEW_REVIEWS) & (counts >= FEW_MENTIONS)
            peak = int(np.argmax(counts / np.maximum(sizes, 1) * (solid if solid.any() else 1)))
            agrees = directions == np.where(windows[:, peak], 1, -1)
            p = np.where(agrees & ~too_small, np.minimum(1, tests.p[:, column] * len(windows)), 1)
            step, spike = int(p[: len(steps)].argmin()), len(steps) + peak
            if p[step] < min(p[spike], ERROR_RATE) or peak == count - 1:
                # A peak that rides on a step must also stand out from its own side of it.
                level = steps[step, places] == steps[step, peak]
                within = compare_windows(
                    spikes[[peak]], places[level], products[level], said[level][:, [column]]
                )
                stands_out = within.directions.item() > 0 and peak < count - 1
                p[spike] = max(p[spike], min(1, within.p.item() * len(windows))) if stands_out else 1
            elif p[step] < 1:
                # A step that a sharper peak causes must also hold without that peak.
                rest = places != peak
                without = compare_windows(
                    steps[[step]], places[rest], products[rest], said[rest][:, [column]]
                )
                holds = without.directions.item() == directions[step]
                p[step] = max(p[step], min(1, without.p.item() * len(windows))) if holds else 1
            for kind, window, start in (("step", step, step + 1), ("spike", spike, peak)):
                here = Share(int(found[window]), int(inside[window]))
                there = Share(int(totals[column]) - here.count, len(places) - here.total)
                candidates.append(Change(incidence.themes[column], side, kind, start, here, there, p[window]))
    least = np.array([change.p_value for change in candidates]).reshape(-1, 2).min(axis=1)
    threshold = least[discoveries(least)].max(initial=-1)
    threshold = max(threshold, ERROR_RATE / max(len(least), 1))
    return sorted((change for change in candidates if change.p_value <= threshold), key=lambda c: c.p_value)
