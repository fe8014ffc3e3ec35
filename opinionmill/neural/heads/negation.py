"""Widening an opinion to take in a negation that its span cut off."""

import numpy as np

from opinionmill.system.compiled import compiled
from opinionmill.text.negation import FILLERS, NEGATORS
from opinionmill.text.tagged import ABSENT
from opinionmill.text.tokens import Tokens

_OTHER, _NEGATOR, _CLITIC, _FILLER = range(4)
_ROLES = dict.fromkeys(FILLERS, _FILLER) | dict.fromkeys(NEGATORS, _NEGATOR) | {"n't": _CLITIC}
_MOST_FILLERS = 3


def negated_starts(tokens: Tokens, triplets: np.ndarray) -> np.ndarray:
    """Where each opinion starts with its negation: "isn't very good" for "good" or for "n't very good"."""
    role = _ROLES.get
    roles = np.array([role(word, _OTHER) for word in tokens.words], np.int8)
    return _negated_starts(roles, tokens.ids, tokens.sentence_starts, triplets)


@compiled
def _negated_starts(
    roles: np.ndarray, ids: np.ndarray, bounds: np.ndarray, triplets: np.ndarray
) -> np.ndarray:
    taken = np.zeros(len(ids), np.bool_)
    for triplet in triplets:
        taken[triplet.opinion_start : triplet.opinion_end] = True
        taken[triplet.aspect_start : triplet.aspect_end] = True
    starts = np.full(len(triplets), ABSENT, np.int32)
    for number, triplet in enumerate(triplets):
        start, first = triplet.opinion_start, bounds[triplet.sentence]
        if start == ABSENT:
            continue
        at = start - 1
        while at >= max(first, start - _MOST_FILLERS) and roles[ids[at]] == _FILLER and not taken[at]:
            at -= 1
        negated = _NEGATOR <= roles[ids[start]] <= _CLITIC
        if not negated and at >= first and _NEGATOR <= roles[ids[at]] <= _CLITIC and not taken[at]:
            start = at
        starts[number] = start - 1 if roles[ids[start]] == _CLITIC and start > first else start
    return starts
