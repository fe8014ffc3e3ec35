"""Texts that wait in a temporary file, so that memory holds only their places."""

import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence

import numpy as np

from opinionmill.errors import StoreError

PLACE = np.dtype([("start", np.int64), ("size", np.int32)])


class Spool:
    """The file has no name, and goes with this object or its process."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, texts: Sequence[str]) -> np.ndarray:
        """The place of each text."""
        encoded = [text.encode(errors="surrogatepass") for text in texts]
        places = np.empty(len(encoded), PLACE)
        places["size"] = list(map(len, encoded))
        places["start"] = self._file.seek(0, os.SEEK_END) + places["size"].cumsum() - places["size"]
        try:
            self._file.write(b"".join(encoded))
            self._file.flush()
        except OSError as error:
            raise StoreError(
                f"Could not keep the sentences in {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR."
            ) from error
        return places

    def read(self, places: np.ndarray) -> Iterator[str]:
        for start, size in places.tolist():
            self._file.seek(start)
            yield self._file.read(size).decode(errors="surrogatepass")
