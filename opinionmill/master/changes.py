"""Choosing the sentences that a run's model reads most differently from the model that it replaces."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TypedDict

from opinionmill.text.record import Opinion, Passage

_SHOWN = 4
_FEWEST_WORDS, _MOST_WORDS = 4, 25


class ChangedReading(TypedDict):
    text: str
    before: list[Opinion]
    after: list[Opinion]


def clearest_changes(
    before: Sequence[Passage], after: Sequence[Passage], reference: Sequence[Passage] = ()
) -> list[ChangedReading]:
    """Those that moved furthest towards complaint and towards praise, in turn; then any other change.

    Where `reference` has the sentence, the new reading must have as many opinions on each side.
    """
    wanted = {each["text"]: _polarities(each["opinions"]) for each in reference}
    changes = [
        ChangedReading(text=old["text"], before=old["opinions"], after=new["opinions"])
        for old, new in zip(before, after, strict=True)
        if _FEWEST_WORDS <= len(old["text"].split()) <= _MOST_WORDS
        and _words(old) != _words(new)
        and wanted.get(new["text"]) in (None, _polarities(new["opinions"]))
    ]
    turned = sorted((each for each in changes if _sides(each["before"]) != _sides(each["after"])), key=_shift)
    darker = [each for each in turned if _shift(each) < 0]
    brighter = [each for each in reversed(turned) if _shift(each) >= 0]
    in_turn = filter(None, chain(*zip_longest(darker, brighter), changes))
    return list({each["text"]: each for each in in_turn}.values())[:_SHOWN]


def _shift(change: ChangedReading) -> float:
    return _balance(change["after"]) - _balance(change["before"])


def _balance(opinions: list[Opinion]) -> float:
    praise, complaint = (
        max((each["confidence"] for each in opinions if each["polarity"] == side), default=0)
        for side in ("positive", "negative")
    )
    return praise - complaint


def _polarities(opinions: list[Opinion]) -> list[str]:
    return sorted(each["polarity"] for each in opinions)


def _sides(opinions: list[Opinion]) -> set[str]:
    return set(_polarities(opinions))


def _words(passage: Passage) -> set[tuple[str | None, ...]]:
    return {
        (each["polarity"], *(span["text"] if span else None for span in (each["aspect"], each["opinion"])))
        for each in passage["opinions"]
    }
