"""The report as one HTML file, which loads nothing and runs no script but its own."""

import base64
import hashlib
import html
import io
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import orjson
from markupsafe import Markup

from opinionmill import __version__
from opinionmill.report import findings, themes, wording
from opinionmill.report.page import layout
from opinionmill.report.page.evidence import evidence
from opinionmill.report.statistics import significance
from opinionmill.report.statistics.products import SIDE_BY_SIDE
from opinionmill.report.statistics.significance import FEW_REVIEWS
from opinionmill.report.statistics.stars import LEAST_COMPLAINTS
from opinionmill.report.statistics.summary import Summary
from opinionmill.report.statistics.timeline import spell_day
from opinionmill.report.tables import TABLES, Row, write_csv
from opinionmill.text.language import language_name

if TYPE_CHECKING:
    from opinionmill.report.report import Report

_FOLDER = Path(__file__).parent
_SCRIPTS = ("elements.js", "address.js", "search.js", "reviews.js", "quotes.js", "matches.js", "page.js")
_MOST_PRODUCTS = 20  # that the page can be narrowed to
_SHEET_ROWS = 5000


def render(report: Report) -> str:
    views = [report.summary, *_product_views(report), *report.questions]
    data = evidence(report, views)
    style = _static("page.css")
    script = "\n".join(['"use strict";', *map(_static, _SCRIPTS)])
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            whole=report.summary,
            views=views,
            language_of=report.settings.codebook.languages.get,
            kinds=[kind for kind in ("problem", "topic", "category") if kind in report.summary.breakdowns],
            term_sheet=_csv_link(_commonest_terms(report)),
            problem_list=_csv_link(report.table("problems")),
            # With no "<" in it, no review can end the element.
            data=Markup(orjson.dumps(data).decode().replace("<", "\\u003c")),
            style=Markup(style),
            script=Markup(script),
            policy=(
                f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
                "base-uri 'none'; form-action 'none'"
            ),
        )
        .lstrip()
    )


def framed(page: str) -> str:
    """The page as a fragment for a notebook, whose own document it cannot reach."""
    return (
        '<iframe title="What reviewers say" sandbox="allow-scripts allow-downloads allow-modals" '
        'allow="clipboard-write" style="width: 100%; height: 48rem; border: 1px solid #ccc" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )


def _static(name: str) -> str:
    return (_FOLDER / "static" / name).read_text(encoding="utf-8")


def _product_views(report: Report) -> list[Summary]:
    products = enumerate(report.summary.topics.products[:_MOST_PRODUCTS])
    return report.by_product(
        [product.name for rank, product in products if rank < SIDE_BY_SIDE or product.reviews >= FEW_REVIEWS]
    )


def _commonest_terms(report: Report) -> list[Row]:
    """The table of terms: the user's own rows, and as many of the commonest as is reasonable to edit."""
    rows = list(TABLES["terms"](report))
    least = (
        sorted((row["reviews"] for row in rows), reverse=True)[_SHEET_ROWS] if len(rows) > _SHEET_ROWS else -1
    )
    return [row for row in rows if row["reviews"] > least or row["term"] in report.sheet]


def _csv_link(rows: list[Row]) -> str:
    stream = io.BytesIO()
    write_csv(rows, stream)
    return f"data:text/csv;charset=utf-8;base64,{base64.b64encode(stream.getvalue()).decode()}"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "along": layout.along,
        "counted": wording.counted,
        "day": spell_day,
        "fraction": wording.fraction,
        "language": language_name,
        "number": "{:,}".format,
        "percent": wording.percent,
        "quoted": wording.quoted,
        "tenths": lambda value: f"{value:z.1f}".replace("-", "−"),
    }
    environment.globals |= {
        "FEW_MENTIONS": significance.FEW_MENTIONS,
        "FEW_REVIEWS": FEW_REVIEWS,
        "LEAST_COMPLAINTS": LEAST_COMPLAINTS,
        "SIDE_BY_SIDE": SIDE_BY_SIDE,
        "SIDE_NOUNS": wording.SIDE_NOUNS,
        "findings": findings,
        "layout": layout,
        "themes": themes,
        "version": __version__,
    }
    return environment
