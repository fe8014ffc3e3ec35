"""Relaxation labelling: each object's label is drawn towards what its neighbours' labels support."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

_ALPHA = 4.0
_STEEPNESS = 6.0
_STABLE_ITERATIONS = 4
_MOST_ITERATIONS = 20
_MOST_NEIGHBOURS = 5.0  # neighbours are not as independent as the model says, so more count as this many
_SEED_PROBABILITY = 0.7  # the tables are counted on the objects that start above this
_PRIOR_LINKS = 30

# P(neighbour's label | object's label) before any link is counted: positive, negative, neutral.
_ALIKE = np.array([[0.7, 0.1, 0.2], [0.1, 0.7, 0.2], [0.25, 0.25, 0.5]])
_OPPOSED = _ALIKE[:, [1, 0, 2]]


@dataclass(frozen=True, slots=True)
class Relation:
    """One kind of neighbour. `links[i, j]` counts the times that it joins objects `i` and `j`."""

    links: sparse.csr_array
    opposed: bool = False
    weight: float = 1.0
    predicts_neutrality: bool = True  # if not, it only separates positive from negative


def relax(initial: np.ndarray, relations: Sequence[Relation], neighbour_weight: float = 1.0) -> np.ndarray:
    """From each object's initial label probabilities, those that its neighbours support at convergence.

    The paper sums over every labelling of the neighbours. This is its mean-field form, in which an
    iteration is one sparse product for each relation.
    """
    neighbourhoods = [_Neighbourhood(relation, initial) for relation in relations if relation.links.nnz]
    confidence = np.full((len(initial), 1), 1e-9)
    for each in neighbourhoods:
        confidence[each.objects] += each.weights
    probabilities, support, stable = initial, initial, 0
    for _ in range(_MOST_ITERATIONS):
        support = initial * 1e-9
        for each in neighbourhoods:
            support[each.objects] += each.weights * each.posterior(initial, probabilities, neighbour_weight)
        support /= confidence
        updated = probabilities * (1 + _ALPHA * expit(_STEEPNESS * (support - 0.5)))
        stable = stable + 1 if (updated.argmax(1) == probabilities.argmax(1)).all() else 0
        probabilities = updated / updated.sum(1, keepdims=True)
        if stable == _STABLE_ITERATIONS:
            break
    return support


class _Neighbourhood:
    """A relation's links for the objects that have any, and its table of P(neighbour's label | label)."""

    def __init__(self, relation: Relation, initial: np.ndarray) -> None:
        links = relation.links.copy()
        links.data = np.log2(1 + links.data)
        seeds = (initial >= _SEED_PROBABILITY).astype(float)
        counts = seeds.T @ (links @ seeds) + _PRIOR_LINKS * (_OPPOSED if relation.opposed else _ALIKE)
        self.table = counts / counts.sum(1, keepdims=True)
        self.objects = np.flatnonzero(np.diff(links.indptr))
        totals = links.sum(1)[self.objects, None]
        self.links = sparse.diags_array(np.minimum(1, _MOST_NEIGHBOURS / totals[:, 0])) @ links[self.objects]
        self.weights = relation.weight * np.minimum(totals, _MOST_NEIGHBOURS)
        self.predicts_neutrality = relation.predicts_neutrality

    def posterior(
        self, initial: np.ndarray, probabilities: np.ndarray, neighbour_weight: float
    ) -> np.ndarray:
        """The paper's neighbourhood feature: P(label) times each P(neighbour's label | label)."""
        prior = initial[self.objects]
        joint = prior * np.exp(neighbour_weight * (self.links @ np.log(probabilities @ self.table.T)))
        if self.predicts_neutrality:
            return joint / joint.sum(1, keepdims=True)
        polar = joint[:, :2] / joint[:, :2].sum(1, keepdims=True)
        return np.hstack([polar * (1 - prior[:, 2:]), prior[:, 2:]])


def linked(pairs: np.ndarray, size: int) -> sparse.csr_array:
    """Rows of two object numbers as symmetric link counts. No object is its own neighbour."""
    first, second = pairs[pairs[:, 0] != pairs[:, 1]].T
    links = sparse.csr_array((np.ones(len(first)), (first, second)), (size, size))
    return links + links.T
