"""From the tags' marginals to spans, each with the chance that something is there, whatever its edges.

An event has no sharp edges, so its chance is spread over many spans that overlap. The likeliest of them
stands for them all, and takes their summed chance.
"""

import numpy as np

from opinionmill.neural.heads.lattice import (
    BACKGROUND,
    BEGIN,
    END,
    MIDDLE,
    ROLE,
    SENTENCE,
    SINGLE,
    START,
    STOP,
    longest,
)
from opinionmill.system.compiled import compiled, inlined

_NEGLIGIBLE = 0.006  # the chance of an exact span that is not counted
_LEAST_PROPOSED = 0.12  # doubtful spans are offered to the pairing head; their triplets are judged later


@compiled
def propose_spans(tags: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spans that do not overlap, in order, and their chances."""
    spans, chances, count = np.empty((len(tags), 4), np.int32), np.empty(len(tags), np.float32), 0
    # The chances of the spans that start at one token sum to at most 1.
    room = int(longest(bounds) * (2 / _NEGLIGIBLE + 2))
    exact, shares, blocked = (
        np.empty((room, 4), np.int32),
        np.empty(room, np.float32),
        np.empty(room, np.bool_),
    )
    for sentence in range(len(bounds) - 1):
        found, first = _exact_spans(tags, bounds[sentence], bounds[sentence + 1], exact, shares), count
        blocked[:found] = False
        for _ in range(found):
            best = _likeliest(shares, blocked, found)
            if best < 0:
                break
            start, stop, role, chance = exact[best, START], exact[best, STOP], exact[best, ROLE], 0.0
            kept = np.uint64(0)
            for other in range(np.uint64(found)):  # it takes over those that it stands for, with no branch
                overlaps = (exact[other, START] < stop) & (start < exact[other, STOP])
                taken = overlaps & (exact[other, ROLE] == role)
                chance += shares[other] * taken
                for column in (START, STOP, ROLE):
                    exact[kept, column] = exact[other, column]
                shares[kept], blocked[kept] = shares[other], blocked[other]
                kept += np.uint64(not taken)
            found = int(np.int64(kept))
            if chance < _LEAST_PROPOSED:
                continue
            for other in range(found):  # a span of the other role can still add its chance to a neighbour
                blocked[other] |= (exact[other, START] < stop) & (start < exact[other, STOP])
            at = count
            while at > first and spans[at - 1, START] > start:
                for column in range(4):
                    spans[at, column] = spans[at - 1, column]
                chances[at] = chances[at - 1]
                at -= 1
            spans[at, SENTENCE], spans[at, START], spans[at, STOP], spans[at, ROLE] = (
                sentence,
                start,
                stop,
                role,
            )
            chances[at] = min(chance, 1.0)
            count += 1
    return spans[:count].copy(), chances[:count].copy()


@inlined
def _exact_spans(tags: np.ndarray, first: int, stop: int, spans: np.ndarray, shares: np.ndarray) -> int:
    """List each span of one sentence with the probability of exactly it. Returns how many there are."""
    count = 0
    for start in range(first, stop):
        if tags[start, BACKGROUND] >= 1 - _NEGLIGIBLE:
            continue
        for role in range(2):
            base, at = 4 * role, start
            ending, running = tags[start, base + SINGLE], tags[start, base + BEGIN]
            while True:
                if ending > _NEGLIGIBLE:
                    spans[count, START], spans[count, STOP], spans[count, ROLE] = start, at + 1, role
                    shares[count] = ending
                    count += 1
                at += 1
                if at == stop or not running > _NEGLIGIBLE:
                    break
                running /= tags[at, base + MIDDLE] + tags[at, base + END] + np.float32(1e-20)
                ending, running = running * tags[at, base + END], running * tags[at, base + MIDDLE]
    return count


@inlined
def _likeliest(shares: np.ndarray, blocked: np.ndarray, count: int) -> int:
    best, top = -1, np.float32(0)
    for number in range(count):
        better = (shares[number] > top) & (not blocked[number])
        best, top = (number if better else best), (shares[number] if better else top)
    return best
