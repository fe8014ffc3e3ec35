"""Rows' products, ratings and dates, some of which are settled only once every row has been read."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from opinionmill.formats.reviews.rows import Batch, CellReader
from opinionmill.formats.tables.cells import as_label
from opinionmill.report.mentions import Entry
from opinionmill.report.store.blocks import LISTING, REVIEW
from opinionmill.report.store.chunks import CELLS

NO_PRODUCT = "(not given)"
_RELISTED = np.dtype([(name, CELLS[name]) for name in ("identity", "product", "rating")])


class _Table(NamedTuple):
    """A file or a sheet, and its distinct rating cells."""

    reader: CellReader
    counts: Counter[str]
    first_rows: dict[str, int]
    codes: dict[str, int]


class Catalogue:
    """Call `settle` between the last `add` and the first `listed`."""

    def __init__(self) -> None:
        self.files: list[str] = []
        self.products: list[str] = []  # in order of name
        self.ratings = np.array([np.nan])  # by a rating cell's code
        self.scale: float | None = None  # the top rating
        self._tables: list[_Table] = []
        self._spellings, self._rating_codes = {NO_PRODUCT: 0}, count(1)
        self._spelling_uses: Counter[int] = Counter()
        self._rating_uses: Counter[int] = Counter()
        self._duplicates = [np.empty(0, _RELISTED)]

    def cells(self, batch: Batch, reader: CellReader, identities: np.ndarray) -> np.ndarray:
        if not self._tables or self._tables[-1].reader is not reader:
            self._tables.append(_Table(reader, Counter(), {}, {}))
            self.files.append(batch.file)
        cells = np.zeros(len(batch.rows), CELLS)
        cells["row"], cells["identity"], cells["file"] = batch.rows, identities, len(self.files) - 1
        cells["product"] = _column(batch, "product", np.int32, 0, self._product_code)
        cells["rating"] = _column(batch, "rating", np.int32, 0, self._rating_code)
        cells["day"] = _column(batch, "date", CELLS["day"], None, lambda text, row, _: reader.date(text, row))
        return cells

    def add(self, used: np.ndarray, duplicates: np.ndarray) -> None:
        """Both are one batch's cells. A duplicate lists the review that is used under its own product too."""
        duplicates = duplicates[(duplicates["identity"] != 0) & (duplicates["product"] != 0)]
        self._duplicates.append(duplicates[list(_RELISTED.names or ())].astype(_RELISTED))
        self._spelling_uses.update(used["product"].tolist() + duplicates["product"].tolist())
        self._rating_uses.update(used["rating"].tolist())

    def settle(self) -> None:
        self._settle_products()
        self._settle_ratings()
        self._tables.clear()
        duplicates = np.concatenate(self._duplicates)
        self._duplicates = [duplicates[duplicates["identity"].argsort(kind="stable")]]
        self._identities = self._duplicates[0]["identity"].copy()

    def _settle_products(self) -> None:
        """Names that differ only in case are one product, under its commonest spelling."""
        codes, uses = self._spellings, self._spelling_uses
        usual: dict[str, str] = {}
        for name in sorted(codes, key=lambda name: (-uses[codes[name]], not name.istitle(), name)):
            usual.setdefault(name.casefold(), name)
        self.products = sorted(usual.values())
        places = {name.casefold(): place for place, name in enumerate(self.products)}
        self._product_of = np.array([places[name.casefold()] for name in codes], np.int32)

    def _settle_ratings(self) -> None:
        """Where files rate on different scales, all are put on that of the most reviews."""
        read: list[tuple[int, float, float]] = []
        reviews: Counter[float] = Counter()  # on each scale
        for reader, counts, first_rows, codes in self._tables:
            reader.know_ratings(counts, first_rows)
            for text, code in codes.items():
                if (rating := reader.rating(text)) is not None and (scale := reader.scale()):
                    read.append((code, rating, scale))
                    reviews[scale] += self._rating_uses[code]
        self.scale = max(sorted(+reviews), key=reviews.__getitem__, default=None)
        self.ratings = np.full(next(self._rating_codes), np.nan)
        for code, rating, scale in read:
            self.ratings[code] = _rescaled(rating, scale, self.scale or scale)
        if len(+reviews) > 1:
            warnings.warn(
                f"The files rate on different scales, so all ratings are put on one of {self.scale:g}.",
                stacklevel=5,
            )

    def listed(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A block's `reviews` and `listings`. A review's rating is the first that a listing gives."""
        first, stop = (self._identities.searchsorted(cells["identity"], side) for side in ("left", "right"))
        counts = stop - first
        others = self._duplicates[0][np.arange(counts.sum()) + np.repeat(stop - counts.cumsum(), counts)]
        own = (cells["product"] != 0) | (counts == 0)
        listings = np.zeros(own.sum() + len(others), LISTING)
        listings["review"] = np.concatenate([np.flatnonzero(own), np.repeat(np.arange(len(cells)), counts)])
        listings["product"] = self._product_of[np.concatenate([cells["product"][own], others["product"]])]
        listings["rating"] = self.ratings[np.concatenate([cells["rating"][own], others["rating"]])]
        if len(others):
            pairs = listings["review"].astype(np.int64) * len(self.products) + listings["product"]
            listings = listings[np.unique(pairs, return_index=True)[1]]
        reviews = np.zeros(len(cells), REVIEW)
        reviews["product"] = listings["product"][listings["review"].searchsorted(np.arange(len(cells)))]
        rated = listings[~np.isnan(listings["rating"])]
        rated = rated[np.diff(rated["review"], prepend=-1) > 0]
        reviews["day"], reviews["rating"] = cells["day"], np.nan
        reviews["rating"][rated["review"]] = rated["rating"]
        return reviews, listings

    def fill(self, entries: Sequence[Entry], cells: np.ndarray) -> None:
        reviews, listings = self.listed(cells)
        columns = cells["file"], cells["row"], cells["day"], optional(reviews["rating"])
        for entry, file, row, day, rating in zip(entries, *(part.tolist() for part in columns), strict=True):
            entry.file, entry.row, entry.date = self.files[file], row, day
            entry.rating, entry.scale = rating, self.scale
        for place, product in zip(listings["review"].tolist(), listings["product"].tolist(), strict=True):
            entries[place].products = *entries[place].products, self.products[product]

    def _product_code(self, name: str, _row: int, _uses: int) -> int:
        return self._spellings.setdefault(name, len(self._spellings))

    def _rating_code(self, text: str, row: int, uses: int) -> int:
        table = self._tables[-1]
        table.counts[text] += uses
        if text not in table.codes:
            table.codes[text], table.first_rows[text] = next(self._rating_codes), row
        return table.codes[text]


def _rescaled(rating: float, old: float, new: float) -> float:
    """End to end. Thumbs start from 0, and other scales from 1."""
    if old == new:
        return rating
    old_bottom, new_bottom = old > 1, new > 1
    return round(new_bottom + max(rating - old_bottom, 0) / (old - old_bottom) * (new - new_bottom), 2)


def optional(ratings: np.ndarray) -> np.ndarray:
    """With None for NaN."""
    return np.where(np.isnan(ratings), np.array(None), ratings)


def _column(
    batch: Batch, role: str, kind: Any, blank: Any, read: Callable[[str, int, int], Any]
) -> np.ndarray:
    """Each distinct cell is read once, with its first row and its number of rows."""
    if role not in batch.columns:
        return np.array(blank, kind)
    texts = batch.column(role)
    first_rows = dict(zip(reversed(texts), reversed(batch.rows), strict=True))
    uses = Counter(texts)
    places = dict(zip(uses, range(len(uses)), strict=True))
    values = [
        read(label, first_rows[text], uses[text]) if (label := as_label(text)) else blank for text in places
    ]
    return np.array(values, kind)[np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))]
