"""The answer in a few sentences, each of which leads to its evidence."""

from dataclasses import dataclass, field

from opinionmill.report.statistics.products import Product
from opinionmill.report.statistics.significance import FEW_MENTIONS, FEW_REVIEWS
from opinionmill.report.statistics.summary import Summary
from opinionmill.report.statistics.timeline import Change, Timeline
from opinionmill.report.topics.assignment import ANYTHING, is_specific
from opinionmill.report.wording import SIDE_NOUNS, counted, fraction, listed, percent, quoted
from opinionmill.text.printing import printable


@dataclass(frozen=True, slots=True)
class Finding:
    """`evidence` picks the quotes that bear it out. Where it is empty, `section` holds the figures."""

    question: str
    answer: str
    detail: str
    section: str
    side: str = ""
    evidence: dict[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        """One line, with nothing in it that a terminal would obey."""
        line = f"{self.question}: {self.answer}. {self.detail}"
        return printable(line)


def find(summary: Summary) -> list[Finding]:
    found = (
        _leader(summary, "negative", "Complained about most"),
        _leader(summary, "positive", "Praised most"),
        _worst(summary.products),
        _change(summary.timeline),
        _costliest(summary),
        _disliked(summary),
    )
    return [finding for finding in found if finding]


def cautions(summary: Summary) -> list[str]:
    """What a reader must know before trusting the rest."""
    found = []
    if summary.reviews < FEW_REVIEWS:
        found.append(f"With only {counted(summary.reviews)}, read the quotes rather than the percentages.")
    if (silent := summary.moods["silent"]).rate > 0.5:
        found.append(
            f"No opinion was found in {fraction(silent)} reviews. Check the text column under Coverage; "
            "if it is right, the model does not suit these reviews."
        )
    return found


def stands_out_for(product: Product) -> list[str]:
    """The topics that a product draws clearly more complaints about, the largest excess first."""
    cells = product.cells["negative"]
    topics = (topic for topic, cell in cells.items() if cell.differs > 0 and is_specific(topic))
    return sorted(topics, key=lambda topic: -cells[topic].excess)


def notable_changes(timeline: Timeline) -> list[Change]:
    """What still holds comes before an old spike, and then rising complaints: someone has to act on those."""
    changes = (change for change in timeline.changes if change.topic == ANYTHING or is_specific(change.topic))
    recent = len(timeline.periods) * 3 // 4
    return sorted(
        changes,
        key=lambda change: (
            change.kind == "spike" and change.start < recent,
            change.side != "negative",
            not change.rose,
        ),
    )


def describe_change(timeline: Timeline, change: Change) -> Finding:
    period = timeline.periods[change.start]
    subject = SIDE_NOUNS[change.side].capitalize()
    if change.topic != ANYTHING:
        subject += f" {'about' if change.side == 'negative' else 'for'} {change.topic}"
    inside, outside = (f"{percent(s.rate)} ({fraction(s)})" for s in (change.inside, change.outside))
    when = f"the week of {period.label}" if timeline.unit == "week" else period.label
    if change.kind == "spike":
        when = f"{'on' if timeline.unit == 'day' else 'in'} {when}"
        answer, detail = f"{subject} peaked", f"{inside} of reviews {when}, against {outside} at other times."
    else:
        answer = f"{subject} {'rose' if change.rose else 'fell'}"
        detail = f"{inside} of reviews from {when} on, against {outside} before."
    evidence: dict[str, object] = {}
    if change.topic != ANYTHING and change.rose:
        last = period.last if change.kind == "spike" else timeline.periods[-1].last
        evidence = {"topic": change.topic, "side": change.side, "from": period.first, "to": last}
    bad = (change.side == "negative") == change.rose
    return Finding("What changed", answer, detail, "time", "negative" if bad else "positive", evidence)


def _leader(summary: Summary, side: str, question: str) -> Finding:
    leaders = summary.leaders(side)
    if not leaders:
        return Finding(question, "Nothing in particular", f"No {SIDE_NOUNS[side]} named a topic.", "topics")
    first, *others = leaders[:3]
    share = first.shares[side]
    words = ", ".join(quoted(phrase.words) for phrase in first.phrases[side][:3])
    detail = f"{fraction(share)} reviews ({percent(share.rate)}){': ' if words else ''}{words}."
    if others:
        detail += f" Then {listed([f'{topic.name} ({topic.shares[side].count:,})' for topic in others])}."
    if share.count < FEW_MENTIONS:
        detail += " That is too few to rank."
    elif others and _too_close(share.count, others[0].shares[side].count):
        detail += " The lead is small enough to be chance."
    return Finding(question, first.name, detail, "topics", side, {"topic": first.name, "side": side})


def _too_close(first: int, second: int) -> bool:
    return (first - second) ** 2 < 3.84 * (first + second)


def _worst(products: list[Product]) -> Finding | None:
    if not products:
        return None
    question = "Most criticised"
    if products[0].reviews < FEW_REVIEWS or sum(product.reviews for product in products[1:]) < FEW_REVIEWS:
        detail = f"A comparison needs {FEW_REVIEWS} reviews of one product, and as many of the others."
        return Finding(question, "Too few reviews to tell", detail, "products")
    worse = [product for product in products if product.cells["negative"][ANYTHING].differs > 0]
    if not worse:
        return _lowest_rated(products) or Finding(
            question,
            "No clear difference",
            f"None of the {len(products):,} products clearly draws more complaints than the rest.",
            "products",
        )
    worst = max(worse, key=lambda product: product.cells["negative"][ANYTHING].share.interval[0])
    cell = worst.cells["negative"][ANYTHING]
    detail = (
        f"{percent(cell.share.rate)} of its reviews complain ({fraction(cell.share)}), "
        f"against {percent(cell.others.rate)} for the rest."
    )
    if topics := stands_out_for(worst)[:3]:
        detail += f" It stands out for {listed(topics)}."
    return Finding(question, worst.name, detail, "products", "negative")


def _lowest_rated(products: list[Product]) -> Finding | None:
    lower = [(product, rating) for product in products if (rating := product.rating) and rating.differs < 0]
    if not lower:
        return None
    product, rating = min(lower, key=lambda pair: pair[1].mean)
    detail = (
        f"Its {counted(product.reviews)} average {rating.mean:.1f} stars, against {rating.others:.1f} "
        "for the rest. No product clearly draws more complaints in words."
    )
    return Finding("Rated below the rest", product.name, detail, "products", "negative")


def _change(timeline: Timeline | None) -> Finding | None:
    if timeline is None:
        return None
    if changes := notable_changes(timeline):
        return describe_change(timeline, changes[0])
    if sum(period.reviews for period in timeline.periods) < 2 * FEW_REVIEWS:
        detail = f"A comparison needs {FEW_REVIEWS} reviews before a date, and as many after it."
        return Finding("What changed", "Too few reviews to tell", detail, "time")
    detail = f"Nothing rose or fell by more than chance over {counted(len(timeline.periods), timeline.unit)}."
    return Finding("What changed", "No clear change", detail, "time")


def _costliest(summary: Summary) -> Finding | None:
    if not (summary.stars and summary.stars.costs and summary.stars.costs[0].clear):
        return None
    cost = summary.stars.costs[0]
    detail = (
        f"The {counted(cost.complaints.count)} with this complaint give {cost.stars:.1f} stars less than "
        f"similar ones without it (likely {cost.low:.1f} to {cost.high:.1f})."
    )
    evidence: dict[str, object] = {"topic": cost.topic, "side": "negative"}
    return Finding("Costs most stars", cost.topic, detail, "stars", "negative", evidence)


def _disliked(summary: Summary) -> Finding | None:
    stars = summary.stars
    if not (stars and stars.dislikes):
        return None
    (topic, share), *others = list(stars.dislikes.items())[:3]
    if share.count < FEW_MENTIONS:
        return None
    detail = f"{fraction(share)} reviews rated {stars.happy_from:g} or more complain about it."
    if others:
        detail += f" Then {listed([f'{name} ({other.count:,})' for name, other in others])}."
    evidence = {"topic": topic, "side": "negative", "stars": stars.happy_from}
    return Finding("Happy customers dislike", topic, detail, "stars", "negative", evidence)
