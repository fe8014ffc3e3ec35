"""Opinions as arrays over tokens: what learners read and write, and its passage to and from records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opinionmill.text.record import KINDS, POLARITIES, Opinion, Passage, Span
from opinionmill.text.tokens import Tokens, tokenise

ABSENT = -1
POSITIVE, NEGATIVE, NEUTRAL = range(3)  # places in POLARITIES

# Spans are half-open ranges of token numbers, inside `sentence`. Any field but `sentence`,
# `polarity` and `confidence` may be ABSENT.
TRIPLET = np.dtype(
    [
        ("sentence", np.int32),
        ("aspect_start", np.int32),
        ("aspect_end", np.int32),
        ("opinion_start", np.int32),
        ("opinion_end", np.int32),
        ("polarity", np.int32),
        ("category", np.int32),  # a place in Tagged.categories
        ("orientation", np.int32),  # a place in POLARITIES
        ("explicit", np.int32),  # 0 or 1
        ("kind", np.int32),  # a place in KINDS
        ("confidence", np.float32),
    ]
)


def blank_triplets(count: int) -> np.ndarray:
    return np.full((count, TRIPLET.itemsize // 4), ABSENT, np.int32).view(TRIPLET)[:, 0]


@dataclass(frozen=True, slots=True)
class Tagged:
    """Tokens and their triplets, which are sorted by sentence."""

    tokens: Tokens
    triplets: np.ndarray
    categories: tuple[str, ...] = ()

    def opinions(self) -> list[list[Opinion]]:
        """Each text's opinions, in the record's form."""
        tokens, triplets = self.tokens, self.triplets
        found: list[list[Opinion]] = [[] for _ in tokens.texts]
        columns = (
            self.text_numbers(),
            *self.offsets("aspect"),
            *self.offsets("opinion"),
            *(triplets[name] for name in ("polarity", "category", "orientation", "explicit", "kind")),
            triplets["confidence"].astype(np.float64).round(3),
        )
        for row in zip(*(column.tolist() for column in columns), strict=True):
            number, left, right, start, end, polarity, category, orientation, explicit, kind, confidence = row
            text = tokens.texts[number]
            aspect: Any = None
            phrase: Any = None
            if left != ABSENT:
                aspect = {"text": text[left:right], "start": left, "end": right}
                if category != ABSENT:
                    aspect["category"] = self.categories[category]
            if start != ABSENT:
                phrase = {"text": text[start:end], "start": start, "end": end}
                if orientation != ABSENT:
                    phrase["orientation"] = POLARITIES[orientation]
                if explicit != ABSENT:
                    phrase["explicit"] = bool(explicit)
            opinion: Opinion = {"aspect": aspect, "opinion": phrase, "polarity": POLARITIES[polarity]}
            if kind != ABSENT:
                opinion["kind"] = KINDS[kind]
            opinion["confidence"] = confidence
            found[number].append(opinion)
        return found

    def text_numbers(self) -> np.ndarray:
        """For each triplet, the number of its text."""
        return self.tokens.text_of_sentences()[self.triplets["sentence"]]

    def offsets(self, role: str) -> tuple[np.ndarray, np.ndarray]:
        """Where each triplet's "aspect" or "opinion" starts and ends in its text. A start may be ABSENT."""
        first, stop = self.triplets[f"{role}_start"], self.triplets[f"{role}_end"]
        starts = np.where(first == ABSENT, ABSENT, self.tokens.starts[first])
        return starts, self.tokens.ends[np.maximum(stop - 1, 0)]


def align(passages: Sequence[Passage]) -> Tagged:
    """Tokenise labelled texts and move their spans on to the tokens that they touch.

    A triplet lies in one sentence, that of its opinion's first word. A span is clipped to it, and an
    aspect in another sentence counts as not named.
    """
    tokens = tokenise([passage["text"] for passage in passages])
    aspects = (opinion["aspect"] for passage in passages for opinion in passage["opinions"])
    categories = tuple(sorted({aspect["category"] for aspect in aspects if aspect and "category" in aspect}))
    first_tokens = tokens.sentence_starts[tokens.text_starts].tolist()
    sentence_of = np.repeat(np.arange(tokens.sentence_count), np.diff(tokens.sentence_starts))

    def touched(span: Span | None, text: int) -> tuple[int, int] | None:
        if span is None:
            return None
        base, stop = first_tokens[text : text + 2]
        first = base + int(tokens.ends[base:stop].searchsorted(span["start"], "right"))
        end = base + int(tokens.starts[base:stop].searchsorted(span["end"]))
        return (first, min(end, tokens.sentence_starts[sentence_of[first] + 1])) if first < end else None

    rows = []
    for text, passage in enumerate(passages):
        for opinion in passage["opinions"]:
            aspect, phrase = touched(opinion["aspect"], text), touched(opinion["opinion"], text)
            if (anchor := phrase or aspect) is None:
                continue
            sentence = sentence_of[anchor[0]]
            if aspect and sentence_of[aspect[0]] != sentence:
                aspect = None
            details: dict[str, Any] = {**((aspect and opinion["aspect"]) or {}), **(opinion["opinion"] or {})}
            rows.append(
                (
                    sentence,
                    *(aspect or (ABSENT, ABSENT)),
                    *(phrase or (ABSENT, ABSENT)),
                    POLARITIES.index(opinion["polarity"]),
                    categories.index(details["category"]) if "category" in details else ABSENT,
                    POLARITIES.index(details["orientation"]) if "orientation" in details else ABSENT,
                    details.get("explicit", ABSENT),
                    KINDS.index(opinion["kind"]) if "kind" in opinion else ABSENT,
                    opinion.get("confidence", 1.0),
                )
            )
    return Tagged(tokens, np.array(sorted(set(rows)), TRIPLET), categories)
