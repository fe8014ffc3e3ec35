"""JSON Lines and JSON documents as rows. Nested keys are joined with dots."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import encodable
from opinionmill.formats.tables.column_names import distinct_names, is_text_name, rank
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.streams import LONGEST_LINE, split_lines, too_long

OPINIONS, TITLE_OPINIONS = "opinions", "title.opinions"  # the cells of a tagged record that are not columns
LARGEST_OBJECT = 200_000_000  # characters of a document that is one object, and so cannot be streamed

_OWN = ("id", "text", "title", OPINIONS, TITLE_OPINIONS)
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)


def json_rows(pieces: Iterator[str], file: str) -> Iterator[Row]:
    for number, value in json_values(pieces, file):
        if isinstance(value, list | int | float):
            raise InputError(
                f"{file}, row {number}: expected an object or a string, not {str(value)[:40]!r}."
            )
        yield number, as_row(value)


def json_values(pieces: Iterator[str], file: str) -> Iterator[tuple[int, Any]]:
    """Values are numbered by line in JSON Lines, and by place in a document."""
    head = next((piece for piece in pieces if piece.strip()), "")
    first_line, *rest = re.split("[\r\n]", head.lstrip(), maxsplit=1)
    text = chain([head], pieces)
    if first_line.startswith("[") or not (first_line.rstrip().endswith(("}", '"')) and "".join(rest).strip()):
        return enumerate(_document(text, file), 1)
    return _lines(split_lines(text, file), file)


def parse_json(line: str) -> Any:
    """Raises ValueError. Python's own NaN, and halves of emoji, are common enough to be let in."""
    try:
        return orjson.loads(line)
    except ValueError:
        try:
            return _mended(_DECODER.decode(line))
        except RecursionError:
            raise ValueError("nested too deeply") from None


def cause(error: ValueError) -> str:
    return (
        f"{error.msg.lower()}, column {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else str(error)
    )


def as_row(value: Any) -> dict[str, Any]:
    """A review's cells. A tagged record gives back the row that it came from, and its opinions."""
    if not isinstance(value, dict):
        return {"text": value}
    if is_tagged(value):
        if isinstance(title := value.get("title"), dict):
            value = {**value, "title": title.get("text"), TITLE_OPINIONS: title.get(OPINIONS, [])}
        if isinstance(fields := value.get("fields"), dict):
            own = {key: cell for key, cell in value.items() if key != "fields"}
            names = list(fields) if fields.keys().isdisjoint(_OWN) else distinct_names(list(fields), _OWN)
            return own | dict(zip(names, fields.values(), strict=True))
    return _flat(value) if dict in map(type, value.values()) else value


def is_tagged(row: dict[str, Any]) -> bool:
    return isinstance(row.get(OPINIONS), list) and "text" in row


def _flat(value: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, cell in value.items():
        if isinstance(cell, dict) and depth < 5:
            row |= _flat(cell, f"{prefix}{key}.", depth + 1)
        else:
            row[f"{prefix}{key}"] = cell
    return row


def _mended(value: Any) -> Any:
    try:
        orjson.dumps(value)
    except TypeError:
        return orjson.loads(encodable(json.dumps(value, ensure_ascii=False)))
    return value


def _lines(lines: Iterable[str], file: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                yield number, parse_json(line.lstrip("\ufeff").rstrip(",\r\n"))
            except ValueError as error:
                raise InputError(f"{file}, line {number}: not valid JSON ({cause(error)}).") from error


def _document(pieces: Iterator[str], file: str) -> Iterator[Any]:
    """The items of an array, one at a time, or the reviews in one or more objects."""
    text, at, line, depth = "", 0, 1, 0
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if text[at : at + 1] == "[]"[depth]:
            at, depth = at + 1, 1 - depth
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
            value = _mended(value)
        except (ValueError, RecursionError) as error:
            more = _take(pieces, len(text) - at)  # doubling keeps the parsing linear
            if not more and at == len(text) and not depth:
                return
            if not more or not _is_cut_short(error, text):
                line += getattr(error, "lineno", 1) - 1
                why = cause(error) if isinstance(error, ValueError) else "nested too deeply"
                raise InputError(f"{file}, line {line}: not valid JSON ({why}).") from error
            line += text.count("\n", 0, at)
            text, at = text[at:] + more, 0
            if depth and len(text) > 2 * LONGEST_LINE:
                raise too_long(file, f"line {line}") from None
            if len(text) > LARGEST_OBJECT:
                raise InputError(
                    f"{file} is one JSON object of over 200 MB. Save it as JSON Lines."
                ) from None
            continue
        yield from [value] if depth else _unwrapped(value)


def _is_cut_short(error: Exception, text: str) -> bool:
    """Whether more text could mend what failed to parse."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(text) - len("\\ud83d\\ude00")
    )


def _take(pieces: Iterator[str], size: int) -> str:
    taken = []
    for piece in pieces:
        taken.append(piece)
        if (size := size - len(piece)) < 0:
            break
    return "".join(taken)


def _unwrapped(value: Any) -> list[Any]:
    """The reviews in `{"reviews": [...]}`, in a DataFrame's `to_json()`, or in one review's object."""
    if not isinstance(value, dict) or is_tagged(value):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(data := value.get("data"), list):
        return [
            dict(zip(map(str, value["columns"]), row, strict=False)) for row in data if isinstance(row, list)
        ]
    cells = _flat(value)
    named = [name for name in cells if is_text_name(name)]
    parts = list(value.values())
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if any(rank(name, "text") is not None for name in value):
            return [{name: value[name][key] for name in value} for key in parts[0]]
        if len(parts) > 1:
            return parts
    if any(isinstance(cells[name], str) for name in named):
        return [value]
    lists = {name: cell for name, cell in cells.items() if isinstance(cell, list)}
    if len(lists) == len(cells) > 1 and len({len(cell) for cell in parts}) == 1 and named:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return (
        max(lists.items(), key=lambda item: (item[0] in (*named, "data"), len(item[1])))[1]
        if lists
        else [value]
    )
