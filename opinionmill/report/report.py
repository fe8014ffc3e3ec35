"""From reviews to a report."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from opinionmill.errors import InputError
from opinionmill.formats.output.writing import check_output
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.model.model import Model, load
from opinionmill.report.entries import Entry, read_entries
from opinionmill.report.findings import Finding, find
from opinionmill.report.mentions import Mention, find_mentions
from opinionmill.report.page.render import render
from opinionmill.report.statistics.stars import rating_scale
from opinionmill.report.statistics.summary import Summary, summarise
from opinionmill.report.tables import TABLES, Row, write_csv
from opinionmill.report.topics.assignment import assign_topics
from opinionmill.report.topics.term_sheet import Sheet, read_sheet
from opinionmill.system.atomic import replacing

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Report:
    """`model` says in words what found the opinions. `sheet` is the user's regrouping."""

    name: str
    model: str
    inputs: list[Path]
    columns: dict[str, dict[str, str]]
    account: Account
    sheet: dict[str, str]
    sheet_file: Path | None
    reviews: list[Entry]
    mentions: list[Mention]
    summary: Summary

    def __repr__(self) -> str:
        return f"<opinionmill.Report of {len(self.reviews):,} reviews>"

    @property
    def findings(self) -> list[Finding]:
        return find(self.summary)

    @property
    def coverage(self) -> dict[str, int]:
        account, silent = self.account, self.account.no_opinion or 0
        return {
            "read": account.read,
            "empty": account.empty,
            "duplicate": account.duplicate,
            "not english": account.not_english,
            "counted": account.used,
            "with opinions": account.used - silent,
            "with no opinion": silent,
        }

    def column(self, role: str) -> str:
        """The name of the column in that role, those of several files joined, or ""."""
        return ", ".join(dict.fromkeys(names[role] for names in self.columns.values() if role in names))

    def table(self, name: str) -> list[Row]:
        """One dictionary for each row, as `pandas.DataFrame` takes them."""
        if name not in TABLES:
            raise InputError(f"There is no table {name!r}. Choose from {', '.join(TABLES)}.")
        return list(TABLES[name](self))

    def html(self) -> str:
        return render(self)

    def save(self, path: StrPath) -> None:
        """Write the page."""
        check_page(path, self.inputs)
        with replacing(path) as stream:
            stream.write(self.html().encode())

    def save_tables(self, path: StrPath) -> None:
        """Write every table: to one file if `path` ends in .json, or else to a folder of CSV files."""
        files = table_files(path, self.inputs, self.sheet_file)
        if not files:
            with replacing(path) as stream:
                stream.write(orjson.dumps({name: self.table(name) for name in TABLES}))
            return
        for name, file in files.items():
            with replacing(file) as stream:
                write_csv(TABLES[name](self), stream)


def check_page(path: StrPath, inputs: list[Path]) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The report is a page, so end its name in .html, not as {path}. --tables writes CSV or JSON."
        )
    check_output(path, inputs)


def table_files(path: StrPath, inputs: list[Path], sheet: Path | None) -> dict[str, Path]:
    """Each table's CSV file, or none for a .json path, once it is sure that no input is at risk.

    The folder is made. A table of terms that is the user's own `sheet` is left as it is.
    """
    path = Path(path)
    if path.suffix.lower() == ".json":
        check_output(path, inputs)
        return {}
    if path.suffix.lower() in (".csv", ".xlsx", ".html") or path.is_file():
        raise InputError(f"The tables go to a folder or a .json file, and {path} is neither.")
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Could not make the folder {path}: {error.strerror}.") from error
    files = {name: path / f"{name}.csv" for name in TABLES}
    if sheet and sheet.resolve() == files["terms"].resolve():
        del files["terms"]
    for file in files.values():
        check_output(file, inputs)
    return files


def make_report(
    reviews: Source,
    *,
    model: Model | StrPath | None = None,
    topics: Sheet | None = None,
    product: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    jobs: int | None = 1,
) -> Report:
    """Summarise raw reviews or tagged records: whatever `read_reviews` takes, or its result.

    `model` tags them; by default the starter does, and records keep the opinions that they have.
    `topics` is a sheet or a dictionary that gives terms their topics. `product` is the kind of thing
    reviewed ("camera"). `jobs` processes tag; None uses every core on a large input.
    """
    sheet = {} if topics is None else read_sheet(topics)
    source, account = read_reviews(reviews, columns), Account()
    tagger = cache(lambda: model if isinstance(model, Model) else load(model))
    entries = list(read_entries(account.distinct_reviews(source), tagger, retag=model is not None, jobs=jobs))
    name = _name(source.paths)
    if not entries:
        raise InputError(
            f"There is nothing to report in {name}: of {account.read:,} rows, {account.empty:,} are empty "
            f"and {account.not_english:,} are not English."
        )
    mentions = assign_topics(entries, find_mentions(entries), sheet, product)
    account.no_opinion = len(entries) - len({mention.review for mention in mentions})
    summary = summarise(entries, mentions, rating_scale(np.array([entry.rating for entry in entries], float)))
    described = _describe(tagger(), model) if tagger.cache_info().currsize else _TAGGED_BEFORE
    sheet_file = None if topics is None or isinstance(topics, Mapping) else Path(topics)
    inputs = source.paths + [Path(path) for path in (model, topics) if isinstance(path, str | os.PathLike)]
    return Report(
        name, described, inputs, source.columns, account, sheet, sheet_file, entries, mentions, summary
    )


_TAGGED_BEFORE = "None was run: the records came with their opinions, and do not say what found them."


def _describe(model: Model, given: Any) -> str:
    name = "A model" if given is model else "The starter model" if given is None else Path(given).name
    note = " It is general, and has not learned from these reviews." if given is None else ""
    return f"{name} ({model.name}, fingerprint {model.fingerprint()[:12]}).{note}"


def _name(paths: list[Path]) -> str:
    """Never a folder's path, since a report is passed on."""
    if len(paths) > 3:
        return f"{len(paths)} files"
    return (
        ", ".join("standard input" if path.name == "-" else path.name for path in paths)
        or "the reviews given"
    )
