"""What became of every row: used, empty, a duplicate, or not English."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import compress

import numpy as np

from opinionmill.formats.reviews.duplicates import identities
from opinionmill.formats.reviews.leanings import RatedText, with_leanings
from opinionmill.formats.reviews.sources import Batch, Review, Reviews
from opinionmill.formats.tables.cells import is_placeholder
from opinionmill.formats.tables.json_rows import OPINIONS
from opinionmill.system.hash_table import KeySet
from opinionmill.text.language import not_english
from opinionmill.text.tokens import tokenise


class Fate(IntEnum):
    USED = 0
    EMPTY = 1
    DUPLICATE = 2
    NOT_ENGLISH = 3


@dataclass
class Account:
    """Each row is counted once. `no_opinion` is for whoever tags to count, among the used rows."""

    read: int = 0
    empty: int = 0
    duplicate: int = 0
    not_english: int = 0
    no_opinion: int | None = None
    _seen: KeySet = field(default_factory=KeySet, init=False, repr=False, compare=False)

    @property
    def used(self) -> int:
        return self.read - self.empty - self.duplicate - self.not_english

    def distinct_texts(self, reviews: Reviews) -> Iterator[str]:
        """Each English text once, whoever wrote it. A title is a text of its own."""
        return (text for _, text in self._distinct(reviews))

    def rated_texts(self, reviews: Reviews) -> Iterator[RatedText]:
        """The same texts with their leanings. A column of pros or cons is a text of its own."""
        return (rated for review, text in self._distinct(reviews) for rated in with_leanings(review, text))

    def _distinct(self, reviews: Reviews) -> Iterator[tuple[Review, str]]:
        for batch, rows in reviews.batched():
            texts = batch.column("text") + batch.column("title")
            keys = ["" if is_placeholder(text) else text.strip() for text in texts]
            hashes = np.fromiter(map(hash, keys), np.int64, len(keys))  # that of "" is 0
            new = (hashes != 0) & ~self._seen.add(hashes)
            foreign = _foreign(batch)
            self.count(row_fates(blank_rows(batch), ~new.reshape(2, -1).any(0), foreign))
            yield from compress(
                zip(2 * list(rows), texts, strict=True), (new & ~np.tile(foreign, 2)).tolist()
            )

    def distinct_reviews(self, reviews: Reviews) -> Iterator[Review]:
        """What a report counts: each English review once, however many variants list it."""
        return (review for review, fate in self.fates(reviews) if fate is Fate.USED)

    def fates(self, reviews: Reviews) -> Iterator[tuple[Review, Fate]]:
        """Every row, and what a report makes of it.

        A duplicate adds its product to the `products` of the review that is used, which was yielded earlier.
        """
        products: dict[int, dict[str, float | None]] = {}
        for batch, rows in reviews.batched():
            keys, foreign = identities(batch), _foreign(batch)
            if batch.is_tagged:  # opinions that a record already has are never dropped
                foreign &= [not cells.get(OPINIONS) for cells in batch.cells]
            fates = self.count(row_fates(blank_rows(batch), self.repeated(batch, reviews, keys), foreign))
            for review, fate, key in zip(rows, map(Fate, fates.tolist()), keys.tolist(), strict=True):
                if key and "product" in batch.columns and (fate is Fate.USED or key in products):
                    listed = products.setdefault(key, review.products)
                    listed |= review.products | listed
                yield review, fate

    def repeated(self, batch: Batch, reviews: Reviews, keys: np.ndarray | None = None) -> np.ndarray:
        """Whether each row of a batch of `reviews` was met before. `keys` are its `identities`, if known."""
        keys = identities(batch) if keys is None else keys
        if reviews.copies is None:
            return self._seen.add(keys)
        copied = reviews.copies.repeated(batch)
        return copied | self._seen.add(np.where(copied, 0, keys))

    def count(self, fates: np.ndarray) -> np.ndarray:
        _, empty, duplicate, foreign = np.bincount(fates, minlength=len(Fate)).tolist()
        self.read += len(fates)
        self.empty += empty
        self.duplicate += duplicate
        self.not_english += foreign
        return fates


def blank_rows(batch: Batch) -> np.ndarray:
    pairs = zip(batch.column("text"), batch.column("title"), strict=True)
    return np.array([is_placeholder(text) and is_placeholder(title) for text, title in pairs])


def _foreign(batch: Batch) -> np.ndarray:
    pairs = zip(batch.column("text"), batch.column("title"), strict=True)
    return not_english(tokenise([text if text.strip() else title for text, title in pairs]))


def row_fates(empty: np.ndarray, repeated: np.ndarray, foreign: np.ndarray) -> np.ndarray:
    return np.select([empty, foreign, repeated], [Fate.EMPTY, Fate.NOT_ENGLISH, Fate.DUPLICATE], Fate.USED)
