"""Algorithm 1: an entity's polarity, from its opinion's orientation, negation and contrast."""

import numpy as np

from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.negation import NEGATORS
from opinionmill.text.tagged import ABSENT, NEGATIVE, NEUTRAL, POSITIVE
from opinionmill.text.tokens import Tokens

WINDOW = 5  # how many words before an opinion a negation reaches

OTHER, NEGATION, ONLY, MODIFIER, AND, COMMA, BUT, CLAUSE, STOP_MARK = range(9)
_ROLES = {
    word: role
    for role, words in {
        NEGATION: " ".join(NEGATORS),
        ONLY: "only just",
        MODIFIER: "the a an its their my very really so too quite pretty super extremely also more most",
        AND: "and or nor & / + plus yet",
        COMMA: ",",
        BUT: "but except apart",
        CLAUSE: "although though while whereas however because since if when as",
        STOP_MARK: "; : .. -- ( ) ! . ?",
    }.items()
    for word in words.split()
}
_OPPOSITES = np.array([NEGATIVE, POSITIVE, NEUTRAL, ABSENT])


def token_roles(tokens: Tokens) -> np.ndarray:
    role = _ROLES.get
    return np.array([role(word, OTHER) for word in tokens.words], np.uint8).take(tokens.ids)


def opposite(orientations: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Positive and negative change places; neutral stays."""
    return np.where(where, _OPPOSITES[orientations], orientations)


@inlined
def _negates(roles: np.ndarray, at: int) -> bool:
    return roles[at] == NEGATION and not (at + 1 < len(roles) and roles[at + 1] == ONLY)


@compiled
def reversals(
    triplets: np.ndarray, roles: np.ndarray, tagged: np.ndarray, sentence_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each triplet's opinion holds a negation itself, and whether its context reverses it.

    `tagged` marks the tokens of every entity and opinion: the search for a negation stops at them.
    """
    inside, outside = np.zeros(len(triplets), np.bool_), np.zeros(len(triplets), np.bool_)
    for index in range(len(triplets)):
        triplet = triplets[index]
        start, stop = triplet["opinion_start"], triplet["opinion_end"]
        if start == ABSENT:
            continue
        for at in range(start, stop):
            inside[index] |= stop - start > 1 and _negates(roles, at)
        for at in range(start - 1, max(start - WINDOW, sentence_starts[triplet["sentence"]]) - 1, -1):
            if roles[at] >= AND or tagged[at]:
                break
            outside[index] |= _negates(roles, at)
        for at in range(stop, triplet["aspect_start"]):
            outside[index] |= roles[at] == BUT
    return inside, outside
