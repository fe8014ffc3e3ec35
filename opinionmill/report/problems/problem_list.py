"""A list of problems: the user's own, or the one that a report found and writes for reuse."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from opinionmill.errors import InputError
from opinionmill.formats.reviews.inputs import given_rows, is_frame
from opinionmill.formats.tables.any_table import read_rows
from opinionmill.formats.tables.cells import as_text, revived
from opinionmill.report.themes import IGNORE, is_specific

ProblemKind = Literal["problem", "request"]
ProblemSource = str | os.PathLike[str] | Mapping[str, str] | Iterable[str | Mapping[str, Any]]

EXAMPLE_SEPARATOR = " | "
MOST_PROBLEMS = 1000  # rows
ENOUGH_EXAMPLES = 3
_COLUMNS = {"problems": "problem", "name": "problem", "descriptions": "description", "examples": "example"}


@dataclass(frozen=True, slots=True)
class Problem:
    """One row of a list. Rows with one name are counted together."""

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    kind: ProblemKind = "problem"
    found: bool = False  # in these reviews, not given by the user

    @property
    def has_enough_examples(self) -> bool:
        return len(self.examples) >= ENOUGH_EXAMPLES

    @property
    def wordings(self) -> list[str]:
        """What defines it. With enough examples the name is left out, so that renaming moves no count."""
        names = [] if self.has_enough_examples else [self.name]
        return [text for text in (*names, self.description, *self.examples) if text]


def read_problems(source: ProblemSource) -> list[Problem]:
    """Names that differ only in case are one."""
    where = str(source) if isinstance(source, str | os.PathLike) else "The list of problems"
    problems: list[Problem] = []
    firsts = {name: Problem(IGNORE) for name in ("ignore", IGNORE)}
    for number, row in _rows(source):
        cells = {_column(name): cell for name, cell in row.items()}
        if "problem" not in cells:
            raise InputError(
                f"{where} needs a column named problem, and may have description and example. "
                f"Its columns are {', '.join(map(repr, row))}."
            )
        name, description, kind = (_plain(cells.get(column)) for column in ("problem", "description", "kind"))
        examples = tuple(
            one for column in cells if column.startswith("example") for one in _examples(cells[column])
        )
        if not (name or description or examples):
            continue
        if not name:
            raise InputError(
                f"{where}, row {number}: the problem has no name. To leave it out, call it ignore."
            )
        if name.lower() not in firsts and not is_specific(name):
            raise InputError(f"{where}, row {number}: the report keeps the name {name!r} for itself.")
        first = firsts.setdefault(
            name.lower(), Problem(name, kind="request" if kind.lower() == "request" else "problem")
        )
        problems.append(Problem(first.name, description, examples, first.kind))
        if len(problems) > MOST_PROBLEMS:
            raise InputError(
                f"{where} has more than {MOST_PROBLEMS:,} rows, which is the most that a list may have."
            )
    if not problems:
        raise InputError(f"{where} names no problem.")
    return problems


def _rows(source: ProblemSource) -> Iterator[tuple[int, Mapping[str, Any]]]:
    if isinstance(source, str | os.PathLike):
        for number, row in read_rows(Path(source)):
            if list(row) != ["text"]:
                yield number, row
            elif _column(as_text(row["text"])) != "problem":  # a name on each line
                yield number, {"problem": row["text"]}
        return
    items: Iterable[Any] = source
    if isinstance(source, Mapping):
        items = ({"problem": name, "description": description} for name, description in source.items())
    elif is_frame(source):
        items = (row for _, row in given_rows(source))
    for number, item in enumerate(items, 1):
        yield number, item if isinstance(item, Mapping) else {"problem": item}


def _column(name: str) -> str:
    name = name.strip().lower()
    return _COLUMNS.get(name, name)


def _plain(cell: Any) -> str:
    return " ".join(revived(as_text(cell)).split())


def _examples(cell: Any) -> list[str]:
    texts = cell if isinstance(cell, list | tuple) else revived(as_text(cell)).replace("|", "\n").splitlines()
    return list(filter(None, map(_plain, texts)))
