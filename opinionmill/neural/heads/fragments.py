"""Counting once a request whose words stand on both sides of its aspect."""

import numpy as np

from opinionmill.text.record import KINDS
from opinionmill.text.tagged import ABSENT
from opinionmill.text.tokens import Tokens

_REQUEST = KINDS.index("request")
_DIVIDERS = frozenset({",", ";", ":", "-", "&", "and", "or", "but"})


def without_fragments(triplets: np.ndarray, tokens: Tokens) -> np.ndarray:
    """Of "would be good" and "is also added", around one aspect in one clause, only the likelier is kept.

    `triplets` are in the order of their opinions.
    """
    requests = np.flatnonzero((triplets["kind"] == _REQUEST) & (triplets["aspect_start"] != ABSENT))
    left, right = triplets[requests[:-1]], triplets[requests[1:]]
    around = (
        (left["aspect_start"] == right["aspect_start"])
        & (left["opinion_end"] <= left["aspect_start"])
        & (right["aspect_end"] <= right["opinion_start"])
    )
    fragments = [
        requests[pair + (left["confidence"][pair] >= right["confidence"][pair])]
        for pair in np.flatnonzero(around).tolist()
        if _DIVIDERS.isdisjoint(
            tokens.words[word]
            for word in tokens.ids[left["opinion_end"][pair] : right["opinion_start"][pair]]
        )
    ]
    return np.delete(triplets, fragments) if fragments else triplets
