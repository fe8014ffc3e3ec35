"""Which product, branch or version is worse."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from opinionmill.report.statistics.incidence import Incidence, membership, rating_moments, sum_by
from opinionmill.report.statistics.significance import FEW_MENTIONS, FEW_REVIEWS, Share, discoveries, p_values
from opinionmill.report.themes import SIDES

SIDE_BY_SIDE = 8  # the most reviewed products, which are compared theme by theme however small
_LEAST_RATIO = 1.2  # among very many reviews, a smaller difference is certain and still not worth a mark
_LEAST_GAP = 0.15  # likewise for ratings, in standard deviations


@dataclass(frozen=True, slots=True)
class Cell:
    """A product's reviews that say a thing. `differs` is 1 or -1 where that is clearly more or less often."""

    share: Share
    others: Share
    differs: int

    @property
    def excess(self) -> float:
        """The reviews beyond what the other products' rate would give."""
        return self.share.count - self.others.rate * self.share.total


@dataclass(frozen=True, slots=True)
class Rating:
    mean: float
    others: float
    differs: int


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    reviews: int
    rating: Rating | None
    cells: dict[str, dict[str, Cell]]  # by side, then theme


class _ProductSums:
    """Over each product's listings, and over all the reviews."""

    def __init__(self, incidence: Incidence) -> None:
        count = len(incidence.products)
        self.everyone, self.sizes = 0, np.zeros(count, int)
        self.said, self.all_said = sparse.csr_array((count, incidence.width)), np.zeros(incidence.width, int)
        # The `rating_moments` of what each product was given, of its reviews' own ratings, and of all.
        self.given, self.own, self.every = np.zeros((count, 3)), np.zeros((count, 3)), np.zeros(3)
        for reviews, listings, said in incidence:
            members = membership(listings["product"], listings["review"], (count, len(reviews)))
            moments = rating_moments(reviews["rating"])
            self.everyone += len(reviews)
            self.sizes += np.bincount(listings["product"], minlength=count)
            self.said += members @ said
            self.all_said += said.sum(axis=0).astype(int)
            self.given += sum_by(listings["product"], count, rating_moments(listings["rating"]))
            self.own += members @ moments
            self.every += moments.sum(axis=0)


def compare_products(incidence: Incidence) -> list[Product]:
    """Each product's reviews against all the others, most reviewed first. Small products have no themes."""
    sums = _ProductSums(incidence)
    order = np.argsort(-sums.sizes, kind="stable")[: np.count_nonzero(sums.sizes)]
    if len(order) < 2:
        return []
    sizes, ratings, said = sums.sizes[order], _ratings(sums), sums.said[order]
    products = [
        Product(incidence.products[number], size, ratings[number], {side: {} for side in SIDES})
        for number, size in zip(order.tolist(), sizes.tolist(), strict=True)
    ]
    large = max(SIDE_BY_SIDE, np.count_nonzero(sizes >= FEW_REVIEWS))
    for side in SIDES:
        columns = incidence.columns(side)
        observed, totals = said[:large, columns].toarray().astype(int), sums.all_said[columns]
        small = said[large:, [columns.start]].toarray().astype(int).tolist()
        differs = _differences(observed, sizes[:large], totals, sums.everyone).tolist() + [[0]] * len(small)
        for product, counts, signs in zip(products, observed.tolist() + small, differs, strict=True):
            for theme, here, total, sign in zip(
                incidence.themes, counts, totals.tolist(), signs, strict=False
            ):
                others = Share(total - here, sums.everyone - product.reviews)
                product.cells[side][theme] = Cell(Share(here, product.reviews), others, sign)
    return products


def _differences(observed: np.ndarray, sizes: np.ndarray, totals: np.ndarray, everyone: int) -> np.ndarray:
    here, there = sizes[:, None], everyone - sizes[:, None]
    expected = totals * here / everyone
    variance = expected * there / everyone * (1 - totals / everyone)
    tested = (np.minimum(here, there) >= FEW_REVIEWS) & (totals >= FEW_MENTIONS)
    clear = np.zeros(observed.shape, bool)
    clear[tested] = discoveries(p_values(observed, expected, variance, totals)[tested])
    rate, rest = observed / here, (totals - observed) / np.maximum(there, 1)
    more = (rate >= rest * _LEAST_RATIO) & (observed >= FEW_MENTIONS)
    return clear * (more.astype(int) - (rate * _LEAST_RATIO <= rest))


def _ratings(sums: _ProductSums) -> list[Rating | None]:
    """A product's spread is taken as no less than everyone's, since thirty fives may be luck."""
    counts, totals, squares = sums.given.T
    rest, rest_totals, _ = (sums.every - sums.own).T
    _, mean, mean_square = sums.every / max(sums.every[0], 1)
    means, others = totals / np.maximum(counts, 1), rest_totals / np.maximum(rest, 1)
    differs = np.zeros(len(counts), int)
    tested = np.minimum(counts, rest) >= FEW_REVIEWS
    if tested.any() and (spread := mean_square - mean**2) > 1e-9:
        gaps, own = (means - others)[tested], squares[tested] / counts[tested] - means[tested] ** 2
        errors = np.sqrt(np.maximum(own, spread) / counts[tested] + spread / rest[tested])
        clear = discoveries(2 * ndtr(-abs(gaps) / errors)) & (abs(gaps) >= _LEAST_GAP * np.sqrt(spread))
        differs[tested] = clear * np.sign(gaps)
    rows = zip(counts, means.tolist(), others.tolist(), differs.tolist(), strict=True)
    return [Rating(*figures) if count else None for count, *figures in rows]
