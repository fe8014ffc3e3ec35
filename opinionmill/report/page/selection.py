"""Which reviews of a large file the page carries."""

from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from opinionmill.report.store.blocks import Block
from opinionmill.report.themes import ThemeKind
from opinionmill.text.hashing import combine_all

if TYPE_CHECKING:
    from opinionmill.report.report import Report

MOST_CHARACTERS = 6_000_000  # of reviews' text
MOST_LABELS, SAMPLED_LABELS = 600_000, 150_000  # reviews and opinions together
_OVERHEAD = 60  # characters that a text's row, id and bounds take
_COUNTERS = 1 << 22
_CANDIDATE = np.dtype([("number", np.int64), ("turn", np.int64), ("characters", np.int64)])


class ShownCodes(NamedTuple):
    """Masks over codes: those that the page has a control for."""

    products: np.ndarray
    themes: dict[ThemeKind, np.ndarray]
    wordings: dict[ThemeKind, np.ndarray]
    terms: np.ndarray


def label_step(report: Report) -> int:
    """The page has the labels of one review in so many."""
    labels = sum(len(block.reviews) + len(block.labels) for block in report.blocks)
    return 1 if labels <= MOST_LABELS else ceil(labels / SAMPLED_LABELS)


def is_drawn(numbers: np.ndarray, step: int) -> np.ndarray:
    """Which of the reviews have their labels on the page. A hash breaks any pattern in the order of rows."""
    return (combine_all(numbers, 0) >> np.uint64(32)) % np.uint64(step) == 0


def with_text(report: Report, shown: ShownCodes) -> np.ndarray:
    """The rising numbers of the reviews whose text it carries. Each count takes its turn to get a quote."""
    store = report.store
    if store.characters <= MOST_CHARACTERS and _OVERHEAD * len(store) <= MOST_CHARACTERS:
        return np.arange(len(store))
    taken = np.zeros(_COUNTERS, np.int64)  # by a count's hash, its reviews so far
    held, first, last_turn = np.empty(0, _CANDIDATE), 0, len(store)
    for chunk, block in zip(store.chunks, report.blocks, strict=True):
        reviews, counts = _counts_of(block, shown)
        wanted = taken[counts] <= last_turn
        counts, reviews = np.divmod(np.unique(counts[wanted] << 32 | reviews[wanted]), 1 << 32)
        turns = taken[counts] + np.arange(len(counts)) - counts.searchsorted(counts)
        np.add.at(taken, counts, 1)
        new = np.zeros(len(block.reviews), _CANDIDATE)
        new["number"], new["turn"] = first + np.arange(len(new)), last_turn + 1
        new["characters"] = chunk.cells["characters"] + _OVERHEAD
        np.minimum.at(new["turn"], reviews, turns)
        held, first = np.concatenate([held, new[new["turn"] <= last_turn]]), first + len(new)
        if held["characters"].sum() > 1.2 * MOST_CHARACTERS or first == len(store):
            held = held[np.lexsort([held["characters"], held["turn"]])]
            if (room := int(held["characters"].cumsum().searchsorted(MOST_CHARACTERS, "right"))) < len(held):
                held, last_turn = held[:room], held["turn"][room]
    return np.sort(held["number"])


def _counts_of(block: Block, shown: ShownCodes) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a review's place and the hash of a count that it is part of."""
    reviews, labels = block.reviews, block.labels
    months = reviews["day"].astype("datetime64[M]").astype(np.uint64)
    details = (
        (reviews["product"] + 1) * shown.products[reviews["product"]],
        np.nan_to_num(100 * reviews["rating"]),
    )
    places, hashes = [np.arange(len(reviews))], [combine_all(months, 0)]
    for number, kind in enumerate(shown.themes):
        some = labels.compress(shown.themes[kind][labels[kind]])
        owners, wordings = some["review"], some[f"{kind}_wording"]
        theme = combine_all(some[kind], 4 * number + some["polarity"])
        columns = wordings * shown.wordings[kind][wordings], *(part[owners] for part in (*details, months))
        for role, column in enumerate(columns):
            places.append(owners)
            hashes.append(combine_all(combine_all(theme, role), column))
    return np.concatenate(places), (np.concatenate(hashes) >> np.uint64(32)).astype(np.int64) % _COUNTERS
