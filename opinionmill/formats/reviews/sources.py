"""Reviews from files, folders, standard input or any iterable, streamed row by row."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from opinionmill.errors import InputError
from opinionmill.formats.columns.roles import Asked, Columns
from opinionmill.formats.labels.label_sheet import is_labelling_sheet
from opinionmill.formats.reviews.duplicates import TaggedCopies
from opinionmill.formats.reviews.inputs import GIVEN, Source, can_be_read_again, given_rows, resolved
from opinionmill.formats.reviews.review_table import ReviewTable
from opinionmill.formats.reviews.rows import Batch, CellReader, Review
from opinionmill.formats.reviews.workbooks import review_sheets, with_header
from opinionmill.formats.tables.any_table import files_in, named_sheet, read_sheets
from opinionmill.formats.tables.column_names import ROLES
from opinionmill.formats.tables.dates import ORDERS, Order
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.streams import STANDARD_INPUT, name_of

__all__ = ["Batch", "Review", "Reviews", "Source", "read_reviews"]


def read_reviews(
    source: Source,
    columns: Asked | None = None,
    *,
    date_order: Order | None = None,
    encoding: str | None = None,
    sheet: str | Sequence[str] | None = None,
) -> Reviews:
    """`source` is a path, a folder, a glob, "-", several of those, a frame, or an iterable of texts or dicts.

    `columns` names the column for a role, or with None leaves the role out; the others are found. The text
    may have a list of columns, and `sheet` may be a list.
    """
    if isinstance(source, Reviews):
        return source
    asked = dict(columns or {})
    if unknown := asked.keys() - set(ROLES):
        raise InputError(f"There is no column role {unknown.pop()!r}. Choose from {', '.join(ROLES)}.")
    if date_order not in (None, *ORDERS):
        raise InputError(f"The date order is 'dmy', 'mdy' or 'ymd', not {date_order!r}.")
    paths, given = resolved(source)
    if paths is None:
        reopen = partial(given_rows, given) if can_be_read_again(given) else None
        return Reviews([ReviewTable(GIVEN, given_rows(given), reopen, asked, date_order)], [])
    wanted = [sheet] if isinstance(sheet, str) else list(dict.fromkeys(sheet or ()))
    tables, named = [], set(paths)
    for path in (files := files_in(paths)):
        for table in _tables_of(path, asked, date_order, encoding, wanted):
            if path not in named and is_labelling_sheet(table.contents.names):
                continue  # it repeats sentences of the folder's reviews
            tables.append(table)
            if len(files) > 1:
                table.release()
    if not tables and files:
        raise InputError(f"There are no reviews in {', '.join(map(name_of, paths))}.")
    sole = [(table, table.choice.sole_product) for table in tables if table.choice.sole_product]
    if len({product for _, (_, product) in sole}) > 1:
        for table, (column, _) in sole:
            table.columns["product"] = column
    return Reviews(tables, files)


class Reviews:
    """Iterate for each `Review`. Files and lists can be read again; a pipe or a generator only once.

    `columns` gives each table's column for each role, with several text columns joined by " + ".
    `set_aside` gives its columns of prose that are plainly no part of a review.
    """

    def __init__(self, tables: list[ReviewTable], paths: list[Path]) -> None:
        self._tables = tables
        self.paths = paths
        self.columns: dict[str, Columns] = {
            table.file: table.columns | {"text": " + ".join(table.choice.texts)} for table in tables
        }
        self.set_aside = {table.file: table.choice.set_aside for table in tables}
        unread = {tuple(table.choice.doubtful): table.file for table in reversed(tables)}
        for names, file in unread.items():
            if names:
                warnings.warn(
                    f"{file}: the text in {', '.join(map(repr, names[:20]))} is not read. If it is part of "
                    "the reviews, name every text column with --text-column.",
                    stacklevel=3,
                )

    def __iter__(self) -> Iterator[Review]:
        for _, reviews in self.batched():
            yield from reviews

    @cached_property
    def copies(self) -> TaggedCopies | None:
        """None unless a file of tagged records stands among other files."""
        tagged = [table for table in self._tables if table.is_tagged and table.can_be_read_again]
        if not tagged or len(self._tables) == 1:
            return None
        return TaggedCopies(batch for table in tagged for batch in table.batches(""))

    def batches(self) -> Iterator[Batch]:
        """Batches whose bounds depend on the data alone."""
        return (batch for batch, _ in self.batched())

    def batched(self) -> Iterator[tuple[Batch, Iterator[Review]]]:
        """Each batch, and its rows as reviews for those who want them."""
        return ((batch, batch.reviews(reader)) for batch, reader in self.with_readers())

    def with_readers(self) -> Iterator[tuple[Batch, CellReader]]:
        """Each batch, and what reads its dates and ratings."""
        for table in self._tables:
            for batch in table.batches(f"{table.file}:" if len(self._tables) > 1 else ""):
                yield batch, table


def _tables_of(
    path: Path, asked: Asked, order: Order | None, encoding: str | None, wanted: list[str]
) -> list[ReviewTable]:
    file, sheets = name_of(path), read_sheets(path, encoding)

    def make(sheet: str, rows: Iterator[Row], header: list[str]) -> ReviewTable:
        def reopen() -> Iterator[Row]:
            return with_header(read_sheets(path, encoding)[sheet].rows, header)

        name = f"{file} [{sheet}]" if len(sheets) > 1 else file
        is_repeatable = path != STANDARD_INPUT and path.is_file()
        return ReviewTable(name, with_header(rows, header), reopen if is_repeatable else None, asked, order)

    if "" in sheets:
        return [make("", sheets[""].rows, [])]
    if not wanted:
        return review_sheets(sheets, make, file)
    tables: list[ReviewTable] = []
    for name in wanted:
        tables.append(make(name, named_sheet(sheets, name, file), tables[0].contents.names if tables else []))
    return tables
