"""Reviews from files, folders, standard input or any iterable, streamed row by row."""

import datetime
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.output.flat import regrouped
from opinionmill.formats.reviews.columns import Columns, choose_columns
from opinionmill.formats.reviews.rows import Batch, Review
from opinionmill.formats.tables.any_table import SUFFIXES, files_in, read_rows
from opinionmill.formats.tables.cells import as_text, encodable
from opinionmill.formats.tables.column_names import ROLES
from opinionmill.formats.tables.dates import Order, as_date, date_order, is_ambiguous
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.json_rows import as_row, is_tagged
from opinionmill.formats.tables.streams import LONGEST_REVIEW, STANDARD_INPUT, name_of, suffix_of, too_long

__all__ = ["Batch", "Review", "Reviews", "Source", "paths_of", "read_reviews"]

Source = str | os.PathLike[str] | Iterable[Any]

_SAMPLE_ROWS = 2000  # from which the columns are chosen
_BATCH_CHARACTERS = 400_000
_BATCH_ROWS = 4000


def read_reviews(
    source: Source,
    columns: Mapping[str, str | None] | None = None,
    *,
    date_order: Order | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> "Reviews":
    """`source` is a path, a folder, "-", a list of those, a DataFrame, or an iterable of texts or dicts.

    `columns` names the column for a role, or with None leaves the role out; the others are found.
    """
    if isinstance(source, Reviews):
        return source
    asked = dict(columns or {})
    if unknown := asked.keys() - set(ROLES):
        raise InputError(f"There is no column role {unknown.pop()!r}. Choose from {', '.join(ROLES)}.")
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"The date order is 'dmy' or 'mdy', not {date_order!r}.")
    if (paths := paths_of(source)) is None:
        repeatable = not isinstance(source, Iterator)
        return Reviews([_Table("the input", partial(_given_rows, source), repeatable, asked, date_order)], [])
    tables = []
    for path in (files := files_in(paths)):
        opener = partial(read_rows, path, encoding, sheet)
        tables.append(
            _Table(name_of(path), opener, path != STANDARD_INPUT and path.is_file(), asked, date_order)
        )
        if len(files) > 1:
            tables[-1].release()
    return Reviews(tables, files)


def paths_of(source: Source) -> list[Path] | None:
    """The paths that `source` names, or None where it holds the reviews or records themselves."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    items = list(source) if type(source).__name__ in ("list", "tuple") else []
    return [Path(item) for item in items] if items and all(map(_is_path, items)) else None


class Reviews:
    """Iterate for each `Review`. Files and lists can be read again; a pipe or a generator only once."""

    def __init__(self, tables: list["_Table"], paths: list[Path]) -> None:
        self._tables = tables
        self.paths = paths
        self.columns: dict[str, Columns] = {table.file: table.columns for table in tables}

    def __iter__(self) -> Iterator[Review]:
        for _, reviews in self.batched():
            yield from reviews

    def batches(self) -> Iterator[Batch]:
        """Batches whose bounds depend on the data alone."""
        return (batch for batch, _ in self.batched())

    def batched(self) -> Iterator[tuple[Batch, Iterator[Review]]]:
        """Each batch, and its rows as reviews for those who want them."""
        for table in self._tables:
            for batch in table.batches(f"{table.file}:" if len(self._tables) > 1 else ""):
                yield batch, batch.reviews(table.read_date)


class _Table:
    """One file's rows, and what its first rows tell about its columns."""

    def __init__(
        self,
        file: str,
        open_rows: Callable[[], Iterator[Row]],
        repeatable: bool,
        asked: dict[str, str | None],
        order: Order | None,
    ) -> None:
        self.file, self._repeatable = file, repeatable
        self._open_rows = lambda: regrouped(open_rows(), file)
        rows = self._open_rows()
        top = list(islice(rows, _SAMPLE_ROWS))
        self._unread: Iterator[Row] | None = chain(top, rows)
        sample = [cells for _, cells in top]
        if sample and is_tagged(sample[0]):
            own = {role: role for role in ("text", "title", "id") if any(role in cells for cells in sample)}
            self.columns = choose_columns(sample, asked | {"title": None, "id": None} | own, file)
            if len(sample) == _SAMPLE_ROWS:  # a later record may have a title
                self.columns["title"] = "title"
        else:
            self.columns = choose_columns(sample, asked, file) if any(sample) else {"text": "text"}
        self._order = order or date_order(self._dates(top))

    def release(self) -> None:
        """Close the file until it is needed, since a folder may hold thousands."""
        if self._repeatable:
            self._unread = None

    def batches(self, id_prefix: str) -> Iterator[Batch]:
        rows, self._unread = self._unread, None
        if rows is None and not self._repeatable:
            raise InputError(f"{self.file} can be read only once. Save it to a file or a list.")
        name, ordinal, size = self.columns["text"], 1, 0
        numbers: list[int] = []
        batch: list[dict[str, Any]] = []
        for number, cells in rows or self._open_rows():
            numbers.append(number)
            batch.append(cells)
            size += len(text) if type(text := cells.get(name)) is str else len(as_text(text))
            if size >= _BATCH_CHARACTERS or len(batch) == _BATCH_ROWS:
                yield self._checked(Batch(self.file, self.columns, numbers, batch, ordinal, id_prefix))
                numbers, batch, ordinal, size = [], [], ordinal + len(batch), 0
        if batch:
            yield self._checked(Batch(self.file, self.columns, numbers, batch, ordinal, id_prefix))

    def read_date(self, text: str, row: int) -> datetime.date | None:
        if self._order is None and is_ambiguous(text):
            self._order = date_order(self._dates(self._open_rows())) if self._repeatable else None
            if self._order is None:
                raise InputError(
                    f"{self.file}, row {row}: the date {text!r} may have its day or its month first. "
                    "Say which with --date-order dmy or --date-order mdy."
                )
        return as_date(text, self._order or "dmy")

    def _dates(self, rows: Iterable[Row]) -> Iterator[str]:
        name = self.columns.get("date")
        return (as_text(cells.get(name)) for _, cells in rows) if name else iter(())

    def _checked(self, batch: Batch) -> Batch:
        for role in {"text", "title"} & self.columns.keys():
            lengths = list(map(len, batch.column(role)))
            if max(lengths) > LONGEST_REVIEW:
                raise too_long(self.file, f"row {batch.rows[lengths.index(max(lengths))]}")
        return batch


def _is_path(item: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if not item.strip(". /") or len(item) > 1000 or "\n" in item:
        return False
    return item == "-" or suffix_of(Path(item)) in (*SUFFIXES, ".xml") or os.path.exists(item)  # noqa: PTH110


def _given_rows(source: Any) -> Iterator[Row]:
    if hasattr(source, "columns") and hasattr(source, "itertuples"):  # pandas
        names = list(map(str, source.columns))
        source = (dict(zip(names, row, strict=True)) for row in source.itertuples(index=False, name=None))
    elif hasattr(source, "iter_rows"):  # Polars
        source = source.iter_rows(named=True)
    for number, item in enumerate(source, 1):
        if isinstance(item, dict):
            yield number, as_row({str(name): cell for name, cell in item.items()})
        else:
            yield number, {"text": encodable(as_text(item))}
