"""One cell's value: as text, as a rating, and made safe for a spreadsheet."""

import csv
import datetime
import io
import re
from collections.abc import Iterable
from typing import Any

import orjson

# What R, pandas, SQL and Excel write for a missing value. "None" and "NA" are also typed by reviewers.
_MISSING = frozenset({"nan", "NaN", "NULL", "null", "\\N", "#N/A", "<NA>", "NaT"})
_STARS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}
_RATING = re.compile(
    r"(?:rated )?(\d{1,3}(?:[.,]\d+)?(?:e\+?\d\d?)?) ?"
    r"(?:%|(?:/|(?:out )?of) ?\d+(?:[.,]0)?)? ?(?:stars?|[★⭐])?"
)
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_text(value: Any) -> str:
    """A cell as a person sees it. None, NaN and pandas' NA are blank."""
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "as_py"):  # an item of an Arrow column
        return as_text(value.as_py())
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, list | dict):
        return orjson.dumps(value, default=str).decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if (text := str(value)) == "nan" else text


def as_label(value: Any) -> str | None:
    """A name or a code, without the spaces around it."""
    label = " ".join(as_text(value).split())
    return label if label and label not in _MISSING else None


def as_rating(value: Any) -> float | None:
    """4, "4,0", "4/5", "4.0 out of 5 stars", "FOUR" and "★★★★☆" are all 4."""
    text = " ".join(as_text(value).lower().replace("\ufe0f", "").lstrip("'").split())
    if match := _RATING.fullmatch(text):
        return stars if (stars := float(match[1].replace(",", "."))) <= 100 else None
    if text and not text.strip("★⭐*☆"):
        return float(len(text.replace("☆", "")))
    return _STARS.get(text.removesuffix("s").removesuffix(" star"))


def encodable(text: str) -> str:
    """Half an emoji, left by a scraper that cut a string, becomes U+FFFD. Offsets hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def inert(value: Any) -> str:
    """A CSV cell that no spreadsheet runs as a formula."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def revived(text: str) -> str:
    """A cell as it was before `inert`."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def csv_bytes(rows: Iterable[Iterable[Any]], separator: str = ",") -> bytes:
    buffer = io.StringIO()
    safe = (
        [cell if cell is None or type(cell) in (int, float) else inert(cell) for cell in row] for row in rows
    )
    csv.writer(buffer, delimiter=separator).writerows(safe)
    return buffer.getvalue().encode()
