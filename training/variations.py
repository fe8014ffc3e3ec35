"""Labelled sentences as other people might have typed them, or said of other things."""

import random
import re

from opinionmill.text.record import Opinion, Passage, Span

_Edit = tuple[int, int, str]


def varied(passages: list[Passage], rng: random.Random, swapped: float) -> list[Passage]:
    """One variation of each passage. In a share of them, `swapped`, the aspects are others."""
    aspects = [o["aspect"]["text"] for passage in passages for o in passage["opinions"] if o["aspect"]]
    aspects = sorted({aspect.lower() for aspect in aspects})
    found = []
    for passage in passages:
        if rng.random() < swapped:
            spans = {(o["aspect"]["start"], o["aspect"]["end"]) for o in passage["opinions"] if o["aspect"]}
            passage = _edited(passage, [(start, end, rng.choice(aspects)) for start, end in sorted(spans)])
        if rng.random() < 0.25:
            passage = _followed(passage, rng.choice(passages))
            passage = _replaced(passage, r"[.,!?]+(?!\S)", "", 1, rng)
        passage = _replaced(passage, r"[.!]+$", "", 0.4, rng)
        passage = _replaced(
            passage, r"(?<=\w\w)([a-z])([a-z])(?=[a-z])", rng.choice([r"\2\1", r"\1"]), 0.02, rng
        )
        recased = rng.choices([str, str.lower, str.upper], [6, 3, 1])[0](passage["text"])
        found.append({**passage, "text": recased} if len(recased) == len(passage["text"]) else passage)
    return found


def _replaced(passage: Passage, pattern: str, template: str, share: float, rng: random.Random) -> Passage:
    matches = [match for match in re.finditer(pattern, passage["text"]) if rng.random() < share]
    return _edited(passage, [(*match.span(), match.expand(template)) for match in matches])


def _followed(first: Passage, second: Passage) -> Passage:
    both = _edited(second, [(-1, -1, first["text"] + " ")])
    return {"text": both["text"], "opinions": first["opinions"] + both["opinions"]}


def _edited(passage: Passage, edits: list[_Edit]) -> Passage:
    """Edits are in order and do not overlap. One at -1 goes before everything."""
    text = passage["text"]
    for start, end, new in reversed(edits):
        text = text[: max(start, 0)] + new + text[max(end, 0) :]

    def moved(at: int) -> int:
        return at + sum(len(new) - (end - start) for start, end, new in edits if end <= at)

    def shifted(span: Span | None) -> Span | None:
        if span is None:
            return None
        start, end = moved(span["start"]), moved(span["end"])
        return {"text": text[start:end], "start": start, "end": end}

    opinions: list[Opinion] = [
        {**opinion, "aspect": shifted(opinion["aspect"]), "opinion": shifted(opinion["opinion"])}
        for opinion in passage["opinions"]
    ]
    return {"text": text, "opinions": opinions}
