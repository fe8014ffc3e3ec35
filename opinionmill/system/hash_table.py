"""An open-addressing hash table for compiled code, whose keys are 64-bit hashes.

A table is an array of keys, with a power of two as its size, and a parallel array of values. Key 0 marks
an empty slot and is never stored. Some slots always stay empty, so every search ends.
"""

from typing import Any

import numpy as np

from opinionmill.system.compiled import compiled, inlined

_HALF, _ONE = np.uint64(32), np.uint64(1)


@inlined
def find_slot(slots: np.ndarray, key: np.uint64) -> np.uint64:
    """The slot that holds a key, or the empty one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = (key ^ (key >> _HALF)) & mask
    while slots[slot] != key and slots[slot]:
        slot = (slot + _ONE) & mask
    return slot


@inlined
def look_up(slots: np.ndarray, values: np.ndarray, key: np.uint64) -> Any:
    """The value of a key, or zero."""
    return values[find_slot(slots, key)]


@compiled
def build_table(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slots and values, at most a third full. A repeated key has its last value.

    Given another table's two arrays, it returns the same table at four times the size.
    """
    size = 2
    while size < 3 * len(keys):
        size *= 2
    slots, stored = np.zeros(size, np.uint64), np.zeros(size, values.dtype)
    for index in range(len(keys)):
        if keys[index]:
            slot = find_slot(slots, keys[index])
            slots[slot], stored[slot] = keys[index], values[index]
    return slots, stored


class KeySet:
    """A set of 64-bit hashes in one array, which does not grow until it holds 1.5 million."""

    def __init__(self) -> None:
        self._slots, self._count = np.zeros(1 << 21, np.uint64), 0

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Add an array of int64 or uint64, and return whether each was there already. 0 never is."""
        while 4 * (self._count + len(keys)) > 3 * len(self._slots):
            old, self._slots = self._slots, np.zeros(2 * len(self._slots), np.uint64)
            _insert(self._slots, old)
        present = _insert(self._slots, keys.view(np.uint64))
        self._count += int(np.count_nonzero(keys[~present]))
        return present


@compiled
def _insert(slots: np.ndarray, keys: np.ndarray) -> np.ndarray:
    present = np.zeros(len(keys), np.bool_)
    for index, key in enumerate(keys):
        if key:
            slot = find_slot(slots, key)
            present[index], slots[slot] = slots[slot] == key, key
    return present
