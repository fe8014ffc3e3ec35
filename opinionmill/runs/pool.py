"""From reviews to the pool: distinct sentences, in a random order, cut into shards."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from opinionmill.errors import InputError
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.storage.contents import Shard
from opinionmill.text.tokens import Tokens, tokenise

LARGEST_POOL = 5_000_000  # sentences, where the pool is not sampled
_REVIEWS_AT_ONCE = 2000
_SHARDS = 20  # aimed for, so that processes finish together
_SHARD_SIZES = (250, 10_000)
_SENTENCE = np.dtype([("hash", np.int64), ("tokens", np.int32), ("leaning", np.int8)], align=True)


@dataclass(frozen=True, slots=True)
class Pool:
    """`sentences` counts the distinct ones that were found, of which `texts` may be a sample."""

    texts: list[str]
    hashes: np.ndarray
    leanings: np.ndarray
    sentences: int

    @property
    def shard_starts(self) -> range:
        return range(0, len(self.texts), int(np.clip(-(-len(self.texts) // _SHARDS), *_SHARD_SIZES)))

    def shards(self) -> Iterator[Shard]:
        for start in self.shard_starts:
            part = slice(start, start + self.shard_starts.step)
            yield Shard(self.texts[part], self.hashes[part].tolist(), self.leanings[part].tolist())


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
    most_tokens: int | None = None,
) -> Pool:
    """The reviews' distinct sentences but those of the `labelled` texts: all, or a sample within the limits.

    A sentence that several reviews hold has the leaning of the first.
    """
    barred = np.append(sentence_hashes(tokenise(labelled)), 0)
    texts: list[str] = []
    kept, seen = [np.zeros(0, _SENTENCE)], [np.zeros(0, np.int64)]

    def thinned() -> tuple[list[str], np.ndarray]:
        rows = np.concatenate(kept)
        _, firsts = np.unique(random_ranks(rows["hash"], random_seed), return_index=True)
        if most_sentences is None and len(firsts) > LARGEST_POOL:
            raise InputError(
                f"The reviews hold over {LARGEST_POOL:,} distinct sentences, the most that --paper takes. "
                "Give it fewer, or leave it out: the default run draws a sample."
            )
        return [texts[place] for place in firsts[:most_sentences].tolist()], rows[firsts[:most_sentences]]

    unread = iter(reviews)
    while batch := list(islice(unread, _REVIEWS_AT_ONCE)):
        tokens = tokenise([review.text for review in batch])
        rows = np.empty(tokens.sentence_count, _SENTENCE)
        rows["hash"], rows["tokens"] = sentence_hashes(tokens), np.diff(tokens.sentence_starts)
        rows["leaning"] = np.repeat([review.leaning for review in batch], np.diff(tokens.text_starts))
        free = ~np.isin(rows["hash"], barred)
        texts += compress(tokens.sentence_texts(), free.tolist())
        kept.append(rows[free])
        seen.append(rows["hash"][free])
        if len(texts) > 1.25 * (most_sentences or LARGEST_POOL):
            texts, rows = thinned()
            kept = [rows]
    texts, rows = thinned()
    if most_tokens is not None:
        rows = rows[rows["tokens"].cumsum() <= most_tokens]
    return Pool(texts[: len(rows)], rows["hash"], rows["leaning"], len(np.unique(np.concatenate(seen))))


def _scrambled(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
