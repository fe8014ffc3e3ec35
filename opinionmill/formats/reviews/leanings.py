"""The side that a review's rating, or its column of pros or cons, takes: 1, -1, or 0 for neither."""

from typing import NamedTuple

from opinionmill.formats.reviews.rows import Review
from opinionmill.text.language import ENGLISH
from opinionmill.text.record import Opinion

_SIGNS = {"positive": 1, "negative": -1, "neutral": 0}
_SIDES = {"pros": 1, "cons": -1}
_LOW, _HIGH = 0.4, 0.8  # shares of the scale's top: up to two stars of five, and from four


class RatedText(NamedTuple):
    text: str
    leaning: int = 0
    language: str = ENGLISH  # that of its review


def with_leanings(review: Review, text: str, language: str = ENGLISH) -> list[RatedText]:
    """A review's text or title, cut into its columns where one of them holds pros or cons."""
    rating = review.rating
    share = rating / scale if rating is not None and (scale := review.scale) else None
    leaning = 0 if share is None else (share >= _HIGH) - (share <= _LOW)
    if text != review.text or not any("side" in part for part in review.parts):
        return [RatedText(text, leaning, language)]
    return [
        RatedText(text[part["start"] : part["end"]], _SIDES.get(part.get("side", ""), leaning), language)
        for part in review.parts
    ]


def agreement_with(leaning: int, opinion: Opinion) -> int:
    """1 where the opinion is on the leaning's side, -1 where it is on the other, and else 0."""
    return leaning * _SIGNS[opinion["polarity"]]
