"""Reading a column of dates. Where day, month and year could be swapped, the whole column decides."""

import datetime
from collections.abc import Mapping

from opinionmill.errors import InputError
from opinionmill.formats.tables.dates import ORDERS, Order, as_date, depends_on_order, readings

_YEAR_LAST: set[Order] = {"dmy", "mdy"}
_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
_RECENT = 2010  # with slashes or dots the year is last, unless that gives a year before this one


class DateColumn:
    """`cells` gives each distinct cell's first row. `order` is the user's, if they gave one."""

    def __init__(self, cells: Mapping[str, int], order: Order | None, file: str) -> None:
        self._file, self._rows = file, cells
        self._readings = {
            text: found for text in cells if depends_on_order(text) and (found := readings(text))
        }
        self._is_inferred = order is None
        self._year_first = set() if order else self._year_first_dates()
        rest = [found for text, found in self._readings.items() if text not in self._year_first]
        self._orders = {order} if order else _YEAR_LAST.intersection(*rest)
        self._short_orders = set(ORDERS).intersection(*map(self._readings.__getitem__, self._year_first))

    def read(self, text: str, row: int) -> datetime.date | None:
        """Raises InputError for a date that could be two."""
        if not depends_on_order(text):
            return as_date(text, "dmy")
        found = readings(text)
        if (
            self._is_inferred
            and self._orders
            and text not in self._rows
            and self._orders.isdisjoint(found)
            and found
        ):
            raise self._doubt(text, row, f"is not in the order of the dates above it, {min(self._orders)}")
        options = self._options(text, found)
        if len(set(options.values())) > 1:
            first = " or ".join(f"its {_FIRST[order]}" for order in options)
            raise self._doubt(text, row, f"may have {first} first{self._conflict()}")
        return next(iter(options.values()), None)

    def is_settled(self) -> bool:
        return all(len(set(self._options(*pair).values())) == 1 for pair in self._readings.items())

    def _options(self, text: str, found: dict[Order, datetime.date]) -> dict[Order, datetime.date]:
        allowed = self._short_orders if text in self._year_first else self._orders
        for orders in (allowed, _YEAR_LAST, ORDERS):
            if options := {order: date for order, date in found.items() if order in orders}:
                return options
        return {}

    def _year_first_dates(self) -> set[str]:
        """The dates with a year of two digits, if they could all start with it."""
        today = datetime.date.today()
        short = {
            text: found
            for text, found in self._readings.items()
            if not any(str(date.year) in text for date in found.values())
        }
        if not all("ymd" in found and found["ymd"] <= today for found in short.values()):
            return set()
        earliest = min(
            (date.year for found in short.values() for order, date in found.items() if order != "ymd"),
            default=_RECENT,
        )
        return set(short) if earliest < _RECENT or any("-" in text[:3] for text in short) else set()

    def _conflict(self) -> str:
        """Words on two rows that show opposite orders, if there are any."""
        shown = {}
        for text, found in reversed(self._readings.items()):
            if len(orders := _YEAR_LAST & found.keys()) == 1:
                order = orders.pop()
                shown[order] = f"row {self._rows[text]} has the {_FIRST[order]} first ({text!r})"
        return f": {shown['dmy']}, but {shown['mdy']}" if len(shown) == 2 else ""

    def _doubt(self, text: str, row: int, why: str) -> InputError:
        return InputError(
            f"{self._file}, row {row}: the date {text!r} {why}. "
            'Say which with --date-order dmy, mdy or ymd, or leave dates out with --date-column "".'
        )
