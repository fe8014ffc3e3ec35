"""Which labelled candidates are opinions, and their polarity."""

import numpy as np

from opinionmill.opine.opinions.candidates import Candidates
from opinionmill.opine.syntax.dependencies import DEPENDENCIES, Parse
from opinionmill.opine.syntax.rules import Rule
from opinionmill.opine.syntax.scope import EXCESSIVE, NEGATED, UNASSERTED, WISHED
from opinionmill.opine.syntax.word_classes import LUKEWARM
from opinionmill.text.tagged import ABSENT, NEGATIVE, NEUTRAL, POSITIVE

# Distances are tokens apart, and two for each step in the tree.
_ADJACENT = 7
_NEAR = 12
_FAR = 25
_WITHIN_PHRASE = [DEPENDENCIES.index(name) for name in ("advmod", "acomp", "amod", "compound", "oprd")]


def orientations(probabilities: np.ndarray) -> np.ndarray:
    """Positive or negative wherever the two together outweigh neutral."""
    return np.where(probabilities[:, NEUTRAL] < 0.5, probabilities[:, :NEUTRAL].argmax(1), NEUTRAL)


def polarities(candidates: Candidates, labels: np.ndarray) -> np.ndarray:
    """The verdict that each polar label gives once negation and wishes are counted."""
    scopes = candidates.scope_of_use[candidates.use]
    flipped = np.where(scopes & NEGATED, POSITIVE + NEGATIVE - labels, labels)
    lukewarm = np.array([spelling in LUKEWARM for spelling, _ in candidates.vocabulary], bool)
    flipped[lukewarm[candidates.word_of_use[candidates.use]] & (scopes == 0)] = NEUTRAL
    return np.where(scopes & WISHED, NEGATIVE, flipped)


def select(candidates: Candidates, parse: Parse, labels: np.ndarray, *, given: bool = False) -> np.ndarray:
    """The candidates to keep. `given` features are known to be judged, so the search goes further."""
    uses, rules, distances = candidates.use, candidates.rule, candidates.distance
    features, tokens = candidates.feature_span[:, 0], candidates.token_of_use[uses]
    polar = labels != NEUTRAL
    if not given:
        polar &= (candidates.scope_of_use[uses] & UNASSERTED) == 0
    named = polar & (features != ABSENT)
    kept = named & (rules < Rule.SHARED)

    def without_opinion() -> np.ndarray:
        return named & ~np.isin(features, features[kept])

    def unused() -> np.ndarray:
        return ~np.isin(uses, uses[kept])

    keyword = candidates.signs[candidates.word_of_use[uses]] != 0
    for rule in (Rule.SHARED, Rule.PRONOUN):
        kept |= without_opinion() & (rules == rule) & (given | (unused() & keyword))
    near = (distances <= _NEAR) if given else (distances <= _ADJACENT) & keyword
    kept |= _nearest(without_opinion() & unused() & near, uses, distances)
    if given:
        kept |= _nearest(without_opinion() & (distances <= _FAR), features, distances)
    else:
        sentences = parse.tokens.sentence_starts.searchsorted(tokens, "right")
        plain = keyword | (candidates.scope_of_use[uses] & EXCESSIVE > 0)
        kept |= polar & plain & (rules == Rule.UNNAMED) & ~np.isin(sentences, sentences[kept])

    # "works great" and "a huge problem" are one opinion each.
    keys = features.astype(np.int64) * len(parse.heads)
    own, above = keys + tokens, keys + parse.heads[tokens]
    adjective = np.array([part == "a" for _, part in candidates.vocabulary], bool)[
        candidates.word_of_use[uses]
    ]
    inner = kept & np.isin(parse.dependencies[tokens], _WITHIN_PHRASE)
    kept &= ~(inner & ~keyword & np.isin(above, own[kept & keyword]))
    kept &= adjective | ~np.isin(own, above[inner & kept])
    return np.flatnonzero(kept)


def _nearest(eligible: np.ndarray, groups: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Of the eligible candidates in each group, the one with the least distance."""
    places = np.flatnonzero(eligible)
    places = places[distances[places].argsort(kind="stable")]
    chosen = np.zeros(len(eligible), bool)
    chosen[places[np.unique(groups[places], return_index=True)[1]]] = True
    return chosen
