"""A review and its opinions, as the rules for topics and problems read them."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from opinionmill.report.phrases import plain_phrase
from opinionmill.report.themes import ThemeKind
from opinionmill.text.record import Polarity

LONGEST_SPAN = 200  # characters of a term or phrase
_MOST_BETWEEN = 3  # words

Bounds = tuple[int, int]
Answer = tuple[str, int, int]  # a question, and the bounds of its answer in a review's text


@dataclass(slots=True, eq=False)
class Entry:
    """A review. Two are equal only if they are the same. The store fills the fields from `file` on."""

    id: str
    title: str
    text: str
    language: str
    answers: Sequence[Answer]
    file: str = ""
    row: int = 0
    products: Sequence[str] = ()  # every one that lists it, in order of name
    date: datetime.date | None = None
    rating: float | None = None
    scale: float | None = None  # the top rating

    def question_at(self, offset: int) -> str:
        return next((name for name, start, end in self.answers if start <= offset < end), "")


@dataclass(slots=True)
class Mention:
    """One opinion. Bounds are places in `text`, which is the review's or its title's."""

    review: Entry
    language: str
    text: str
    in_title: bool
    sentence: Bounds
    aspect: Bounds | None
    opinion: Bounds | None
    term: str  # "" where no aspect is named
    phrase: str  # "" where the opinion's words are unknown
    polarity: Polarity
    confidence: float
    kind: str  # verdict, event, request or intent; "" where the model was not taught it
    category: str  # the model's, or ""
    question: str  # the column that it stands in, where the file has several; or ""
    topic: str = ""
    reason: str = ""  # the term, or the phrase in quotation marks, that put it under its topic
    problem: str = ""  # of a complaint: its problem's name, or one of those that themes.py reserves
    request: str = ""  # of a complaint whose `problem` is REQUESTS
    fit: float = 0.0  # its similarity to its problem or request
    _statement: str = ""

    @property
    def quote(self) -> str:
        return self.text[slice(*self.sentence)]

    @property
    def statement(self) -> str:
        """The aspect and the opinion in the reviewer's order, with any few words between them."""
        if not self._statement:
            text, spans = self.text, [self.aspect or self.opinion or self.sentence]
            if self.aspect and self.opinion:
                (start, gap), (resumed, end) = spans = sorted((self.aspect, self.opinion))
                if len(text[gap:resumed].split(maxsplit=_MOST_BETWEEN)) <= _MOST_BETWEEN:
                    spans = [(start, max(gap, end))]
            self._statement = " ".join(" ".join([text[a:b][:LONGEST_SPAN] for a, b in spans]).split())
        return self._statement

    def wording(self, kind: ThemeKind) -> str:
        """The words that stand for it in a theme's list of phrases."""
        return self.phrase if kind == "topic" else plain_phrase(self.statement, self.language)
