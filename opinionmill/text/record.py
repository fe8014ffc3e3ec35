"""The record: what tagging writes and training reads, as plain dictionaries."""

from typing import Any, Literal, NotRequired, TypedDict

Polarity = Literal["positive", "negative", "neutral"]
POLARITIES: tuple[Polarity, ...] = ("positive", "negative", "neutral")
Kind = Literal["verdict", "event", "request", "intent"]
KINDS: tuple[Kind, ...] = ("verdict", "event", "request", "intent")


class Span(TypedDict):
    """`text` is the review's `text[start:end]`."""

    text: str
    start: int
    end: int


class Aspect(Span):
    category: NotRequired[str]


class Phrase(Span):
    """The words that carry an opinion. `orientation` is theirs alone, before negation and contrast."""

    orientation: NotRequired[Polarity]
    explicit: NotRequired[bool]


class Opinion(TypedDict):
    """A null aspect means that none is named; a null opinion, that its words are unknown."""

    aspect: Aspect | None
    opinion: Phrase | None
    polarity: Polarity
    kind: NotRequired[Kind]
    confidence: NotRequired[float]
    column: NotRequired[str]  # that of its part, where the record has parts


class Passage(TypedDict):
    text: str
    opinions: list[Opinion]


Side = Literal["pros", "cons"]


class Part(TypedDict):
    """One column's cell, at `text[start:end]`, where a review's text is joined from its columns."""

    column: str
    start: int
    end: int
    side: NotRequired[Side]
    question: NotRequired[str]  # its wording, where the column's name is only a code


class Record(Passage):
    id: NotRequired[str]
    title: NotRequired[Passage]
    fields: NotRequired[dict[str, Any]]  # the row's other columns, as they were given
    parts: NotRequired[list[Part]]
    language: NotRequired[str]  # an ISO 639 code
    skipped: NotRequired[str]  # why the text was not tagged
