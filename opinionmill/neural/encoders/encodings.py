"""Sentences as a frozen encoder sees them, kept on disk so that each is encoded once.

The store is disposable. By default it is a nameless file that goes with its process. Processes on one
machine share it where OPINIONMILL_ENCODINGS names a file.
"""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache

import numpy as np

from opinionmill.text.tokens import Tokens

STORE_VARIABLE = "OPINIONMILL_ENCODINGS"
_MOST_SENTENCES = 120_000  # about 3 GB; the oldest make way
_rereading: ContextVar[bool | None] = ContextVar("rereading", default=None)


def is_shared() -> bool:
    """Whether another process, or another reading in this one, may want the same encodings."""
    return bool(os.environ.get(STORE_VARIABLE)) if (told := _rereading.get()) is None else told


@contextmanager
def rereading(again: bool = True) -> Iterator[None]:
    """Say whether what is tagged in the block is read again, and so whether to store its encodings."""
    token = _rereading.set(again)
    try:
        yield
    finally:
        _rereading.reset(token)


def encodings(
    encoder: str, tokens: Tokens, sentences: np.ndarray, encode: Callable[[list[int]], list[np.ndarray]]
) -> bytes:
    """The sentences' vectors, end to end. `encode` gives those of the ones that `encoder` has not seen."""
    store = _store(os.getpid(), threading.get_ident())
    keys = [_key(encoder, tokens, sentence) for sentence in sentences.tolist()]
    found, unseen = {}, {}
    for key, sentence in zip(keys, sentences.tolist(), strict=True):
        if row := store.execute("SELECT vectors FROM encodings WHERE key = ?", (key,)).fetchone():
            found[key] = row[0]
        else:
            unseen[key] = sentence
    if unseen:
        fresh = [(key, each.tobytes()) for key, each in zip(unseen, encode([*unseen.values()]), strict=True)]
        found.update(fresh)
        with suppress(sqlite3.OperationalError), store:  # a full disk costs only time
            store.executemany("INSERT OR IGNORE INTO encodings VALUES (?, ?)", fresh)
            store.execute(
                "DELETE FROM encodings WHERE rowid <= (SELECT max(rowid) FROM encodings) - ?",
                (_MOST_SENTENCES,),
            )
    return b"".join(found[key] for key in keys)


def _key(encoder: str, tokens: Tokens, sentence: int) -> bytes:
    cases = tokens.cases[tokens.sentence_starts[sentence] : tokens.sentence_starts[sentence + 1]]
    words = " ".join([encoder, *tokens.sentence_words(sentence)])
    return hashlib.blake2b(words.encode() + cases.tobytes(), digest_size=16).digest()


@cache
def _store(process: int, thread: int) -> sqlite3.Connection:
    """A connection serves only the process and the thread that opened it."""
    store = sqlite3.connect(os.environ.get(STORE_VARIABLE, ""), timeout=60)
    store.executescript(
        "PRAGMA page_size = 8192; PRAGMA synchronous = OFF;"
        "CREATE TABLE IF NOT EXISTS encodings (key BLOB UNIQUE, vectors BLOB)"
    )
    return store
