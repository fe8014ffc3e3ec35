"""The report's figures as flat tables: for CSV, JSON or a DataFrame."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO

import orjson

from opinionmill.formats.tables.cells import csv_bytes
from opinionmill.report.problems.problem_list import EXAMPLE_SEPARATOR
from opinionmill.report.statistics.significance import Share
from opinionmill.report.statistics.summary import Breakdown
from opinionmill.report.themes import ANYTHING, GENERAL, LEAVING, REQUESTS, ThemeKind, is_specific, sides_of
from opinionmill.text.record import POLARITIES

if TYPE_CHECKING:
    from opinionmill.report.report import Report

Row = dict[str, Any]
Rows = Iterator[Row]

_BATCH_ROWS = 10_000


def _share(share: Share) -> Row:
    low, high = share.interval
    return {
        "reviews": share.count,
        "of_reviews": share.total,
        "share": round(share.rate, 4),
        "low": round(low, 4),
        "high": round(high, 4),
        "small": share.thin,
    }


def _rounded(rating: float | None) -> float | None:
    return None if rating is None else round(rating, 3)


def _theme(kind: ThemeKind, name: str) -> Row:
    return {kind: "(any complaint)" if kind == "problem" and name == ANYTHING else name}


def _problems(report: Report) -> Rows:
    """The list that `read_problems` takes back. Of several rows with one name, the first has the figures."""
    counts = {
        name: theme.shares["negative"]
        for kind in ("problem", "request")
        for name, theme in report.summary.breakdowns[kind].themes.items()
    }
    none = Share(0, report.summary.reviews)
    counted = set()
    for problem in sorted(
        report.problems, key=lambda one: (one.kind, -counts.get(one.name, none).count, one.name)
    ):
        figures = _share(counts.get(problem.name, none))
        yield {
            "problem": problem.name,
            "kind": problem.kind,
            "new": problem.name in report.new_names,
            **(dict.fromkeys(figures) if problem.name in counted else figures),
            "description": problem.description,
            "example": EXAMPLE_SEPARATOR.join(problem.examples),
        }
        counted.add(problem.name)


def _polarities(kind: ThemeKind, report: Report) -> Rows:
    by = report.summary.breakdowns.get(kind)
    for theme in by.themes.values() if by else ():
        counts: Row = {polarity: theme.shares[polarity].count for polarity in POLARITIES}
        yield {
            kind: theme.name,
            **counts,
            "reviews": theme.mentioned.count,
            "of_reviews": theme.mentioned.total,
        }


def _questions(report: Report) -> Rows:
    for question in report.questions:
        for kind, by in question.breakdowns.items():
            for side in sides_of(kind):
                for theme in by.leaders(side):
                    named = {"question": question.name, "kind": kind, "name": theme.name, "polarity": side}
                    yield named | _share(theme.shares[side])


def _since(report: Report) -> Rows:
    for kind in ("problem", "request", "topic", "category"):
        if not ((by := report.summary.breakdowns.get(kind)) and by.since):
            continue
        for shift in by.since.shifts:
            named = is_specific(shift.theme) or (kind == "topic" and shift.theme == ANYTHING)
            if named and shift.side in sides_of(kind):
                yield {
                    "kind": kind,
                    "name": shift.theme,
                    "polarity": shift.side,
                    "alert": shift.direction > 0 and shift.side == "negative",
                    "change": ("", "rise", "fall")[shift.direction],
                    "new": kind in ("problem", "request") and shift.theme in report.new_names,
                    "since": by.since.day,
                    **_share(shift.recent),
                    "reviews_before": shift.earlier.count,
                    "of_reviews_before": shift.earlier.total,
                    "share_before": round(shift.earlier.rate, 4),
                }


def _phrases(report: Report) -> Rows:
    for topic in report.summary.topics.themes.values():
        for polarity, phrases in topic.phrases.items():
            for phrase in phrases:
                figures = {"reviews": phrase.reviews, "strength": round(phrase.strength, 2)}
                yield {"topic": topic.name, "polarity": polarity, "phrase": phrase.words, **figures}


def _terms(report: Report) -> Rows:
    for topic in report.summary.topics.themes.values():
        for term, count in topic.terms.items():
            yield {"term": term, "topic": topic.name, "reviews": count}
    used = {term for topic in report.summary.topics.themes.values() for term in topic.terms}
    for term, name in report.sheet.items():  # so that the next edit keeps this one's
        if term not in used:
            yield {"term": term, "topic": name, "reviews": 0}


def _products(by: Breakdown) -> Rows:
    for product in by.products:
        for side in sides_of(by.kind):
            for theme, cell in product.cells[side].items():
                yield {
                    "product": product.name,
                    "mean_rating": _rounded(product.rating.mean if product.rating else None),
                    **_theme(by.kind, theme),
                    "polarity": side,
                    **_share(cell.share),
                    "share_elsewhere": round(cell.others.rate, 4),
                    "differs": ("", "more", "less")[cell.differs],
                }


def _periods(by: Breakdown) -> Rows:
    for period in by.timeline.periods if by.timeline else ():
        when = {"period": period.label, "from": period.first, "to": period.last}
        for side in sides_of(by.kind):
            for theme, share in period.shares[side].items():
                yield {
                    **when,
                    "mean_rating": _rounded(period.rating),
                    **_theme(by.kind, theme),
                    "polarity": side,
                    **_share(share),
                }


def _changes(by: Breakdown) -> Rows:
    if timeline := by.timeline:
        for change in timeline.changes:
            if change.side in sides_of(by.kind):
                yield {
                    **_theme(by.kind, change.theme),
                    "polarity": change.side,
                    "change": "spike" if change.kind == "spike" else "rise" if change.rose else "fall",
                    "period": timeline.periods[change.start].label,
                    **_share(change.inside),
                    "reviews_elsewhen": change.outside.count,
                    "of_reviews_elsewhen": change.outside.total,
                }


def _stars(by: Breakdown) -> Rows:
    for cost in by.stars.costs if by.stars else ():
        figures = {
            "stars_lost": cost.stars,
            "low": cost.low,
            "high": cost.high,
            "off_average": cost.off_average,
        }
        yield {
            by.kind: cost.theme,
            "reviews": cost.complaints.count,
            "of_reviews": cost.complaints.total,
            **{name: round(value, 3) for name, value in figures.items()},
            "clear": cost.clear,
        }


def _happy(by: Breakdown) -> Rows:
    for theme, share in by.stars.dislikes.items() if by.stars else ():
        yield {by.kind: theme, **_share(share)}


def _opinions(report: Report) -> Rows:
    for mention in report.mentions():
        review = mention.review
        problem = mention.problem if is_specific(mention.problem) else ""
        is_new = problem in report.new_names
        yield {
            "file": review.file,
            "row": review.row,
            "id": review.id,
            "product": "; ".join(review.products),
            "date": review.date,
            "rating": review.rating,
            "topic": mention.topic,
            "polarity": mention.polarity,
            "term": mention.term,
            "phrase": mention.phrase,
            "confidence": mention.confidence,
            "in_title": mention.in_title,
            "quote": mention.quote.strip(),
            "problem": "" if is_new else problem,
            "new_problem": problem if is_new else "",
            "request": mention.request if is_specific(mention.request) else "",
            "no_problem": "" if problem else mention.problem.strip("()"),
            "kind": mention.kind,
            "category": mention.category,
            "question": mention.question,
            "language": mention.language,
        }


def _coverage(report: Report) -> Rows:
    summary = report.summary
    kept_out = {"general_verdicts": GENERAL, "leaving": LEAVING, "requests": REQUESTS}
    themes = summary.problems.themes
    yield {
        **{label.replace(" ", "_"): count for label, count in report.coverage.items()},
        "model": report.model,
        **{
            f"with_{label}": themes[name].mentioned.count if name in themes else 0
            for label, name in kept_out.items()
        },
        "concrete_complaints": summary.left_over.total,
        "left_over": summary.left_over.count,
        "languages": " ".join(code for code, _ in report.languages),
    }


def _compared(rows: Callable[[Breakdown], Rows], kind: ThemeKind, report: Report) -> Rows:
    return rows(report.summary.breakdowns[kind])


_COMPARISONS = {
    "products": _products,
    "periods": _periods,
    "changes": _changes,
    "stars": _stars,
    "happy": _happy,
}

TABLES: dict[str, Callable[[Report], Rows]] = {
    "problems": _problems,
    **{f"problem_{name}": partial(_compared, rows, "problem") for name, rows in _COMPARISONS.items()},
    "topics": partial(_polarities, "topic"),
    "phrases": _phrases,
    "terms": _terms,
    **{name: partial(_compared, rows, "topic") for name, rows in _COMPARISONS.items()},
    "categories": partial(_polarities, "category"),
    "questions": _questions,
    "since": _since,
    "opinions": _opinions,
    "coverage": _coverage,
}


def write_csv(rows: Iterable[Row], stream: BinaryIO) -> None:
    """With the byte-order mark by which Excel knows UTF-8."""
    rows = iter(rows)
    if (first := next(rows, None)) is not None:
        stream.write(codecs.BOM_UTF8 + csv_bytes([first, first.values()]))
        while batch := [row.values() for row in islice(rows, _BATCH_ROWS)]:
            stream.write(csv_bytes(batch))


def write_json(tables: Mapping[str, Rows], stream: BinaryIO) -> None:
    """One object, with a list of rows for each table."""
    for number, (name, rows) in enumerate(tables.items()):
        stream.write((b"," if number else b"{") + orjson.dumps(name) + b":[")
        separator = b""
        while batch := list(islice(rows, _BATCH_ROWS)):
            stream.write(separator + orjson.dumps(batch)[1:-1])
            separator = b","
        stream.write(b"]")
    stream.write(b"}")
