"""The hybrid tags as a lattice: which sequences are well formed, their probabilities, and the best one.

A tag is background, or a role with a pattern. Between two tokens a path is in one of three states:
outside any span, inside an aspect or inside an opinion. `bounds` holds each sentence's first token.
"""

import numpy as np

from opinionmill.system.compiled import compiled

ASPECT, OPINION = range(2)
BACKGROUND = 0
SINGLE, BEGIN, MIDDLE, END = range(1, 5)  # add 4 for an opinion's
TAG_COUNT = 9
SENTENCE, START, STOP, ROLE = range(4)  # the columns of an array of spans

_FROM = np.array([0, 0, 0, 1, 1, 0, 0, 2, 2])
_TO = np.array([0, 0, 1, 1, 0, 0, 2, 2, 0])


def potentials(scores: np.ndarray) -> np.ndarray:
    """Each tag's odds against background, kept in a range where no path underflows."""
    return np.exp(np.clip(scores - scores[:, :1], -30, 30))


@compiled
def marginals(odds: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each tag's probability at each token, over all well-formed paths (forward-backward)."""
    found = np.empty_like(odds)
    forward = np.zeros((np.max(bounds[1:] - bounds[:-1]) + 1, 3))
    forward[0, 0] = 1
    after, before = np.empty(3), np.empty(3)
    for sentence in range(len(bounds) - 1):
        first, stop = bounds[sentence], bounds[sentence + 1]
        for at in range(first, stop):
            step = at - first
            before[0] = before[1] = before[2] = 0
            for tag in range(TAG_COUNT):
                before[_TO[tag]] += forward[step, _FROM[tag]] * odds[at, tag]
            scale = 1 / (before[0] + before[1] + before[2])
            for state in range(3):
                forward[step + 1, state] = before[state] * scale
        after[0], after[1], after[2] = 1, 0, 0
        for at in range(stop - 1, first - 1, -1):
            step = at - first
            before[0] = before[1] = before[2] = 0
            for tag in range(TAG_COUNT):
                before[_FROM[tag]] += odds[at, tag] * after[_TO[tag]]
            scale = 1 / (
                forward[step, 0] * before[0] + forward[step, 1] * before[1] + forward[step, 2] * before[2]
            )
            for tag in range(TAG_COUNT):
                found[at, tag] = forward[step, _FROM[tag]] * odds[at, tag] * after[_TO[tag]] * scale
            for state in range(3):
                after[state] = before[state] * scale
    return found


@compiled
def best_spans(scores: np.ndarray, bounds: np.ndarray, span_bonus: float) -> np.ndarray:
    """The spans of each sentence's best path (Viterbi), in order. Every span earns `span_bonus`."""
    spans, count = np.empty((len(scores), 4), np.int32), 0
    arrivals = np.zeros((len(scores), 3), np.uint8)
    best, following = np.empty(3), np.empty(3)
    for sentence in range(len(bounds) - 2, -1, -1):
        first, stop = bounds[sentence], bounds[sentence + 1]
        best[0], best[1], best[2] = 0, -np.inf, -np.inf
        for at in range(first, stop):
            following[0] = following[1] = following[2] = -np.inf
            for tag in range(TAG_COUNT):
                score = best[_FROM[tag]] + scores[at, tag] + (span_bonus if tag and not _FROM[tag] else 0)
                if score > following[_TO[tag]]:
                    following[_TO[tag]], arrivals[at, _TO[tag]] = score, tag
            best[0], best[1], best[2] = following[0], following[1], following[2]
        state, end = 0, stop
        for at in range(stop - 1, first - 1, -1):
            tag = int(np.int64(arrivals[at, state]))
            if state == 0:
                end = at + 1
            state = _FROM[tag]
            if tag != BACKGROUND and state == 0:
                spans[count, SENTENCE], spans[count, START] = sentence, at
                spans[count, STOP], spans[count, ROLE] = end, (tag - 1) // 4
                count += 1
    return spans[:count][::-1].copy()


@compiled
def span_probabilities(tags: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The probability of exactly each span, from the tags' marginals."""
    found = np.empty(len(spans), np.float32)
    for number in range(len(spans)):
        start, stop, base = spans[number, START], spans[number, STOP], 4 * spans[number, ROLE]
        probability = tags[start, base + (SINGLE if stop - start == 1 else BEGIN)]
        for at in range(start + 1, stop):
            inside = tags[at, base + MIDDLE] + tags[at, base + END]
            probability *= tags[at, base + (END if at == stop - 1 else MIDDLE)] / (inside + np.float32(1e-20))
        found[number] = probability
    return found
