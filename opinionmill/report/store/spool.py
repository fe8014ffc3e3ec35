"""A list that is kept in a temporary file."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from opinionmill.errors import OpinionmillError

_IN_MEMORY = 16 << 20  # bytes


class ArraySpool[Item: tuple[np.ndarray, ...]]:
    """Its items are named tuples of arrays. The file has no name, and is gone when the spool is."""

    def __init__(self, kind: Callable[..., Item], items: Iterable[Item] = ()) -> None:
        self._kind, self._lock = kind, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._layouts: list[tuple[int, list[tuple[np.dtype, int]]]] = []
        self._types: dict[np.dtype, np.dtype] = {}  # one copy of each
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        shapes = [(self._types.setdefault(array.dtype, array.dtype), array.nbytes) for array in item]
        self._layouts.append((self._file.seek(0, 2), shapes))
        try:
            for array in item:
                unwritten = memoryview(array.tobytes())
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise OpinionmillError(
                f"Could not write to the temporary folder {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room for three times the input."
            ) from error

    def __len__(self) -> int:
        return len(self._layouts)

    def __getitem__(self, number: int) -> Item:
        start, shapes = self._layouts[number]
        with self._lock:
            self._file.seek(start)
            return self._kind(*(np.frombuffer(self._file.read(size), kind) for kind, size in shapes))

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))
