"""The report's figures as flat tables: for CSV, JSON or a DataFrame."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO

from opinionmill.formats.tables.cells import csv_bytes
from opinionmill.report.statistics.significance import Share
from opinionmill.report.statistics.topic_matrix import SIDES
from opinionmill.text.record import POLARITIES

if TYPE_CHECKING:
    from opinionmill.report.report import Report

Row = dict[str, Any]
Rows = Iterator[Row]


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


def _topics(report: "Report") -> Rows:
    for topic in report.summary.topics.values():
        counts: Row = {polarity: topic.shares[polarity].count for polarity in POLARITIES}
        yield {
            "topic": topic.name,
            **counts,
            "reviews": topic.mentioned.count,
            "of_reviews": topic.mentioned.total,
        }


def _phrases(report: "Report") -> Rows:
    for topic in report.summary.topics.values():
        for polarity, phrases in topic.phrases.items():
            for phrase in phrases:
                figures = {"reviews": phrase.reviews, "strength": round(phrase.strength, 2)}
                yield {"topic": topic.name, "polarity": polarity, "phrase": phrase.words, **figures}


def _terms(report: "Report") -> Rows:
    for topic in report.summary.topics.values():
        for term, count in topic.terms.items():
            yield {"term": term, "topic": topic.name, "reviews": count}
    used = {term for topic in report.summary.topics.values() for term in topic.terms}
    for term, name in report.sheet.items():  # so that the next edit keeps this one's
        if term not in used:
            yield {"term": term, "topic": name, "reviews": 0}


def _products(report: "Report") -> Rows:
    for product in report.summary.products:
        for side in SIDES:
            for topic, cell in product.cells[side].items():
                yield {
                    "product": product.name,
                    "mean_rating": _rounded(product.rating.mean if product.rating else None),
                    "topic": topic,
                    "polarity": side,
                    **_share(cell.share),
                    "share_elsewhere": round(cell.others.rate, 4),
                    "differs": ("", "more", "less")[cell.differs],
                }


def _periods(report: "Report") -> Rows:
    for period in report.summary.timeline.periods if report.summary.timeline else ():
        when = {"period": period.label, "from": period.first, "to": period.last}
        for side in SIDES:
            for topic, share in period.shares[side].items():
                yield {
                    **when,
                    "mean_rating": _rounded(period.rating),
                    "topic": topic,
                    "polarity": side,
                    **_share(share),
                }


def _changes(report: "Report") -> Rows:
    if timeline := report.summary.timeline:
        for change in timeline.changes:
            yield {
                "topic": change.topic,
                "polarity": change.side,
                "change": "spike" if change.kind == "spike" else "rise" if change.rose else "fall",
                "period": timeline.periods[change.start].label,
                **_share(change.inside),
                "reviews_elsewhen": change.outside.count,
                "of_reviews_elsewhen": change.outside.total,
            }


def _stars(report: "Report") -> Rows:
    for cost in report.summary.stars.costs if report.summary.stars else ():
        figures = {
            "stars_lost": cost.stars,
            "low": cost.low,
            "high": cost.high,
            "off_average": cost.off_average,
        }
        counts = {"reviews": cost.complaints.count, "of_reviews": cost.complaints.total}
        yield {
            "topic": cost.topic,
            **counts,
            **{k: round(v, 3) for k, v in figures.items()},
            "clear": cost.clear,
        }


def _happy(report: "Report") -> Rows:
    for topic, share in report.summary.stars.dislikes.items() if report.summary.stars else ():
        yield {"topic": topic, **_share(share)}


def _opinions(report: "Report") -> Rows:
    for mention in report.mentions:
        review = mention.review
        yield {
            **{name: getattr(review, name) for name in ("file", "row", "id", "product", "date", "rating")},
            **{
                name: getattr(mention, name) for name in ("topic", "polarity", "term", "phrase", "confidence")
            },
            "in_title": mention.in_title,
            "quote": mention.quote.strip(),
        }


def _coverage(report: "Report") -> Rows:
    yield {
        **{label.replace(" ", "_"): count for label, count in report.coverage.items()},
        "model": report.model,
    }


TABLES: dict[str, Callable[["Report"], Rows]] = {
    rows.__name__.lstrip("_"): rows
    for rows in (
        _topics,
        _phrases,
        _terms,
        _products,
        _periods,
        _changes,
        _stars,
        _happy,
        _opinions,
        _coverage,
    )
}


def write_csv(rows: Iterable[Row], stream: BinaryIO) -> None:
    """With the byte-order mark by which Excel knows UTF-8."""
    rows = iter(rows)
    if (first := next(rows, None)) is not None:
        stream.write(codecs.BOM_UTF8 + csv_bytes([first, first.values()]))
        while batch := [row.values() for row in islice(rows, 10_000)]:
            stream.write(csv_bytes(batch))
