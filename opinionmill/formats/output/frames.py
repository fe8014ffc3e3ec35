"""Records as a table of the caller's own library, with one opinion a row."""

import sys
from collections.abc import Iterable
from typing import Any

from opinionmill.formats.output.flat import FlatTable
from opinionmill.text.record import Record


def opinion_table(numbered: Iterable[tuple[int, Record]], source: Any) -> Any:
    """A pandas frame with the index of `source`, a Polars frame with its `row` from 0, or else dictionaries.

    `numbered` are the records of `source`, each with its row's number from 1.
    """
    library = type(source).__module__.partition(".")[0]
    is_frame = library in ("pandas", "polars")
    pairs, table = list(numbered), FlatTable()
    if is_frame:  # the caller has these columns, and joins on the index
        for _, record in pairs:
            record.pop("fields", None)
    table.learn(record for _, record in pairs)
    columns = table.columns()
    placed = [(number - 1, row) for number, record in pairs for row in table.rows([record])]
    if not is_frame:
        return [dict(zip(columns, row, strict=True)) for _, row in placed]
    if library == "polars":
        rows = [[place, *row] for place, row in placed]
        return sys.modules[library].DataFrame(rows, schema={"row": int, **columns}, orient="row")
    index = source.index.take([place for place, _ in placed])
    frame = sys.modules[library].DataFrame([row for _, row in placed], index, list(columns))
    return frame.astype({name: "Int64" for name, kind in columns.items() if kind is int})
