"""All that the report says of one set of reviews: the whole file, or one product's part of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.statistics.counting import Topic, count_moods, count_topics
from opinionmill.report.statistics.products import Product, compare_products
from opinionmill.report.statistics.significance import Share
from opinionmill.report.statistics.stars import Stars, weigh_stars
from opinionmill.report.statistics.timeline import Timeline, make_timeline
from opinionmill.report.statistics.topic_matrix import SIDES, make_grid
from opinionmill.report.topics.assignment import is_specific

_LEADERS = 25  # topics on each side that are shown and compared


@dataclass(frozen=True, slots=True)
class Summary:
    product: str | None
    reviews: int
    scale: tuple[float, float]
    moods: dict[str, Share]
    topics: dict[str, Topic]  # all, the most mentioned first
    shown: list[Topic]  # the most criticised, the most praised, and the verdicts on the whole
    products: list[Product]
    timeline: Timeline | None
    stars: Stars | None

    def leaders(self, side: str) -> list[Topic]:
        return _leaders(self.shown, side)


def summarise(
    reviews: Sequence[Entry],
    mentions: Sequence[Mention],
    scale: tuple[float, float],
    product: str | None = None,
) -> Summary:
    topics = count_topics(mentions, len(reviews))
    leading = {topic.name for side in SIDES for topic in _leaders(topics, side)[:_LEADERS]}
    shown = [topic for topic in topics if topic.name in leading or not is_specific(topic.name)]
    grid = make_grid(reviews, mentions, [topic.name for topic in shown])
    return Summary(
        product=product,
        reviews=len(reviews),
        scale=scale,
        moods=count_moods(mentions, len(reviews)),
        topics={topic.name: topic for topic in topics},
        shown=shown,
        products=compare_products(grid),
        timeline=make_timeline(grid),
        stars=weigh_stars(grid, scale),
    )


def _leaders(topics: Sequence[Topic], side: str) -> list[Topic]:
    specific = (topic for topic in topics if is_specific(topic.name) and topic.shares[side].count)
    return sorted(specific, key=lambda topic: -topic.shares[side].count)
