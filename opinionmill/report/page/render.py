"""The report as one HTML file, which loads nothing and runs no script but its own."""

import base64
import hashlib
import io
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import orjson
from markupsafe import Markup

from opinionmill import __version__
from opinionmill.report import findings, wording
from opinionmill.report.page import layout
from opinionmill.report.page.quotes import evidence
from opinionmill.report.statistics import significance
from opinionmill.report.statistics.counting import grouped
from opinionmill.report.statistics.products import SIDE_BY_SIDE
from opinionmill.report.statistics.significance import FEW_REVIEWS
from opinionmill.report.statistics.stars import LEAST_COMPLAINTS
from opinionmill.report.statistics.summary import Summary, summarise
from opinionmill.report.statistics.timeline import spell_day
from opinionmill.report.tables import TABLES, write_csv
from opinionmill.report.topics.assignment import ANYTHING, OVERALL

if TYPE_CHECKING:
    from opinionmill.report.report import Report

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_VIEWS = 20  # products that the page can be narrowed to
_SHEET_ROWS = 5000


def render(report: "Report") -> str:
    whole = report.summary
    views = [whole, *_product_views(report)]
    data = evidence(views, report.mentions, with_ids=bool(report.column("id")))
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    days = [review.date for review in report.reviews if review.date]
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            whole=whole,
            views=views,
            dates=(min(days, default=None), max(days, default=None)),
            topic_sheet=_sheet_link(report),
            # With no "<" in it, no review can end the element.
            data=Markup(orjson.dumps(data).decode().replace("<", "\\u003c")),
            style=Markup(style),
            script=Markup(script),
            policy=(
                f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
                "base-uri 'none'; form-action 'none'"
            ),
        )
    )


def _product_views(report: "Report") -> Sequence[Summary]:
    products = report.summary.products[:_MOST_VIEWS]
    reviews = defaultdict(list)
    for review in report.reviews:
        reviews[review.product].append(review)
    mentions = grouped(report.mentions, lambda mention: mention.review.product)
    return [
        summarise(reviews[product.name], mentions.get(product.name, []), report.summary.scale, product.name)
        for rank, product in enumerate(products)
        if rank < SIDE_BY_SIDE or product.reviews >= FEW_REVIEWS
    ]


def _sheet_link(report: "Report") -> str:
    """The table of terms: the user's own rows, and as many of the commonest as is reasonable to edit."""
    rows = list(TABLES["terms"](report))
    least = (
        sorted((row["reviews"] for row in rows), reverse=True)[_SHEET_ROWS] if len(rows) > _SHEET_ROWS else -1
    )
    stream = io.BytesIO()
    write_csv((row for row in rows if row["reviews"] > least or row["term"] in report.sheet), stream)
    return f"data:text/csv;charset=utf-8;base64,{base64.b64encode(stream.getvalue()).decode()}"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"default": str}
    environment.filters |= {
        "along": layout.along,
        "counted": wording.counted,
        "day": spell_day,
        "fraction": wording.fraction,
        "number": "{:,}".format,
        "percent": wording.percent,
        "quoted": wording.quoted,
        "tenths": lambda value: f"{value:z.1f}".replace("-", "−"),
    }
    environment.globals |= {
        "ANYTHING": ANYTHING,
        "FEW_MENTIONS": significance.FEW_MENTIONS,
        "FEW_REVIEWS": FEW_REVIEWS,
        "LEAST_COMPLAINTS": LEAST_COMPLAINTS,
        "OVERALL": OVERALL,
        "SIDE_BY_SIDE": SIDE_BY_SIDE,
        "SIDE_NOUNS": wording.SIDE_NOUNS,
        "findings": findings,
        "layout": layout,
        "version": __version__,
    }
    return environment
