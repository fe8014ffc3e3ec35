"""From reviews to the pool: distinct sentences, in a random order, cut into shards."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Self

import numpy as np

from opinionmill.errors import InputError
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.model.language_choice import main_languages, reconsidered
from opinionmill.runs.spool import PLACE, Spool
from opinionmill.storage.contents import Shard
from opinionmill.text.language import ENGLISH
from opinionmill.text.tokens import Tokens, tokenise

LARGEST_POOL = 5_000_000  # sentences, where the pool is not sampled
COUNTED_EXACTLY = 500_000  # distinct sentences; past that, a sample's source is estimated to about 0.2%
_REVIEWS_AT_ONCE = 2000
_SHARDS = 20  # aimed for, so that processes finish together
_SHARD_SIZES = (250, 10_000)
_SENTENCE = np.dtype(
    [("hash", np.int64), ("place", PLACE), ("tokens", np.int32), ("leaning", np.int8), ("language", "S3")]
)


@dataclass(frozen=True, slots=True)
class Pool:
    """A row for each sentence, whose text is in `spool`. They may be a sample of the `sentences` found."""

    rows: np.ndarray
    spool: Spool
    sentences: int

    def __len__(self) -> int:
        return len(self.rows)

    def texts(self, part: slice = slice(None)) -> list[str]:
        return list(self.spool.read(self.rows["place"][part]))

    def within(self, most_tokens: int | None) -> Self:
        """The first sentences, of so many tokens at most."""
        return replace(self, rows=self.rows[self.rows["tokens"].cumsum() <= (most_tokens or np.inf)])

    def main_languages(self, fewest: int) -> list[str]:
        return main_languages(self.rows["language"].astype(str).tolist(), self.rows["tokens"], fewest)

    def reconsidered(self, chosen: Sequence[str]) -> Self:
        """With doubt about a sentence's language settled for the `chosen` ones."""
        if {*chosen} <= {ENGLISH}:
            return self
        rows = self.rows.copy()
        for start in range(0, len(rows), _REVIEWS_AT_ONCE):
            part = slice(start, start + _REVIEWS_AT_ONCE)
            codes = rows["language"][part]
            codes[:] = reconsidered(self.texts(part), codes.astype(str).tolist(), chosen)
        return replace(self, rows=rows)

    def in_languages(self, codes: Iterable[str]) -> Self:
        """Where the pool is a sample, `sentences` is scaled to match."""
        rows = self.rows[np.isin(self.rows["language"], [code.encode() for code in codes])]
        return replace(self, rows=rows, sentences=self.sentences * len(rows) // max(len(self), 1))

    @property
    def shard_starts(self) -> range:
        return range(0, len(self), int(np.clip(-(-len(self) // _SHARDS), *_SHARD_SIZES)))

    def shards(self) -> Iterator[Shard]:
        for start in self.shard_starts:
            rows = self.rows[part := slice(start, start + self.shard_starts.step)]
            yield Shard(self.texts(part), rows["hash"].tolist(), rows["leaning"].tolist())


class _LowestRanks:
    """The `most` distinct sentences that come first in the random order. The first of equal ones is kept."""

    def __init__(self, most: int, random_seed: int) -> None:
        self._most, self._random_seed = most, random_seed
        self._parts, self._held = [np.zeros(0, _SENTENCE)], 0
        self._cut_off = np.iinfo(np.uint64).max

    def could_keep(self, hashes: np.ndarray) -> np.ndarray:
        return random_ranks(hashes, self._random_seed) <= self._cut_off

    def add(self, rows: np.ndarray) -> None:
        self._parts.append(rows)
        self._held += len(rows)
        if self._held > 1.25 * self._most:
            self.rows()

    def rows(self) -> np.ndarray:
        rows = np.concatenate(self._parts)
        self._parts.clear()
        ranks, firsts = np.unique(random_ranks(rows["hash"], self._random_seed), return_index=True)
        if len(ranks) > self._most:
            self._cut_off = int(ranks[self._most - 1])
        self._parts, self._held = [rows[firsts[: self._most]]], min(len(ranks), self._most)
        return self._parts[0]

    @property
    def overflowed(self) -> bool:
        return self._cut_off < np.iinfo(np.uint64).max

    def distinct(self) -> int:
        """How many were offered. Past `most`, it is estimated from the last rank kept: ranks are uniform."""
        held = len(self.rows())
        return max(held + 1, (held - 1) * 2**64 // self._cut_off) if self.overflowed else held


def sentence_hashes(tokens: Tokens) -> np.ndarray:
    """An int64 for each sentence, of its words in order, blind to case and punctuation. 0 if it has none."""
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in tokens.words)
    word_hashes = np.frombuffer(b"".join(digests), "<u8")
    is_word = np.array([any(map(str.isalnum, word)) for word in tokens.words], bool)[tokens.ids]
    starts = np.concatenate([[0], np.cumsum(is_word)])[tokens.sentence_starts]
    places = np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))
    terms = _scrambled(word_hashes[tokens.ids[is_word]] + places.astype(np.uint64))
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])[starts]).view(np.int64)


def random_ranks(hashes: np.ndarray, random_seed: int) -> np.ndarray:
    """A sort key that shuffles. It is one to one, and does not depend on the order of the input."""
    return _scrambled(_scrambled(hashes.view(np.uint64)) + np.uint64(random_seed))


def gather(
    reviews: Iterable[RatedText],
    labelled: Sequence[str],
    random_seed: int,
    most_sentences: int | None = None,
) -> Pool:
    """The reviews' distinct sentences but those of the `labelled` texts: all, or a sample.

    A sentence that several reviews hold has the leaning of the first.
    """
    barred, spool = np.append(sentence_hashes(tokenise(labelled)), 0), Spool()
    kept = _LowestRanks(most_sentences or LARGEST_POOL, random_seed)
    counted = _LowestRanks(COUNTED_EXACTLY, random_seed)
    unread = iter(reviews)
    while (batch := list(islice(unread, _REVIEWS_AT_ONCE))) and (most_sentences or not kept.overflowed):
        tokens = tokenise([review.text for review in batch])
        rows = np.empty(tokens.sentence_count, _SENTENCE)
        rows["hash"], rows["tokens"] = sentence_hashes(tokens), np.diff(tokens.sentence_starts)
        rows["leaning"] = np.repeat([review.leaning for review in batch], np.diff(tokens.text_starts))
        rows["language"] = np.repeat([review.language for review in batch], np.diff(tokens.text_starts))
        free = ~np.isin(rows["hash"], barred)
        counted.add(rows[free & counted.could_keep(rows["hash"])])
        wanted = free & kept.could_keep(rows["hash"])
        rows = rows[wanted]
        rows["place"] = spool.append(list(compress(tokens.sentence_texts(), wanted.tolist())))
        kept.add(rows)
    rows = kept.rows()
    if kept.overflowed and most_sentences is None:
        raise InputError(
            f"The reviews hold over {LARGEST_POOL:,} distinct sentences, the most that --paper takes. "
            "Give it fewer, or leave it out: the default run draws a sample."
        )
    found = counted.distinct() if kept.overflowed else len(rows)
    return Pool(rows, spool, found)


def _scrambled(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
