"""Vectors for spans of text, from the int8 MiniLM in the package. training/sentence_encoder.py builds it."""

import gzip
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

from opinionmill.neural.encoders.onnx_runtime import session
from opinionmill.report.mentions import Bounds

GRAPH = Path(__file__).parent / "weights" / "minilm.onnx"
TOKENIZER = GRAPH.with_name("tokenizer.json.gz")
WIDTH = 384
MOST_PIECES = 96
_BATCH_PIECES = 256


class Excerpt(NamedTuple):
    """A text, and the spans in it that matter most. With none, all of it does."""

    text: str
    spans: tuple[Bounds, ...] = ()


class SpanEncoder:
    """A vector depends on its excerpt alone, whatever the batch or the number of threads."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._known: dict[Excerpt, np.ndarray] = {}

    def vectors(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """A unit vector for each: halfway between the mean of its spans' pieces and that of all."""
        by_text = defaultdict(list)
        for excerpt in dict.fromkeys(excerpts):
            if excerpt not in self._known:
                by_text[excerpt.text].append(excerpt)
        by_length = defaultdict(list)
        for text, some in by_text.items():
            pieces = _tokenizer().encode(text)  # `encode_batch` starts threads, which a later fork warns of
            by_length[len(pieces)].append((pieces, some))
        batches = [
            some[start : start + _BATCH_PIECES // length]
            for length, some in by_length.items()
            for start in range(0, len(some), _BATCH_PIECES // length)
        ]
        with ThreadPoolExecutor(self._threads) as pool:
            for found in pool.map(partial(_encode, _session()), batches):
                self._known |= found
        return np.array([self._known[excerpt] for excerpt in excerpts], np.float32).reshape(-1, WIDTH)


def _encode(graph: Any, batch: list[tuple[Encoding, list[Excerpt]]]) -> dict[Excerpt, np.ndarray]:
    """The texts have one number of pieces. Each also gets its vector with no spans, at no cost."""
    (layers,) = graph.run(None, {"pieces": np.array([pieces.ids for pieces, _ in batch], np.int64)})
    found = {}
    for (pieces, excerpts), states, whole in zip(batch, layers, unit(layers.sum(axis=1)), strict=True):
        offsets = pieces.offsets
        found[Excerpt(excerpts[0].text)] = whole
        for excerpt in excerpts:
            if excerpt.spans:
                inside = [any(start < b and a < end for a, b in excerpt.spans) for start, end in offsets]
                found[excerpt] = unit(unit(states[inside].sum(axis=0)) + whole)
    return found


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_buffer(gzip.decompress(TOKENIZER.read_bytes()))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_PIECES)
    return tokenizer


@cache
def _session() -> Any:
    return session(GRAPH)
