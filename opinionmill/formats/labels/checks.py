"""What every labelled format shares: checking an opinion, finding its words, and listing what is wrong."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.tables.cells import as_text
from opinionmill.text.record import KINDS, POLARITIES, Kind, Opinion, Polarity, Record, Span

Place = tuple[int, int]
Located = tuple[str, Record]  # "seed.csv, row 7", and what stands there

SENTENCE_END = re.compile(r"[.!?](?:\s+\w|[A-Z][a-z])|\n")
NUMBERED_POLARITIES: dict[str, Polarity] = {"0": "negative", "1": "neutral", "2": "positive"}
CLAUSE_END = re.compile(r"[,;:.!?]|\b(?:and|but|though|although|because)\b", re.IGNORECASE)

_LISTED = re.compile(r"[\s,]*(?:(?:and|or|&)\s+)?(?:(?:the|its|an?)\s+)?", re.IGNORECASE)
_MOST_FAULTS, _MOST_PLACES = 200, 5  # that a message spells out
_POLARITY_NAMES: dict[str, Polarity] = {
    spelling: polarity
    for polarity, others in zip(POLARITIES, ("pos + +1 1", "neg - -1", "neu 0"), strict=True)
    for spelling in (polarity, *others.split())
}
_STRAIGHT = str.maketrans("‘’`´“”–—", "''''\"\"--")


class Findings:
    """Faults stop the job, all in one message. Remarks are warnings, one for each kind."""

    def __init__(self) -> None:
        self._faults: list[str] = []
        self._remarks: dict[str, list[str]] = defaultdict(list)

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        """A ValueError in the block is a fault of that place."""
        try:
            yield
        except ValueError as error:
            self._faults.append(f"{where}: {error}")

    def remark(self, where: str, what: str) -> None:
        self._remarks[what].append(where)

    def settle(self) -> None:
        if self._faults:
            more = len(self._faults) - _MOST_FAULTS
            lines = self._faults[:_MOST_FAULTS] + [f"and {more:,} more"] * (more > 0)
            raise InputError("\n  ".join([f"Mend these labels ({len(self._faults):,}):", *lines]))
        for what, places in self._remarks.items():
            some = list(dict.fromkeys(places))
            listed = "; ".join(_shortened(some[:_MOST_PLACES])) + "; ..." * (len(some) > _MOST_PLACES)
            count = f"{len(places):,} label{'s' * (len(places) > 1)}"
            warnings.warn(f"{what} ({count}: {listed}).", stacklevel=3)


def polarity_named(name: Any) -> Polarity:
    if (polarity := _POLARITY_NAMES.get(as_text(name).strip().lower().removesuffix("."))) is None:
        given = "is missing" if name in (None, "") else f"is {str(name)[:40]!r}"
        raise ValueError(f"the polarity {given}; write positive, negative or neutral")
    return polarity


def kind_named(name: Any) -> Kind:
    for kind in KINDS:
        if as_text(name).strip().lower() == kind:
            return kind
    raise ValueError(f"the kind is {str(name)[:40]!r}; write {', '.join(KINDS)} or nothing")


def place_of(span: Span | None) -> Place | None:
    return None if span is None else (span["start"], span["end"])


def overlap(first: Span | None, second: Span | None) -> bool:
    if first is None or second is None:
        return False
    return first["start"] < second["end"] and second["start"] < first["end"]


def span_at(text: str, place: Place | None) -> Any:
    return place and {"text": text[place[0] : place[1]], "start": place[0], "end": place[1]}


def opinion_at(text: str, aspect: Place | None, words: Place | None, polarity: Polarity) -> Opinion:
    return {"aspect": span_at(text, aspect), "opinion": span_at(text, words), "polarity": polarity}


def occurrences(words: str, text: str) -> list[Place]:
    """Where whole words stand in a text, whatever their case, quotes and spacing."""
    parts = [re.escape(part) for part in re.findall(r"\w+|\S", words.translate(_STRAIGHT))]
    if not parts or len(words) > 2 * len(text):
        return []
    before = r"(?<![^\W_])" if words.lstrip()[0].isalnum() and not words.lower().startswith("n'") else ""
    after = r"(?:(?![^\W_])|(?=n't))" if words.rstrip()[-1].isalnum() else ""
    pattern = before + r"\s*".join(parts) + after
    return [match.span() for match in re.finditer(pattern, text.translate(_STRAIGHT), re.IGNORECASE)]


def distance(one: Place, other: Place) -> int:
    return max(one[0] - other[1], other[0] - one[1], 0)


def aspects_near(text: str, opinion: Place, entities: list[Place]) -> list[Place]:
    """The nearest of `entities` in the opinion's sentence, its own clause first, and those listed with it."""

    def between(one: Place, other: Place) -> str:
        return text[min(one[1], other[1]) : max(one[0], other[0]) + 1]

    near = [entity for entity in entities if not SENTENCE_END.search(between(entity, opinion))]
    if not near:
        return []
    costs = [(bool(CLAUSE_END.search(between(one, opinion))), distance(one, opinion)) for one in near]
    first = last = costs.index(min(costs))
    while first > 0 and _LISTED.fullmatch(text, near[first - 1][1], near[first][0]) and near[first] < opinion:
        first -= 1
    while (
        last + 1 < len(near)
        and _LISTED.fullmatch(text, near[last][1], near[last + 1][0])
        and near[last] > opinion
    ):
        last += 1
    return near[first : last + 1]


def checked_opinions(text: Any, opinions: Any) -> list[Opinion]:
    """A record's opinions, with only the keys that the record defines. Raises ValueError."""
    if not isinstance(text, str):
        raise ValueError('"text" is missing, or not a string')
    if not isinstance(opinions, list) or not all(isinstance(each, dict) for each in opinions):
        raise ValueError('"opinions" is missing, or not a list of objects; write [] where there is none')
    checked = []
    for each in opinions:
        if "aspect" not in each and "opinion" not in each:
            raise ValueError('an opinion has neither "aspect" nor "opinion"')
        opinion: Opinion = {
            "aspect": _checked_span(text, each.get("aspect"), "aspect"),
            "opinion": _checked_span(text, each.get("opinion"), "opinion"),
            "polarity": polarity_named(each.get("polarity")),
        }
        if each.get("kind") not in (None, ""):
            opinion["kind"] = kind_named(each["kind"])
        if (confidence := each.get("confidence")) is not None:
            if not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
                raise ValueError(f"the confidence is {confidence!r}, not a number from 0 to 1")
            opinion["confidence"] = confidence
        checked.append(opinion)
    return checked


def _checked_span(text: str, given: Any, role: str) -> Any:
    if given is None:
        return None
    offsets = [as_text(given.get(key)) for key in ("start", "end")] if isinstance(given, dict) else [""]
    if not all(offset.isdecimal() for offset in offsets):
        raise ValueError(f'the {role} needs whole numbers in "start" and "end"; a sheet needs no offsets')
    start, end = map(int, offsets)
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the {role} is at {start}:{end}, which is no span of {len(text)} characters")
    span = span_at(text, (start, end))
    if as_text(given.get("text", span["text"])).split() != span["text"].split():
        raise ValueError(
            f"the {role} is {given['text']!r}, but the text at {start}:{end} is {span['text']!r}"
        )
    if role == "aspect" and given.get("category") not in (None, ""):
        span["category"] = _of_type(given, "category", str)
    if role == "opinion" and given.get("orientation") is not None:
        span["orientation"] = polarity_named(given["orientation"])
    if role == "opinion" and given.get("explicit") is not None:
        span["explicit"] = _of_type(given, "explicit", bool)
    return span


def _of_type(given: dict[str, Any], key: str, kind: type) -> Any:
    if not isinstance(given[key], kind):
        raise ValueError(f'"{key}" is {given[key]!r}, not {"true or false" if kind is bool else "a string"}')
    return given[key]


def _shortened(places: Sequence[str]) -> Iterator[str]:
    """Places, without their file's name where it is the one before's."""
    last = None
    for place in places:
        file, _, line = place.rpartition(", ")
        yield line if file == last else place
        last = file
