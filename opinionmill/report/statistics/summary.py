"""All that the report says of one set of reviews: the whole file, one product's, or one question's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from opinionmill.report.statistics.counting import Counts, Theme
from opinionmill.report.statistics.incidence import Incidence
from opinionmill.report.statistics.products import Product, compare_products
from opinionmill.report.statistics.significance import Share
from opinionmill.report.statistics.since import Since, compare_since
from opinionmill.report.statistics.stars import Stars, weigh_stars
from opinionmill.report.statistics.timeline import Timeline, make_timeline
from opinionmill.report.store.blocks import Block
from opinionmill.report.store.codebook import Codebook
from opinionmill.report.store.spool import ArraySpool
from opinionmill.report.themes import ThemeKind, is_specific, sides_of

_LEADING_TOPICS = 25  # on each side, that are shown and compared
LISTED_PHRASES = 12  # of each theme and side, on the page


@dataclass(frozen=True, slots=True)
class SummarySettings:
    """What every summary of one report shares."""

    codebook: Codebook
    products: Sequence[str]  # their names, by code
    scale: float  # the top rating
    since: date | None
    listed: Mapping[str, Sequence[str]]  # by kind, the themes that are shown even with no reviews


@dataclass(frozen=True, slots=True)
class Breakdown:
    """The reviews counted and compared by one kind of theme."""

    kind: ThemeKind
    themes: dict[str, Theme]  # the most mentioned first: all, or within a scope those shown
    shown: list[Theme]  # those that are compared
    products: list[Product]
    timeline: Timeline | None
    stars: Stars | None
    since: Since | None

    def leaders(self, side: str) -> list[Theme]:
        return _leaders(self.shown, side)


@dataclass(frozen=True, slots=True)
class Summary:
    scope: dict[str, str]  # {"product": name}, {"question": name}, or empty for the whole file
    reviews: int
    dates: tuple[date, date] | None  # the first and the last
    ratings: set[float]  # those that occur
    moods: dict[str, Share]
    left_over: Share  # the complaints that fit no problem, among those that could
    breakdowns: dict[ThemeKind, Breakdown]  # by category too, where the model gives any

    @property
    def name(self) -> str:
        return "".join(self.scope.values())

    @property
    def problems(self) -> Breakdown:
        return self.breakdowns["problem"]

    @property
    def topics(self) -> Breakdown:
        return self.breakdowns["topic"]


def summarise(blocks: ArraySpool[Block], settings: SummarySettings, **scope: str) -> Summary:
    counts, breakdowns = Counts(blocks, settings.codebook), {}
    kinds: list[ThemeKind] = ["topic", "problem", "request"]
    if "category" in settings.listed:
        kinds.append("category")
    for kind in kinds:
        themes = counts.themes(kind, set(settings.listed.get(kind, ())))
        names = [theme.name for theme in (_leading_topics(themes) if kind == "topic" else themes)]
        if scope:
            themes = [theme for theme in themes if theme.name in names]
        by_name = {
            one.name: one for one in counts.with_words(kind, themes, LISTED_PHRASES if scope else None)
        }
        compared = kind != "request"
        wanted = blocks if compared or settings.since else ()
        incidence = Incidence(wanted, settings.products, kind, settings.codebook.themes[kind], names)
        if kind == "topic":
            topic_incidence = incidence
        praised = incidence if "positive" in sides_of(kind) else topic_incidence
        breakdowns[kind] = Breakdown(
            kind=kind,
            themes=by_name,
            shown=[by_name[name] for name in names],
            products=compare_products(incidence) if compared and "product" not in scope else [],
            timeline=make_timeline(incidence, counts.days) if compared else None,
            stars=weigh_stars(incidence, praised, counts.ratings, settings.scale) if compared else None,
            since=compare_since(incidence, settings.since) if settings.since else None,
        )
    dates = (min(counts.days), max(counts.days)) if counts.days else None
    return Summary(
        scope, counts.reviews, dates, counts.ratings, counts.moods(), counts.left_over(), breakdowns
    )


def _leading_topics(topics: list[Theme]) -> list[Theme]:
    """The most criticised, the most praised, and the verdicts on the whole."""
    leading = {topic.name for side in sides_of("topic") for topic in _leaders(topics, side)[:_LEADING_TOPICS]}
    return [topic for topic in topics if topic.name in leading or not is_specific(topic.name)]


def _leaders(themes: Sequence[Theme], side: str) -> list[Theme]:
    specific = (theme for theme in themes if is_specific(theme.name) and theme.shares[side].count)
    return sorted(specific, key=lambda theme: -theme.shares[side].count)
