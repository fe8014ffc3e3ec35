"""Which complaints cost stars, and what happy customers dislike."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from opinionmill.report.statistics.incidence import Incidence, sum_by
from opinionmill.report.statistics.significance import ERROR_RATE, Share, discoveries
from opinionmill.report.themes import is_specific

LEAST_COMPLAINTS = 10  # a cost is estimated from no fewer
_CHUNK = 20_000


@dataclass(frozen=True, slots=True)
class Cost:
    """The stars that a review with this complaint gives less than a like review without it."""

    theme: str
    complaints: Share
    stars: float
    low: float
    high: float
    clear: bool  # whether it is a loss beyond chance, allowing for the other themes that were tried

    @property
    def off_average(self) -> float:
        return self.stars * self.complaints.rate


@dataclass(frozen=True, slots=True)
class Stars:
    rated: int
    mean: float
    scale: float
    happy_from: float
    unhappy_to: float
    costs: list[Cost]  # the clear ones first, by what they take off the average
    happy: int
    dislikes: dict[str, Share]  # happy reviews that complain, by theme, commonest first
    by_text: dict[str, Share]  # reviews with a complaint, among the "happy" and the "unhappy"


def weigh_stars(incidence: Incidence, praised: Incidence, top: float) -> Stars | None:
    """None where no review has a rating. The costs allow for the praise in `praised`."""
    ratings = incidence.facts.ratings
    rated = ~np.isnan(ratings)
    if not rated.any():
        return None
    bottom = min(ratings[rated].min(), float(top > 1))  # thumbs start from 0
    happy = ratings >= (happy_from := top if top == 1 else 0.8 * top)
    unhappy = ratings <= (unhappy_to := round(float(bottom + 0.35 * (top - bottom)), 2))
    complaints = incidence.said["negative"]
    counts = zip(incidence.themes, complaints[happy].sum(axis=0).tolist(), strict=True)
    dislikes = sorted(
        ((theme, n) for theme, n in counts if n and is_specific(theme)), key=lambda row: -row[1]
    )
    happy_count = int(happy.sum())
    return Stars(
        rated=int(rated.sum()),
        mean=float(ratings[rated].mean()),
        scale=top,
        happy_from=happy_from,
        unhappy_to=unhappy_to,
        costs=_costs(incidence, praised, rated),
        happy=happy_count,
        dislikes={theme: Share(count, happy_count) for theme, count in dislikes},
        by_text={
            name: Share(int(complaints[group, 0].sum()), int(group.sum()))
            for name, group in (("happy", happy), ("unhappy", unhappy))
        },
    )


def _costs(incidence: Incidence, praised: Incidence, rated: np.ndarray) -> list[Cost]:
    """Least squares of rating on every theme's complaints and praise, within products.

    Verdicts on the whole ("terrible") are left out: they restate the rating, and would soak up its causes.
    """
    complaints, praise = incidence.said["negative"][rated], praised.said["positive"][rated]
    ratings = incidence.facts.ratings
    columns, controls = (
        np.flatnonzero(np.array(list(map(is_specific, themes))) & (said.sum(axis=0) >= LEAST_COMPLAINTS))
        for themes, said in ((incidence.themes, complaints), (praised.themes, praise))
    )
    if not len(columns) or np.ptp(ratings[rated]) == 0:
        return []
    design = np.column_stack([complaints[:, columns], praise[:, controls]])
    slopes, errors = _fit(design, ratings[rated], incidence.facts.products[rated])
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
        Cost(incidence.themes[column], Share(count, len(design)), *figures)
        for column, count, *figures in rows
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
