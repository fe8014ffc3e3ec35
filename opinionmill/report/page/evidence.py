"""The data that the page's script works on: every review's labels, and as many texts as a page can carry."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.statistics.summary import Summary
from opinionmill.report.themes import ThemeKind

MOST_CHARACTERS = 6_000_000  # of reviews' text
_PHRASES = 12  # listed for each theme and side
_TELLING = range(25, 220)  # characters in a quote that says something and is quickly read

Label = tuple[str, ...]


def evidence(
    reviews: Sequence[Entry], mentions: Sequence[Mention], views: Sequence[Summary], *, with_ids: bool
) -> dict[str, Any]:
    """The layout is the one that static/reviews.js reads."""
    labeller = _PageLabels(views)
    labelled: dict[Entry, list[tuple[Label, Mention]]] = defaultdict(list)
    for mention in mentions:
        labelled[mention.review].append((labeller.label(mention), mention))
    held = _held(reviews, labelled)
    files = _short_names({review.file for review in reviews})
    labels: dict[Label, int] = {}
    listings: dict[tuple[tuple[str, float | None], ...], int] = {}
    rows = []
    for review in reviews:
        said = labelled.get(review, [])
        listing = listings.setdefault(tuple(review.products.items()), len(listings))
        row: list[Any] = [
            listing,
            review.date,
            review.rating,
            [labels.setdefault(label, len(labels)) for label, _ in said],
            [labeller.questions.index(name) for name, _, _ in review.questions],
        ]
        if review in held:
            row += [files[review.file], review.row, review.id if with_ids else "", review.title, review.text]
            row.append([_quote(mention) for _, mention in said])
        rows.append(row)
    return {
        "labels": list(labels),
        "listings": list(listings),
        "questions": labeller.questions,
        "reviews": rows,
    }


class _PageLabels:
    """What the page can ask of a mention. Phrases and terms that it never lists are left blank."""

    def __init__(self, views: Sequence[Summary]) -> None:
        self.questions = [view.scope["question"] for view in views if "question" in view.scope]
        shown = [(by.kind, theme) for view in views for by in view.breakdowns.values() for theme in by.shown]
        self._terms = {term for _, theme in shown for term in list(theme.terms)[:_PHRASES]}
        self._phrases = {
            (kind, theme.name, phrase.words)
            for kind, theme in shown
            for phrases in theme.phrases.values()
            for phrase in phrases[:_PHRASES]
        }

    def label(self, mention: Mention) -> Label:
        statement = ""
        if mention.problem or mention.category:
            kinds: tuple[ThemeKind, ...] = ("problem", "request", "category")
            words = mention.wording("problem")
            statement = words if any((k, getattr(mention, k), words) in self._phrases for k in kinds) else ""
        return (
            mention.polarity,
            mention.problem,
            mention.request,
            mention.topic,
            mention.category,
            mention.question,
            mention.reason if mention.reason in self._terms else "",
            mention.phrase if ("topic", mention.topic, mention.phrase) in self._phrases else "",
            statement,
        )


def _held(reviews: Sequence[Entry], labelled: dict[Entry, list[tuple[Label, Mention]]]) -> set[Entry]:
    """The reviews whose text the page carries. In a large file, each count takes its turn to get a quote."""
    if sum(len(review.text) for review in reviews) <= MOST_CHARACTERS:
        return set(reviews)
    taken: Counter[tuple[Any, ...]] = Counter()
    turns = {}
    for review in reviews:
        cells = set(_cells(review, labelled.get(review, [])))
        turns[review] = min(taken[cell] for cell in cells)
        taken.update(cells)
    held, size = set(), 0
    for review in sorted(reviews, key=lambda review: (turns[review], len(review.text))):
        if (size := size + len(review.text)) > MOST_CHARACTERS:
            break
        held.add(review)
    return held


def _cells(review: Entry, said: list[tuple[Label, Mention]]) -> Iterator[tuple[Any, ...]]:
    """The counts that a review is part of."""
    month = review.date and review.date.replace(day=1)
    yield ("month", month)
    for (side, problem, request, topic, _, _, _, phrase, statement), _ in said:
        for theme, words in ((request or problem, statement), (topic if phrase else "", phrase)):
            for detail in (words, min(review.products), review.rating, month) if theme else ():
                yield side, theme, detail


def _short_names(files: set[str]) -> dict[str, str]:
    """Each file's path below the folder that all share, since a page is passed on. One file needs no name."""
    parts = {file: Path(file).absolute().parts for file in files}
    levels = zip(*parts.values(), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {file: "/".join(path[shared:]) for file, path in parts.items()}


def _quote(mention: Mention) -> list[int]:
    """How clear it is, whether it is in the title, and the bounds of its sentence, aspect and opinion."""
    clarity = mention.confidence + mention.fit + mention.strength / 4 + (len(mention.quote) in _TELLING) / 2
    spans = (mention.sentence, mention.aspect or (0, 0), mention.opinion or (0, 0))
    return [round(30 * clarity), int(mention.in_title), *(edge for span in spans for edge in span)]
