"""Dates as exports spell them."""

import datetime
import re
from functools import lru_cache
from typing import Literal

from opinionmill.formats.tables.translations import MONTHS, unaccented

Order = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")

_YEAR_FIRST = re.compile(r"(\d{4})[-/. ]+(\d\d?)(?:[-/. ]+(\d\d?)(?!\d)|$)|(\d{4})(\d\d)(\d\d)(?:$|t)")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)[-/. ]+(\d\d?)[-/., ]+(\d{4}|\d\d)(?![\d:])")
_WORD = re.compile(r"[^\W\d_]+")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?(gmt|utc)?[+-]\d\d:?\d\d)?")
_SERIAL = re.compile(r"\d+([.,]\d+)?")


@lru_cache(maxsize=1 << 14)
def as_date(text: str, order: Order) -> datetime.date | None:
    """None where `text` is no date. `order` settles only dates such as 01/02/2024 and 24-02-01."""
    text = " ".join(text[:100].lower().lstrip("'").split())
    try:
        if (match := _YEAR_FIRST.match(text)) and (date := _checked(*map(int, filter(None, match.groups())))):
            return date
        if _SERIAL.fullmatch(text):
            return _from_serial(float(text.replace(",", ".")))
        if months := [MONTHS[word] for word in _WORD.findall(unaccented(text)) if word in MONTHS]:
            month = months[-1]  # in "mar. 5 nov. 2024", the first is Tuesday
            numbers = re.findall(r"\d+", _CLOCK.sub("", text))[:2]
            if len(numbers) == 1:
                return _checked(int(numbers[0]), month) if len(numbers[0]) == 4 else None
            day, year = numbers[::-1] if numbers and len(numbers[0]) == 4 else numbers
            return _checked(int(year), month, int(day))
        if match := _YEAR_LAST.search(text):
            first, second, last = map(int, match.groups())
            if order == "ymd":
                return _checked(first, second, last) if len(match[1]) == len(match[3]) == 2 else None
            return _checked(last, first, second) if order == "mdy" else _checked(last, second, first)
    except ValueError, OverflowError:
        pass
    return None


def readings(text: str) -> dict[Order, datetime.date]:
    """The date that `text` is in each order that can read it."""
    if not depends_on_order(text):
        return dict.fromkeys(ORDERS, date) if (date := as_date(text, "dmy")) else {}
    return {order: date for order in ORDERS if (date := as_date(text, order))}


def without_clock(text: str) -> str:
    return _CLOCK.sub("", text).strip() or text if ":" in text else text


def depends_on_order(text: str) -> bool:
    return not _YEAR_FIRST.match(text) and _YEAR_LAST.search(text, 0, 100) is not None


def _checked(year: int, month: int, day: int = 1) -> datetime.date | None:
    year += 0 if year > 99 else 1900 if year > 69 else 2000
    return datetime.date(year, month, day) if 1900 < year < 2200 and 1 <= month <= 12 else None


def _from_serial(number: float) -> datetime.date | None:
    """Excel's days, or Unix seconds and their thousandths, from 1982 on."""
    if 30_000 < number < 70_000:
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(number))
    for scale in (1, 1e3, 1e6, 1e9):
        if 4e8 < number / scale < 4e9:
            return datetime.datetime.fromtimestamp(number / scale, datetime.UTC).date()
    return None
