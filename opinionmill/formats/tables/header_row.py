"""From a grid of cells, as CSV and spreadsheets hold, to rows with named columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.column_names import distinct_names, is_known

Row = tuple[int, dict[str, Any]]  # where a person finds it, and its cells by column
Line = tuple[int, Sequence[Any]]

TOP = 100  # lines in which the header is sought


def filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := as_text(cell).strip())]


def find_header(lines: Sequence[Sequence[Any]]) -> int | None:
    """The header's place among a table's first lines, under any titles and notes."""
    rows = [(place, cells) for place, line in enumerate(lines) if (cells := filled(line))]
    if not rows:
        return None
    widths = Counter(len(cells) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    naming = [(place, cells) for place, cells in rows if all(map(_may_be_name, cells)) or _known(cells) > 1]
    place, cells = max(naming, key=lambda row: (_known(row[1]), len(row[1]) >= usual), default=(0, []))
    width = len(cells) + (not filled(lines[place][:1]))  # pandas leaves its index unnamed
    if _known(cells) and (_known(cells) > 1 or width >= usual) and place < 30:
        return place
    place, cells = next(row for row in rows if len(row[1]) >= usual)
    return place if (place, cells) in naming and (usual > 1 or _is_one_word(cells[0], rows)) else None


def named_rows(lines: Iterator[Line], file: str, *, ragged: bool = False) -> Iterator[Row]:
    """The rows under the header. In a table of several columns, a wholly blank line is no row.

    A cell beyond the header is an error, unless the grid is `ragged`.
    """
    top = list(islice(lines, TOP))
    place = find_header([cells for _, cells in top])
    header = [] if place is None else [as_text(cell).strip() for cell in top[place][1]]
    body = top if place is None else top[place + 1 :]
    width = max((len(cells) for _, cells in top), default=0) if ragged or place is None else len(header)
    names = distinct_names(header + [""] * (width - len(header)))
    unused = [
        name
        for at, name in enumerate(names)
        if not filled(header[at : at + 1]) and not any(filled(cells[at : at + 1]) for _, cells in body)
    ]
    single = len(names) - len(unused) == 1
    for number, cells in chain(body, lines):
        if len(cells) != width:
            if filled(cells[width:]):
                raise InputError(
                    f"{file}, row {number}: {len(cells)} cells under {width} columns. "
                    "Put quotes around text that holds the separator."
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if cells == header or not (single or (cells and str(cells[-1]).strip()) or filled(cells)):
            continue
        row = dict(zip(names, cells))  # noqa: B905 (the widths agree, and the keyword is slow)
        for name in unused:
            if row[name] == "":
                del row[name]
        yield number, row


def _known(cells: list[str]) -> int:
    return sum(map(is_known, cells))


def _may_be_name(cell: str) -> bool:
    is_question = cell.endswith("?")  # a survey's columns
    return is_question or (len(cell) < 60 and not cell[0].isdigit() and not cell.endswith((".", "!")))


def _is_one_word(cell: str, rows: list[tuple[int, list[str]]]) -> bool:
    """Whether a lone cell is spelt as only a column's name is, such as `customer_notes`."""
    return len(rows) > 1 and (cell.endswith("?") or ("_" in cell and " " not in cell))
