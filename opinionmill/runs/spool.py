"""Texts that wait in a temporary file, so that memory holds only their places."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.system.scratch import ScratchFile

_AT_ONCE = 2000
PLACE = np.dtype([("start", np.int64), ("size", np.int32)])


class Spool:
    def __init__(self) -> None:
        self._file = ScratchFile()

    def append(self, texts: Sequence[str]) -> np.ndarray:
        """The place of each text."""
        encoded = [text.encode(errors="surrogatepass") for text in texts]
        places = np.empty(len(encoded), PLACE)
        places["size"] = list(map(len, encoded))
        places["start"] = self._file.append(b"".join(encoded)) + places["size"].cumsum() - places["size"]
        return places

    def read(self, places: np.ndarray) -> Iterator[str]:
        for start, size in places.tolist():
            yield self._file.read(start, size).decode(errors="surrogatepass")


class SpooledReviews:
    """Reviews that can be read again, though they came from a pipe."""

    def __init__(self, reviews: Iterable[RatedText]) -> None:
        self._spool = Spool()
        lines = (f"{review.leaning} {review.language} {review.text}" for review in reviews)
        self._places = [self._spool.append(batch) for batch in iter(lambda: [*islice(lines, _AT_ONCE)], [])]

    def __iter__(self) -> Iterator[RatedText]:
        for places in self._places:
            for leaning, language, text in (line.split(" ", 2) for line in self._spool.read(places)):
                yield RatedText(text, int(leaning), language)
