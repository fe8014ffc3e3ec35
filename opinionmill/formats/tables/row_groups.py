"""Rows that belong together, gathered from anywhere in a table that memory need not hold."""

import json
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import groupby

import numpy as np

from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.header_row import Row
from opinionmill.system.scratch import ScratchFile

_encode = json.JSONEncoder(default=as_text, separators=(",", ":")).encode


def row_groups(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> Iterator[list[Row]]:
    """The rows of each key, in the order of their first. All are read at once, and wait on disk.

    A cell of a type that JSON lacks, such as a date, comes back as text.
    """
    file, hashes, edges = ScratchFile(), array("q"), array("q", [0])
    for shared, run in groupby(rows, key):
        data = _encode(list(run)).encode()
        hashes.append(hash(shared))
        edges.append(file.append(data) + len(data))
    order = np.argsort(hashes, kind="stable")
    ordered = np.frombuffer(hashes, np.int64)[order]
    repeats = np.flatnonzero(ordered[1:] == ordered[:-1])
    following, is_later = np.zeros(len(order), np.int64), np.zeros(len(order), bool)
    following[order[repeats]], is_later[order[repeats + 1]] = order[repeats + 1], True

    def group(run: int) -> list[Row]:
        found: list[Row] = []
        while run or not found:
            found += map(tuple, json.loads(file.read(edges[run], edges[run + 1] - edges[run])))
            run = following[run]
        return found

    return (group(run) for run in range(len(is_later)) if not is_later[run])
