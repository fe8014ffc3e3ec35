"""Settling a sentence that has no quorum, by the workers' confidence and the review's rating."""

from collections.abc import Sequence
from typing import NamedTuple

from opinionmill.formats.labels.checks import overlap, place_of
from opinionmill.formats.reviews.leanings import agreement_with
from opinionmill.master import recipe
from opinionmill.text.record import Opinion, Span
from opinionmill.workers.ballots import tags_of

Readings = Sequence[list[Opinion]]  # one for each worker


class Settlement(NamedTuple):
    opinions: list[Opinion]
    disputed: bool  # a close call is left, and is not among `opinions`
    rated: list[Opinion]  # those on which the rating voted, for or against


def pooled(readings: Readings, weights: Sequence[float]) -> list[Opinion]:
    """Each opinion once, with its weighted mean confidence. A worker that did not find it counts as zero."""
    first: dict[bytes, Opinion] = {}
    support: dict[bytes, float] = {}
    for opinions, weight in zip(readings, weights, strict=True):
        for opinion in opinions:
            first.setdefault(tags := tags_of(opinion), opinion)
            support[tags] = support.get(tags, 0) + weight * opinion["confidence"]
    return [first[tags] | {"confidence": round(support[tags] / sum(weights), 3)} for tags in first]


def settle(readings: Readings, weights: Sequence[float], leaning: int = 0) -> Settlement:
    """The well-supported opinions, the surer of any two that clash. `leaning` is the rating's side, or 0."""
    kept: list[Opinion] = []
    rated: list[Opinion] = []
    disputed = False
    for opinion in sorted(pooled(readings, weights), key=lambda each: -each["confidence"]):
        vote = agreement_with(leaning, opinion) if _is_open(opinion, readings, weights) else 0
        if vote:
            rated.append(opinion)
        if vote < 0 or opinion["confidence"] < recipe.SUPPORT_TO_DROP:
            continue
        if any(_clash(opinion, each) for each in kept):
            continue
        if vote > 0 or opinion["confidence"] >= recipe.SUPPORT_TO_KEEP:
            kept.append(opinion)
        else:
            disputed = True
    return Settlement(kept, disputed, rated)


def reference_reading(teacher: list[Opinion], leaning: int) -> list[Opinion]:
    """A held-out sentence's gold: the teacher's opinions, less the unsure ones that its rating denies."""
    return [
        each for each in teacher if each["confidence"] >= recipe.SURE or agreement_with(leaning, each) >= 0
    ]


def _is_open(opinion: Opinion, readings: Readings, weights: Sequence[float]) -> bool:
    """Whether a worker found no such point, whatever its edges, and none of the weightiest is sure of it."""
    confidences = [
        max((each["confidence"] for each in opinions if _same_point(opinion, each)), default=0)
        for opinions in readings
    ]
    leading = (each for each, weight in zip(confidences, weights, strict=True) if weight == max(weights))
    return min(confidences) == 0 and max(leading) < recipe.SURE


def _same_point(first: Opinion, second: Opinion) -> bool:
    words = (each["opinion"] or each["aspect"] for each in (first, second))
    return first["polarity"] == second["polarity"] and overlap(*words)


def _clash(first: Opinion, second: Opinion) -> bool:
    """Whether they are two readings of the same words."""
    if _straddle(first["aspect"], second["aspect"]) or _straddle(first["opinion"], second["opinion"]):
        return True
    aspects = place_of(first["aspect"]), place_of(second["aspect"])
    same_words = place_of(first["opinion"]) == place_of(second["opinion"])
    return same_words and (aspects[0] == aspects[1] or None in aspects)


def _straddle(first: Span | None, second: Span | None) -> bool:
    return overlap(first, second) and place_of(first) != place_of(second)
