"""The rows that `compact` has worked out for word forms, kept from one batch to the next."""

import threading
from collections.abc import Callable
from itertools import repeat

import numpy as np

from opinionmill.text.tokens import Tokens

CASES = 3
_ROWS = 60_000  # about 90 MB when full


class FormTable:
    """A form is a word in one of the CASES. Its row depends on nothing else, and is written only once."""

    def __init__(self, width: int) -> None:
        self._width, self._lock = width, threading.Lock()
        self._start(0)

    def rows_of(
        self, tokens: Tokens, work_out: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """A table and each token's row in it. `work_out` gives the rows of forms: word * CASES + case."""
        forms = tokens.ids * CASES + tokens.cases
        places, distinct = numbered(forms)
        words, cases = np.divmod(distinct, CASES)
        with self._lock:
            numbers = self._numbers_of(tokens.words)
            new = np.flatnonzero(self._rows[numbers[words], cases] < 0)
            if self._used + len(new) > len(self._table):
                self._start(len(distinct))
                numbers, new = self._numbers_of(tokens.words), np.arange(len(distinct))
            if len(new):
                self._table[self._used : self._used + len(new)] = work_out(distinct[new])
            unseen = np.flatnonzero(numbers < 0).tolist()
            numbers[unseen] = [
                self._numbers.setdefault(tokens.words[word], len(self._numbers)) for word in unseen
            ]
            self._rows[numbers[words[new]], cases[new]] = np.arange(len(new)) + self._used
            self._used += len(new)
            return self._table, self._rows[numbers[words], cases][places]

    def _numbers_of(self, words: list[str]) -> np.ndarray:
        return np.fromiter(map(self._numbers.get, words, repeat(-1)), np.int32, len(words))

    def _start(self, least: int) -> None:
        """With new arrays, since another thread may be reading the old table."""
        self._table = np.empty((max(least, _ROWS), self._width), np.float32)
        self._rows = np.full((len(self._table) + 1, CASES), -1, np.int32)  # the last is an unseen word's
        self._numbers: dict[str, int] = {}
        self._used = 0


def numbered(forms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each form's place among the distinct ones, and those."""
    used = np.zeros(forms.max() + 1, bool)
    used[forms] = True
    distinct = np.flatnonzero(used)
    places = np.empty(len(used), np.int32)
    places[distinct] = np.arange(len(distinct))
    return places[forms], distinct
