"""Writing a table as CSV, TSV, xlsx or Parquet, a batch of rows at a time. No cell becomes a formula."""

import codecs
import tempfile
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import as_text, csv_bytes

Batches = Iterable[list[list[Any]]]
TableWriter = Callable[[BinaryIO, dict[str, type], Batches], None]

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits
_WIDTHS = {"text": 80, "title": 30, "aspect": 22, "opinion": 22}


def _write_delimited(stream: BinaryIO, columns: dict[str, type], batches: Batches, separator: str) -> None:
    stream.write(codecs.BOM_UTF8)  # without it, Excel takes UTF-8 for Windows-1252
    for rows in chain([[list(columns)]], batches):
        stream.write(csv_bytes(rows, separator))


def _write_xlsx(stream: BinaryIO, columns: dict[str, type], batches: Batches) -> None:
    from xlsxwriter import Workbook

    if len(columns) > _SHEET_COLUMNS:
        raise InputError(
            f"The table has {len(columns):,} columns, and Excel holds {_SHEET_COLUMNS:,}. Write .csv or "
            ".parquet."
        )
    with tempfile.TemporaryDirectory() as scratch, _Deferring(stream) as file:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold, typed = book.add_format({"bold": True}), book.add_format({"num_format": "@"})

        def new_sheet() -> Any:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(columns):
                sheet.set_column(place, place, _WIDTHS.get(name, 12), typed if name in _WIDTHS else None)
                sheet.write_string(0, place, name, bold)
            return sheet

        sheet, number, cut = new_sheet(), 0, 0
        for row in chain.from_iterable(batches):
            if (number := number + 1) == _SHEET_ROWS:
                sheet, number = new_sheet(), 1
            for place, cell in enumerate(row):
                if type(cell) is bool:
                    sheet.write_boolean(number, place, cell)
                elif type(cell) in (int, float) and abs(cell) < 1e15:  # Excel keeps 15 digits
                    sheet.write_number(number, place, cell)
                elif text := as_text(cell):
                    cut += len(text) > _CELL_CHARACTERS
                    _write_text(sheet, number, place, text[:_CELL_CHARACTERS])
        book.close()
    if cut:
        warnings.warn(
            f"Cells cut to Excel's {_CELL_CHARACTERS:,} characters: {cut:,}. CSV keeps them whole.",
            stacklevel=2,
        )


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def _write_parquet(stream: BinaryIO, columns: dict[str, type], batches: Batches) -> None:
    from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema
    from arro3.io import write_parquet

    types = {str: DataType.string(), int: DataType.int64(), float: DataType.float64(), bool: DataType.bool()}
    schema = Schema([Field(name, types[kind], nullable=True) for name, kind in columns.items()])

    def array(kind: type, cells: Iterable[Any]) -> Any:
        convert = as_text if kind is str else kind
        return Array(
            [cell if cell is None or type(cell) is kind else convert(cell) for cell in cells], types[kind]
        )

    made = (
        RecordBatch(list(map(array, columns.values(), zip(*rows, strict=True), strict=True)), schema=schema)
        for rows in batches
        if rows
    )
    reader = RecordBatchReader.from_batches(schema, made)
    with _Deferring(stream) as file:
        write_parquet(reader, file, compression="zstd(3)", max_row_group_size=50_000)


class _Deferring:
    """A stream that keeps its error for the end, since these libraries answer a full disk with a crash."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._error: OSError | None = None
        self.tell = stream.tell

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        if self._error:
            raise self._error

    def write(self, data: bytes) -> int:
        self._attempt(self._stream.write, data)
        return len(data)

    def seek(self, *place: int) -> None:
        self._attempt(self._stream.seek, *place)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self._error = error


TABLE_WRITERS: dict[str, TableWriter] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
}
