"""JSON Lines and JSON documents as rows. Nested keys are joined with dots."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import as_text, encodable
from opinionmill.formats.tables.column_names import distinct_names
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.nested_json import flat, is_tagged, nested_reviews, unwrapped
from opinionmill.formats.tables.streams import LONGEST_LINE, split_lines, too_long

# The cells of a tagged record that are not columns.
OPINIONS, TITLE_OPINIONS, PARTS = "opinions", "title.opinions", "text.parts"
LANGUAGE, SKIPPED = "text.language", "text.skipped"
RECORD_CELLS = (OPINIONS, TITLE_OPINIONS, PARTS, LANGUAGE, SKIPPED)
LARGEST_OBJECT = 200_000_000  # characters of a document that is one object, and so cannot be streamed

_OWN = ("id", "text", "title", *RECORD_CELLS)
_FOUND_AGAIN = ("fields", "language", "skipped", "parts")  # keys of a record that are no cells
_LONG_NUMBER = re.compile(r"[:\[,]\s?-?\d{19}")  # which orjson would round
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)


def json_rows(pieces: Iterator[str], file: str) -> Iterator[Row]:
    """A row is numbered by its line in JSON Lines, and by its place in a document."""
    is_document, text = _is_document(pieces)
    if is_document:
        return object_rows(
            (one for top, value in _document(text, file) for one in (unwrapped(value) if top else [value])),
            file,
        )
    lines = _lines(split_lines(text, file), file)
    return ((number, _row(one, number, file)) for number, value in lines for one in nested_reviews(value))


def object_rows(values: Iterable[Any], file: str) -> Iterator[Row]:
    """Strings and objects as rows, and in place of a page or a product the reviews that it holds."""
    reviews = (one for value in values for one in nested_reviews(value))
    return ((number, _row(one, number, file)) for number, one in enumerate(reviews, 1))


def _row(value: Any, number: int, file: str) -> dict[str, Any]:
    if isinstance(value, list | int | float):
        raise InputError(f"{file}, row {number}: expected an object or a string, not {str(value)[:40]!r}.")
    return as_row(value)


def json_values(pieces: Iterator[str], file: str) -> Iterator[tuple[int, Any]]:
    """Values are numbered by line in JSON Lines, and by place in a document."""
    is_document, text = _is_document(pieces)
    return (
        enumerate((value for _, value in _document(text, file)), 1)
        if is_document
        else _lines(split_lines(text, file), file)
    )


def _is_document(pieces: Iterator[str]) -> tuple[bool, Iterator[str]]:
    """Whether a text is not JSON Lines, and the whole text."""
    head = next((piece for piece in pieces if piece.strip()), "")
    first_line, *rest = re.split("[\r\n]", head.lstrip(), maxsplit=1)
    is_line = first_line.rstrip().endswith(("}", '"')) and "".join(rest).strip()
    return first_line.startswith("[") or not is_line, chain([head], pieces)


def parse_json(line: str) -> Any:
    """Raises ValueError. Python's own NaN, and halves of emoji, are common enough to be let in."""
    if not _LONG_NUMBER.search(line):
        try:
            return orjson.loads(line)
        except ValueError:
            pass
    try:
        return mended(_DECODER.decode(line))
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
        own = flat({key: cell for key, cell in value.items() if key not in _FOUND_AGAIN})
        for key, cell in (("parts", PARTS), ("language", LANGUAGE), ("skipped", SKIPPED)):
            if key in value:
                own[cell] = value[key]
        fields = value["fields"] if isinstance(value.get("fields"), dict) else {}
        names = list(fields) if fields.keys().isdisjoint(_OWN) else distinct_names(list(fields), _OWN)
        return own | dict(zip(names, fields.values(), strict=True))
    return flat(value)


def mended(value: Any) -> Any:
    """As orjson can write it: halves of emoji are replaced, and whole numbers past 64 bits are text."""
    try:
        orjson.dumps(value, as_text, orjson.OPT_NON_STR_KEYS)
    except TypeError:
        text = encodable(json.dumps(value, ensure_ascii=False, default=_plain))
        return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 19 else digits)
    return value


def _plain(value: Any) -> Any:
    return orjson.loads(orjson.dumps(value)) if isinstance(value, orjson.Fragment) else as_text(value)


def _lines(lines: Iterable[str], file: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                yield number, parse_json(line.lstrip("\ufeff").rstrip(",\r\n"))
            except ValueError as error:
                raise InputError(f"{file}, line {number}: not valid JSON ({cause(error)}).") from error


def _document(pieces: Iterator[str], file: str) -> Iterator[tuple[bool, Any]]:
    """The items of an array, one at a time, or whole objects; and for each, whether it is at the top."""
    text, at, line, depth = "", 0, 1, 0
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if text[at : at + 1] == "[]"[depth]:
            at, depth = at + 1, 1 - depth
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
            value = mended(value)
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
        yield not depth, value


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
