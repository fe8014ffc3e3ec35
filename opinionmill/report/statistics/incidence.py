"""Reviews by themes, as arrays: what the comparisons of products, periods and stars work on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.themes import ANYTHING, SIDES, ThemeKind


@dataclass(frozen=True, slots=True)
class ReviewFacts:
    """Each review's cells, as arrays. A review may be listed under several products."""

    product_names: list[str]
    listings: np.ndarray  # a row for each listing: the review's place, and the product's in `product_names`
    listed_ratings: np.ndarray  # for each listing
    products: np.ndarray  # each review's first product, by name
    ratings: np.ndarray  # NaN where there is none
    days: np.ndarray  # NaT where there is none

    def sum_by_product(self, values: np.ndarray) -> np.ndarray:
        """`values` has a row for each review, which is added to every product that lists it."""
        return sum_by(self.listings[:, 1], len(self.product_names), values[self.listings[:, 0]])


@dataclass(frozen=True, slots=True)
class Incidence:
    """`said[side][review, theme]` is whether the review complains about, or praises, the theme."""

    themes: list[str]  # the first is ANYTHING
    said: dict[str, np.ndarray]
    facts: ReviewFacts


def review_facts(reviews: Sequence[Entry], only: str | None = None) -> ReviewFacts:
    """With `only`, the reviews count as that product's alone, with the ratings that they give it."""
    listed = [{only: review.products[only]} if only else review.products for review in reviews]
    names = sorted({product for products in listed for product in products})
    places = {name: place for place, name in enumerate(names)}
    listings = [(row, places[product]) for row, products in enumerate(listed) for product in products]
    return ReviewFacts(
        names,
        np.array(listings, int),
        np.array([rating for products in listed for rating in products.values()], float),
        np.array([places[min(products)] for products in listed], int),
        np.array([review.products[only] if only else review.rating for review in reviews], float),
        np.array([review.date for review in reviews], "datetime64[D]"),
    )


def make_incidence(
    reviews: Sequence[Entry],
    facts: ReviewFacts,
    mentions: Sequence[Mention],
    kind: ThemeKind,
    themes: Sequence[str],
) -> Incidence:
    row_of = {review: row for row, review in enumerate(reviews)}
    column_of = {theme: column for column, theme in enumerate(themes, 1)}
    said = {}
    for side in SIDES:
        sided = [mention for mention in mentions if mention.polarity == side]
        rows = [row_of[mention.review] for mention in sided]
        said[side] = np.zeros((len(reviews), len(themes) + 1), bool)
        said[side][rows, 0] = True
        said[side][rows, [column_of.get(getattr(mention, kind), 0) for mention in sided]] = True
    return Incidence([ANYTHING, *themes], said, facts)


def sum_by(groups: np.ndarray, size: int, values: np.ndarray) -> np.ndarray:
    """The rows of `values`, added up within each of `size` groups."""
    return np.stack([np.bincount(groups, column, size) for column in values.T], axis=1)
