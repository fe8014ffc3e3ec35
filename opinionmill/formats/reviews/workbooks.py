"""Choosing the sheets of a workbook that hold reviews, by what they hold."""

import warnings
from collections.abc import Callable, Iterator
from itertools import chain, combinations, islice

from opinionmill.errors import InputError
from opinionmill.formats.columns.text_columns import UnclearColumnsError, is_loose_prose
from opinionmill.formats.reviews.review_table import ReviewTable
from opinionmill.formats.tables.column_names import is_further_text, is_question, rank
from opinionmill.formats.tables.header_row import Row, Sheet

# Makes the table of the named sheet, from its rows and the column names to use where it has no header.
TableMaker = Callable[[str, Iterator[Row], list[str]], ReviewTable]

_SHARED_TEXTS = 0.5  # of the smaller sheet, from which it is taken for a copy or a filtered view of another


def review_sheets(sheets: dict[str, Sheet], make: TableMaker, file: str) -> list[ReviewTable]:
    """The visible sheets whose columns are named as reviews', and those that continue one with no header."""
    tables: dict[str, ReviewTable] = {}
    errors: list[InputError] = []
    header: list[str] = []
    for name, sheet in sheets.items():
        if not sheet.hidden and (top := list(islice(sheet.rows, 1))):
            try:
                tables[name] = make(name, chain(top, sheet.rows), header)
            except UnclearColumnsError as error:
                errors.append(error)
                continue
            header = tables[name].contents.names if _is_named(tables[name]) else header
    prose = [name for name, table in tables.items() if is_loose_prose(table.columns["text"], table.contents)]
    chosen = [name for name, table in tables.items() if _is_named(table)]
    if not chosen and errors and (len(tables) != 1 or len(next(iter(tables.values())).contents.names) == 1):
        raise InputError(
            "\n".join([*map(str, errors[:3]), *["Choose a sheet with --sheet."] * (len(sheets) > 1)])
        )
    if not chosen and len(chosen := prose or list(tables)) > 1:
        raise _several(chosen, file)
    if any(_overlap(tables[one], tables[other]) for one, other in combinations(chosen, 2)):
        raise _several(chosen, file)
    if unread := [name for name in prose if name not in chosen]:
        warnings.warn(
            f"{file}: the text on {', '.join(map(repr, unread))} is not read. If it is reviews, choose the "
            "sheets with --sheet, which may be repeated.",
            stacklevel=2,
        )
    return [tables[name] for name in chosen]


def with_header(rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    """The rows under `header`, if they have none of their own and are as wide."""
    top = list(islice(rows, 1))
    if len(header) < 2 or not top or len(top[0][1]) != len(header) or not all(map(_is_unnamed, top[0][1])):
        return chain(top, rows)
    return ((number, dict(zip(header, cells.values(), strict=False))) for number, cells in chain(top, rows))


def _is_unnamed(name: str) -> bool:
    return name.removeprefix("column ").isdigit()


def _is_named(table: ReviewTable) -> bool:
    names = [name for name in table.choice.texts if table.contents.is_wordy(name)]
    return any(rank(name, "text") is not None or is_further_text(name) or is_question(name) for name in names)


def _overlap(*tables: ReviewTable) -> bool:
    one, other = (
        {text for text in table.contents[table.columns["text"]] if len(text) > 15} for table in tables
    )
    return len(one & other) > _SHARED_TEXTS * min(len(one), len(other))


def _several(names: list[str], file: str) -> InputError:
    return InputError(
        f"{file} has several sheets: {', '.join(map(repr, names))}. Choose with --sheet, which may be "
        "repeated."
    )
