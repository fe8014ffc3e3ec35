"""Any file as rows of named cells. Its first bytes tell its format, and then its suffix."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from opinionmill.errors import InputError
from opinionmill.formats.tables.column_names import is_label_name
from opinionmill.formats.tables.delimited.separators import delimited_rows, has_header
from opinionmill.formats.tables.header_row import TOP, Row, Sheet
from opinionmill.formats.tables.json_rows import json_rows
from opinionmill.formats.tables.streams import (
    STANDARD_INPUT,
    decoded,
    name_of,
    read_blocks,
    split_lines,
    suffix_of,
)

DELIMITED = (".csv", ".tsv", ".tab")
JSON = (".json", ".jsonl", ".ndjson")
PACKED = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
SUFFIXES = (*DELIMITED, *JSON, *PACKED, ".txt")

_REPORT_TABLES = """
    topics phrases terms products periods changes stars happy opinions coverage problems questions
    categories since problem_products problem_periods problem_changes problem_stars problem_happy
    problems_counted terms_counted
    """.split()  # noqa: SIM905
_PACKED_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15")  # zip, old Excel, Parquet
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*"[^\n]*?"\s*[,\]]')
_DOCUMENT_START = re.compile(r"\s*(<\?xml|<!doctype|<html|%PDF-|\{\\rtf)", re.IGNORECASE)
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")


def read_rows(path: Path, encoding: str | None = None, sheet: str | None = None) -> Iterator[Row]:
    """Of a workbook, the named sheet or the `main_sheet`. A text file's rows have the one column `text`."""
    sheets = read_sheets(path, encoding)
    return main_sheet(sheets, name_of(path)) if sheet is None else named_sheet(sheets, sheet, name_of(path))


def read_sheets(path: Path, encoding: str | None = None) -> dict[str, Sheet]:
    """A workbook's sheets by name. Any other file is the one sheet ""."""
    first, blocks, _ = with_first_block(path)
    return sheets_of(path, first, blocks, encoding)


def named_sheet(sheets: dict[str, Sheet], name: str, file: str) -> Iterator[Row]:
    if (sheet := sheets.get(name, sheets.get(""))) is None:
        raise InputError(f"{file} has no sheet {name!r}. It has {', '.join(map(repr, sheets))}.")
    return sheet.rows


def main_sheet(sheets: dict[str, Sheet], file: str) -> Iterator[Row]:
    """The rows of the visible sheet that has the most columns of a list or of labels."""
    found = []
    for name, sheet in sheets.items():
        if not sheet.hidden and (first := next(sheet.rows, None)):
            found.append((sum(map(is_label_name, first[1])), name, chain([first], sheet.rows)))
    best = [(name, rows) for known, name, rows in found if known == max(one[0] for one in found)]
    if len(best) > 1:
        names = ", ".join(repr(name) for name, _ in best)
        raise InputError(f"{file} has several sheets that could be meant: {names}. Save one by itself.")
    return best[0][1] if best else iter(())


def with_first_block(path: Path) -> tuple[bytes, Iterator[bytes], bool]:
    """A file's first block, all its blocks, and whether it is a workbook or Parquet."""
    blocks = read_blocks(path)
    first = next(blocks, b"")
    return first, chain([first], blocks), first.startswith(_PACKED_MAGIC)


def text_of(blocks: Iterable[bytes], file: str, encoding: str | None = None) -> Iterator[str]:
    pieces = decoded(blocks, file, encoding)
    head = next(pieces)
    if len(_CONTROL.findall(head, 0, 10_000)) > 2 + min(len(head), 10_000) // 50:
        raise InputError(f"{file} is a binary file, not text.")
    return chain([head], pieces)


def sheets_of(
    path: Path, first: bytes, blocks: Iterator[bytes], encoding: str | None = None
) -> dict[str, Sheet]:
    file = name_of(path)
    if first.startswith(_PACKED_MAGIC):
        from opinionmill.formats.tables.binary_tables import parquet_rows, workbook_sheets

        direct = path != STANDARD_INPUT and path.is_file() and path.suffix.lower() != ".gz"
        source = path if direct else io.BytesIO(b"".join(blocks))
        return (
            {"": Sheet(parquet_rows(source, file))}
            if first.startswith(b"PAR1")
            else workbook_sheets(source, file)
        )
    return {"": Sheet(text_rows(text_of(blocks, file, encoding), file, suffix_of(path)))}


def text_rows(pieces: Iterator[str], file: str, suffix: str) -> Iterator[Row]:
    head = next(pieces)
    pieces = chain([head], pieces)
    if _DOCUMENT_START.match(head):
        raise InputError(f"{file} is a page or a document, not a list of reviews. Export it as CSV.")
    if suffix in JSON or _JSON_START.match(head, 0, 10_000):
        return json_rows(pieces, file)
    lines = split_lines(pieces, file)
    top = list(islice(lines, TOP))
    if suffix in DELIMITED or has_header(top):
        return delimited_rows(chain(top, lines), file)
    return ((number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(chain(top, lines), 1))


def files_in(paths: Iterable[Path], suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """The paths, each folder replaced by its files.

    Hidden files, locks, READMEs and the folders that `report --tables` wrote are passed over.
    """
    files = []
    for path in paths:
        if path == STANDARD_INPUT or not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if suffix_of(file) in suffixes
            and file.is_file()
            and not file.name.lower().startswith(("readme", "license", "licence"))
            and not any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts)
        ]
        figures = {folder for folder in {file.parent for file in found} if _holds_report_tables(folder)}
        found = [file for file in found if file.parent not in figures or file.stem not in _REPORT_TABLES]
        if not found:
            raise InputError(f"The folder {path} holds no file that ends in {', '.join(suffixes)}.")
        files += found
    return list(dict.fromkeys(files))


def _holds_report_tables(folder: Path) -> bool:
    return all((folder / f"{name}.csv").exists() for name in ("topics", "phrases", "coverage"))
