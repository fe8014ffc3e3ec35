"""The reviews in which a report finds its topics, problems and phrases: all, or a sample of a large file."""

from dataclasses import dataclass
from datetime import date
from math import ceil

import numpy as np

from opinionmill.report.mentions import Entry, Mention
from opinionmill.report.store.intake import ReviewStore

MOST_REVIEWS, MOST_CHARACTERS = 30_000, 6_000_000
_RECENT_SHARE = 0.1  # of those limits


@dataclass(frozen=True, slots=True)
class Sample:
    reviews: list[Entry]
    mentions: list[Mention]  # in the order of the store
    is_whole: bool


def draw_sample(store: ReviewStore, since: date | None) -> Sample:
    """It does not depend on the order of the rows.

    More of the reviews from `since` on are added, as a problem that they began is rare in the whole.
    """
    is_whole = len(store) <= MOST_REVIEWS and store.characters <= MOST_CHARACTERS
    draws = [] if is_whole else [_SystematicDraw(store, None, 1)]
    if since and not is_whole:
        draws.append(_SystematicDraw(store, since, _RECENT_SHARE))
    sample = Sample([], [], is_whole)
    for chunk in store.chunks:
        places = np.unique(np.concatenate([draw.take(chunk.cells) for draw in draws])) if draws else None
        reviews, mentions = store.mentions(chunk, places)
        sample.reviews.extend(reviews)
        sample.mentions.extend(mentions)
    return sample


class _SystematicDraw:
    """Every n-th review in the order of their hashes. A text that many repeat gets its share of places."""

    def __init__(self, store: ReviewStore, since: date | None, share: float) -> None:
        self._since, self._ratings = since, np.nan_to_num(100 * store.catalogue.ratings).astype(np.uint64)
        hashes, count, characters = np.empty(len(store), np.uint64), 0, 0
        for chunk in store.chunks:
            cells = chunk.cells[self._eligible(chunk.cells)]
            hashes[count : count + len(cells)] = self._hashed(cells)
            count, characters = count + len(cells), characters + int(cells["characters"].sum())
        hashes[:count].sort()
        size = ceil(min(count, share * MOST_REVIEWS, count * share * MOST_CHARACTERS / max(characters, 1)))
        picked = hashes[np.arange(size) * count // max(size, 1)]
        self._hashes, self._wanted = np.unique(picked, return_counts=True)

    def take(self, cells: np.ndarray) -> np.ndarray:
        """The places of those that are drawn."""
        if not len(self._hashes):
            return np.empty(0, int)
        places = self._eligible(cells)
        hashes = self._hashed(cells[places])
        slots = np.minimum(self._hashes.searchsorted(hashes), len(self._hashes) - 1)
        met, taken = self._hashes[slots] == hashes, []
        for place, slot in zip(places[met].tolist(), slots[met].tolist(), strict=True):
            if self._wanted[slot]:
                self._wanted[slot] -= 1
                taken.append(place)
        return np.array(taken, int)

    def _eligible(self, cells: np.ndarray) -> np.ndarray:
        return (
            np.flatnonzero(cells["day"] >= np.datetime64(self._since))
            if self._since
            else np.arange(len(cells))
        )

    def _hashed(self, cells: np.ndarray) -> np.ndarray:
        """What the rules read in each review."""
        return (
            cells["text_hash"]
            ^ (cells["day"].astype(np.uint64) << np.uint64(14))
            ^ self._ratings[cells["rating"]]
        )
