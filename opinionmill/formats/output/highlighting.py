"""Records for a person at a terminal: aspects underlined, and opinions in their polarity's colour."""

import re
from itertools import groupby

import click

from opinionmill.text.quoting import quoted_start
from opinionmill.text.record import Opinion, Passage, Record

_COLOURS = {"positive": "green", "negative": "red", "neutral": "yellow"}
_SIGNS = {"positive": "+", "negative": "-", "neutral": "="}
_OBEYED = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # by a terminal


def highlighted(record: Record) -> str:
    """The review, then a line for each opinion, so that nothing rests on colour alone."""
    parts = [record["title"], record] if "title" in record else [record]
    parts = [
        Passage(text=part["text"], opinions=[_with_negation(part["text"], each) for each in part["opinions"]])
        for part in parts
    ]
    label = click.style(_shown(record.get("id", "")), dim=True)
    lines = [f"{label}  {' | '.join(_marked(part) for part in parts if part['text'])}"]
    for part in parts:
        for opinion in part["opinions"]:
            words = ": ".join(
                _shown(span["text"]) for span in (opinion["aspect"], opinion["opinion"]) if span
            )
            sign = click.style(_SIGNS[opinion["polarity"]], _COLOURS[opinion["polarity"]])
            notes = ", ".join(map(_shown, filter(None, (opinion.get("kind"), opinion.get("column")))))
            lines.append(f"    {sign} {words}{click.style(f'  ({notes})', dim=True) if notes else ''}")
    if "skipped" in record:
        lines.append(click.style(f"    {record['skipped']}", dim=True))
    return "\n".join(lines)


def _with_negation(text: str, opinion: Opinion) -> Opinion:
    """A model whose seed leaves negations out of its spans still shows them."""
    if not (words := opinion["opinion"]):
        return opinion
    start = quoted_start(text, words["start"], words["end"], opinion["polarity"])
    return {**opinion, "opinion": {**words, "start": start, "text": text[start : words["end"]]}}


def _marked(passage: Passage) -> str:
    text = _shown(passage["text"])
    styles: list[tuple[str, bool] | None] = [None] * len(text)
    for opinion in passage["opinions"]:
        for span, underline in ((opinion["opinion"], False), (opinion["aspect"], True)):
            if span:
                style = _COLOURS[opinion["polarity"]], underline
                styles[span["start"] : span["end"]] = [style] * (span["end"] - span["start"])
    pieces, at = [], 0
    for chosen, run in groupby(styles):
        piece = text[at : (at := at + len(list(run)))]
        pieces.append(click.style(piece, chosen[0], underline=chosen[1] or None) if chosen else piece)
    return "".join(pieces)


def _shown(text: str) -> str:
    return _OBEYED.sub(" ", text)
