"""Reading a column of ratings, on the scale that the column as a whole shows."""

import re
from collections import Counter
from collections.abc import Mapping

from opinionmill.formats.tables.cells import as_rating

_TOPS = (5.0, 10.0, 100.0)
_STATED = re.compile(r"(?:of|/|\b[01] ?(?:-|–|to))[ _]?(5|10|100)(?:[.,]0)?(?!\d)", re.IGNORECASE)
_STRAY_SHARE = 0.02  # of the ratings; one may be a stray among any `_LEAST_RATINGS`
_LEAST_RATINGS = 20


class RatingColumn:
    """`cells` counts each distinct cell. `scale` is the top rating: 1 for thumbs, or 5, 10 or 100."""

    def __init__(self, name: str, cells: Mapping[str, int]) -> None:
        self._values = {cell: as_rating(cell) for cell in cells}
        if cells.keys() <= {"1", "-1"}:
            self._values["-1"] = 0.0
        counts: Counter[float] = Counter()
        for cell, count in cells.items():
            if (value := self._values[cell]) is not None:
                counts[value] += count
        few = max(_STRAY_SHARE * counts.total(), counts.total() >= _LEAST_RATINGS)
        stated = _STATED.search(name) or _STATED.search(max(cells, key=cells.__getitem__, default=""))

        def above(top: float) -> int:
            return sum(count for value, count in counts.items() if value > top)

        if stated and above(float(stated[1])) <= few:
            self.scale = float(stated[1])
        elif above(1) <= few and (
            counts[0] > few or any(not cell[0].isdigit() for cell in cells if self._values[cell])
        ):
            self.scale = 1.0
        else:
            self.scale = next(top for top in _TOPS if above(top) <= few)
        self._lowest = 0.1 if self.scale == 5 and counts[0] <= few else 0  # a rare 0 is "not rated"

    def read(self, cell: str) -> float | None:
        """None for what is no rating, or is off the scale."""
        value = self._values[cell] if cell in self._values else as_rating(cell)
        return value if value is not None and self._lowest <= value <= self.scale else None
