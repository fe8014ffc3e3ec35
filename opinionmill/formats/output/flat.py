"""Records as a table with one opinion a row, and back."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson

from opinionmill.errors import InputError
from opinionmill.formats.labels.label_sheet import add_opinion
from opinionmill.formats.tables.cells import abridged, as_text, revived
from opinionmill.formats.tables.column_names import distinct_names, rank
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.json_rows import LANGUAGE, PARTS, SKIPPED, TITLE_OPINIONS
from opinionmill.formats.tables.row_groups import row_groups
from opinionmill.text.language import ENGLISH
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
# These columns are there only where some record fills them.
_TITLE_COLUMNS = ("title", "found_in")
_OPINION_KEYS = ("kind", "column")
_RECORD_KEYS = ("language", "parts")
_NO_OPINION = [None] * len(OPINION_COLUMNS)
_INT64 = range(-(2**63), 2**63)


class FlatTable:
    """A table's columns, learned from all of its records before the first row is written."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._fields: dict[str, set[type]] = {}

    def learn(self, records: Iterable[Record]) -> None:
        shapes: dict[tuple, None] = {}
        for record in records:
            self._keys.update(
                record, *record["opinions"], *(record["title"]["opinions"] if "title" in record else ())
            )
            if fields := record.get("fields"):
                kinds = tuple(map(type, fields.values()))
                if int in kinds:
                    kinds = tuple(
                        str if type(cell) is int and cell not in _INT64 else type(cell)
                        for cell in fields.values()
                    )
                shapes[tuple(fields), kinds] = None
        for names, kinds in shapes:
            for name, kind in zip(names, kinds, strict=True):
                self._fields.setdefault(name, set()).add(kind)

    def columns(self) -> dict[str, type]:
        """Each column's name, and the type that holds all of its cells."""
        own = dict.fromkeys(["id", "text", *_TITLE_COLUMNS * ("title" in self._keys)], str) | OPINION_COLUMNS
        own |= dict.fromkeys(self._present(_OPINION_KEYS + _RECORD_KEYS), str)
        names = distinct_names(list(self._fields), (*own, *_TITLE_COLUMNS, *_OPINION_KEYS, *_RECORD_KEYS))
        return own | dict(zip(names, map(_common, self._fields.values()), strict=True))

    def rows(self, records: Iterable[Record]) -> Iterator[list[Any]]:
        """A review with no opinion still has a row. A very long cell is whole only in a review's first."""
        titled, opinion_keys, record_keys = (
            "title" in self._keys,
            *map(self._present, (_OPINION_KEYS, _RECORD_KEYS)),
        )
        for record in records:
            rest = [*map(record.get, record_keys), *map(record.get("fields", {}).get, self._fields)]
            if "parts" in record:
                rest[record_keys.index("parts")] = as_text(record["parts"])
            found = [("text", opinion) for opinion in record["opinions"]]
            review: list[Any] = [record.get("id"), record["text"]]
            if titled:
                title = record.get("title")
                review.append(title and title["text"])
                found += [("title", opinion) for opinion in title["opinions"]] if title else []
            for number, (part, opinion) in enumerate(found):
                if number == 1:
                    review, rest = list(map(abridged, review)), list(map(abridged, rest))
                yield [*review, *[part] * titled, *_cells(opinion), *map(opinion.get, opinion_keys), *rest]
            if not found:
                yield [*review, *[None] * titled, *_NO_OPINION, *[None] * len(opinion_keys), *rest]

    def _present(self, keys: tuple[str, ...]) -> list[str]:
        return [key for key in keys if key in self._keys]


def regrouped(rows: Iterator[Row], file: str) -> Iterator[Row]:
    """Any table's rows; but those of a table that `tag` wrote, corrected or sorted, become records again."""
    top = list(islice(rows, 1))
    if not top or not top[0][1].keys() >= {"id", "text", *OPINION_COLUMNS}:
        return chain(top, rows)
    # One id and text under several products is a row of the input for each.
    products = [name for name in top[0][1] if name != "title" and rank(name, "product") is not None]
    languages_read = {ENGLISH, None, ""}

    def key(row: Row) -> tuple[str, ...]:
        if row[1].get("polarity"):
            languages_read.add(row[1].get("language"))
        return tuple([abridged(revived(as_text(row[1].get(name)))) for name in ("id", "text", *products)])

    return (_record(group, languages_read, file) for group in row_groups(chain(top, rows), key))


def _record(rows: list[Row], languages_read: set[Any], file: str) -> Row:
    first = dict(rows[0][1])
    for _, row in rows[1:]:
        first |= {
            name: cell
            for name, cell in row.items()
            if type(cell) is str and len(cell) > len(as_text(first.get(name)))
        }
    first = {name: revived(cell) if type(cell) is str else cell for name, cell in first.items()}
    body, title = (Passage(text=as_text(first.get(name)), opinions=[]) for name in ("text", "title"))
    seen: set[tuple] = set()
    for number, row in rows:
        cells = {name: revived(as_text(row.get(name))) for name in (*OPINION_COLUMNS, "kind", "found_in")}
        if (key := tuple(cells.values())) in seen and cells["opinion_start"] + cells["aspect_start"]:
            continue
        seen.add(key)
        try:
            if opinion := add_opinion(title if cells["found_in"] == "title" else body, cells):
                with suppress(ValueError):
                    opinion["confidence"] = min(max(float(cells["confidence"].replace(",", ".")), 0), 1)
        except ValueError as error:
            raise InputError(f"{file}, row {number}: {error}.") from error
    for passage in (body, title):
        passage["opinions"].sort(key=_offsets)
    own = {*OPINION_COLUMNS, *_OPINION_KEYS, *_RECORD_KEYS, "found_in"}
    record = {name: cell for name, cell in first.items() if name not in own} | body
    with suppress(ValueError):
        record[PARTS] = orjson.loads(as_text(first.get("parts")))
    record |= {LANGUAGE: first.get("language"), SKIPPED: first.get("language") not in languages_read}
    return rows[0][0], record | {TITLE_OPINIONS: title["opinions"]}


def _offsets(opinion: Opinion) -> list[int]:
    return [span["start"] for span in (opinion["opinion"], opinion["aspect"]) if span]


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
