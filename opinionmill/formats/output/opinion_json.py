"""Opinions written as JSON by compiled code, which is several times quicker than making dictionaries.

`Tagged.opinions` alone decides their form: one opinion of each shape is made by it, and serves as a template.
"""

import re
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
import orjson

from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.characters import code_points
from opinionmill.text.tagged import ABSENT, Tagged

# Bytes that JSON never holds. In a template they stand for a span's text, start and end, and the confidence.
_TEXT, _START, _END, _CONFIDENCE = range(1, 5)
_SPAN = re.compile(rb'"text":"","start":\d+,"end":\d+')
_SPAN_SLOTS = b'"text":"%c","start":%c,"end":%c' % (_TEXT, _START, _END)
_CONFIDENCE_VALUE = re.compile(rb'(?<="confidence":)[^,}]+')
_LONGEST_ESCAPE, _LONGEST_NUMBERS = 6, 100  # bytes for a character, and for an opinion
# For each ASCII character, its length in JSON and then its bytes.
_ESCAPES = np.array(
    [
        [len(each), *each.ljust(_LONGEST_ESCAPE)]
        for each in (orjson.dumps(chr(code))[1:-1] for code in range(128))
    ],
    np.uint8,
)


def written_opinions(tagged: Tagged) -> list[Any]:
    """Each text's opinions as an `orjson.Fragment`, or an empty list."""
    triplets, texts = tagged.triplets, tagged.tokens.texts
    if not len(triplets):
        return tagged.opinions()
    shapes = triplets["category"].astype(np.int64)
    for name in ("polarity", "orientation", "explicit", "kind"):
        shapes = shapes * 8 + triplets[name] + 1
    shapes = shapes * 4 + (triplets["aspect_start"] == ABSENT) * 2 + (triplets["opinion_start"] == ABSENT)
    _, firsts, shapes = np.unique(shapes, return_index=True, return_inverse=True)
    examples = chain.from_iterable(replace(tagged, triplets=triplets[np.sort(firsts)]).opinions())
    templates = [_template(example) for example in examples]
    written, ends = _write(
        code_points("".join(texts)),
        np.cumsum([0, *map(len, texts)]),
        tagged.text_numbers(),
        np.column_stack([*tagged.offsets("aspect"), *tagged.offsets("opinion")]),
        np.rint(triplets["confidence"].astype(np.float64) * 1000).astype(np.int64),
        np.frombuffer(b"".join(templates), np.uint8),
        np.cumsum([0, *map(len, templates)]),
        firsts.argsort().argsort()[shapes],
    )
    data = written.tobytes()
    return [orjson.Fragment(data[start:end]) if start < end else [] for start, end in pairwise(ends.tolist())]


def _template(opinion: Any) -> bytes:
    for role in ("aspect", "opinion"):
        if opinion[role]:
            opinion[role]["text"] = ""
    return _CONFIDENCE_VALUE.sub(bytes([_CONFIDENCE]), _SPAN.sub(_SPAN_SLOTS, orjson.dumps(opinion)))


@inlined
def _put_digits(out: np.ndarray, at: int, number: int) -> int:
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        out[place], number = ord("0") + number % 10, number // 10
    return end


@inlined
def _put_thousandths(out: np.ndarray, at: int, number: int) -> int:
    if number < 0:
        out[at], at, number = ord("-"), at + 1, -number
    at = _put_digits(out, at, number // 1000)
    _put_digits(out, at, 1000 + number % 1000)
    out[at] = ord(".")
    return at + (4 if number % 10 else 3 if number % 100 else 2)


@inlined
def _put_text(out: np.ndarray, at: int, codes: np.ndarray, start: int, end: int) -> int:
    for place in range(start, end):
        code = int(np.int64(codes[place]))
        if code < 128:
            for byte in range(_ESCAPES[code, 0]):
                out[at + byte] = _ESCAPES[code, 1 + byte]
            at += _ESCAPES[code, 0]
            continue
        code = 0xFFFD if 0xD800 <= code < 0xE000 else code  # half of an emoji
        size = 2 if code < 0x800 else 3 if code < 0x10000 else 4
        for byte in range(size - 1, 0, -1):
            out[at + byte], code = 0x80 | code & 0x3F, code >> 6
        out[at] = (0xF00 >> size) & 0xFF | code
        at += size
    return at


@compiled
def _write(
    codes: np.ndarray,
    origins: np.ndarray,
    owners: np.ndarray,
    spans: np.ndarray,
    confidences: np.ndarray,
    templates: np.ndarray,
    template_starts: np.ndarray,
    shapes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The texts' arrays of opinions end to end, and their bounds. `spans` has two pairs of offsets a row."""
    room = 0
    for row in range(len(spans)):
        room += template_starts[shapes[row] + 1] - template_starts[shapes[row]] + _LONGEST_NUMBERS
        for column in (0, 2):
            room += (
                _LONGEST_ESCAPE * (spans[row, column + 1] - spans[row, column]) * (spans[row, column] >= 0)
            )
    out, ends, at, row = np.empty(room, np.uint8), np.zeros(len(origins), np.int64), 0, 0
    for text in range(len(origins) - 1):
        while row < len(owners) and owners[row] == text:
            out[at] = ord("[") if at == ends[text] else ord(",")
            at, column = at + 1, 2 * (spans[row, 0] == ABSENT)
            for place in range(
                np.uint64(template_starts[shapes[row]]), np.uint64(template_starts[shapes[row] + 1])
            ):
                byte = templates[place]
                if byte > _CONFIDENCE:
                    out[np.uint64(at)] = byte
                    at += 1
                elif byte == _TEXT:
                    start, end = spans[row, column], spans[row, column + 1]
                    at = _put_text(out, at, codes, origins[text] + start, origins[text] + end)
                elif byte == _CONFIDENCE:
                    at = _put_thousandths(out, at, confidences[row])
                else:
                    at, column = _put_digits(out, at, int(np.int64(spans[row, column]))), column + 1
            row += 1
        if at > ends[text]:
            out[at] = ord("]")
            at += 1
        ends[text + 1] = at
    return out[:at], ends
