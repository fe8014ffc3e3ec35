"""Records as a table with one opinion a row, and back."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.labels.label_sheet import add_opinion
from opinionmill.formats.tables.cells import as_text, revived
from opinionmill.formats.tables.column_names import distinct_names
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.json_rows import TITLE_OPINIONS
from opinionmill.text.record import Opinion, Passage, Record

OPINION_COLUMNS: dict[str, type] = {
    "aspect": str,
    "opinion": str,
    "polarity": str,
    "confidence": float,
    "category": str,
    "aspect_start": int,
    "aspect_end": int,
    "opinion_start": int,
    "opinion_end": int,
}
_TITLE_COLUMNS = ("title", "found_in")  # only where reviews have titles
_NO_OPINION = [None] * len(OPINION_COLUMNS)


class Layout:
    """A table's columns, learned from all of its records before the first row is written."""

    def __init__(self) -> None:
        self._titled = False
        self._fields: dict[str, set[type]] = {}

    def learn(self, records: Iterable[Record]) -> None:
        shapes: dict[tuple, None] = {}
        for record in records:
            self._titled |= "title" in record
            if fields := record.get("fields"):
                shapes[tuple(fields), tuple(map(type, fields.values()))] = None
        for names, kinds in shapes:
            for name, kind in zip(names, kinds, strict=True):
                self._fields.setdefault(name, set()).add(kind)

    def columns(self) -> dict[str, type]:
        """Each column's name, and the type that holds all of its cells."""
        own = dict.fromkeys(["id", "text", *_TITLE_COLUMNS * self._titled], str) | OPINION_COLUMNS
        names = distinct_names(list(self._fields), (*own, *_TITLE_COLUMNS))
        return own | dict(zip(names, map(_common, self._fields.values()), strict=True))

    def rows(self, records: Iterable[Record]) -> Iterator[list[Any]]:
        """A review with no opinion still has a row."""
        for record in records:
            fields = list(map(record.get("fields", {}).get, self._fields))
            found = [("text", opinion) for opinion in record["opinions"]]
            review: list[Any] = [record.get("id"), record["text"]]
            if self._titled:
                title = record.get("title")
                review.append(title and title["text"])
                found += [("title", opinion) for opinion in title["opinions"]] if title else []
            for part, opinion in found:
                yield [*review, *[part] * self._titled, *_cells(opinion), *fields]
            if not found:
                yield [*review, *[None] * self._titled, *_NO_OPINION, *fields]


def regrouped(rows: Iterator[Row], file: str) -> Iterator[Row]:
    """Any table's rows; but those of a table that `tag` wrote, corrected or not, become records again."""
    top = list(islice(rows, 1))
    if not top or not top[0][1].keys() >= {"id", "text", *OPINION_COLUMNS}:
        return chain(top, rows)
    groups = groupby(chain(top, rows), lambda row: (row[1].get("id"), row[1].get("text")))
    return (_record(list(group), file) for _, group in groups)


def _record(rows: list[Row], file: str) -> Row:
    first = {name: revived(cell) if type(cell) is str else cell for name, cell in rows[0][1].items()}
    body, title = (Passage(text=as_text(first.get(name)), opinions=[]) for name in ("text", "title"))
    for number, row in rows:
        cells = {name: revived(as_text(row.get(name))) for name in OPINION_COLUMNS}
        try:
            add_opinion(title if row.get("found_in") == "title" else body, cells)
        except ValueError as error:
            raise InputError(f"{file}, row {number}: {error}.") from error
    kept = {name: cell for name, cell in first.items() if name not in OPINION_COLUMNS and name != "found_in"}
    return rows[0][0], {**kept, **body, TITLE_OPINIONS: title["opinions"]}


def _common(kinds: set[type]) -> type:
    kinds = kinds - {type(None)}
    return float if kinds == {int, float} else kinds.pop() if kinds in ({int}, {float}, {bool}) else str


def _cells(opinion: Opinion) -> list[Any]:
    aspect: Any = opinion["aspect"] or {}
    words: Any = opinion["opinion"] or {}
    return [
        aspect.get("text"),
        words.get("text"),
        opinion["polarity"],
        opinion.get("confidence"),
        aspect.get("category"),
        aspect.get("start"),
        aspect.get("end"),
        words.get("start"),
        words.get("end"),
    ]
