"""The sheet of terms and topics that a user edits to regroup a report."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from opinionmill.errors import InputError
from opinionmill.formats.tables.any_table import read_rows
from opinionmill.formats.tables.cells import as_text
from opinionmill.report.phrases import plain_phrase
from opinionmill.report.themes import ANYTHING, IGNORE, OVERALL
from opinionmill.report.topics.terms import plain_term
from opinionmill.report.wording import quoted

SheetSource = str | os.PathLike[str] | Mapping[str, str]


@dataclass(frozen=True, slots=True)
class TermSheet:
    name: str
    topics: dict[str, str]  # by term
    typed: dict[str, int]  # the row of each term that no report has counted, so that a person wrote it


def read_sheet(source: SheetSource) -> TermSheet:
    """A row with none is left to the rules. Topics that differ only in case are one."""
    if isinstance(source, Mapping):
        name, rows = (
            "The topics",
            [(n, {"term": a, "topic": b}) for n, (a, b) in enumerate(source.items(), 1)],
        )
    else:
        name, rows = str(source), list(read_rows(Path(source)))
    sheet: dict[str, str] = {}
    spellings = {OVERALL: OVERALL, "ignore": IGNORE, ANYTHING: OVERALL}
    first_rows: dict[str, int] = {}
    typed = {}
    clashes = []
    for number, row in rows:
        cells = {column.lower(): as_text(cell).strip().removeprefix("'") for column, cell in row.items()}
        if not {"term", "topic"} <= cells.keys():
            raise InputError(
                f"{name} needs the columns term and topic, as in the sheet that a report offers."
            )
        term, topic = _term(cells["term"]), " ".join(cells["topic"].split())
        if term and topic:
            topic = spellings.setdefault(topic.lower(), topic)
            if sheet.setdefault(term, topic) != topic:
                earlier = f"{sheet[term]!r} in row {first_rows[term]}"
                clashes.append(f"row {number}: {term!r} is under {topic!r}, but under {earlier}")
            first_rows.setdefault(term, number)
            if cells.get("reviews", "") in ("", "0"):
                typed[term] = number
    if clashes:
        raise InputError("\n  ".join([f"{name} gives a term two topics:", *clashes]))
    return TermSheet(name, sheet, typed)


def _term(cell: str) -> str:
    return quoted(plain_phrase(cell.strip('“”"'))) if cell.startswith(("“", '"')) else plain_term(cell)
