"""Finding a table's separator from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from opinionmill.formats.tables.column_names import is_known, is_question, is_text_name
from opinionmill.formats.tables.delimited.splitting import CellSplitter
from opinionmill.formats.tables.header_row import TOP, Row, filled, find_header, named_rows
from opinionmill.formats.tables.layouts import layout_of
from opinionmill.formats.tables.streams import LONGEST_LINE

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # for one column, whose commas may well be unquoted
_EVEN = 0.8
_SAMPLE_CHARACTERS = 1_000_000
_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's
_FENCE = re.compile(r"```\w*\s*")  # around a table that was pasted from a chat


def delimited_rows(lines: Iterator[str], file: str) -> Iterator[Row]:
    top = list(islice(lines, TOP))
    if top and _FENCE.fullmatch(top[0]):
        lines = filterfalse(_FENCE.fullmatch, chain(top, lines))
        top = ["\n", *islice(lines, TOP - 1)]
    separators = _NO_SEPARATOR + _SEPARATORS
    if top and (hint := _HINT.fullmatch(top[0])) and hint[1] in _SEPARATORS:
        separators, top[0] = hint[1], "\n"
    best = max(
        (_tried(top, separator) for separator in separators), key=lambda one: (one.names, one.evenness)
    )
    splitter = CellSplitter(best.separator, best.width, best.padded, top, file)
    return named_rows(splitter.rows(chain(top, lines)), file)


def has_header(top: Sequence[str]) -> bool:
    """Whether the first lines of a file with no telling suffix are a table's, and not reviews."""
    trials = (_tried(top, separator) for separator in _SEPARATORS)
    return any(trial.names_text and trial.evenness > _EVEN and len(top) > 1 for trial in trials)


class _Trial(NamedTuple):
    """What a separator makes of a file's first lines."""

    separator: str
    width: int
    names: int  # known column names in the header
    names_text: bool
    evenness: float  # the share of rows that are as wide as the header
    padded: bool  # a person typed a space after each separator


def _tried(top: Sequence[str], separator: str) -> _Trial:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    sample = "".join(top)[:_SAMPLE_CHARACTERS]
    padded = separator in ",;" and sample.count(separator) == sample.count(f"{separator} ") > 0
    if len(sample) == _SAMPLE_CHARACTERS:  # a row that is cut short would count as uneven
        sample = sample[: sample.rfind("\n") + 1] or sample
    grid = list(csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=padded))
    place = find_header(grid)
    header = [] if place is None else [cell.strip() for cell in grid[place]]
    widths = Counter(len(cells) for cells in grid[place or 0 :] if filled(cells))
    width = len(header) or max(widths, key=widths.__getitem__, default=1)
    evenness, names = widths[width] / max(widths.total(), 1), sum(map(is_known, header[:TOP]))
    names_text = any(map(is_text_name, header))
    if layout_of(header).name:
        names, names_text = names + 2, True
    elif not padded and evenness == 1 and widths.total() > 1:  # lines of prose are never so even
        names_text |= names > 1 or (width > 2 and (names > 0 or any(map(is_question, header))))
    if place and sum(map(any, grid[:place])) >= 2 * widths.total():  # a review that reads like a header
        names_text = False
    if width == 1:
        return _Trial(
            separator, 1, 0, False, (0.95 if names else _EVEN) * (separator == _NO_SEPARATOR), False
        )
    if not (names_text and names > 1) and evenness <= _EVEN:
        names = 0
    return _Trial(separator, width, names, names_text, evenness * bool(names or not padded), padded)
