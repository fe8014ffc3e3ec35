"""Point scores: was a complaint or a praise found at all, wherever its edges lie?"""

from collections import defaultdict

import numpy as np

from opinionmill.formats.labels.checks import overlap, place_of
from opinionmill.text.record import Opinion

SIDES = {"negative": "complaints", "positive": "praise"}
LONGEST_POINT = 15  # words; a longer span could overlap anything

_CORRECT, _PREDICTED, _GOLD = range(3)


def point_counts(gold: list[Opinion], predicted: list[Opinion]) -> dict[str, np.ndarray]:
    """For each point measure, one text's correct, predicted and gold counts.

    A found point counts under its gold kind where it is right, and under its own where it is wrong.
    """
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3, np.int64))

    def add(side: str, point: list[Opinion], columns: list[int]) -> None:
        for name in ("points", side, f"{side}:{point[0].get('kind')}"):
            counts[name][columns] += 1

    for polarity, side in SIDES.items():
        untaken = _points(gold, polarity)
        for wanted in untaken:
            add(side, wanted, [_GOLD])
        for found in _points(predicted, polarity):
            words = found[0]["opinion"]
            wanted = next((each for each in untaken if overlap(each[0]["opinion"], words)), [])
            if not wanted or not words or len(words["text"].split()) > LONGEST_POINT:
                add(side, found, [_PREDICTED])
                continue
            untaken.remove(wanted)
            add(side, wanted, [_CORRECT, _PREDICTED])
            counts["point_aspects"] += (_share_an_aspect(wanted, found), 1, 1)
    return counts


def _points(opinions: list[Opinion], polarity: str) -> list[list[Opinion]]:
    """The opinions of each distinct span of words, in the text's order."""
    by_place = defaultdict(list)
    for each in opinions:
        if each["polarity"] == polarity and (place := place_of(each["opinion"])):
            by_place[place].append(each)
    return [by_place[place] for place in sorted(by_place)]


def _share_an_aspect(wanted: list[Opinion], found: list[Opinion]) -> bool:
    aspects = ((one["aspect"], other["aspect"]) for one in wanted for other in found)
    return any(overlap(one, other) or one is other is None for one, other in aspects)
