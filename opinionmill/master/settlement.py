"""Settling a sentence that has no quorum, by the workers' confidence in each of its opinions."""

from collections.abc import Sequence

from opinionmill.formats.labels.checks import overlap, place_of
from opinionmill.master import recipe
from opinionmill.text.record import Opinion, Span
from opinionmill.workers.ballots import tags_of


def pooled(readings: Sequence[list[Opinion]]) -> list[Opinion]:
    """Each opinion once, with its mean confidence. A worker that did not find it counts as zero."""
    found: dict[bytes, list[Opinion]] = {}
    for opinions in readings:
        for opinion in opinions:
            found.setdefault(tags_of(opinion), []).append(opinion)
    return [
        same[0] | {"confidence": round(sum(each["confidence"] for each in same) / len(readings), 3)}
        for same in found.values()
    ]


def settled(readings: Sequence[list[Opinion]]) -> list[Opinion] | None:
    """The well-supported opinions, the surer of any two that clash. None where one is a close call."""
    kept: list[Opinion] = []
    for opinion in sorted(pooled(readings), key=lambda each: -each["confidence"]):
        if opinion["confidence"] < recipe.SUPPORT_TO_DROP or any(_clash(opinion, each) for each in kept):
            continue
        if opinion["confidence"] < recipe.SUPPORT_TO_KEEP:
            return None
        kept.append(opinion)
    return kept


def _clash(first: Opinion, second: Opinion) -> bool:
    """Whether they are two readings of the same words."""
    if _straddle(first["aspect"], second["aspect"]) or _straddle(first["opinion"], second["opinion"]):
        return True
    aspects = place_of(first["aspect"]), place_of(second["aspect"])
    same_words = place_of(first["opinion"]) == place_of(second["opinion"])
    return same_words and (aspects[0] == aspects[1] or None in aspects)


def _straddle(first: Span | None, second: Span | None) -> bool:
    return overlap(first, second) and place_of(first) != place_of(second)
