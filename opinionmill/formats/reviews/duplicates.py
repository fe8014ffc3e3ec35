"""Telling which rows are one review: listed twice, under several products, or in a tagged copy."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from opinionmill.formats.reviews.rows import Batch
from opinionmill.formats.tables.cells import is_nameless

LONG_TEXT = 100  # characters; two people may well write a shorter one alike
LONG_FOR_A_DAY = 40  # the same, on one day or under one name
_UNIQUE_ID = 7  # characters; a shorter id may start again in each file
_ORDINAL = re.compile(r".*\.\w+(?: \[.*\])?:(?=\d+$)")  # what stands before the number in FILE:NUMBER


def identities(batch: Batch) -> np.ndarray:
    """For each row a hash that only one review has, or 0 where the row could be anyone's."""
    texts = batch.column("text")
    if len(batch.columns) == 1:
        return np.array(
            [hash(key) if len(key := text.strip()) >= LONG_TEXT else 0 for text in texts], np.int64
        )
    names = map(str.strip, batch.column("reviewer"))
    people = ["" if not name or name in batch.shared_names or is_nameless(name) else name for name in names]
    others = (batch.column(role) for role in ("title", "date", "id"))
    return np.array(list(map(_identity, texts, people, *others, strict=True)), np.int64)


def _identity(text: str, reviewer: str, title: str, date: str, id: str) -> int:
    text, date = text.strip(), date.strip()
    has_id = len(id) >= _UNIQUE_ID and not (":" in id and _ORDINAL.match(id))
    if reviewer and (len(text) >= LONG_FOR_A_DAY or (date and not has_id)):
        return hash((text or title.strip(), reviewer, date))
    if len(text) >= LONG_TEXT:
        return hash(text)
    if has_id:
        return hash((text, title, date, id))
    if reviewer and any(map(str.isdigit, reviewer)):  # an account's name, where "John" could be anyone's
        return hash((text or title.strip(), reviewer))
    return hash((text, date)) if date and len(text) >= LONG_FOR_A_DAY else 0


class TaggedCopies:
    """Finds the rows that another file holds as tagged records, which may have been corrected."""

    def __init__(self, tagged: Iterable[Batch]) -> None:
        self._files: dict[int, str] = {}
        for batch in tagged:
            for key in _row_keys(batch):
                self._files.setdefault(key, batch.file)

    def repeated(self, batch: Batch) -> np.ndarray:
        return np.array([self._files.get(key, batch.file) != batch.file for key in _row_keys(batch)])


def _row_keys(batch: Batch) -> Iterator[int]:
    ids = (_ORDINAL.sub("", id) if ":" in id else id for id in batch.ids())
    return map(
        hash, zip(batch.column("text"), ids, (date[:10] for date in batch.column("date")), strict=True)
    )
