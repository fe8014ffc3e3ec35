"""Words and their parts as 64-bit keys, so that compiled taggers need no vocabulary."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opinionmill.system.compiled import compiled, inlined

WHOLE, SHAPE, INITIAL, SUFFIX = range(4)  # columns of `spelling_keys`; SUFFIX is the first of several
LONGEST_SUFFIX = 4
_LETTER, _DIGIT, _OTHER = 1, 2, 4

_MULTIPLIER, _HALF, _ONE = np.uint64(0x9E3779B97F4A7C15), np.uint64(32), np.uint64(1)


def combine_all(key: Any, value: Any) -> Any:
    """One key for a key and a value, or for arrays of them."""
    mixed = (np.uint64(key) + _ONE) * _MULTIPLIER
    return (mixed ^ (mixed >> _HALF) ^ np.uint64(value)) * _MULTIPLIER


combine = inlined(combine_all)


def spelling_keys(words: Sequence[str]) -> np.ndarray:
    """A row for each word: its key, its shape, its first letter and its last one to four letters."""
    return _spelling_keys(np.frombuffer("\n".join([*words, ""]).encode(), np.uint8), len(words))


@compiled
def _spelling_keys(letters: np.ndarray, count: int) -> np.ndarray:
    keys = np.zeros((count, SUFFIX + LONGEST_SUFFIX), np.uint64)
    start = 0
    for word in range(count):
        end, whole, shape = start, np.uint64(0), 0
        while letters[end] != 10:
            letter = letters[end]
            whole = combine(whole, letter)
            shape |= _LETTER if 97 <= letter <= 122 else _DIGIT if 48 <= letter <= 57 else _OTHER
            end += 1
        keys[word, WHOLE], keys[word, SHAPE], keys[word, INITIAL] = whole, shape, letters[start]
        suffix = 0
        for length in range(1, LONGEST_SUFFIX + 1):
            suffix = suffix << 8 | (letters[end - length] if end - length >= start else 0)
            keys[word, SUFFIX + length - 1] = suffix
        start = end + 1
    return keys
