"""All that the report says of one set of reviews: the whole file, one product's, or one question's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.statistics.counting import Theme, count_moods, count_themes
from opinionmill.report.statistics.incidence import make_incidence, review_facts
from opinionmill.report.statistics.products import Product, compare_products
from opinionmill.report.statistics.significance import Share
from opinionmill.report.statistics.since import Since, compare_since
from opinionmill.report.statistics.stars import Stars, weigh_stars
from opinionmill.report.statistics.timeline import Timeline, make_timeline
from opinionmill.report.themes import UNGROUPED, ThemeKind, is_specific, sides_of

_LEADING_TOPICS = 25  # on each side, that are shown and compared


@dataclass(frozen=True, slots=True)
class SummarySettings:
    """What every summary of one report shares."""

    scale: float  # the top rating
    since: date | None
    listed: Mapping[str, Sequence[str]]  # by kind, the themes that are shown even with no reviews


@dataclass(frozen=True, slots=True)
class Breakdown:
    """The reviews counted and compared by one kind of theme."""

    kind: ThemeKind
    themes: dict[str, Theme]  # all, the most mentioned first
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


def summarise(
    reviews: Sequence[Entry], mentions: Sequence[Mention], settings: SummarySettings, **scope: str
) -> Summary:
    facts = review_facts(reviews, scope.get("product"))
    breakdowns = {}
    kinds: list[ThemeKind] = ["topic", "problem", "request"]
    if "category" in settings.listed:
        kinds.append("category")
    for kind in kinds:
        themes = count_themes(mentions, kind, len(reviews), settings.listed.get(kind, ()))
        shown = _leading_topics(themes) if kind == "topic" else themes
        incidence = make_incidence(reviews, facts, mentions, kind, [theme.name for theme in shown])
        if kind == "topic":
            topic_incidence = incidence
        compared = kind != "request"
        praised = incidence if "positive" in sides_of(kind) else topic_incidence
        breakdowns[kind] = Breakdown(
            kind=kind,
            themes={theme.name: theme for theme in themes},
            shown=shown,
            products=compare_products(incidence) if compared else [],
            timeline=make_timeline(incidence) if compared else None,
            stars=weigh_stars(incidence, praised, settings.scale) if compared else None,
            since=compare_since(incidence, settings.since) if settings.since else None,
        )
    days = [review.date for review in reviews if review.date]
    dates = (min(days), max(days)) if days else None
    concrete = [m.problem for m in mentions if m.problem == UNGROUPED or is_specific(m.problem)]
    left_over = Share(concrete.count(UNGROUPED), len(concrete))
    return Summary(scope, len(reviews), dates, count_moods(mentions, len(reviews)), left_over, breakdowns)


def _leading_topics(topics: list[Theme]) -> list[Theme]:
    """The most criticised, the most praised, and the verdicts on the whole."""
    leading = {topic.name for side in sides_of("topic") for topic in _leaders(topics, side)[:_LEADING_TOPICS]}
    return [topic for topic in topics if topic.name in leading or not is_specific(topic.name)]


def _leaders(themes: Sequence[Theme], side: str) -> list[Theme]:
    specific = (theme for theme in themes if is_specific(theme.name) and theme.shares[side].count)
    return sorted(specific, key=lambda theme: -theme.shares[side].count)
