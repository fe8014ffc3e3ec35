"""The output heads on a front end's token vectors: tags, links between spans, and details of spans."""

from collections.abc import Callable

import numpy as np

from opinionmill.neural.heads import lattice
from opinionmill.neural.heads.lattice import START, STOP, TAG_COUNT
from opinionmill.neural.heads.pairs import FEATURE_ROWS, pair_features
from opinionmill.neural.layers import (
    Backward,
    Shapes,
    Weights,
    linear,
    linear_shapes,
    relu,
    scatter_rows,
    softmax,
    summed_rows,
)
from opinionmill.neural.training.targets import DETAILS, UNLINKED, Scheme, Targets
from opinionmill.system.compiled import compiled
from opinionmill.text.tagged import ABSENT


def head_shapes(width: int, pair_width: int, scheme: Scheme) -> Shapes:
    shapes = {
        **linear_shapes("tags", width, TAG_COUNT),
        **linear_shapes("aspect", 2 * width, 2 * pair_width),
        **linear_shapes("opinion", 2 * width, 2 * pair_width),
        "pair.table": (FEATURE_ROWS, pair_width),
        **linear_shapes("link", pair_width, UNLINKED + 1),
    }
    for name, size in scheme.detail_sizes().items():
        shapes |= linear_shapes(name, 2 * width, size)
    return shapes


def span_vectors(hidden: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, Backward]:
    """Each span's first and last token, then a zero row for index -1 (no span)."""
    edges = (spans[:, START : STOP + 1] - (0, 1)).reshape(-1)
    vectors = hidden.take(np.append(edges, (0, 0)), axis=0).reshape(len(spans) + 1, -1)
    vectors[-1] = 0

    def backward(gradient: np.ndarray) -> np.ndarray:
        return scatter_rows(gradient[:-1].reshape(-1, hidden.shape[1]), edges[:, None], len(hidden))

    return vectors, backward


def link_scores(
    weights: Weights, vectors: np.ndarray, spans: np.ndarray, pairs: np.ndarray, cues: np.ndarray
) -> tuple[np.ndarray, Backward]:
    """For each pair, a score for each polarity and for UNLINKED."""
    aspects, aspect_rows, aspects_back = _role_vectors(weights, "aspect", vectors, pairs[:, 0])
    opinions, opinion_rows, opinions_back = _role_vectors(weights, "opinion", vectors, pairs[:, 1])
    mixed, features_back = summed_rows(weights, "pair.table", pair_features(spans, pairs, cues))
    pair_width = mixed.shape[1]
    _add_sides(mixed, aspects, aspect_rows, opinions, opinion_rows)
    active, relu_back = relu(mixed)
    scores, scores_back = linear(weights, "link", active)

    def backward(gradient: np.ndarray) -> np.ndarray:
        gradient = relu_back(scores_back(gradient))
        features_back(gradient)
        from_aspects = aspects_back(np.hstack([gradient, gradient * opinions[opinion_rows, pair_width:]]))
        return from_aspects + opinions_back(
            np.hstack([gradient, gradient * aspects[aspect_rows, pair_width:]])
        )

    return scores, backward


@compiled
def _add_sides(
    mixed: np.ndarray,
    aspects: np.ndarray,
    aspect_rows: np.ndarray,
    opinions: np.ndarray,
    opinion_rows: np.ndarray,
) -> None:
    """Half of each side is added and half is multiplied, so that the two can be matched."""
    width = np.uint64(mixed.shape[1])
    for pair in range(len(mixed)):
        left, right = np.uint64(aspect_rows[pair]), np.uint64(opinion_rows[pair])
        for unit in range(width):
            product = aspects[left, width + unit] * opinions[right, width + unit]
            mixed[pair, unit] += aspects[left, unit] + opinions[right, unit] + product


def _role_vectors(
    weights: Weights, role: str, vectors: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Backward]:
    """The distinct spans' vectors in a role, and each span's row among them."""
    used = np.zeros(len(vectors), bool)
    used[spans] = True
    places = (used.cumsum() - 1)[spans]
    projected, projected_back = linear(weights, role, vectors.compress(used, axis=0))

    def backward(gradient: np.ndarray) -> np.ndarray:
        found = np.zeros_like(vectors)
        found[used] = projected_back(scatter_rows(gradient, places[:, None], len(projected)))
        return found

    return projected, places, backward


def loss_gradient(
    weights: Weights, scheme: Scheme, hidden: np.ndarray, cues: np.ndarray, targets: Targets
) -> np.ndarray:
    """The gradient at `hidden` of the heads' cross-entropies, averaged over sentences."""
    share = 1 / len(targets.partial)
    scores, tags_back = linear(weights, "tags", hidden)
    potentials, wanted = lattice.potentials(scores), targets.tags.astype(scores.dtype)
    if targets.partial.any():
        unknown = np.repeat(targets.partial, np.diff(targets.bounds))
        allowed = np.where(unknown[:, None], potentials * wanted, potentials)
        wanted[unknown] = lattice.marginals(allowed, targets.bounds)[unknown]
    gradient = tags_back((lattice.marginals(potentials, targets.bounds) - wanted) * share)

    def cross_entropy(
        scores: np.ndarray, back: Callable[[np.ndarray], np.ndarray], wanted: np.ndarray
    ) -> np.ndarray:
        wanted = wanted.astype(scores.dtype)
        return back((softmax(scores) * wanted.sum(axis=1, keepdims=True) - wanted) * share)

    spans = np.ascontiguousarray(targets.spans)
    vectors, vectors_back = span_vectors(hidden, spans)
    at_vectors = cross_entropy(
        *link_scores(weights, vectors, spans, scheme.pairs(spans), cues), targets.links
    )
    sizes = scheme.detail_sizes()
    for column, (name, _) in enumerate(DETAILS):
        if name in sizes:
            values = np.append(targets.details[:, column], ABSENT)
            at_vectors += cross_entropy(
                *linear(weights, name, vectors), values[:, None] == np.arange(sizes[name])
            )
    return gradient + vectors_back(at_vectors)
