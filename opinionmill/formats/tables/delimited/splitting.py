"""Delimited lines as rows of cells. Many exports do not quote at all, so a stray quote must not join rows."""

import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from opinionmill.errors import InputError
from opinionmill.formats.tables.header_row import Line

_RUN = 200  # lines that are first tried together, as a row each
_MOST_LINES = 10  # of a review with no blank line, where nothing shows that the file has quoted cells
_NUMERIC = re.compile(r"[\w-]{0,20}\d[\w./:+-]{0,40}( [\d:]{4,8})?")
_INCHES = re.compile(r' \d\d?(\.\d)?"')  # which may seem to close a stray quote
_QUOTED = re.compile(r'"(?:[^"]|"")*+"(?=[\r\n]|\Z)')  # as a whole row
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")


class CellSplitter:
    """`width` is the table's, and `top` its first lines. With `padded`, a space follows each separator."""

    def __init__(self, separator: str, width: int, padded: bool, top: Sequence[str], file: str) -> None:
        self._separator, self._width, self._padded = separator, width, padded
        self._ends_in_crlf, self._file = bool(top) and top[0].endswith("\r\n"), file
        self._quoted, self._bare = _quoted_and_bare("".join(top)) if width == 1 else ([], [])
        self._reader = partial(csv.reader, delimiter=separator, skipinitialspace=padded, strict=True)
        self._has_warned = False

    def rows(self, lines: Iterator[str]) -> Iterator[Line]:
        """Each row's number, as a spreadsheet counts, and its cells."""
        number = 1
        waiting: list[str] = []  # in reverse order
        while run := list(islice(lines, _RUN)):
            rows: list[list[str]] = []
            with suppress(csv.Error):
                rows = list(self._reader(run))
            if len(rows) == len(run):
                yield from enumerate(rows, number)
                number += len(rows)
                continue
            waiting += reversed(run)
            while waiting:
                yield number, self._next_row(waiting, lines, number)
                number += 1

    def _next_row(self, waiting: list[str], lines: Iterator[str], number: int) -> list[str]:
        """A line with a stray quote stands alone if it is whole, as are those that it takes in."""
        line = waiting.pop()
        if '"' in line or self._padded:
            taken = [line]
            try:
                cells = next(self._reader(chain([line], _recorded(waiting, lines, taken))))
                if len(taken) == 1 or not self._are_rows(taken, number):
                    return cells
            except csv.Error as error:
                if not self._is_whole(line) and number > 1:
                    raise self._open_quote(number) from error
            waiting += reversed(taken[1:])
        return line.rstrip("\r\n").split(self._separator)

    def _is_whole(self, line: str) -> bool:
        return line.count(self._separator) == self._width - 1

    def _are_rows(self, taken: list[str], number: int) -> bool:
        """Whether lines that stand between two quotes are rows, and not one cell."""
        if self._width == 1:
            return self._are_rows_of_one_column(taken, number)
        if self._separator == "\t" and all(map(self._is_whole, taken)):
            return True
        are_whole = all(line.strip() and self._is_whole(line) for line in taken)
        if len(taken) > 2 and _INCHES.search(taken[-1]) and are_whole:
            return True
        shapes = [self._numeric_places(line) for line in taken if line.strip()]
        alike = shapes[1:].count(shapes[0]) if shapes[0] else 0
        if alike < len(shapes) - 1 and alike >= max(2, len(shapes) / 2):
            raise self._open_quote(number)
        return alike == len(shapes) - 1 > 0

    def _are_rows_of_one_column(self, taken: list[str], number: int) -> bool:
        """No cell shows where a row ends, so this goes by whether a program that quotes wrote the file."""
        is_from_excel = self._ends_in_crlf and not taken[0].endswith("\r\n")
        if is_from_excel or '""' in "".join(taken):
            return False
        quoted, bare = self._quoted, self._bare
        if any('"' in row for row in bare):
            return True
        others = [row for row in quoted if not row.startswith(taken[0])]
        if len(others) > 1 or any("," in row or '""' in row[1:-1] for row in others) or (others and not bare):
            return False
        has_gaps = not all(map(str.strip, taken)) and all(map(str.strip, bare))
        is_odd = len(taken) > _MOST_LINES or _INCHES.search(taken[-1]) or any("," in row for row in bare)
        if has_gaps or not is_odd:
            return False
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"{self._file}, row {number}: a quote is closed only {len(taken) - 1:,} lines later, in a "
                "file that seems to quote nothing, so each of these lines is read as a review.",
                stacklevel=2,
            )
        return True

    def _numeric_places(self, line: str) -> list[int]:
        """Which of a whole line's cells are numbers, dates or codes, as a line of prose has few."""
        cells = line.split(self._separator) if self._is_whole(line) else []
        return [place for place, cell in enumerate(cells) if _NUMERIC.fullmatch(cell.strip())]

    def _open_quote(self, row: int) -> InputError:
        return InputError(f"{self._file}, row {row}: a quote is not closed where it should be.")


def _quoted_and_bare(text: str) -> tuple[list[str], list[str]]:
    """The rows of one column that stand between quotes, and the others."""
    quoted, bare, at = [], [], 0
    while at < len(text):
        if row := _QUOTED.match(text, at):
            quoted.append(row[0])
            at = row.end()
        elif text[at] == '"' and '"' not in text[at + 1 :].replace('""', ""):  # cut short with the text
            break
        line = _LINE.match(text, at)[0]  # type: ignore[index]
        bare += [] if row else [line]
        at += len(line)
    return quoted, bare


def _recorded(waiting: list[str], lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    while (line := waiting.pop() if waiting else next(lines, None)) is not None:
        taken.append(line)
        yield line
