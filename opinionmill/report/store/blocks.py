"""Reviews and their opinions' labels as numbers alone: what the statistics read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from opinionmill.report.themes import THEME_KINDS

# In each array, `review` is a place in the block's `reviews`, and never falls. Other numbers are the codes
# of a Codebook. A missing rating is NaN, and a missing day NaT.
REVIEW = np.dtype([("product", np.int32), ("rating", np.float64), ("day", "datetime64[D]")])
LISTING = np.dtype([("review", np.int32), ("product", np.int32), ("rating", np.float64)])
ANSWER = np.dtype([("review", np.int32), ("question", np.int32)])
LABEL = np.dtype(
    [
        ("review", np.int32),
        ("opinion", np.int32),  # its place in its chunk
        ("polarity", np.int8),
        ("question", np.int32),
        *((kind, np.int32) for kind in THEME_KINDS),
        *((f"{kind}_wording", np.int32) for kind in THEME_KINDS),
        ("term", np.int32),
        ("fit", np.float32),
    ]
)
_BLOCK_ROWS = 100_000  # reviews and labels together


class Block(NamedTuple):
    reviews: np.ndarray  # each with its first product by name
    listings: np.ndarray  # one for each product that lists a review
    answers: np.ndarray  # one for each question that a review answers
    labels: np.ndarray  # one for each opinion

    def only(self, places: np.ndarray) -> Self:
        """The reviews at the rising `places`."""
        renumbered = np.full(len(self.reviews), -1, np.int32)
        renumbered[places] = np.arange(len(places))
        parts = [part.compress(renumbered[part["review"]] >= 0) for part in self[1:]]
        for part in parts:
            part["review"] = renumbered[part["review"]]
        return type(self)(self.reviews.take(places), *parts)

    def of_product(self, product: int) -> Self:
        """Its reviews count as its alone, with the ratings that they give it."""
        listings = self.listings.compress(self.listings["product"] == product)
        block = self._replace(listings=listings).only(listings["review"])
        block.reviews["product"], block.reviews["rating"] = product, listings["rating"]
        return block

    def of_question(self, question: int) -> Self:
        labels = self.labels.compress(self.labels["question"] == question)
        places = np.unique(self.answers["review"][self.answers["question"] == question])
        return self._replace(labels=labels).only(places)


def coalesced(blocks: Iterable[Block]) -> Iterator[Block]:
    """Small blocks joined, since each costs the statistics a few milliseconds."""
    waiting, rows = [], 0
    for block in blocks:
        waiting.append(block)
        if (rows := rows + len(block.reviews) + len(block.labels)) >= _BLOCK_ROWS:
            yield _joined(waiting)
            waiting, rows = [], 0
    if rows:
        yield _joined(waiting)


def _joined(blocks: Sequence[Block]) -> Block:
    joined = Block(*map(np.concatenate, zip(*blocks, strict=True)))
    firsts = np.cumsum([0, *(len(block.reviews) for block in blocks[:-1])])
    for part, pieces in list(zip(joined, zip(*blocks, strict=True), strict=True))[1:]:
        part["review"] += np.repeat(firsts, list(map(len, pieces)))
    return joined
