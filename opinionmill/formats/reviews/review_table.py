"""One table of reviews: its columns, chosen from its first rows, and its rows in batches."""

import datetime
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.columns.contents import Contents
from opinionmill.formats.columns.date_column import DateColumn
from opinionmill.formats.columns.rating_column import RatingColumn
from opinionmill.formats.columns.roles import Asked, Choice, choose_columns
from opinionmill.formats.columns.text_columns import Questions
from opinionmill.formats.output.flat import regrouped
from opinionmill.formats.reviews.parts import TextColumn
from opinionmill.formats.reviews.rows import Batch
from opinionmill.formats.reviews.survey_headers import without_label_rows
from opinionmill.formats.tables.cells import as_label, as_text, is_placeholder
from opinionmill.formats.tables.column_names import side_of
from opinionmill.formats.tables.dates import Order, as_date, depends_on_order, readings, without_clock
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.nested_json import is_tagged
from opinionmill.formats.tables.streams import LONGEST_REVIEW, too_long

_SAMPLE_ROWS, _SAMPLE_CELLS = 2000, 500_000  # from which the columns are chosen
_BATCH_ROWS, _BATCH_CELLS, _BATCH_CHARACTERS = 8000, 400_000, 1_000_000
_LISTED = 5  # cells that a warning spells out

_DistinctCells = tuple[Counter[str], dict[str, int]]  # the count and first row of each


class ReviewTable:
    """`rows` is a first reading of the table, and `reopen` starts another where that can be done."""

    def __init__(
        self,
        file: str,
        rows: Iterator[Row],
        reopen: Callable[[], Iterator[Row]] | None,
        asked: Asked,
        order: Order | None,
    ) -> None:
        self.file, self._reopen, self._order = file, reopen, order
        rows, questions = without_label_rows(regrouped(rows, file))
        top = list(islice(rows, 1))
        self._width = max(len(top[0][1]), 1) if top else 1
        size = min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // self._width, 20))
        top += islice(rows, size - 1)
        self._sample, self._is_whole = top, len(top) < size
        self._unread: Iterator[Row] | None = chain(top, rows)
        self.contents = Contents([cells for _, cells in top])
        self.is_tagged = bool(top) and is_tagged(top[0][1])
        self.choice = self._choose(asked, questions)
        self.columns = self.choice.columns
        self._text_columns = [
            TextColumn(name, side_of(questions.of(name)), questions.wording.get(name))
            for name in self.choice.texts
        ]
        if len(self._text_columns) == 1 and not self._text_columns[0].side:
            self._text_columns = []
        self._shared_names = self._find_shared_names()
        self._counted: dict[str, _DistinctCells] = {}

    @property
    def can_be_read_again(self) -> bool:
        return self._reopen is not None

    def release(self) -> None:
        """Close the file and forget its rows until they are needed, since a folder may hold thousands."""
        if self._reopen:
            self._unread, self._sample, self._is_whole, self.contents = None, [], False, Contents([])

    def batches(self, id_prefix: str) -> Iterator[Batch]:
        rows, self._unread = self._unread or self._rows_again(), None
        names, most = self.choice.texts, min(_BATCH_ROWS, max(_BATCH_CELLS // self._width, 1))
        ordinal, size = 1, 0
        numbers: list[int] = []
        batch: list[dict[str, Any]] = []
        for number, cells in rows:
            numbers.append(number)
            batch.append(cells)
            for name in names:
                size += len(text) if type(text := cells.get(name)) is str else len(as_text(text))
            if size >= _BATCH_CHARACTERS or len(batch) == most:
                yield self._batch(numbers, batch, ordinal, id_prefix)
                numbers, batch, ordinal, size = [], [], ordinal + len(batch), 0
        if batch:
            yield self._batch(numbers, batch, ordinal, id_prefix)

    def date(self, text: str, row: int) -> datetime.date | None:
        if _is_plain_date(text):  # the rest of the column need not be read
            return as_date(text, "ymd")
        return self._dates.read(without_clock(text), row)

    def rating(self, text: str) -> float | None:
        return self._ratings.read(text)

    def scale(self) -> float | None:
        return self._ratings.scale if "rating" in self.columns else None

    def know_ratings(self, counts: Counter[str], first_rows: dict[str, int]) -> None:
        self._counted["rating"] = counts, first_rows

    def _choose(self, asked: Asked, questions: Questions) -> Choice:
        if not self.contents.names:
            return Choice({"text": "text"}, ["text"])
        if not self.is_tagged:
            return choose_columns(self.contents, asked, questions, self.file)
        own = {role: role if role in self.contents.names else None for role in ("text", "title", "id")}
        columns = choose_columns(self.contents, {**asked, **own}, questions, self.file).columns
        if not self._is_whole:
            columns["title"] = "title"  # a later record may have one
        return Choice(columns, ["text"])

    def _find_shared_names(self) -> frozenset[str]:
        """Names under which a fifth of the rows stand, with several texts."""
        if (column := self.columns.get("reviewer")) is None:
            return frozenset()
        texts = defaultdict(list)
        for _, cells in self._sample:
            texts[as_text(cells.get(column)).strip()].append(as_text(cells.get(self.columns["text"])))
        least = max(len(self._sample) / 5, 10)
        return frozenset(name for name, some in texts.items() if len(some) >= least and len(set(some)) > 2)

    def _rows_again(self) -> Iterator[Row]:
        if self._reopen is None:
            raise InputError(f"{self.file} can be read only once. Save it to a file or a list.")
        return without_label_rows(regrouped(self._reopen(), self.file))[0]

    def _batch(self, numbers: list[int], cells: list[dict[str, Any]], ordinal: int, id_prefix: str) -> Batch:
        batch = Batch(
            self.file,
            self.columns,
            self._text_columns,
            self._shared_names,
            numbers,
            cells,
            ordinal,
            id_prefix,
        )
        for role in {"text", "title"} & self.columns.keys():
            lengths = list(map(len, batch.column(role)))
            if max(lengths) > LONGEST_REVIEW:
                raise too_long(self.file, f"row {batch.rows[lengths.index(max(lengths))]}")
        return batch

    @cached_property
    def _distinct_cells(self) -> dict[str, _DistinctCells]:
        """The ratings and doubtful days in the whole table, or a pipe's first rows."""
        found: dict[str, _DistinctCells] = {
            role: (Counter(), {}) for role in ("rating", "date") if role in self.columns
        }
        for number, cells in self._sample if self._is_whole or not self._reopen else self._rows_again():
            for role, (counts, rows) in found.items():
                text = as_label(cells.get(self.columns[role]))
                if text and role == "date":  # each time of day would be a distinct cell
                    text = "" if text[4:5] == "-" or _is_plain_date(text) else without_clock(text)
                if text:
                    counts[text] += 1
                    rows.setdefault(text, number)
        return found

    @cached_property
    def _dates(self) -> DateColumn:
        counts, rows = self._distinct_cells["date"]
        self._warn_of("date", (text for text in counts if not readings(text)), "no date")
        return DateColumn(rows, self._order, self.file)

    @cached_property
    def _ratings(self) -> RatingColumn:
        counts, _ = self._counted.get("rating") or self._distinct_cells["rating"]
        column = RatingColumn(self.columns["rating"], counts)
        strays = (text for text in counts if column.read(text) is None)
        self._warn_of("rating", strays, f"no rating on its scale of {column.scale:g}")
        return column

    def _warn_of(self, role: str, unread: Iterable[str], what: str) -> None:
        counts, rows = self._counted.get(role) or self._distinct_cells[role]
        if texts := [text for text in unread if not is_placeholder(text)]:
            listed = ", ".join(f"row {rows[text]} {text[:30]!r}" for text in texts[:_LISTED])
            count, more = sum(map(counts.__getitem__, texts)), ", ..." * (len(texts) > _LISTED)
            warnings.warn(
                f"{self.file}: the column {self.columns[role]!r} has cells that are {what}, and count as "
                f"blank ({count:,}: {listed}{more}).",
                stacklevel=2,
            )


def _is_plain_date(text: str) -> bool:
    """Whether it needs no other cell to be read."""
    return not depends_on_order(text) and (text[4:5] == "-" or as_date(text, "ymd") is not None)
