"""Which product, branch or version is worse."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from opinionmill.report.statistics.significance import FEW_MENTIONS, FEW_REVIEWS, Share, discoveries, p_values
from opinionmill.report.statistics.topic_matrix import SIDES, Grid, sum_by

SIDE_BY_SIDE = 8  # the most reviewed products, which are compared topic by topic however small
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
    cells: dict[str, dict[str, Cell]]  # by side, then topic


def compare_products(grid: Grid) -> list[Product]:
    """Each product against all the others, most reviewed first. A long tail of small ones has no topics."""
    count = len(grid.product_names)
    if count < 2:
        return []
    sizes = np.bincount(grid.products)
    everyone = len(grid.products)
    products = [
        Product(name, size, rating, {side: {} for side in SIDES})
        for name, size, rating in zip(grid.product_names, sizes.tolist(), _ratings(grid), strict=True)
    ]
    order = sorted(range(count), key=lambda number: (-sizes[number], grid.product_names[number]))
    for side in SIDES:
        observed = sum_by(grid.products, count, grid.said[side]).astype(int)
        differs = _differences(observed, sizes)
        totals = observed.sum(axis=0).tolist()
        for rank, number in enumerate(order):
            product = products[number]
            topics = grid.topics if rank < SIDE_BY_SIDE or product.reviews >= FEW_REVIEWS else grid.topics[:1]
            columns = zip(topics, observed[number].tolist(), totals, differs[number].tolist(), strict=False)
            for topic, here, total, sign in columns:
                others = Share(total - here, everyone - product.reviews)
                product.cells[side][topic] = Cell(Share(here, product.reviews), others, sign)
    return [products[number] for number in order]


def _differences(observed: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    totals = observed.sum(axis=0)
    here, there = sizes[:, None], sizes.sum() - sizes[:, None]
    expected = totals * here / sizes.sum()
    variance = expected * there / sizes.sum() * (1 - totals / sizes.sum())
    tested = (np.minimum(here, there) >= FEW_REVIEWS) & (totals >= FEW_MENTIONS)
    clear = np.zeros(observed.shape, bool)
    clear[tested] = discoveries(p_values(observed, expected, variance, totals)[tested])
    rate, rest = observed / here, (totals - observed) / there
    more = (rate >= rest * _LEAST_RATIO) & (observed >= FEW_MENTIONS)
    return clear * (more.astype(int) - (rate * _LEAST_RATIO <= rest))


def _ratings(grid: Grid) -> list[Rating | None]:
    """A product's spread is taken as no less than everyone's, since thirty fives may be luck."""
    stars = np.nan_to_num(grid.ratings)
    sums = sum_by(
        grid.products, len(grid.product_names), np.column_stack([~np.isnan(grid.ratings), stars, stars**2])
    )
    counts, totals, squares = sums.T
    rest = counts.sum() - counts
    means, others = totals / np.maximum(counts, 1), (totals.sum() - totals) / np.maximum(rest, 1)
    differs = np.zeros(len(counts), int)
    tested = np.minimum(counts, rest) >= FEW_REVIEWS
    if tested.any() and (spread := np.nanvar(grid.ratings)) > 0:
        gaps, own = (means - others)[tested], squares[tested] / counts[tested] - means[tested] ** 2
        errors = np.sqrt(np.maximum(own, spread) / counts[tested] + spread / rest[tested])
        clear = discoveries(2 * ndtr(-abs(gaps) / errors)) & (abs(gaps) >= _LEAST_GAP * np.sqrt(spread))
        differs[tested] = clear * np.sign(gaps)
    rows = zip(counts, means.tolist(), others.tolist(), differs.tolist(), strict=True)
    return [Rating(*figures) if count else None for count, *figures in rows]
