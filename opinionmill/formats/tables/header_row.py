"""From a grid of cells, as CSV and spreadsheets hold, to rows with named columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.column_names import distinct_names, is_known, is_question
from opinionmill.formats.tables.layouts import layout_of

Row = tuple[int, dict[str, Any]]  # where a person finds it, and its cells by column
Line = tuple[int, Sequence[Any]]

TOP = 100  # lines in which the header is sought

_LOWEST = 30  # line on which a header with known names may stand
_WIDEST = 60  # cells of a line that are searched for known names
_DATUM = re.compile(r"[-+$£€]?\d")  # the start of a number or a date
_SURVEY_QUESTION = re.compile(
    r"^(please )?(tell us|describe|share your|give us your)\b|^(any|anything)\b.*\?$"
    r"|^(what|how|why|is there|do you have)\b.*\b(did you|do you|would you|your|we|us|our|have any)\b.*\?$",
    re.IGNORECASE,
)
_STATEMENT = re.compile(r"\s(is|was|are|were)\s|\b(i|it|my|very|great|good|bad|love)\s+\w", re.IGNORECASE)
_ABOUT_THE_FILE = re.compile(r"\b(export|report|generat|download|source)|\d{4}|:$", re.IGNORECASE)


class Sheet(NamedTuple):
    """One table of a file. Only a workbook has several."""

    rows: Iterator[Row]
    hidden: bool = False


def filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := as_text(cell).strip())]


def find_header(lines: Sequence[Sequence[Any]]) -> int | None:
    """The header's place among a table's first lines, under any titles and notes."""
    rows = [(place, cells) for place, line in enumerate(lines) if (cells := filled(line))]
    if not rows:
        return None
    widths = Counter(len(cells) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    top = [(place, cells) for place, cells in rows if place < _LOWEST]
    for place, cells in top:
        if len(cells) > 1 and layout_of(cells[:_WIDEST]).name:
            return place
    naming = [(place, cells) for place, cells in top if all(map(_may_be_name, cells)) or _known(cells) > 1]
    place, cells = max(naming, key=lambda row: (_known(row[1]), len(row[1]) >= usual), default=(0, []))
    width = len(cells) + (not filled(lines[place][:1]))  # pandas leaves its index unnamed
    if _known(cells) > 1 or (_known(cells) and width >= usual and _has_only_titles_above(place, rows, usual)):
        return place
    place, cells = next(row for row in rows if len(row[1]) >= usual)
    if usual == 1:
        return place if _is_lone_name(cells[0]) and len(rows) > 1 else None
    if _heads_data(lines[place], lines[place + 1 :]):
        return place
    is_review = any(map(_STATEMENT.search, cells)) and not any(map(is_question, cells))
    return place if all(map(_may_be_name, cells)) and not is_review else None


def named_rows(lines: Iterator[Line], file: str, *, ragged: bool = False) -> Iterator[Row]:
    """The rows under the header. In a table of several columns, a wholly blank line is no row.

    A cell beyond the header is an error, unless the grid is `ragged`.
    """
    top = list(islice(lines, TOP))
    place = find_header([cells for _, cells in top])
    header = [] if place is None else [as_text(cell).strip() for cell in top[place][1]]
    body = top if place is None else _rows_above(top, place) + top[place + 1 :]
    width = max((len(cells) for _, cells in top), default=0) if ragged or place is None else len(header)
    names = distinct_names(header + [""] * (width - len(header)))
    unused = [
        name
        for at, name in enumerate(names)
        if not filled(header[at : at + 1]) and not any(filled(cells[at : at + 1]) for _, cells in body)
    ]
    single = len(names) - len(unused) == 1
    last = max((at for at, name in enumerate(header) if name), default=0)
    given = set(filter(None, header))
    for number, cells in chain(body, lines):
        if len(cells) != width:
            if filled(cells) == ["```"]:  # the end of a table that was pasted from a chat
                continue
            if filled(cells[width:]):
                raise InputError(
                    f"{file}, row {number}: {len(cells)} cells under {width} columns. "
                    "Put quotes around text that holds the separator."
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if not (single or (cells and str(cells[-1]).strip()) or filled(cells)):
            continue
        if given and str(cells[last]).strip('\ufeff" ') in given and (again := _as_header(cells, header)):
            names[: len(again)] = distinct_names(again)
            continue
        row = dict(zip(names, cells))  # noqa: B905 (the widths agree, and the keyword is slow)
        for name in unused:
            if row.get(name) == "":
                del row[name]
        yield number, row


def _rows_above(top: list[Line], place: int) -> list[Line]:
    """Lines above the header that are shaped like the first under it, as sorting a whole file leaves them."""

    def shape(cells: Sequence[Any]) -> list[bool]:
        return [_DATUM.match(text) is not None for text in filled(cells)]

    usual = next((shape(cells) for _, cells in top[place + 1 :] if filled(cells)), [])
    alike = [line for line in top[:place] if shape(line[1]) == usual]
    return alike if any(usual) and (len(usual) > 2 or len(alike) > 3) else []


def _known(cells: list[str]) -> int:
    return sum(map(is_known, cells[:_WIDEST]))


def _has_only_titles_above(place: int, rows: list[tuple[int, list[str]]], usual: int) -> bool:
    """Whether the lines above are narrower than rows, set off by a blank line, or about the file itself."""
    above = [(at, cells) for at, cells in rows if at < place]
    wide = [cells for _, cells in above if len(cells) >= usual]
    if any(_ABOUT_THE_FILE.search(" ".join(cells)) for cells in wide) and len(wide) <= 3:
        return True
    return not wide or (len(wide) <= 3 and above[-1][0] < place - 1 and not wide[-1][-1].endswith((".", "!")))


def _heads_data(line: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """Whether a line has only words, and one of them stands over a column of numbers or dates."""
    if any(map(_DATUM.match, filled(line))) and not any(map(is_question, filled(line))):
        return False
    for at, cell in enumerate(line[:_WIDEST]):
        column = filled([cells[at] for cells in below if at < len(cells)])
        if column and all(map(_DATUM.match, column)) and len(name := as_text(cell).strip()) > 3:
            return not _DATUM.match(name) or is_question(name)
    return False


def _as_header(cells: Sequence[Any], header: list[str]) -> list[str] | None:
    """The names in a header that files joined end to end repeat, in any order and with a byte order mark."""
    first, *rest = (as_text(cell).strip() for cell in cells[: len(header)])
    again = [first.lstrip("\ufeff").strip('"'), *rest]
    return again if sorted(again) == sorted(header) else None


def _may_be_name(cell: str) -> bool:
    return (
        cell.endswith("?")
        or _SURVEY_QUESTION.search(cell) is not None
        or (len(cell) < 60 and not cell[0].isdigit() and not cell.endswith((".", "!")))
    )


def _is_lone_name(cell: str) -> bool:
    """Whether a lone cell is spelt as only a column's name is: `customer_notes`, or a survey's question."""
    return bool(_SURVEY_QUESTION.search(cell)) or ("_" in cell and " " not in cell)
