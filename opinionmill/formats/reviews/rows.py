"""One row of a review file, and a batch of rows, which is what the fast paths handle."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from opinionmill.errors import InputError
from opinionmill.formats.columns.roles import Columns
from opinionmill.formats.labels.checks import checked_opinions
from opinionmill.formats.reviews.parts import TextColumn, checked_parts, joined, located, settled
from opinionmill.formats.tables.cells import as_label, as_passage, as_text
from opinionmill.formats.tables.json_rows import (
    LANGUAGE,
    OPINIONS,
    PARTS,
    RECORD_CELLS,
    SKIPPED,
    TITLE_OPINIONS,
)
from opinionmill.formats.tables.nested_json import is_tagged
from opinionmill.text.record import Opinion, Part, Record

Cells = dict[str, Any]


class CellReader(Protocol):
    """Reads the cells whose meaning depends on their whole column."""

    def date(self, text: str, row: int) -> datetime.date | None: ...

    def rating(self, text: str) -> float | None: ...

    def scale(self) -> float | None: ...

    def know_ratings(self, counts: Counter[str], first_rows: dict[str, int]) -> None:
        """Given the whole column's distinct cells, it need not read the table again to find the scale."""


@dataclass(frozen=True, slots=True)
class Review:
    """`id` is the row's ordinal where no column gives one. `row` is where a person finds it in `file`."""

    id: str
    text: str
    title: str
    file: str
    row: int
    parts: list[Part]  # none where the text is one plain column
    _cells: Cells = field(repr=False)
    _batch: Batch = field(repr=False, compare=False)
    _reader: CellReader = field(repr=False, compare=False)

    @property
    def rating(self) -> float | None:
        """None also for a rating that is off the file's scale."""
        return self._reader.rating(text) if (text := as_label(self._cell("rating"))) else None

    @property
    def scale(self) -> float | None:
        """The top rating in the review's file: 1 for thumbs, or 5, 10 or 100. None with no ratings."""
        return self._reader.scale()

    @property
    def date(self) -> datetime.date | None:
        """Raises InputError where nothing in the file tells day from month."""
        return self._reader.date(text, self.row) if (text := as_label(self._cell("date"))) else None

    @property
    def product(self) -> str | None:
        return as_label(self._cell("product"))

    @property
    def reviewer(self) -> str | None:
        return as_label(self._cell("reviewer"))

    @property
    def other(self) -> Cells:
        """Every cell but the text, the title and the id, as it was given."""
        return _without(self._cells, self._batch.own_cells())

    @property
    def opinions(self) -> list[Opinion] | None:
        """None, unless the file holds tagged records."""
        opinions = self._checked(self.text, OPINIONS)
        return opinions and located(opinions, self.parts)

    @property
    def title_opinions(self) -> list[Opinion] | None:
        return self._checked(self.title, TITLE_OPINIONS)

    @property
    def language(self) -> str | None:
        """The code that a tagged record states."""
        code = self._cells.get(LANGUAGE)
        return (
            code if type(code) is str and len(code) in (2, 3) and code.isalpha() and code.islower() else None
        )

    @property
    def is_skipped(self) -> bool:
        """Whether it is a tagged record that its model did not read."""
        return bool(self._cells.get(SKIPPED))

    def record(self, opinions: list[Opinion], title_opinions: list[Opinion] | None = None) -> Record:
        return _record(self.id, self.text, self.parts, opinions, self.title, title_opinions or [], self.other)

    def _checked(self, text: str, key: str) -> list[Opinion] | None:
        if not is_tagged(self._cells):
            return None
        try:
            return checked_opinions(text, self._cells.get(key, []))
        except ValueError as error:
            raise InputError(f"{self.file}, row {self.row}: {error}.") from error

    def _cell(self, role: str) -> Any:
        return self._cells.get(self._batch.columns[role]) if role in self._batch.columns else None


@dataclass(frozen=True, slots=True)
class Batch:
    """Neighbouring rows of one file. The first is its `first_ordinal`-th."""

    file: str
    columns: Columns
    text_columns: Sequence[TextColumn]  # none where the text is one plain column
    shared_names: frozenset[str]  # reviewers' names that stand for many people
    rows: Sequence[int]
    cells: Sequence[Cells]
    first_ordinal: int
    id_prefix: str
    _found: dict[str, list[Any]] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_tagged(self) -> bool:
        return is_tagged(self.cells[0])

    def column(self, role: str) -> list[str]:
        """A role's cells as text, blank if no column has it."""
        if (name := self.columns.get(role)) is None:
            return [""] * len(self.cells)
        if role == "text" and self.text_columns:
            self.parts()
        elif role not in self._found:
            cells, convert = [row.get(name) for row in self.cells], as_passage if role == "text" else as_text
            self._found[role] = [cell if type(cell) is str else convert(cell) for cell in cells]
        return self._found[role]

    def parts(self) -> list[list[Part]]:
        """Each row's parts, as `Review.parts`."""
        if not self.text_columns:
            if not self.is_tagged:
                return [[]] * len(self.cells)
            return list(
                map(checked_parts, self.column("text"), (row.get(PARTS) for row in self.cells), strict=True)
            )
        if "parts" not in self._found:
            pairs = [joined(row, self.text_columns) for row in self.cells]
            self._found["text"], self._found["parts"] = map(list, zip(*pairs, strict=True))
        return self._found["parts"]

    def ids(self) -> list[str]:
        given = enumerate(self.column("id"), self.first_ordinal)
        return [one.strip() or f"{self.id_prefix}{ordinal}" for ordinal, one in given]

    def reviews(self, reader: CellReader) -> Iterator[Review]:
        columns = self.ids(), self.column("text"), self.column("title"), self.rows, self.parts(), self.cells
        for id, text, title, row, parts, cells in zip(*columns, strict=True):
            yield Review(id, text, title, self.file, row, parts, cells, self, reader)

    def records(self) -> list[Record]:
        """Each row's record, with no opinions yet."""
        own = self.own_cells()
        others = [_without(cells, own) if len(cells) > 1 else {} for cells in self.cells]
        texts, titles = self.column("text"), self.column("title")
        rows = zip(self.ids(), texts, self.parts(), titles, others, strict=True)
        return [_record(id, text, parts, [], title, [], other) for id, text, parts, title, other in rows]

    def own_cells(self) -> list[str]:
        """The cells that a record holds under keys of its own, and not among its fields."""
        own = [self.columns[role] for role in ("text", "title", "id") if role in self.columns]
        own += [column.name for column in self.text_columns]
        return [*own, *RECORD_CELLS] if self.is_tagged else own


def _without(cells: Cells, names: list[str]) -> Cells:
    rest = cells.copy()
    for name in names:
        rest.pop(name, None)
    return rest


def _record(
    id: str,
    text: str,
    parts: list[Part],
    opinions: list[Opinion],
    title: str,
    title_opinions: list[Opinion],
    other: Cells,
) -> Record:
    record: Record = {"id": id, "text": text, "opinions": opinions}
    if parts:
        record["opinions"], record["parts"] = settled(opinions, text, parts), parts
    if title:
        record["title"] = {"text": title, "opinions": title_opinions}
    if other:
        record["fields"] = other
    return record
