"""The reviews that a report counts, each with its opinions."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, tee

from opinionmill.formats.reviews.sources import Review
from opinionmill.model.model import Model
from opinionmill.model.parallel import map_with_model
from opinionmill.text.record import Opinion

NO_PRODUCT = "(not given)"
_BATCH = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """A review with its cells read once. Two are equal only if they are the same."""

    file: str
    row: int
    id: str
    title: str
    text: str
    product: str
    date: datetime.date | None
    rating: float | None
    title_opinions: list[Opinion]
    opinions: list[Opinion]


def read_entries(
    reviews: Iterator[Review], model: Callable[[], Model], *, retag: bool, jobs: int | None
) -> Iterator[Entry]:
    """`model` is called only if a review needs tagging: it has no opinions yet, or `retag` is set."""

    def is_raw(review: Review) -> bool:
        return retag or review.opinions is None

    for review in reviews:
        if is_raw(review):
            break
        yield _entry(review, review.title_opinions, review.opinions)
    else:
        return
    rest = chain([review], reviews)
    batches, sent = tee(iter(lambda: list(islice(rest, _BATCH)), []))
    texts = (
        list(dict.fromkeys(text for one in filter(is_raw, batch) for text in (one.title, one.text)))
        for batch in sent
    )
    for batch, (_, records) in zip(batches, map_with_model(Model.tag, model(), texts, jobs), strict=True):
        found = {record["text"]: record["opinions"] for record in records}
        for review in batch:
            if is_raw(review):
                yield _entry(review, found[review.title], found[review.text])
            else:
                yield _entry(review, review.title_opinions, review.opinions)


def _entry(review: Review, title_opinions: list[Opinion] | None, opinions: list[Opinion] | None) -> Entry:
    return Entry(
        file=review.file,
        row=review.row,
        id=review.id,
        title=review.title,
        text=review.text,
        product=review.product or NO_PRODUCT,
        date=review.date,
        rating=review.rating,
        title_opinions=title_opinions or [],
        opinions=opinions or [],
    )
