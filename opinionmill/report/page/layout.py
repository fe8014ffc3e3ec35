"""What the page's charts show, and to what scale."""

from collections.abc import Sequence

from opinionmill.report.findings import notable_changes
from opinionmill.report.statistics.products import Product
from opinionmill.report.statistics.significance import FEW_MENTIONS
from opinionmill.report.statistics.summary import Breakdown
from opinionmill.report.statistics.timeline import Change, Period
from opinionmill.report.themes import ANYTHING, SIDES

_PRODUCTS = 200
_CHARTS = 6
_CHANGED_CHARTS, _LEADING_CHARTS = 6, 3
_AXIS_ENDS = (0.01, 0.02, 0.04, 0.06, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8)


def along(value: float, end: float, start: float = 0) -> str:
    """A value's place between two ends, as an SVG length."""
    return f"{min(max((value - start) / (end - start), 0), 1):.1%}"


def longest_bar(by: Breakdown) -> float:
    """Complaints and praise share a scale."""
    leaders = ((side, theme) for side in SIDES for theme in by.leaders(side)[:1])
    return max((theme.shares[side].interval[1] for side, theme in leaders), default=1)


def ranked_products(products: Sequence[Product]) -> list[Product]:
    """The most reviewed: the most criticised first, and those too small to judge after them."""

    def order(product: Product) -> tuple[bool, float]:
        share = product.cells["negative"][ANYTHING].share
        return share.small, -(share.interval[0] if share.small else share.rate)

    return sorted(products[:_PRODUCTS], key=order)


def compared_themes(by: Breakdown, side: str) -> list[str]:
    """The leaders, less those too rare to tell products apart."""
    leaders = enumerate(by.leaders(side)[:10])
    return [theme.name for rank, theme in leaders if rank < 3 or theme.shares[side].count >= FEW_MENTIONS]


def largest_share(products: Sequence[Product], side: str, themes: Sequence[str]) -> float:
    shares = (product.cells[side][theme].share for product in products for theme in themes)
    return max((share.rate for share in shares if not share.thin), default=1)


def charts(by: Breakdown) -> list[tuple[str, str]]:
    """The theme and side of each small chart: the commonest complaints, and those that changed."""
    least = max(10, 2 * len(by.timeline.periods) if by.timeline else 0)  # fewer draw only noise
    changed = dict.fromkeys((one.theme, one.side) for one in notable_changes(by) if one.theme != ANYTHING)
    common = [
        (one.name, "negative") for one in by.leaders("negative") if one.shares["negative"].count >= least
    ]
    shown = list(dict.fromkeys(common[:_LEADING_CHARTS] + list(changed)[:_CHANGED_CHARTS]))
    return list(dict.fromkeys(shown + common))[: max(_CHARTS, len(shown))]


def charted_changes(by: Breakdown) -> list[Change]:
    """A change is told only if its chart is on the page."""
    drawn = charts(by)
    return [one for one in notable_changes(by) if one.theme == ANYTHING or (one.theme, one.side) in drawn]


def highest_period(periods: Sequence[Period], theme: str, side: str) -> Period | None:
    """Of those with enough reviews."""
    solid = (period for period in periods if not period.shares[side][theme].thin)
    return max(solid, key=lambda period: period.shares[side][theme].rate, default=None)


def axis_end(periods: Sequence[Period], theme: str, sides: Sequence[str]) -> float:
    """A round share above every period that has enough reviews."""
    solid = [period for period in periods if not period.shares[sides[0]][theme].small] or periods
    highest = max(period.shares[side][theme].rate for period in solid for side in sides)
    return next((end for end in _AXIS_ENDS if end >= highest * 1.1), 1)


def rating_choices(ratings: set[float], happy_from: float, unhappy_to: float) -> list[tuple[str, str]]:
    """The rating filter's ranges, each with its label."""
    bands = [(f"..{unhappy_to:g}", "Low ratings"), (f"{happy_from:g}..", "High ratings")]
    each = [(f"{rating:g}..{rating:g}", f"Rated {rating:g}") for rating in sorted(ratings)]
    return each if len(each) <= 2 else bands if len(each) > 11 else bands + each
