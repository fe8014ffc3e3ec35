"""The answer in a few sentences, each of which leads to its evidence."""

from dataclasses import dataclass, field

from opinionmill.report.statistics.products import Product
from opinionmill.report.statistics.significance import FEW_MENTIONS, FEW_REVIEWS
from opinionmill.report.statistics.since import Shift, Since
from opinionmill.report.statistics.summary import Breakdown, Summary
from opinionmill.report.statistics.timeline import Change, Timeline, spell_day
from opinionmill.report.themes import ANYTHING, ThemeKind, is_specific
from opinionmill.report.wording import SIDE_NOUNS, counted, fraction, listed, percent, quoted
from opinionmill.text.printing import printable

TOP_PROBLEMS = 5
TOP_TOPIC = "Complained about most"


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


def top_problems(summary: Summary) -> list[Finding]:
    return [
        Finding(
            f"Problem {rank}",
            problem.name,
            f"{fraction(share := problem.shares['negative'])} reviews ({percent(share.rate)}).",
            "ranking",
            "negative",
            {"problem": problem.name, "side": "negative"},
        )
        for rank, problem in enumerate(summary.problems.leaders("negative")[:TOP_PROBLEMS], 1)
    ]


def other_findings(summary: Summary, kind: ThemeKind) -> list[Finding]:
    """The comparisons are by that kind of theme, or by topic where no problem was found."""
    by = summary.breakdowns[kind]
    if not by.leaders("negative") and kind == "problem":
        by = summary.topics
    named = summary.topics if kind == "problem" else by
    found = (
        _recent(by),
        _leader(named, "negative", TOP_TOPIC),
        _leader(named, "positive", "Praised most"),
        _worst(by),
        _change(by),
        _costliest(by),
        _disliked(by),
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
    """The themes that a product draws clearly more complaints about, the largest excess first."""
    cells = product.cells["negative"]
    themes = (theme for theme, cell in cells.items() if cell.differs > 0 and is_specific(theme))
    return sorted(themes, key=lambda theme: -cells[theme].excess)


def notable_changes(by: Breakdown) -> list[Change]:
    """What still holds comes before an old spike, and then rising complaints: someone has to act on those."""
    if by.timeline is None:
        return []
    recent = len(by.timeline.periods) * 3 // 4
    return sorted(
        (change for change in by.timeline.changes if change.theme == ANYTHING or is_specific(change.theme)),
        key=lambda change: (
            change.kind == "spike" and change.start < recent,
            change.side != "negative",
            not change.rose,
            by.kind == "problem" and change.theme == ANYTHING,
        ),
    )


def notable_shifts(since: Since, side: str) -> list[Shift]:
    """The specific themes that changed clearly or that a recent review names."""
    return [
        shift
        for shift in since.shifts
        if shift.side == side and is_specific(shift.theme) and (shift.direction or shift.recent.count)
    ]


def quotes_of(kind: ThemeKind, theme: str, side: str) -> dict[str, object]:
    """The evidence for a theme's count."""
    return {"side": side} if theme == ANYTHING else {kind: theme, "side": side}


def subject_of(kind: ThemeKind, theme: str, side: str) -> str:
    """What rose or fell, as the start of a sentence."""
    if theme == ANYTHING:
        return SIDE_NOUNS[side].capitalize()
    if kind == "problem":
        return quoted(theme)
    return f"{SIDE_NOUNS[side].capitalize()} {'about' if side == 'negative' else 'for'} {theme}"


def describe_change(kind: ThemeKind, timeline: Timeline, change: Change) -> Finding:
    periods, subject = timeline.periods[change.periods], subject_of(kind, change.theme, change.side)
    inside, outside = (f"{percent(s.rate)} ({fraction(s)})" for s in (change.inside, change.outside))
    when = f"the week of {periods[0].label}" if timeline.unit == "week" else periods[0].label
    if change.kind == "spike":
        when = f"{'on' if timeline.unit == 'day' else 'in'} {when}"
        answer, detail = f"{subject} peaked", f"{inside} of reviews {when}, against {outside} at other times."
    else:
        answer = f"{subject} {'rose' if change.rose else 'fell'}"
        detail = f"{inside} of reviews from {when} on, against {outside} before."
    # What fell is best read in the reviews from before it did.
    read = periods if change.rose else timeline.periods[: change.start]
    evidence = quotes_of(kind, change.theme, change.side) | {"from": read[0].first, "to": read[-1].last}
    bad = (change.side == "negative") == change.rose
    return Finding("What changed", answer, detail, "time", "negative" if bad else "positive", evidence)


def _named(kind: ThemeKind, theme: str) -> str:
    return quoted(theme) if kind == "problem" else theme


def _recent(by: Breakdown) -> Finding | None:
    if (since := by.since) is None:
        return None
    question = f"Since {spell_day(since.day)}"
    if not (since.recent and since.earlier):
        detail = f"No review is dated {'before' if since.recent else 'on or after'} that day."
        return Finding(question, "Nothing to compare", detail, "since")
    rises = [shift for shift in notable_shifts(since, "negative") if shift.direction > 0]
    if not rises:
        detail = f"No {by.kind} is clearly commoner in its {counted(since.recent)} than in those before."
        return Finding(question, "No clear rise", detail, "since")
    first, *others = rises[:3]
    detail = (
        f"{percent(first.recent.rate)} of reviews ({fraction(first.recent)}), "
        f"against {percent(first.earlier.rate)} ({fraction(first.earlier)}) before."
    )
    if others:
        detail += f" So did {listed([_named(by.kind, shift.theme) for shift in others])}."
    answer = f"{subject_of(by.kind, first.theme, 'negative')} rose"
    evidence = quotes_of(by.kind, first.theme, "negative") | {"from": since.day}
    return Finding(question, answer, detail, "since", "negative", evidence)


def _leader(by: Breakdown, side: str, question: str) -> Finding:
    leaders = by.leaders(side)
    if not leaders:
        detail = f"No {SIDE_NOUNS[side]} named a {by.kind}."
        return Finding(question, "Nothing in particular", detail, "ranking")
    first, *others = leaders[:3]
    share = first.shares[side]
    words = ", ".join(quoted(phrase.words) for phrase in first.phrases[side][:3])
    detail = f"{fraction(share)} reviews ({percent(share.rate)}){': ' if words else ''}{words}."
    if others:
        detail += f" Then {listed([f'{theme.name} ({theme.shares[side].count:,})' for theme in others])}."
    if share.count < FEW_MENTIONS:
        detail += " That is too few to rank."
    elif others and _too_close(share.count, others[0].shares[side].count):
        detail += " The lead is small enough to be chance."
    return Finding(question, first.name, detail, "ranking", side, quotes_of(by.kind, first.name, side))


def _too_close(first: int, second: int) -> bool:
    return (first - second) ** 2 < 3.84 * (first + second)


def _worst(by: Breakdown) -> Finding | None:
    if not (products := by.products):
        return None
    question = "Most criticised"
    largest = products[0].cells["negative"][ANYTHING]
    if largest.share.small or largest.others.small:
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
    if themes := stands_out_for(worst)[:3]:
        detail += f" It stands out for {listed([_named(by.kind, theme) for theme in themes])}."
    evidence: dict[str, object] = {"product": worst.name, "side": "negative"}
    return Finding(question, worst.name, detail, "products", "negative", evidence)


def _lowest_rated(products: list[Product]) -> Finding | None:
    lower = [(product, rating) for product in products if (rating := product.rating) and rating.differs < 0]
    if not lower:
        return None
    product, rating = min(lower, key=lambda pair: pair[1].mean)
    detail = (
        f"Its {counted(product.reviews)} average {rating.mean:.1f} stars, against {rating.others:.1f} "
        "for the rest. No product clearly draws more complaints in words."
    )
    return Finding(
        "Rated below the rest", product.name, detail, "products", "negative", {"product": product.name}
    )


def _change(by: Breakdown) -> Finding | None:
    if (timeline := by.timeline) is None:
        return None
    if changes := notable_changes(by):
        return describe_change(by.kind, timeline, changes[0])
    if sum(period.reviews for period in timeline.periods) < 2 * FEW_REVIEWS:
        detail = f"A comparison needs {FEW_REVIEWS} reviews before a date, and as many after it."
        return Finding("What changed", "Too few reviews to tell", detail, "time")
    detail = f"Nothing rose or fell by more than chance over {counted(len(timeline.periods), timeline.unit)}."
    return Finding("What changed", "No clear change", detail, "time")


def _costliest(by: Breakdown) -> Finding | None:
    if not (by.stars and by.stars.costs and by.stars.costs[0].clear):
        return None
    cost = by.stars.costs[0]
    if by.stars.are_thumbs:
        loss = f"are {100 * cost.stars:.0f} percentage points less likely to give a thumb up"
        interval = f"{100 * cost.low:.0f} to {100 * cost.high:.0f}"
    else:
        loss, interval = f"give {cost.stars:.1f} stars less", f"{cost.low:.1f} to {cost.high:.1f}"
    detail = (
        f"The {counted(cost.complaints.count)} with this complaint {loss} than "
        f"similar ones without it (likely {interval})."
    )
    evidence = quotes_of(by.kind, cost.theme, "negative") | {"stars": ".."}
    return Finding("Costs most stars", cost.theme, detail, "stars", "negative", evidence)


def _disliked(by: Breakdown) -> Finding | None:
    stars = by.stars
    if not (stars and stars.dislikes):
        return None
    (theme, share), *others = list(stars.dislikes.items())[:3]
    if share.count < FEW_MENTIONS:
        return None
    happy = "with a thumb up" if stars.are_thumbs else f"rated {stars.happy_from:g} or more"
    detail = f"{fraction(share)} reviews {happy} complain about it."
    if others:
        detail += f" Then {listed([f'{_named(by.kind, name)} ({other.count:,})' for name, other in others])}."
    evidence = quotes_of(by.kind, theme, "negative") | {"stars": f"{stars.happy_from:g}.."}
    return Finding("Happy customers dislike", theme, detail, "stars", "negative", evidence)
