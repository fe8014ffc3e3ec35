"""The pairs of spans that a sentence offers, and plain features of each."""

import numpy as np

from opinionmill.neural.heads.lattice import ASPECT, OPINION, ROLE, SENTENCE, START, STOP
from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.tagged import ABSENT

_CUES = (
    ",",
    "and & or / plus",
    "but though although however yet while except whereas",
    "is are was were 's 're be been seems seemed",
    "not n't no never without nothing hardly",
    "of for with about in on at to",
    ": ; - ( ) .. .",
    "it they this i we you he she",
)
_CUE_OF = {word: cue for cue, words in enumerate(_CUES) for word in words.split()}
_BUCKETS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8])
_FEATURES = 7 + len(_CUES)
_VALUES = 20  # rows that each feature has in the table
FEATURE_ROWS = 2 * _FEATURES * _VALUES  # one half for whole pairs, one for spans that stand alone


def word_cues(words: list[str]) -> np.ndarray:
    """For each word, the kind of link that it makes between spans, or ABSENT."""
    cue = _CUE_OF.get
    return np.array([cue(word, ABSENT) for word in words], np.int8)


@compiled
def candidates(spans: np.ndarray, unnamed_aspects: bool, opinion_words: bool) -> np.ndarray:
    """Rows of (aspect, opinion) span numbers, grouped by opinion. Either may be ABSENT."""
    rows = []
    first = 0
    for number in range(len(spans)):
        if spans[number, SENTENCE] != spans[first, SENTENCE]:
            first = number
        if not opinion_words:
            if spans[number, ROLE] == ASPECT:
                rows.append((number, ABSENT))
        elif spans[number, ROLE] == OPINION:
            if unnamed_aspects:
                rows.append((ABSENT, number))
            other = first
            while other < len(spans) and spans[other, SENTENCE] == spans[number, SENTENCE]:
                if spans[other, ROLE] == ASPECT:
                    rows.append((other, number))
                other += 1
    pairs = np.empty((len(rows), 2), np.int32)
    for line in range(len(rows)):
        pairs[line, 0], pairs[line, 1] = rows[line]
    return pairs


@inlined
def _gap(spans: np.ndarray, one: int, other: int) -> int:
    return max(spans[one, START] - spans[other, STOP], spans[other, START] - spans[one, STOP], 0)


@inlined
def _bucket(distance: int) -> int:
    return _BUCKETS[min(distance, len(_BUCKETS) - 1)]


@compiled
def pair_features(spans: np.ndarray, pairs: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """Rows of the feature table: distance, nearer rivals, and the spans and cue words between.

    A span that stands alone is measured against the nearest span of the other role.
    """
    rows = np.zeros((len(pairs), _FEATURES), np.int32)
    for line in range(len(pairs)):
        aspect, opinion = pairs[line, 0], pairs[line, 1]
        alone = aspect == ABSENT or opinion == ABSENT
        anchor, partner = (aspect, opinion) if opinion == ABSENT else (opinion, aspect)
        first, stop = anchor, anchor + 1
        while first > 0 and spans[first - 1, SENTENCE] == spans[anchor, SENTENCE]:
            first -= 1
        while stop < len(spans) and spans[stop, SENTENCE] == spans[anchor, SENTENCE]:
            stop += 1
        for other in range(first, stop if alone else first):
            if spans[other, ROLE] != spans[anchor, ROLE] and (
                partner == ABSENT or _gap(spans, anchor, other) < _gap(spans, anchor, partner)
            ):
                partner = other
        row = rows[line]
        if partner != ABSENT:
            gap, left, right = _gap(spans, anchor, partner), min(anchor, partner), max(anchor, partner)
            row[0] = 1 + _bucket(gap) + (9 if partner > anchor else 0)
            for other in range(first, stop):
                like_anchor = int(spans[other, ROLE] == spans[anchor, ROLE])
                row[1 + like_anchor] += left < other < right
                row[3 + like_anchor] += _gap(spans, partner if like_anchor else anchor, other) < gap
                row[5 + like_anchor] += 1
            for at in range(spans[left, STOP], spans[right, START]):
                if cues[at] != ABSENT:
                    row[7 + cues[at]] += 1
            for feature in range(1, _FEATURES):
                row[feature] = 1 + min(row[feature], 3) + (4 if partner > anchor else 0)
        for feature in range(_FEATURES):
            row[feature] += (feature + alone * _FEATURES) * _VALUES
    return rows
