"""Reading spreadsheets and Parquet. Their libraries are imported only for them."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.tables.header_row import Line, Row, Sheet, named_rows
from opinionmill.formats.tables.json_rows import as_row
from opinionmill.formats.tables.streams import MOST_INFLATION, zip_bomb_error

Packed = Path | io.BytesIO

_ALWAYS_UNPACKED = 50_000_000  # bytes, however well they were packed


def workbook_sheets(source: Packed, file: str) -> dict[str, Sheet]:
    """Every sheet, by name. None is parsed until its rows are read."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with _reading(file, "spreadsheet"):
        _check_archive(source, file)
        book = CalamineWorkbook.from_filelike(
            io.BytesIO(source.read_bytes()) if isinstance(source, Path) else source
        )

    def rows(name: str) -> Iterator[Row]:
        with _reading(file, "spreadsheet"):
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
                yield from named_rows(_lines(sheet), file, ragged=True)

    return {
        one.name: Sheet(rows(one.name), hidden=one.visible != SheetVisibleEnum.Visible)
        for one in book.sheets_metadata
    }


def parquet_rows(source: Packed, file: str) -> Iterator[Row]:
    from arro3.io import read_parquet

    with _reading(file, "Parquet file"):
        size = source.stat().st_size if isinstance(source, Path) else source.getbuffer().nbytes
        number = unpacked = 0
        for batch in read_parquet(source):
            if (unpacked := unpacked + batch.nbytes) > max(10 * MOST_INFLATION * size, 10 * _ALWAYS_UNPACKED):
                raise zip_bomb_error(file)
            for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                number += 1
                yield number, as_row(dict(zip(batch.column_names, cells, strict=True)))


@contextmanager
def _reading(file: str, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        BaseException
    ) as error:  # these libraries raise plain Exception, and Rust's panics are not even that
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{file} is not a readable {kind}: {error}") from error


def _check_archive(source: Packed, file: str) -> None:
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        if unpacked > max(_ALWAYS_UNPACKED, MOST_INFLATION * sum(member.compress_size for member in members)):
            raise zip_bomb_error(file)
        if not any(
            member.filename.startswith("xl/") or member.filename == "content.xml" for member in members
        ):
            raise InputError(f"{file} is a zip archive, not a spreadsheet. Unpack it, and give its files.")
    if isinstance(source, io.BytesIO):
        source.seek(0)


def _lines(sheet: Any) -> Iterator[Line]:
    """A spreadsheet has no integers, so whole numbers are given back as such."""
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield (
            number,
            [
                int(cell) if type(cell) is float and cell % 1 == 0 and abs(cell) < 1e18 else cell
                for cell in cells
            ],
        )
