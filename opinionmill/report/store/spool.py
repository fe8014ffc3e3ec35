"""A list that is kept in a temporary file."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from opinionmill.system.scratch import ScratchFile


class ArraySpool[Item: tuple[np.ndarray, ...]]:
    """Its items are named tuples of arrays, which come back read-only."""

    def __init__(self, kind: Callable[..., Item], items: Iterable[Item] = ()) -> None:
        self._kind, self._file = kind, ScratchFile()
        self._places: list[list[tuple[int, int, np.dtype]]] = []  # each array's start, bytes and type
        self._types: dict[np.dtype, np.dtype] = {}  # one copy of each
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        write, shared = self._file.append, self._types.setdefault
        self._places.append(
            [(write(one.tobytes()), one.nbytes, shared(one.dtype, one.dtype)) for one in item]
        )

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Item]:
        for places in self._places:
            yield self._kind(
                *(np.frombuffer(self._file.read(start, size), kind) for start, size, kind in places)
            )
