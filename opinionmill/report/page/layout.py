"""What the page's charts show, and to what scale."""

from collections.abc import Sequence

from opinionmill.report.findings import notable_changes
from opinionmill.report.statistics.products import Product
from opinionmill.report.statistics.significance import FEW_MENTIONS
from opinionmill.report.statistics.summary import Summary
from opinionmill.report.statistics.timeline import Period
from opinionmill.report.statistics.topic_matrix import SIDES
from opinionmill.report.topics.assignment import ANYTHING, is_specific

_PRODUCTS = 200
_CHARTS = 6
_AXIS_ENDS = (0.01, 0.02, 0.04, 0.06, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8)


def along(value: float, end: float, start: float = 0) -> str:
    """A value's place between two ends, as an SVG length."""
    return f"{min(max((value - start) / (end - start), 0), 1):.1%}"


def longest_bar(view: Summary) -> float:
    """Complaints and praise share a scale."""
    return max(
        (topic.shares[side].interval[1] for side in SIDES for topic in view.leaders(side)[:1]), default=1
    )


def ranked_products(products: Sequence[Product]) -> list[Product]:
    """The most reviewed: the most criticised first, and those too small to judge after them."""

    def order(product: Product) -> tuple[bool, float]:
        share = product.cells["negative"][ANYTHING].share
        return share.small, -(share.interval[0] if share.small else share.rate)

    return sorted(products[:_PRODUCTS], key=order)


def compared_topics(view: Summary, side: str) -> list[str]:
    """The leaders, less those too rare to tell products apart."""
    leaders = enumerate(view.leaders(side)[:10])
    return [topic.name for rank, topic in leaders if rank < 3 or topic.shares[side].count >= FEW_MENTIONS]


def largest_share(products: Sequence[Product], side: str, topics: Sequence[str]) -> float:
    shares = (product.cells[side][topic].share for product in products for topic in topics)
    return max((share.rate for share in shares if not share.thin), default=1)


def charted_topics(view: Summary) -> list[str]:
    """Complaints that changed, then the commonest."""
    changes = notable_changes(view.timeline) if view.timeline else []
    least = max(10, 2 * len(view.timeline.periods) if view.timeline else 0)  # fewer draw only noise
    changed = [change.topic for change in changes if change.side == "negative" and is_specific(change.topic)]
    common = [topic.name for topic in view.leaders("negative") if topic.shares["negative"].count >= least]
    return list(dict.fromkeys(changed[: _CHARTS // 2] + common))[:_CHARTS]


def axis_end(periods: Sequence[Period], topic: str, sides: Sequence[str]) -> float:
    """A round share above every period that has enough reviews."""
    solid = [period for period in periods if not period.shares[sides[0]][topic].small] or periods
    highest = max(period.shares[side][topic].rate for period in solid for side in sides)
    return next((end for end in _AXIS_ENDS if end >= highest * 1.1), 1)
