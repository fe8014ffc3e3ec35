"""Every opinion of every review, in one flat list."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from opinionmill.opine.opinions.strength import strengths
from opinionmill.report.entries import Entry
from opinionmill.report.phrases import plain_phrase
from opinionmill.report.themes import ThemeKind
from opinionmill.report.topics.terms import plain_term
from opinionmill.text.quoting import quoted_start
from opinionmill.text.record import Opinion, Passage, Polarity
from opinionmill.text.tokens import tokenise

_BATCH = 2000
_LONGEST = 200  # characters of a term or phrase
_MOST_BETWEEN = 3  # words
_STAR_TITLE = re.compile(r"\W*(one|two|three|four|five|\d) stars?\W*", re.IGNORECASE)  # Amazon writes these

Bounds = tuple[int, int]


@dataclass(slots=True)
class Mention:
    """Bounds are places in `text`, which is the review's or its title's."""

    review: Entry
    text: str
    in_title: bool
    sentence: Bounds
    aspect: Bounds | None
    opinion: Bounds | None
    term: str  # "" where no aspect is named
    phrase: str  # "" where the opinion's words are unknown
    polarity: Polarity
    strength: float
    confidence: float
    kind: str  # verdict, event, request or intent; "" where the model was not taught it
    category: str  # the model's, or ""
    question: str  # the column that it stands in, where the file has several; or ""
    topic: str = ""
    reason: str = ""  # the term, or the phrase in quotation marks, that put it under its topic
    problem: str = ""  # of a complaint: its problem's name, or one of those that themes.py reserves
    request: str = ""  # of a complaint whose `problem` is REQUESTS
    fit: float = 0.0  # its similarity to its problem or request

    @property
    def quote(self) -> str:
        return self.text[slice(*self.sentence)]

    @property
    def statement(self) -> str:
        """The aspect and the opinion in the reviewer's order, with any few words between them."""
        spans = sorted(span for span in (self.aspect, self.opinion) if span) or [self.sentence]
        if len(self.text[spans[0][1] : spans[-1][0]].split(maxsplit=_MOST_BETWEEN)) <= _MOST_BETWEEN:
            spans = [(spans[0][0], max(end for _, end in spans))]
        return " ".join(word for start, end in spans for word in self.text[start:end][:_LONGEST].split())

    def wording(self, kind: ThemeKind) -> str:
        """The words that stand for it in a theme's list of phrases."""
        return self.phrase if kind == "topic" else plain_phrase(self.statement)


def find_mentions(reviews: Sequence[Entry]) -> list[Mention]:
    parts = [part for review in reviews for part in _parts(review)]
    strength = strengths(passage for _, _, passage in parts)
    return [
        _mention(review, in_title, passage["text"], opinion, starts, strength)
        for (review, in_title, passage), starts in zip(parts, _sentence_starts(parts), strict=True)
        for opinion in passage["opinions"]
    ]


def _parts(review: Entry) -> Iterator[tuple[Entry, bool, Passage]]:
    if review.title_opinions and not _STAR_TITLE.fullmatch(review.title):
        yield review, True, {"text": review.title, "opinions": review.title_opinions}
    if review.opinions:
        yield review, False, {"text": review.text, "opinions": review.opinions}


def _sentence_starts(parts: list[tuple[Entry, bool, Passage]]) -> Iterator[list[int]]:
    """For each passage, where its sentences begin."""
    texts = (passage["text"] for _, _, passage in parts)
    while batch := list(islice(texts, _BATCH)):
        tokens = tokenise(batch)
        starts, firsts = tokens.starts[tokens.sentence_starts[:-1]].tolist(), tokens.text_starts.tolist()
        for number in range(len(batch)):
            yield [0, *starts[firsts[number] + 1 : firsts[number + 1]]]


def _mention(
    review: Entry, in_title: bool, text: str, opinion: Opinion, starts: list[int], strength: dict[str, float]
) -> Mention:
    aspect, phrase = opinion["aspect"], opinion["opinion"]
    named = (aspect["start"], aspect["end"]) if aspect else None
    said = (quoted_start(text, phrase, opinion["polarity"]), phrase["end"]) if phrase else None
    spans = [span for span in (named, said) if span] or [(0, len(text))]
    first = bisect_right(starts, min(start for start, _ in spans)) - 1
    after = bisect_right(starts, max(end for _, end in spans) - 1)
    return Mention(
        review=review,
        text=text,
        in_title=in_title,
        sentence=(starts[first], starts[after] if after < len(starts) else len(text)),
        aspect=named,
        opinion=said,
        term=plain_term(aspect["text"][-_LONGEST:]) if aspect else "",
        phrase=plain_phrase(text[slice(*said)][:_LONGEST]) if said else "",
        polarity=opinion["polarity"],
        strength=strength.get(phrase["text"].lower(), 0.5) if phrase else 0.5,
        confidence=opinion.get("confidence", 1.0),
        kind=opinion.get("kind", ""),
        category=aspect.get("category", "") if aspect else "",
        question="" if in_title else review.question_at(spans[0][0]),
    )
