"""Neighbouring reviews with their opinions, packed in arrays."""

import re
from collections.abc import Iterable
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import orjson

from opinionmill.formats.tables.cells import encodable
from opinionmill.report.mentions import LONGEST_SPAN, Answer, Bounds, Entry, Mention
from opinionmill.report.phrases import plain_phrase
from opinionmill.report.topics.terms import plain_term
from opinionmill.text.language import ENGLISH
from opinionmill.text.quoting import quoted_start
from opinionmill.text.record import KINDS, POLARITIES, Opinion, Span
from opinionmill.text.tagged import ABSENT, Tagged
from opinionmill.text.tokens import tokenise

BOUNDS = [f"{span}_{edge}" for span in ("sentence", "aspect", "opinion") for edge in ("start", "end")]
# `review` is a place in the chunk. A span that is absent is at 0:0.
OPINION = np.dtype(
    [
        ("review", np.int32),
        ("in_title", np.bool_),
        *((name, np.int32) for name in BOUNDS),
        ("polarity", np.int8),
        ("kind", np.int8),
        ("category", np.int32),
        ("confidence", np.float64),
    ]
)
# A row's cells. `identity` is that of formats/reviews/duplicates.py. The Catalogue numbers the next three.
CELLS = np.dtype(
    [
        ("row", np.int64),
        ("identity", np.int64),
        ("file", np.int32),
        ("product", np.int32),
        ("rating", np.int32),
        ("day", "datetime64[D]"),
        ("characters", np.int32),
        ("text_hash", np.uint64),
    ]
)
_KINDS = ("", *KINDS)
_STAR_TITLE = re.compile(r"\W*(one|two|three|four|five|\d) stars?\W*", re.IGNORECASE)  # Amazon writes these

# An OPINION's fields from its aspect on, with its category by name.
FlatOpinion = tuple[int, int, int, int, int, int, str, float]


class ReviewColumns(NamedTuple):
    ids: list[str]
    titles: list[str]
    texts: list[str]
    languages: list[str]
    answers: list[list[Answer]]


class Chunk(NamedTuple):
    """`lines` is JSON Lines: a row of the `ReviewColumns` for each review, and then the categories' names."""

    lines: np.ndarray
    opinions: np.ndarray  # OPINION, in the order of the reviews
    cells: np.ndarray  # CELLS

    def read(self, places: np.ndarray | None = None) -> tuple[list[Entry], list[str]]:
        """All the reviews, or those at the places; and the names of the categories."""
        *lines, categories = self.lines.tobytes().split(b"\n")
        wanted = lines if places is None else map(lines.__getitem__, places.tolist())
        return list(starmap(Entry, map(orjson.loads, wanted))), orjson.loads(categories)

    def mentions(self, places: np.ndarray | None = None) -> tuple[list[Entry], list[Mention]]:
        """All the reviews, or those at the rising `places`, and their opinions."""
        (entries, categories), opinions = self.read(places), self.opinions
        if places is not None:
            opinions = opinions[np.isin(opinions["review"], places)]
            opinions["review"] = places.searchsorted(opinions["review"])
        found = []
        for place, in_title, first, last, left, right, start, end, side, kind, category, confidence in zip(
            *(opinions[name].tolist() for name in OPINION.names or ()), strict=True
        ):
            review = entries[place]
            text, language = review.title if in_title else review.text, review.language
            mention = Mention(
                review,
                language,
                text,
                in_title,
                (first, last),
                (left, right) if right else None,
                (start, end) if end else None,
                plain_term(text[left:right][-LONGEST_SPAN:], language) if right else "",
                plain_phrase(text[start:end][:LONGEST_SPAN], language) if end else "",
                POLARITIES[side],
                confidence,
                _KINDS[kind],
                categories[category],
                review.question_at(left if right else start) if review.answers and not in_title else "",
            )
            found.append(mention)
        return entries, found


def flattened(opinions: list[Opinion]) -> list[FlatOpinion]:
    def bounds(span: Span | None) -> Bounds:
        return (span["start"], span["end"]) if span else (0, 0)

    return [
        (
            *bounds(one["aspect"]),
            *bounds(one["opinion"]),
            POLARITIES.index(one["polarity"]),
            _KINDS.index(one.get("kind", "")),
            one["aspect"].get("category", "") if one["aspect"] else "",
            one.get("confidence", 1.0),
        )
        for one in opinions
    ]


def flat_opinions(tagged: Tagged) -> list[list[FlatOpinion]]:
    """Each text's, as `flattened` gives them, but with no dictionaries made on the way."""
    triplets, columns = tagged.triplets, []
    for role in ("aspect", "opinion"):
        starts, ends = tagged.offsets(role)
        columns += [starts * (starts != ABSENT), ends * (starts != ABSENT)]
    categories = np.array([*tagged.categories, ""], object)[triplets["category"]]
    confidences = triplets["confidence"].astype(np.float64).round(3)
    columns += [triplets["polarity"], triplets["kind"] + 1, categories, confidences]
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    edges = np.bincount(tagged.text_numbers() + 1, minlength=len(tagged.tokens.texts) + 1).cumsum().tolist()
    return [rows[start:stop] for start, stop in pairwise(edges)]


def packed(
    reviews: ReviewColumns,
    title_opinions: Iterable[list[FlatOpinion]],
    text_opinions: Iterable[list[FlatOpinion]],
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """A chunk's `lines` and `opinions`, and the names of its categories."""
    categories = {"": 0}
    passages, counts, rows = [], [], []
    columns = reviews.titles, title_opinions, reviews.texts, text_opinions, reviews.languages
    for place, (title, in_title, body, in_body, language) in enumerate(zip(*columns, strict=True)):
        parts = [(False, body, in_body)] if in_body else []
        if in_title and not _STAR_TITLE.fullmatch(title):
            parts.insert(0, (True, title, in_title))
        for is_title, text, opinions in parts:
            passages.append(text)
            counts.append(len(opinions))
            for left, right, start, end, side, kind, category, confidence in opinions:
                if start and language == ENGLISH:
                    start = quoted_start(text, start, end, POLARITIES[side])
                number = categories.setdefault(category, len(categories)) if category else 0
                rows.append((place, is_title, 0, 0, left, right, start, end, side, kind, number, confidence))
    found = np.array(rows, OPINION)
    if rows:
        _find_sentences(found, passages, np.repeat(np.arange(len(passages)), counts))
    ids, titles, texts = (list(map(encodable, column)) for column in reviews[:3])
    each = zip(ids, titles, texts, reviews.languages, reviews.answers, strict=True)
    lines = b"\n".join([*map(orjson.dumps, each), orjson.dumps(list(categories))])
    return np.frombuffer(lines, np.uint8), found, list(categories)


def _find_sentences(opinions: np.ndarray, texts: list[str], owners: np.ndarray) -> None:
    """Set the bounds of the sentences that hold each opinion's spans. `owners` are places in `texts`."""
    tokens = tokenise(texts)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    bases = np.concatenate([[0], lengths.cumsum()])  # of the texts, laid end to end
    text_of = tokens.text_of_sentences()
    is_later = np.diff(text_of, prepend=-1) == 0
    later = (bases[text_of] + tokens.starts[tokens.sentence_starts[:-1]])[is_later]
    edges, base = np.sort(np.concatenate([bases, later])), bases[owners]
    starts, ends = (np.array([opinions[name] for name in BOUNDS[edge::2][1:]]) for edge in (0, 1))
    last = ends.max(axis=0)
    first = np.where(ends > 0, starts, last).min(axis=0)
    last = np.where(last > 0, last, lengths[owners])
    after = np.minimum(edges.searchsorted(base + last - 1, "right"), len(edges) - 1)
    opinions["sentence_start"] = edges[edges.searchsorted(base + first, "right") - 1] - base
    opinions["sentence_end"] = edges[after] - base
