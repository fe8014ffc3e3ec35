"""The rows with which a survey tool continues its header."""

from collections.abc import Iterator
from itertools import chain, islice, takewhile

from opinionmill.formats.columns.text_columns import Questions
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.dates import readings
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.layouts import layout_of
from opinionmill.formats.tables.nested_json import is_tagged

_MOST_LABEL_ROWS = 2


def without_label_rows(rows: Iterator[Row]) -> tuple[Iterator[Row], Questions]:
    """A table's rows, less those that continue its header, and what those say."""
    top = list(islice(rows, _MOST_LABEL_ROWS))
    if not top or is_tagged(top[0][1]):
        return chain(top, rows), Questions()
    texts = [
        {name: " ".join(as_text(cell)[:1000].split()) for name, cell in cells.items()} for _, cells in top
    ]
    layout = layout_of(texts[0], first_cells=" ".join(texts[-1].values()))
    texts = texts[: layout.label_rows]
    if dates := layout.roles.get("date"):
        texts = list(takewhile(lambda cells: not readings(cells.get(dates[0], "")), texts))
    if not texts:
        return chain(top, rows), Questions()
    first = texts[0] if layout.questions else {}
    wording = {name: text for name, text in first.items() if text and text != name and text[0] != "{"}
    marked = {name for cells in texts for name, text in cells.items() if layout.open_answer in text}
    labels = [cells for _, cells in top[: len(texts)]]  # which files joined end to end repeat
    kept = (row for row in chain(top, rows) if row[1] not in labels)
    return kept, Questions(wording, marked if layout.open_answer else ())
