"""Clustering complaints' unit vectors. Nothing here is random."""

from collections import Counter
from collections.abc import Sequence
from math import log, sqrt

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from opinionmill.report.encoders.spans import unit

NO_CLUSTER = -1
LEAST_FIT = 0.4  # the cosine of a complaint to its problem
CLOSE_FIT = 0.55  # with a lower one, it may help to found another problem
PARAPHRASE = 0.5  # the mean cosine of pairs, from which two groups say the same thing
_NEIGHBOURS = 15
_REFINEMENTS = 5
_WORDS = 400  # the commonest, that have a TF-IDF weight
_WORDS_SHARE = 0.25  # of a cosine


def with_words(vectors: np.ndarray, words: Sequence[Sequence[str]]) -> np.ndarray:
    """Each vector, followed by the TF-IDF weights of its words."""
    uses = Counter(word for some in words for word in sorted(set(some)))
    columns = {word: place for place, (word, _) in enumerate(uses.most_common(_WORDS))}
    weights = np.zeros((len(words), len(columns)), np.float32)
    for row, some in enumerate(words):
        for word in filter(columns.__contains__, some):
            weights[row, columns[word]] += log(len(words) / uses[word])
    return np.hstack([sqrt(1 - _WORDS_SHARE) * vectors, sqrt(_WORDS_SHARE) * unit(weights)])


def broad_clusters(vectors: np.ndarray, count: int) -> np.ndarray:
    """At most `count` clusters: Ward's, of the smoothed vectors, and then refined as in k-means."""
    smoothed = _smoothed(vectors, min(_NEIGHBOURS, max(1, len(vectors) // (3 * count))))
    labels = fcluster(linkage(np.sqrt(_distances(smoothed)), "ward"), count, "maxclust") - 1
    for points in (smoothed, vectors):
        for _ in range(_REFINEMENTS):
            cosines = points @ _centroids(points, labels).T
            labels = np.where(cosines.max(axis=1) >= LEAST_FIT, cosines.argmax(axis=1), NO_CLUSTER)
            if labels.max() == NO_CLUSTER:
                return labels
    return labels


def tight_clusters(vectors: np.ndarray) -> np.ndarray:
    """Groups of paraphrases, by average linkage."""
    if len(vectors) < 2:
        return np.arange(len(vectors))
    return fcluster(linkage(_distances(vectors), "average"), 1 - PARAPHRASE, "distance") - 1


def _smoothed(vectors: np.ndarray, neighbours: int) -> np.ndarray:
    """Each vector, centred, is twice replaced by the mean of its nearest. Dense regions draw together."""
    centred = unit(vectors - vectors.mean(axis=0))
    nearest = np.argpartition(-centred @ centred.T, neighbours - 1, axis=1)[:, :neighbours]
    starts = np.arange(0, nearest.size + 1, neighbours)
    graph = sparse.csr_array(
        (np.ones(nearest.size, np.float32), nearest.ravel(), starts), (len(vectors),) * 2
    )
    return unit(graph @ (graph @ centred))


def _centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    used = np.unique(labels[labels != NO_CLUSTER])
    return unit((used[:, None] == labels).astype(np.float32) @ vectors)


def _distances(vectors: np.ndarray) -> np.ndarray:
    return np.maximum(1 - squareform(vectors @ vectors.T, checks=False), 0)
