"""The hybrid tags as a lattice: which sequences are well formed, and their probabilities.

A tag is background, or a role with a pattern. Between two tokens a path is in one of three states:
outside any span, inside an aspect or inside an opinion. `bounds` holds each sentence's first token.
"""

import numpy as np

from opinionmill.system.compiled import compiled, inlined

ASPECT, OPINION = range(2)
BACKGROUND = 0
SINGLE, BEGIN, MIDDLE, END = range(1, 5)  # add 4 for an opinion's
TAG_COUNT = 9
SENTENCE, START, STOP, ROLE = range(4)  # the columns of an array of spans

_FROM = np.array([0, 0, 0, 1, 1, 0, 0, 2, 2])
_TO = np.array([0, 0, 1, 1, 0, 0, 2, 2, 0])


def potentials(scores: np.ndarray) -> np.ndarray:
    """Each tag's odds against background, kept in a range where no path underflows."""
    odds = _log_odds(scores)
    return np.exp(odds, out=odds)


@compiled
def _log_odds(scores: np.ndarray) -> np.ndarray:
    found = np.empty_like(scores)
    for at in range(len(scores)):
        for tag in range(TAG_COUNT):
            found[at, tag] = min(max(scores[at, tag] - scores[at, BACKGROUND], -30), 30)
    return found


@inlined
def longest(bounds: np.ndarray) -> int:
    most = 0
    for sentence in range(len(bounds) - 1):
        most = max(most, bounds[sentence + 1] - bounds[sentence])
    return most


@compiled
def marginals(potential: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each tag's probability at each token, over all well-formed paths (forward-backward)."""
    found = np.empty_like(potential)
    forward = np.zeros((longest(bounds) + 1, 3))
    forward[0, 0] = 1
    after, before = np.empty(3), np.empty(3)
    for sentence in range(len(bounds) - 1):
        first, stop = bounds[sentence], bounds[sentence + 1]
        for at in range(first, stop):
            step = at - first
            before[0] = before[1] = before[2] = 0
            for tag in range(TAG_COUNT):
                before[_TO[tag]] += forward[step, _FROM[tag]] * potential[at, tag]
            scale = 1 / (before[0] + before[1] + before[2])
            for state in range(3):
                forward[step + 1, state] = before[state] * scale
        after[0], after[1], after[2] = 1, 0, 0
        for at in range(stop - 1, first - 1, -1):
            step = at - first
            before[0] = before[1] = before[2] = 0
            for tag in range(TAG_COUNT):
                before[_FROM[tag]] += potential[at, tag] * after[_TO[tag]]
            scale = 1 / (
                forward[step, 0] * before[0] + forward[step, 1] * before[1] + forward[step, 2] * before[2]
            )
            for tag in range(TAG_COUNT):
                found[at, tag] = forward[step, _FROM[tag]] * potential[at, tag] * after[_TO[tag]] * scale
            for state in range(3):
                after[state] = before[state] * scale
    return found
