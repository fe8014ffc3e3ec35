"""Vectors for spans of text."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from opinionmill.report.encoders.minilms import GRAPH, WIDTH, english_minilm, multilingual_minilm
from opinionmill.report.mentions import Bounds

HEADS = GRAPH.with_name("multilingual_heads.npz")
_BATCH_PIECES = 256


class Excerpt(NamedTuple):
    """A text, and the one or two spans in it that matter most. With none, all of it does."""

    text: str
    spans: tuple[Bounds, ...] = ()


class SpanEncoder:
    """A vector depends on its excerpt alone, whatever the batch or the number of threads.

    A `multilingual` encoder's vectors are projected into the English one's space, so that cosines mean the
    same in both.
    """

    def __init__(self, threads: int = 1, *, multilingual: bool = False) -> None:
        self.multilingual, self._threads = multilingual, threads
        self._minilm = multilingual_minilm if multilingual else english_minilm
        self._means: dict[Excerpt, np.ndarray] = {}

    def vectors(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """A unit vector for each: halfway between the mean of its spans' pieces and that of all."""
        means = self.means(excerpts)
        if self.multilingual:
            projected = means.reshape(-1, WIDTH) @ heads()["projection"] + heads()["offset"]
            means = unit(projected).reshape(means.shape)
        return unit(means.sum(axis=1))

    def means(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """Two unit vectors for each, as the MiniLM gives them: of its spans' pieces, and of all."""
        by_text = defaultdict(list)
        for excerpt in dict.fromkeys(excerpts):
            if excerpt not in self._means:
                by_text[excerpt.text].append(excerpt)
        by_length = defaultdict(list)
        for text, some in by_text.items():
            # `encode_batch` starts threads, which a later fork warns of.
            pieces = self._minilm().tokenizer.encode(text)
            by_length[len(pieces)].append((pieces, some))
        batches = [
            some[start : start + _BATCH_PIECES // length]
            for length, some in by_length.items()
            for start in range(0, len(some), _BATCH_PIECES // length)
        ]
        with ThreadPoolExecutor(self._threads) as pool:
            for found in pool.map(self._encode, batches):
                self._means |= found
        pairs = [(self._means[excerpt], self._means[Excerpt(excerpt.text)]) for excerpt in excerpts]
        return np.array(pairs, np.float32).reshape(-1, 2, WIDTH)

    def _encode(self, batch: list[tuple[Encoding, list[Excerpt]]]) -> dict[Excerpt, np.ndarray]:
        """The texts have one number of pieces. Each also gets its mean with no spans, at no cost."""
        layers = self._minilm().states(np.array([pieces.ids for pieces, _ in batch], np.int64))
        found = {}
        for (pieces, excerpts), states, whole in zip(batch, layers, unit(layers.sum(axis=1)), strict=True):
            starts, ends = np.array(pieces.offsets).T
            found[Excerpt(excerpts[0].text)] = whole
            for excerpt in excerpts:
                if excerpt.spans:
                    inside = np.any(
                        [(starts < last) & (first < ends) for first, last in excerpt.spans], axis=0
                    )
                    found[excerpt] = unit(states[inside].sum(axis=0))
        return found


def verdict_scores(means: np.ndarray) -> np.ndarray:
    """From a multilingual encoder's `means`, the log odds that a complaint does not say what went wrong."""
    hidden = np.maximum(means.reshape(-1, 2 * WIDTH) @ heads()["hidden"] + heads()["hidden_bias"], 0)
    return hidden @ heads()["verdict"] + heads()["verdict_bias"]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@cache
def heads() -> dict[str, np.ndarray]:
    """The layers over the multilingual MiniLM, which training/multilingual_heads.py fits."""
    with np.load(HEADS) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
