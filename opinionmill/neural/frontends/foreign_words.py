"""Vectors for the words of another language, in the space of the starter's English ones.

XLM-R's embeddings place a word near its translations. A linear map, fitted on the English words that both
models know, carries them over.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from opinionmill.neural.encoders.checkpoints import XLM_ROBERTA
from opinionmill.neural.encoders.embeddings import embeddings_of
from opinionmill.neural.encoders.pieces import SPACE, spelt_out
from opinionmill.neural.frontends import spelling

_ANCHORS = 15_000  # the starter's commonest words, among which the map is fitted
_RIDGE = 0.3  # a share of the mean variance


@threadpool_limits.wrap(1, "blas")  # sums must not depend on the number of cores
def mapped_vectors(words: list[str], vocabulary: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """An int8 row for each word. `vocabulary` and `vectors` are the starter's."""
    embeddings = embeddings_of(XLM_ROBERTA)
    whole = sorted(
        piece[1:] for piece in embeddings.tokenizer.get_vocab() if piece[0] == SPACE and piece[1:].isascii()
    )
    _, rows, shared = np.intersect1d(vocabulary[:_ANCHORS], spelling.digests_of(whole), return_indices=True)
    source = _standardised(embeddings.of_words([whole[place] for place in shared]))
    target = vectors[rows].astype(np.float32)
    covariance = source.T @ source
    covariance += _RIDGE * covariance.diagonal().mean() * np.eye(len(covariance), dtype=np.float32)
    mapping = np.linalg.solve(covariance, source.T @ (target - target.mean(axis=0)))
    mapped = _standardised(embeddings.of_words([*map(spelt_out, words)])) @ mapping
    mapped *= target.std(axis=0) / (source @ mapping).std(axis=0)  # regression shrinks towards the mean
    return np.rint(mapped + target.mean(axis=0)).clip(-127, 127).astype(np.int8)


def _standardised(vectors: np.ndarray) -> np.ndarray:
    """Centred, which takes out what a language's words have in common, and of unit length."""
    vectors = vectors - vectors.mean(axis=0)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
