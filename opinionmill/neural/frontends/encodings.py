"""Sentences as the frozen encoder sees them, kept on disk so that each is encoded once.

The store is disposable. By default it is a nameless file that goes with its process. Processes on one
machine share it where OPINIONMILL_ENCODINGS names a file.
"""

import hashlib
import os
import sqlite3
import threading
from contextlib import suppress
from functools import cache

import numpy as np

from opinionmill.neural.frontends.minilm import WIDTH, minilm
from opinionmill.neural.frontends.pieces import word_pieces
from opinionmill.text.tokens import Tokens

STORE_VARIABLE = "OPINIONMILL_ENCODINGS"
SCALE = 24  # of the int8 values
_MOST_SENTENCES = 120_000  # about 2.5 GB; the oldest make way


def encodings(tokens: Tokens, sentences: np.ndarray) -> np.ndarray:
    """A row of int8 for each token of those sentences."""
    store = _store(os.getpid(), threading.get_ident())
    parts, fresh = [], []
    for sentence in sentences.tolist():
        key = hashlib.blake2b(" ".join(tokens.sentence_words(sentence)).encode(), digest_size=16).digest()
        if row := store.execute("SELECT vectors FROM encodings WHERE key = ?", (key,)).fetchone():
            parts.append(row[0])
            continue
        pieces, firsts = word_pieces(minilm().tokenizer, tokens, sentence)
        vectors = np.clip(np.rint(minilm().encode(pieces)[firsts] * SCALE), -127, 127)
        parts.append(vectors.astype(np.int8).tobytes())
        fresh.append((key, parts[-1]))
    if fresh:
        with suppress(sqlite3.OperationalError), store:  # a full disk costs only time
            store.executemany("INSERT OR IGNORE INTO encodings VALUES (?, ?)", fresh)
            store.execute(
                "DELETE FROM encodings WHERE rowid <= (SELECT max(rowid) FROM encodings) - ?",
                (_MOST_SENTENCES,),
            )
    return np.frombuffer(b"".join(parts), np.int8).reshape(-1, WIDTH)


@cache
def _store(process: int, thread: int) -> sqlite3.Connection:
    """A connection serves only the process and the thread that opened it."""
    store = sqlite3.connect(os.environ.get(STORE_VARIABLE, ""), timeout=60)
    store.executescript(
        "PRAGMA page_size = 8192; PRAGMA synchronous = OFF;"
        "CREATE TABLE IF NOT EXISTS encodings (key BLOB UNIQUE, vectors BLOB)"
    )
    return store
