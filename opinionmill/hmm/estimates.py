"""Equations 4 and 5: from counts to smoothed probabilities.

Each factor of equation 3 is `weight * lexical + (1 - weight) * plain`, where only `lexical` depends on the
word before. The plain estimates are dense arrays. The lexical are sparse: a condition's key holds its
weight, and that key combined with an outcome holds `weight * lexical`. An unseen condition has no weight.
"""

import numpy as np

from opinionmill.hmm.candidates import estimate_candidates
from opinionmill.hmm.observations import NO_PART, PART, PART_COUNT, TRANSITION, WORD, Observations
from opinionmill.hmm.tags import BACKGROUND, legal_transitions
from opinionmill.text.hashing import WHOLE, combine_all

PAPER_WEIGHT = 0.7
PSEUDO_COUNT = 0.1  # added to each cell of the plain counts
# Where weights are not fixed, they are Witten and Bell's: count / (count + factor * distinct outcomes).
_WITTEN_BELL_FACTORS = {TRANSITION: 4.0, PART: 10.0, WORD: 100.0}


def estimate(
    seen: Observations, tags: np.ndarray, weights: np.ndarray, count: int, fixed_weights: bool
) -> dict[str, np.ndarray]:
    """The model's tables, from each token's hybrid tag and weight. There are `count` hybrid tags."""
    words = seen.spellings[seen.ids, WHOLE]
    words_before, tags_before = np.roll(words, 1), np.roll(tags, 1)
    words_before[seen.sentence_starts[:-1]] = 0
    tags_before[seen.sentence_starts[:-1]] = BACKGROUND

    def plain(rows: np.ndarray, height: int) -> np.ndarray:
        cells = rows.astype(np.int64) * count + tags
        return np.bincount(cells, weights, height * count).reshape(height, count) + PSEUDO_COUNT

    def lexical(kind: int, outcomes: np.ndarray, *conditions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        given = np.full(len(tags), kind)
        for condition in (words_before, *conditions):
            given = combine_all(given, condition)
        keys, firsts, events = np.unique(combine_all(given, outcomes), return_index=True, return_inverse=True)
        condition_keys, groups = np.unique(given[firsts], return_inverse=True)
        counts = np.bincount(events, weights)
        totals = np.bincount(groups, counts)
        lambdas = totals / (totals + _WITTEN_BELL_FACTORS[kind] * np.bincount(groups))
        if fixed_weights:
            lambdas[:] = PAPER_WEIGHT
        return np.r_[keys, condition_keys], np.r_[counts * (lambdas / totals)[groups], lambdas]

    transitions = plain(tags_before, count) * legal_transitions(count)
    part_and_tag = plain(seen.parts, 1 if seen.parts[0] == NO_PART else PART_COUNT)
    factors = [lexical(TRANSITION, tags, tags_before), lexical(WORD, words, seen.parts, tags)]
    if seen.parts[0] != NO_PART:
        factors.append(lexical(PART, seen.parts, tags))
    return {
        "lexical_keys": np.concatenate([keys for keys, _ in factors]),
        "lexical": np.concatenate([values for _, values in factors], dtype=np.float32),
        "transitions": (transitions / transitions.sum(1, keepdims=True)).astype(np.float32),
        "parts": (part_and_tag / part_and_tag.sum(0)).astype(np.float32),
        **estimate_candidates(seen, tags, weights, part_and_tag),
    }
