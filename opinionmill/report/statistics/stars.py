"""Which complaints cost stars, and what happy customers dislike."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from opinionmill.report.statistics.incidence import Incidence, membership
from opinionmill.report.statistics.significance import ERROR_RATE, Share, discoveries
from opinionmill.report.themes import is_specific

LEAST_COMPLAINTS = 10  # a cost is estimated from no fewer

# For each block's rated reviews: their complaints and praise, their ratings, and their products.
_Rows = Callable[[], Iterator[tuple[sparse.csr_array, np.ndarray, np.ndarray]]]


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

    @property
    def are_thumbs(self) -> bool:
        return self.scale == 1


def weigh_stars(
    incidence: Incidence, praised: Incidence, ratings: Collection[float], top: float
) -> Stars | None:
    """`ratings` are those that occur; with none, it is None. The costs allow for the praise in `praised`."""
    if not ratings:
        return None

    def rows() -> Iterator[tuple[sparse.csr_array, np.ndarray, np.ndarray]]:
        for (reviews, _, said), (_, _, other) in zip(incidence, praised, strict=True):
            rated = ~np.isnan(reviews["rating"])
            sides = [said[:, incidence.columns("negative")], other[:, praised.columns("positive")]]
            yield sparse.hstack(sides, "csr")[rated], reviews["rating"][rated], reviews["product"][rated]

    bottom = min(*ratings, float(top > 1))  # thumbs start from 0
    happy_from, unhappy_to = top if top == 1 else 0.8 * top, round(float(bottom + 0.35 * (top - bottom)), 2)
    themes = [*incidence.themes, *praised.themes]
    fit = _WithinFit(len(themes), len(incidence.products))
    sizes, counts = np.zeros(2, int), np.zeros((2, len(themes)), int)  # of the happy and the unhappy
    for design, given, products in rows():
        fit.add(design, given, products)
        groups = np.array([given >= happy_from, given <= unhappy_to], float)
        sizes += groups.sum(axis=1).astype(int)
        counts += (groups @ design).astype(int)
    happy, unhappy = sizes.tolist()
    dislikes = sorted(zip(incidence.themes, counts[0].tolist(), strict=False), key=lambda row: -row[1])
    return Stars(
        rated=int(fit.sizes.sum()),
        mean=float(fit.stars.sum() / fit.sizes.sum()),
        scale=top,
        happy_from=happy_from,
        unhappy_to=unhappy_to,
        costs=_costs(fit, rows, themes, len(incidence.themes)) if len(ratings) > 1 else [],
        happy=happy,
        dislikes={theme: Share(count, happy) for theme, count in dislikes if count and is_specific(theme)},
        by_text={"happy": Share(int(counts[0, 0]), happy), "unhappy": Share(int(counts[1, 0]), unhappy)},
    )


def _costs(fit: _WithinFit, rows: _Rows, themes: list[str], complaints: int) -> list[Cost]:
    """Least squares of rating on every theme's complaints and praise, within products.

    Verdicts on the whole ("terrible") are left out: they restate the rating, and would soak up its causes.
    The first so many `themes` are `complaints`.
    """
    rated, counts = int(fit.sizes.sum()), fit.gram.diagonal().astype(int)
    used = np.flatnonzero(np.array(list(map(is_specific, themes))) & (counts >= LEAST_COMPLAINTS))
    columns = used[used < complaints]
    if not len(columns):
        return []
    slopes, errors = fit.solve(used, rows)
    stars, errors, counts = -slopes[: len(columns)], errors[: len(columns)], counts[columns]
    freedom = np.minimum(counts, rated - counts) - 1
    known = np.isfinite(errors) & (freedom >= LEAST_COMPLAINTS - 1)
    columns, counts, freedom, stars, errors = (
        part[known] for part in (columns, counts, freedom, stars, errors)
    )
    reach = errors * stdtrit(freedom, 1 - ERROR_RATE / 2)
    clear = discoveries(2 * stdtr(freedom, -abs(stars) / np.maximum(errors, 1e-6))) & (stars > 0)
    found = zip(
        *(part.tolist() for part in (columns, counts, stars, stars - reach, stars + reach, clear)),
        strict=True,
    )
    costs = [Cost(themes[column], Share(count, rated), *figures) for column, count, *figures in found]
    return sorted(costs, key=lambda cost: (not cost.clear, -cost.off_average))


class _WithinFit:
    """Least squares with a level for each group, from sums over blocks of rows.

    Centring the rows within their groups would make them dense, so each product is multiplied out.
    """

    def __init__(self, width: int, groups: int) -> None:
        self.sizes, self.stars = np.zeros(groups), np.zeros(groups)
        self.gram, self._moments = np.zeros((width, width)), np.zeros(width)
        self._sums = sparse.csr_array((groups, width))

    def add(self, design: sparse.csr_array, ratings: np.ndarray, groups: np.ndarray) -> None:
        self.sizes += np.bincount(groups, minlength=len(self.sizes))
        self.stars += np.bincount(groups, ratings, len(self.sizes))
        self.gram += (design.T @ design).toarray()
        self._moments += ratings @ design
        self._sums += membership(groups, np.arange(len(groups)), (len(self.sizes), len(groups))) @ design

    def solve(self, columns: np.ndarray, rows: _Rows) -> tuple[np.ndarray, np.ndarray]:
        """The columns' slopes, and HC2 standard errors: infinite where the data cannot tell."""
        sizes, sums = np.maximum(self.sizes, 1), self._sums[:, columns]
        means, levels = sparse.csr_array(sums / sizes[:, None]), self.stars / sizes
        gram = self.gram[np.ix_(columns, columns)] - (sums.T @ means).toarray()
        gram[abs(gram) < 1e-12 * self.gram.max()] = 0  # what rounding left
        inverse = np.linalg.pinv(gram, rtol=1e-10, hermitian=True)
        slopes = inverse @ (self._moments[columns] - levels @ sums)
        spread = np.zeros_like(gram)
        for design, ratings, groups in rows():
            design, (present, places) = design[:, columns], np.unique(groups, return_inverse=True)
            centres = means[present].toarray()
            solved = centres @ inverse
            leverage = (
                design.multiply(design @ inverse).sum(axis=1)
                - 2 * design.multiply(solved[places]).sum(axis=1)
                + ((solved * centres).sum(axis=1) + 1 / sizes[present])[places]
            )
            residuals = ratings - levels[groups] - design @ slopes + (centres @ slopes)[places]
            variances = residuals**2 / np.maximum(1 - leverage, 1e-3)
            weighted = sparse.csr_array(design.multiply(variances[:, None]))
            crossed = (
                membership(places, np.arange(len(places)), (len(present), len(places))) @ weighted
            ).T @ centres
            spread += (design.T @ weighted).toarray() - crossed - crossed.T
            spread += centres.T @ (centres * np.bincount(places, variances)[:, None])
        errors = np.sqrt(np.maximum(np.diag(inverse @ spread @ inverse), 0))
        return slopes, np.where(np.isclose(np.diag(inverse @ gram), 1), errors, np.inf)
