"""Reviews by topics, as arrays: what the comparisons of products, periods and stars work on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.topics.assignment import ANYTHING

SIDES = ("negative", "positive")  # complaints and praise


@dataclass(frozen=True, slots=True)
class Grid:
    """`said[side][review, topic]` is whether the review complains about, or praises, the topic."""

    topics: list[str]  # the first is ANYTHING
    said: dict[str, np.ndarray]
    product_names: list[str]
    products: np.ndarray  # places in `product_names`
    ratings: np.ndarray  # NaN where there is none
    days: np.ndarray  # NaT where there is none


def make_grid(reviews: Sequence[Entry], mentions: Sequence[Mention], topics: Sequence[str]) -> Grid:
    row_of = {review: row for row, review in enumerate(reviews)}
    column_of = {topic: column for column, topic in enumerate(topics, 1)}
    said = {}
    for side in SIDES:
        sided = [mention for mention in mentions if mention.polarity == side]
        rows = [row_of[mention.review] for mention in sided]
        said[side] = np.zeros((len(reviews), len(topics) + 1), bool)
        said[side][rows, 0] = True
        said[side][rows, [column_of.get(mention.topic, 0) for mention in sided]] = True
    numbers: dict[str, int] = {}
    products = [numbers.setdefault(review.product, len(numbers)) for review in reviews]
    ratings = np.array([review.rating for review in reviews], float)
    days = np.array([review.date for review in reviews], "datetime64[D]")
    return Grid([ANYTHING, *topics], said, list(numbers), np.array(products, int), ratings, days)


def sum_by(groups: np.ndarray, size: int, values: np.ndarray) -> np.ndarray:
    """The rows of `values`, added up within each of `size` groups."""
    return np.stack([np.bincount(groups, column, size) for column in values.T], axis=1)
