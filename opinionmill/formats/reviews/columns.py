"""Choosing the column for each role, by its name and its content."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import as_label, as_rating
from opinionmill.formats.tables.column_names import ROLES, VAGUE, is_excluded, rank
from opinionmill.formats.tables.dates import as_date, date_order, is_ambiguous
from opinionmill.text.language import ENGLISH_WORDS

Columns = dict[str, str]  # role to column name

_NOT_WORDS = re.compile(r"https?://\S*$|[\[{].*[\]}]$|[\W\d_]*$|(?i:true|false)$|\S*\d\S*$")
_FOUND = ("id", "title", "rating", "date", "product", "reviewer")  # in this order, after the text
_LOOKED_AT = 200  # cells of a column


def choose_columns(rows: Sequence[Mapping[str, Any]], asked: Mapping[str, str | None], file: str) -> Columns:
    """`rows` are a file's first. `asked` overrides a role; None or "" there leaves it out."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = _Cells(rows)
    chosen = {role: _spelling(name, names, file) for role, name in asked.items() if name}
    if "text" not in chosen:
        chosen["text"] = _text_column([name for name in names if name not in chosen.values()], cells, file)
    texts = len(set(cells[chosen["text"]]))
    for role in _FOUND:
        if role not in asked:
            free = (name for name in names if name not in chosen.values())
            ranked = [(place, name) for name in free if (place := rank(name, role)) is not None]
            fitting = [
                (place, name)
                for place, name in ranked
                if cells[name] and _fits(role, name, cells[name], texts)
            ]
            if fitting:
                chosen[role] = min(fitting, key=lambda pair: (pair[0], _is_awkward(role, cells[pair[1]])))[1]
    if "date" not in chosen and "date" not in asked:
        unnamed = [name for name in names if name not in chosen.values() and not is_excluded(name, "date")]
        dates = [name for name in unnamed if _mostly(cells[name], _is_spelt_date)]
        chosen |= {"date": dates[0]} if len(dates) == 1 else {}
    return {role: chosen[role] for role in ROLES if role in chosen}


class _Cells(dict[str, list[str]]):
    """Each column's cells that are not blank, gathered when first asked for."""

    def __init__(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self.rows = rows

    def __missing__(self, name: str) -> list[str]:
        return self.setdefault(name, [label for row in self.rows if (label := as_label(row.get(name)))])


def _spelling(name: str, names: list[str], file: str) -> str:
    matches = [name] if name in names else [one for one in names if one.casefold() == name.strip().casefold()]
    if not matches:
        raise InputError(f"{file} has no column {name!r}. It has {_listed(names)}.")
    return matches[0]


def _text_column(names: list[str], cells: _Cells, file: str) -> str:
    if len(names) == 1:
        return names[0]
    wordy = [
        name
        for name in names
        if _mostly(cells[name], lambda cell: not _NOT_WORDS.match(cell[:100] + cell[100:][-1:]))
    ]
    prose = [name for name in wordy if _is_prose(cells[name]) and not is_excluded(name, "text")]
    named = {name: place for name in names if (place := rank(name, "text")) is not None}
    # A vague name, such as "text_source", counts only over prose; a sure one may head blank cells.
    candidates = [name for name in named if name in (wordy if named[name] < VAGUE else prose)]
    if prose and not set(candidates) & set(prose):  # a column "review" may hold only good or bad
        candidates = [name for name in candidates if not _is_repetitive(cells[name])]
    best = min((named[name] for name in candidates), default=None)
    if best is None or best == VAGUE:
        candidates = [name for name in named if named[name] < 2 and not cells[name]] or prose
    else:
        candidates = [name for name in candidates if named[name] == best]
        candidates = [name for name in candidates if name in prose] or candidates
    if len(candidates) == 1:
        return candidates[0]
    examples = [
        f"\n  {name!r}: {(cells[name] or [''])[0][:60]!r}" for name in (candidates or wordy or names)[:20]
    ]
    raise InputError(
        f"It is not clear which column of {file} holds the reviews. "
        f"Name it with --text-column. The candidates are:{''.join(examples)}"
    )


def _mostly(cells: list[str], test: Callable[[str], object], share: float = 0.5) -> bool:
    some = _spread(cells)
    return sum(bool(test(cell)) for cell in some) > share * len(some)


def _spread(cells: list[str]) -> list[str]:
    return cells[:: len(cells) // _LOOKED_AT + 1]


def _is_repetitive(cells: list[str]) -> bool:
    return len(set(cells)) * 20 < len(cells)


def _is_prose(cells: list[str]) -> bool:
    def is_sentence(cell: str) -> bool:
        return len(words := cell[:300].lower().split()) > 2 and not ENGLISH_WORDS.isdisjoint(words)

    return not _is_repetitive(cells) and _mostly(cells, is_sentence, 0.2)


def _is_date(cell: str) -> bool:
    return bool(as_date(cell, "dmy") or as_date(cell, "mdy"))


def _is_spelt_date(cell: str) -> bool:
    return 8 <= len(cell) < 40 and not cell.replace(".", "", 1).isdigit() and _is_date(cell)


def _is_awkward(role: str, cells: list[str]) -> bool:
    """Between columns with equally good names, whether this one would serve worse."""
    if role == "date":
        return date_order(cells) is None and any(map(is_ambiguous, cells))
    return role == "product" and len(set(cells)) == 1


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:40])


def _fits(role: str, name: str, cells: list[str], texts: int) -> bool:
    """Whether a column's cells suit a role, beside so many distinct texts."""
    variety = len(set(cells)) / max(min(texts, len(cells)), 1)
    if role == "rating":
        return _mostly(cells, lambda cell: as_rating(cell) is not None)
    if role == "date":
        return _mostly(cells, _is_date)
    if role == "product":  # a bare "name" that varies is the reviewer's
        return name.lower() != "name" or variety < 0.2
    return variety > (0.5 if role == "id" else 0.2)  # one that hardly varies is the product's
