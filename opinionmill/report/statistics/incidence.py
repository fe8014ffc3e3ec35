"""Reviews by themes, as sparse matrices: what the comparisons of products, periods and stars work on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from opinionmill.report.store.blocks import Block
from opinionmill.report.store.codebook import Codes
from opinionmill.report.store.spool import ArraySpool
from opinionmill.report.themes import ANYTHING, SIDES, ThemeKind
from opinionmill.text.record import POLARITIES


class _SaidBlock(NamedTuple):
    reviews: np.ndarray
    listings: np.ndarray
    starts: np.ndarray  # of each review's `columns`
    columns: np.ndarray


class Incidence:
    """Iterate for each block's `reviews` and `listings`, and its matrix `said`.

    `said` has a row for each review, and a column for each side and theme: 1 where the review complains
    about, or praises, the theme. The first theme is ANYTHING.
    """

    def __init__(
        self,
        blocks: Iterable[Block],
        products: Sequence[str],
        kind: ThemeKind,
        codes: Codes[str],
        themes: list[str],
    ) -> None:
        self.products, self.themes = products, [ANYTHING, *themes]
        self.width = len(SIDES) * len(self.themes)
        column_of = np.zeros(len(codes), int)
        column_of[codes.of(themes)] = np.arange(1, len(self.themes))
        self._blocks = ArraySpool(
            _SaidBlock, (self._said(block, column_of[block.labels[kind]]) for block in blocks)
        )

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray, sparse.csr_array]]:
        for reviews, listings, starts, columns in self._blocks:
            said = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(reviews), self.width))
            yield reviews, listings, said

    def columns(self, side: str) -> slice:
        start = SIDES.index(side) * len(self.themes)
        return slice(start, start + len(self.themes))

    def by_period(self, count: int, period_of: Callable[[np.ndarray], np.ndarray]) -> Strata:
        """`period_of` gives each day one of `count` periods. Reviews with no date are left out."""
        kinds = len(self.products)
        sums = sparse.csr_array((count * kinds, self.width + 3))
        for reviews, _, said in self:
            dated = np.flatnonzero(~np.isnat(reviews["day"]))
            groups = period_of(reviews["day"][dated]) * kinds + reviews["product"][dated]
            others = np.column_stack([np.ones(len(reviews)), rating_moments(reviews["rating"])[:, :2]])
            members = membership(groups, dated, (count * kinds, len(reviews)))
            sums += sparse.hstack([members @ said, members @ sparse.csr_array(others)], "csr")
        used = np.flatnonzero(np.diff(sums.indptr))
        sums, (periods, products) = sums[used], np.divmod(used, kinds)
        sizes, rated, stars = sums[:, self.width :].toarray().T
        products = np.unique(products, return_inverse=True)[1]
        return Strata(periods, products, sizes, rated, stars, sums[:, : self.width])

    def _said(self, block: Block, columns: np.ndarray) -> _SaidBlock:
        side_of = np.array([SIDES.index(side) if side in SIDES else -1 for side in POLARITIES])
        sides = side_of[block.labels["polarity"]]
        firsts = block.labels["review"].astype(np.int64) * self.width + sides * len(self.themes)
        cells = np.sort(
            np.concatenate([firsts[sides >= 0], (firsts + columns)[(sides >= 0) & (columns > 0)]])
        )
        rows, columns = np.divmod(cells[np.diff(cells, prepend=-1) > 0], self.width)
        starts = np.bincount(rows + 1, minlength=len(block.reviews) + 1).cumsum()
        return _SaidBlock(block.reviews, block.listings, starts.astype(np.int32), columns.astype(np.int32))


@dataclass(frozen=True, slots=True)
class Strata:
    """Each array has a row for each period and product that has reviews: the sums over those reviews."""

    periods: np.ndarray
    products: np.ndarray
    sizes: np.ndarray
    rated: np.ndarray
    stars: np.ndarray
    said: sparse.csr_array

    def only(self, rows: np.ndarray, column: int) -> Strata:
        parts = self.periods, self.products, self.sizes, self.rated, self.stars
        periods, products, sizes, rated, stars = (part[rows] for part in parts)
        return Strata(periods, products, sizes, rated, stars, self.said[rows][:, [column]])


def membership(groups: np.ndarray, rows: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix that adds each of the `rows` of another into its group."""
    return sparse.csr_array((np.ones(len(groups)), (groups, rows)), shape)


def sum_by(groups: np.ndarray, size: int, values: np.ndarray | sparse.csr_array) -> np.ndarray:
    """The rows of `values`, added up within each of `size` groups."""
    sums = membership(groups, np.arange(len(groups)), (size, len(groups))) @ values
    return sums.toarray() if sparse.issparse(sums) else sums


def rating_moments(ratings: np.ndarray) -> np.ndarray:
    """For each, 1, itself and its square; or zeros for NaN."""
    return np.nan_to_num(np.column_stack([~np.isnan(ratings), ratings, ratings**2]))
