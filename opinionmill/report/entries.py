"""The reviews that a report counts, each with its opinions."""

import datetime
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, tee

from opinionmill.formats.reviews.sources import Review
from opinionmill.model.learner import family
from opinionmill.model.model import Model
from opinionmill.model.parallel import map_with_model
from opinionmill.model.tagging import SMALL_BATCHES
from opinionmill.text.record import Opinion

NO_PRODUCT = "(not given)"
_BATCH = 500_000  # characters


@dataclass(slots=True, eq=False)
class Entry:
    """A review with its cells read once. Two are equal only if they are the same."""

    file: str
    row: int
    id: str
    title: str
    text: str
    products: dict[
        str, float | None
    ]  # every one that lists it, in order of name, with the rating given there
    date: datetime.date | None
    rating: float | None
    scale: float | None  # the top rating
    title_opinions: list[Opinion]
    opinions: list[Opinion]
    questions: tuple[tuple[str, int, int], ...]  # each answered question, and its answer's bounds in `text`

    def question_at(self, offset: int) -> str:
        return next((name for name, start, end in self.questions if start <= offset < end), "")


def read_entries(
    reviews: Iterator[Review], model: Callable[[], Model], *, retag: bool, jobs: int | None
) -> list[Entry]:
    """`model` is called only if a review needs tagging: it has no opinions yet, or `retag` is set."""
    entries = list(_tagged(reviews, model, retag, jobs))
    _unify_products(entries)
    _unify_scales(entries)
    return entries


def _unify_products(entries: list[Entry]) -> None:
    """Names that differ only in case are one product, under its commonest spelling."""
    counts = Counter(name for entry in entries for name in entry.products)
    spellings: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], not name.istitle(), name)):
        spellings.setdefault(name.casefold(), name)
    for entry in entries:
        listed = {spellings[name.casefold()]: rating for name, rating in entry.products.items()}
        entry.products = dict(sorted(listed.items())) or {NO_PRODUCT: entry.rating}
        entry.rating = next((rating for rating in entry.products.values() if rating is not None), None)


def _unify_scales(entries: list[Entry]) -> None:
    """Where files rate on different scales, all are put on that of the most reviews, end to end."""
    counts = Counter(entry.scale for entry in entries if entry.scale and entry.rating is not None)
    top = max(sorted(counts), key=counts.__getitem__, default=None)
    if top and len(counts) > 1:
        warnings.warn(
            f"The files rate on different scales, so all ratings are put on one of {top:g}.", stacklevel=4
        )
    for entry in entries:
        if top and entry.scale and entry.scale != top:
            entry.rating = _rescaled(entry.rating, entry.scale, top)
            entry.products = {name: _rescaled(one, entry.scale, top) for name, one in entry.products.items()}
        entry.scale = top


def _rescaled(rating: float | None, old: float, new: float) -> float | None:
    old_bottom, new_bottom = old > 1, new > 1  # thumbs start from 0
    if rating is None:
        return None
    return round(new_bottom + max(rating - old_bottom, 0) / (old - old_bottom) * (new - new_bottom), 2)


def _tagged(
    reviews: Iterator[Review], model: Callable[[], Model], retag: bool, jobs: int | None
) -> Iterator[Entry]:
    def is_raw(review: Review) -> bool:
        return retag or review.opinions is None

    for review in reviews:
        if is_raw(review):
            break
        yield _entry(review, review.title_opinions, review.opinions)
    else:
        return
    batches, sent = tee(_batches(chain([review], reviews), SMALL_BATCHES.get(family(model().name), _BATCH)))
    texts = (
        list(dict.fromkeys(text for one in filter(is_raw, batch) for text in (one.title, one.text)))
        for batch in sent
    )
    for batch, (tagged, opinions) in zip(batches, map_with_model(_find, model(), texts, jobs), strict=True):
        found = dict(zip(tagged, opinions, strict=True))
        for review in batch:
            if is_raw(review):
                yield _entry(review, found[review.title], review.settled(found[review.text]))
            else:
                yield _entry(review, review.title_opinions, review.opinions)


def _batches(reviews: Iterator[Review], characters: int) -> Iterator[list[Review]]:
    batch, size = [], 0
    for review in reviews:
        batch.append(review)
        if (size := size + len(review.title) + len(review.text) + 1) >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _find(model: Model, texts: list[str]) -> list[list[Opinion]]:
    return [opinions or [] for opinions in model.find(texts)[0]]


def _entry(review: Review, title_opinions: list[Opinion] | None, opinions: list[Opinion] | None) -> Entry:
    return Entry(
        file=review.file,
        row=review.row,
        id=review.id,
        title=review.title,
        text=review.text,
        products=review.products,  # the reader adds to this very dictionary until the file ends
        date=review.date,
        rating=review.rating,
        scale=review.scale,
        title_opinions=title_opinions or [],
        opinions=opinions or [],
        questions=tuple(
            (part.get("question", part["column"]), part["start"], part["end"]) for part in review.parts
        ),
    )
