"""ACOS lines: the text, then after tabs `1,2 FOOD#QUALITY 2 3,4`: aspect, category, polarity and opinion."""

import re

from opinionmill.formats.labels.checks import NUMBERED_POLARITIES, Place, opinion_at
from opinionmill.text.record import Record

_QUAD = re.compile(r" *(-?\d{1,9}), ?(-?\d{1,9}) +(\S.*?) +([012]) +(-?\d{1,9}), ?(-?\d{1,9}) *")
LINE = re.compile(rf"[^\t]+\t{_QUAD.pattern}")


def parse_quads(line: str) -> Record:
    """A span is its first word's number and the one after its last, from 0. `-1,-1` is none."""
    text, *quads = line.split("\t")
    words = [match.span() for match in re.finditer(r"\S+", text)]

    def place(first: int, stop: int) -> Place | None:
        if first == stop == -1:
            return None
        if not 0 <= first < stop <= len(words):
            raise ValueError(f"{first},{stop} is not a span of the text's {len(words)} words, counted from 0")
        return words[first][0], words[stop - 1][1]

    opinions = []
    for quad in filter(str.strip, quads):
        if (match := _QUAD.fullmatch(quad[:300])) is None:
            raise ValueError(f"expected a quadruple such as '1,2 FOOD#QUALITY 2 3,4', not {quad[:40]!r}")
        aspect, phrase = place(int(match[1]), int(match[2])), place(int(match[5]), int(match[6]))
        opinion = opinion_at(text, aspect, phrase, NUMBERED_POLARITIES[match[4]])
        if opinion["aspect"]:
            opinion["aspect"]["category"] = match[3]
        opinions.append(opinion)
    return {"text": text, "opinions": opinions}
