"""Which complaints cost stars, and what happy customers dislike."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from opinionmill.report.statistics.significance import ERROR_RATE, Share, discoveries
from opinionmill.report.statistics.topic_matrix import Grid, sum_by
from opinionmill.report.topics.assignment import is_specific

LEAST_COMPLAINTS = 10  # a cost is estimated from no fewer
_CHUNK = 20_000


@dataclass(frozen=True, slots=True)
class Cost:
    """The stars that a review with this complaint gives less than a like review without it."""

    topic: str
    complaints: Share
    stars: float
    low: float
    high: float
    clear: bool  # whether it is a loss beyond chance, allowing for the other topics that were tried

    @property
    def off_average(self) -> float:
        return self.stars * self.complaints.rate


@dataclass(frozen=True, slots=True)
class Stars:
    rated: int
    mean: float
    scale: float
    happy_from: float
    costs: list[Cost]  # the clear ones first, by what they take off the average
    happy: int
    dislikes: dict[str, Share]  # happy reviews that complain, by topic, commonest first
    by_text: dict[str, Share]  # reviews with a complaint, among the "happy" and the "unhappy"


def rating_scale(ratings: np.ndarray) -> tuple[float, float]:
    """The lowest and highest rating on offer, judged by those given."""
    given = ratings[~np.isnan(ratings)]
    if not len(given):
        return 1, 5
    low, high = np.quantile(given, [0.001, 0.999], method="nearest").tolist()
    if high <= 1 and low < 1:
        return min(low, 0), 1  # thumbs
    return min(low, 1), next((top for top in (5, 10, 100) if high <= top), high)


def weigh_stars(grid: Grid, scale: tuple[float, float]) -> Stars | None:
    """None where no review has a rating."""
    rated = ~np.isnan(grid.ratings)
    if not rated.any():
        return None
    bottom, top = scale
    happy = grid.ratings >= (happy_from := top if top == 1 else 0.8 * top)
    unhappy = grid.ratings <= bottom + 0.35 * (top - bottom)
    complaints = grid.said["negative"]
    counts = zip(grid.topics, complaints[happy].sum(axis=0).tolist(), strict=True)
    dislikes = sorted(
        ((topic, n) for topic, n in counts if n and is_specific(topic)), key=lambda row: -row[1]
    )
    happy_count = int(happy.sum())
    return Stars(
        rated=int(rated.sum()),
        mean=float(grid.ratings[rated].mean()),
        scale=top,
        happy_from=happy_from,
        costs=_costs(grid, rated),
        happy=happy_count,
        dislikes={topic: Share(count, happy_count) for topic, count in dislikes},
        by_text={
            name: Share(int(complaints[group, 0].sum()), int(group.sum()))
            for name, group in (("happy", happy), ("unhappy", unhappy))
        },
    )


def _costs(grid: Grid, rated: np.ndarray) -> list[Cost]:
    """Least squares of rating on every topic's complaints and praise, within products.

    Verdicts on the whole ("terrible") are left out: they restate the rating, and would soak up its causes.
    """
    specific = np.array([is_specific(topic) for topic in grid.topics])
    complaints, praise = grid.said["negative"][rated], grid.said["positive"][rated]
    columns, praised = (
        np.flatnonzero(specific & (said.sum(axis=0) >= LEAST_COMPLAINTS)) for said in (complaints, praise)
    )
    if not len(columns) or np.ptp(grid.ratings[rated]) == 0:
        return []
    design = np.column_stack([complaints[:, columns], praise[:, praised]])
    slopes, errors = _fit(design, grid.ratings[rated], grid.products[rated])
    stars, errors = -slopes[: len(columns)], errors[: len(columns)]
    counts = complaints[:, columns].sum(axis=0)
    freedom = np.minimum(counts, len(design) - counts) - 1
    known = np.isfinite(errors) & (freedom >= LEAST_COMPLAINTS - 1)
    columns, counts, freedom, stars, errors = (
        part[known] for part in (columns, counts, freedom, stars, errors)
    )
    reach = errors * stdtrit(freedom, 1 - ERROR_RATE / 2)
    clear = discoveries(2 * stdtr(freedom, -abs(stars) / np.maximum(errors, 1e-6))) & (stars > 0)
    rows = zip(
        *(part.tolist() for part in (columns, counts, stars, stars - reach, stars + reach, clear)),
        strict=True,
    )
    costs = [
        Cost(grid.topics[column], Share(count, len(design)), *figures) for column, count, *figures in rows
    ]
    return sorted(costs, key=lambda cost: (not cost.clear, -cost.off_average))


def _fit(design: np.ndarray, ratings: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slopes with a level for each group, and HC2 standard errors: infinite where the data cannot tell."""
    sizes = np.maximum(np.bincount(groups), 1)
    means = sum_by(groups, len(sizes), design) / sizes[:, None]
    targets = ratings - (np.bincount(groups, ratings) / sizes)[groups]
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(design), _CHUNK)]
    width = design.shape[1]
    gram, moments, spread = np.zeros((width, width)), np.zeros(width), np.zeros((width, width))
    for chunk in chunks:
        centred = design[chunk] - means[groups[chunk]]
        gram += centred.T @ centred
        moments += centred.T @ targets[chunk]
    inverse = np.linalg.pinv(gram, rtol=1e-10, hermitian=True)
    slopes = inverse @ moments
    for chunk in chunks:
        centred = design[chunk] - means[groups[chunk]]
        leverage = (centred @ inverse * centred).sum(axis=1) + 1 / sizes[groups[chunk]]
        variance = (targets[chunk] - centred @ slopes) ** 2 / np.maximum(1 - leverage, 1e-3)
        spread += centred.T @ (centred * variance[:, None])
    errors = np.sqrt(np.maximum(np.diag(inverse @ spread @ inverse), 0))
    return slopes, np.where(np.isclose(np.diag(inverse @ gram), 1), errors, np.inf)
