"""One row of a review file, and a batch of rows, which is what the fast paths handle."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.labels.checks import checked_opinions
from opinionmill.formats.reviews.columns import Columns
from opinionmill.formats.tables.cells import as_label, as_rating, as_text
from opinionmill.formats.tables.json_rows import OPINIONS, TITLE_OPINIONS, is_tagged
from opinionmill.text.record import Opinion, Record

Cells = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Review:
    """`id` is the row's ordinal where no column gives one. `row` is where a person finds it in `file`."""

    id: str
    text: str
    title: str
    file: str
    row: int
    _cells: Cells = field(repr=False)
    _columns: Columns = field(repr=False)
    _read_date: Callable[[str, int], datetime.date | None] = field(repr=False, compare=False)

    @property
    def rating(self) -> float | None:
        return as_rating(self._cell("rating"))

    @property
    def date(self) -> datetime.date | None:
        """Raises InputError where nothing in the file tells day from month."""
        return self._read_date(text, self.row) if (text := as_text(self._cell("date"))) else None

    @property
    def product(self) -> str | None:
        return as_label(self._cell("product"))

    @property
    def reviewer(self) -> str | None:
        return as_label(self._cell("reviewer"))

    @property
    def other(self) -> Cells:
        """Every cell but the text, the title and the id, as it was given."""
        return _without(self._cells, _own_cells(self._columns, self._cells))

    @property
    def opinions(self) -> list[Opinion] | None:
        """None, unless the file holds tagged records."""
        return self._checked(self.text, OPINIONS)

    @property
    def title_opinions(self) -> list[Opinion] | None:
        return self._checked(self.title, TITLE_OPINIONS)

    def record(self, opinions: list[Opinion], title_opinions: list[Opinion] | None = None) -> Record:
        return _record(self.id, self.text, opinions, self.title, title_opinions or [], self.other)

    def _checked(self, text: str, key: str) -> list[Opinion] | None:
        if not is_tagged(self._cells):
            return None
        try:
            return checked_opinions(text, self._cells.get(key, []))
        except ValueError as error:
            raise InputError(f"{self.file}, row {self.row}: {error}.") from error

    def _cell(self, role: str) -> Any:
        return self._cells.get(self._columns[role]) if role in self._columns else None


@dataclass(frozen=True, slots=True)
class Batch:
    """Neighbouring rows of one file. The first is its `first_ordinal`-th."""

    file: str
    columns: Columns
    rows: Sequence[int]
    cells: Sequence[Cells]
    first_ordinal: int
    id_prefix: str
    _texts: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False)

    def column(self, role: str) -> list[str]:
        """A role's cells as text, blank if no column has it."""
        if (name := self.columns.get(role)) is None:
            return [""] * len(self.cells)
        if role not in self._texts:
            cells = [row.get(name) for row in self.cells]
            self._texts[role] = [cell if type(cell) is str else as_text(cell) for cell in cells]
        return self._texts[role]

    def ids(self) -> list[str]:
        given = enumerate(self.column("id"), self.first_ordinal)
        return [one.strip() or f"{self.id_prefix}{ordinal}" for ordinal, one in given]

    def reviews(self, read_date: Callable[[str, int], datetime.date | None]) -> Iterator[Review]:
        rows = zip(self.ids(), self.column("text"), self.column("title"), self.rows, self.cells, strict=True)
        for id, text, title, row, cells in rows:
            yield Review(id, text, title, self.file, row, cells, self.columns, read_date)

    def records(
        self, opinions: Sequence[list[Opinion]], title_opinions: Sequence[list[Opinion]]
    ) -> list[Record]:
        own = _own_cells(self.columns, self.cells[0])
        others = [_without(cells, own) if len(cells) > 1 else {} for cells in self.cells]
        return list(
            map(
                _record,
                self.ids(),
                self.column("text"),
                opinions,
                self.column("title"),
                title_opinions,
                others,
            )
        )


def _own_cells(columns: Columns, cells: Cells) -> list[str]:
    own = [columns[role] for role in ("text", "title", "id") if role in columns]
    return [*own, OPINIONS, TITLE_OPINIONS, "skipped"] if is_tagged(cells) else own


def _without(cells: Cells, names: list[str]) -> Cells:
    rest = cells.copy()
    for name in names:
        rest.pop(name, None)
    return rest


def _record(
    id: str, text: str, opinions: list[Opinion], title: str, title_opinions: list[Opinion], other: Cells
) -> Record:
    record: Record = {"id": id, "text": text, "opinions": opinions}
    if title:
        record["title"] = {"text": title, "opinions": title_opinions}
    if other:
        record["fields"] = other
    return record
