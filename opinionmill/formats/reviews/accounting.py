"""What became of every row: used, empty, a duplicate, or not English."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import compress

import numpy as np

from opinionmill.formats.reviews.sources import Batch, Review, Reviews
from opinionmill.system.hash_table import KeySet
from opinionmill.text.language import not_english
from opinionmill.text.tokens import tokenise

LONG_TEXT = 100  # characters; two people may well write a shorter one alike
LONG_FOR_A_DAY = 40  # the same, on one day
_UNIQUE_ID = 10  # characters; a shorter id may start again in each file
_NAMELESS = frozenset(
    {
        "",
        "anonymous",
        "a google user",
        "amazon customer",
        "kindle customer",
        "customer",
        "guest",
        "unknown",
        "user",
    }
)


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
        """The pool: each English text once, whoever wrote it. A title is a text of its own."""
        for batch in reviews.batches():
            texts = batch.column("text") + batch.column("title")
            keys = [text.strip() for text in texts]
            hashes = np.fromiter(map(hash, keys), np.int64, len(keys))  # that of "" is 0
            new = (hashes != 0) & ~self._seen.add(hashes)
            foreign = _foreign(batch)
            self.count(row_fates(blank_rows(batch), ~new.reshape(2, -1).any(0), foreign))
            yield from compress(texts, (new & ~np.tile(foreign, 2)).tolist())

    def distinct_reviews(self, reviews: Reviews) -> Iterator[Review]:
        """What a report counts: each English review once, however many variants list it."""
        return (review for review, fate in self.fates(reviews) if fate is Fate.USED)

    def fates(self, reviews: Reviews) -> Iterator[tuple[Review, Fate]]:
        """Every row, and what a report makes of it."""
        for batch, rows in reviews.batched():
            fates = self.count(row_fates(blank_rows(batch), self.repeated(batch), _foreign(batch)))
            yield from zip(rows, map(Fate, fates.tolist()), strict=True)

    def repeated(self, batch: Batch) -> np.ndarray:
        """Whether each row is a review met before: the same person's, or too long to be another's."""
        texts = batch.column("text")
        if len(batch.columns) == 1:
            hashes = [hash(key) if len(key := text.strip()) >= LONG_TEXT else 0 for text in texts]
        else:
            others = (batch.column(role) for role in ("title", "reviewer", "date", "id"))
            hashes = list(map(_identity, texts, *others))
        return self._seen.add(np.array(hashes, np.int64))

    def count(self, fates: np.ndarray) -> np.ndarray:
        _, empty, duplicate, foreign = np.bincount(fates, minlength=len(Fate)).tolist()
        self.read += len(fates)
        self.empty += empty
        self.duplicate += duplicate
        self.not_english += foreign
        return fates


def _identity(text: str, title: str, reviewer: str, date: str, id: str) -> int:
    """A hash that only one review has, or 0 where the row could be anyone's."""
    text = text.strip()
    if reviewer and reviewer.strip().lower() not in _NAMELESS:
        return hash((text or title.strip(), reviewer.strip(), date.strip()))
    if len(text) >= LONG_TEXT:
        return hash(text)
    if date and len(text) >= LONG_FOR_A_DAY:
        return hash((text, date.strip()))
    return hash((text, title, date, id)) if len(id) >= _UNIQUE_ID else 0


def blank_rows(batch: Batch) -> np.ndarray:
    pairs = zip(batch.column("text"), batch.column("title"), strict=True)
    return np.array([not (text.strip() or title.strip()) for text, title in pairs])


def _foreign(batch: Batch) -> np.ndarray:
    pairs = zip(batch.column("text"), batch.column("title"), strict=True)
    return not_english(tokenise([text if text.strip() else title for text, title in pairs]))


def row_fates(empty: np.ndarray, repeated: np.ndarray, foreign: np.ndarray) -> np.ndarray:
    return np.select([empty, foreign, repeated], [Fate.EMPTY, Fate.NOT_ENGLISH, Fate.DUPLICATE], Fate.USED)
