"""Which product, branch or version is worse."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from opinionmill.report.statistics.incidence import Incidence, ReviewFacts, sum_by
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


def compare_products(incidence: Incidence) -> list[Product]:
    """Each product's reviews against all the others, most reviewed first. Small products have no themes."""
    facts = incidence.facts
    count = len(facts.product_names)
    if count < 2:
        return []
    sizes = np.bincount(facts.listings[:, 1])
    everyone = len(facts.products)
    products = [
        Product(name, size, rating, {side: {} for side in SIDES})
        for name, size, rating in zip(facts.product_names, sizes.tolist(), _ratings(facts), strict=True)
    ]
    order = sorted(range(count), key=lambda number: (-sizes[number], facts.product_names[number]))
    for side in SIDES:
        observed = facts.sum_by_product(incidence.said[side]).astype(int)
        totals = incidence.said[side].sum(axis=0)
        differs = _differences(observed, sizes, totals, everyone)
        for rank, number in enumerate(order):
            product = products[number]
            themes = incidence.themes[: None if rank < SIDE_BY_SIDE or product.reviews >= FEW_REVIEWS else 1]
            columns = zip(
                themes, observed[number].tolist(), totals.tolist(), differs[number].tolist(), strict=False
            )
            for theme, here, total, sign in columns:
                others = Share(total - here, everyone - product.reviews)
                product.cells[side][theme] = Cell(Share(here, product.reviews), others, sign)
    return [products[number] for number in order]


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


def _ratings(facts: ReviewFacts) -> list[Rating | None]:
    """A product's spread is taken as no less than everyone's, since thirty fives may be luck."""

    def moments(ratings: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.column_stack([~np.isnan(ratings), ratings, ratings**2]))

    listed = moments(facts.listed_ratings)
    counts, totals, squares = sum_by(facts.listings[:, 1], len(facts.product_names), listed).T
    every = moments(facts.ratings)
    rest, rest_totals, _ = (every.sum(axis=0) - facts.sum_by_product(every)).T
    means, others = totals / np.maximum(counts, 1), rest_totals / np.maximum(rest, 1)
    differs = np.zeros(len(counts), int)
    tested = np.minimum(counts, rest) >= FEW_REVIEWS
    if tested.any() and (spread := np.nanvar(facts.ratings)) > 0:
        gaps, own = (means - others)[tested], squares[tested] / counts[tested] - means[tested] ** 2
        errors = np.sqrt(np.maximum(own, spread) / counts[tested] + spread / rest[tested])
        clear = discoveries(2 * ndtr(-abs(gaps) / errors)) & (abs(gaps) >= _LEAST_GAP * np.sqrt(spread))
        differs[tested] = clear * np.sign(gaps)
    rows = zip(counts, means.tolist(), others.tolist(), differs.tolist(), strict=True)
    return [Rating(*figures) if count else None for count, *figures in rows]
