"""PyABSA's two formats. Both mark aspects with a polarity, and repeat a sentence for each of its aspects."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from opinionmill.errors import InputError
from opinionmill.formats.labels.checks import (
    NUMBERED_POLARITIES,
    Findings,
    Located,
    Place,
    opinion_at,
    polarity_named,
)

MARK = "$T$"
TOKEN_LINE = re.compile(r"(\S+)[ \t]+(O|[BI]-ASP)[ \t]+(\S+)\s*")

_PADDING = ("-100", "-999")  # in place of a polarity, on words that the copy of the sentence is not about


class _Label(NamedTuple):
    where: str
    text: str
    aspect: Place | None
    polarity: str


def read_marked_sentences(lines: Iterable[str], file: str, findings: Findings) -> list[Located]:
    """Three lines for each aspect: the sentence with `$T$` in its place, the aspect, and the polarity."""
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    starts = [at for at, (_, line) in enumerate(filled) if MARK in line or not at]
    labels = []
    for start, end in zip(starts, [*starts[1:], len(filled)], strict=True):
        with findings.at(where := f"{file}, line {filled[start][0]}"):
            sentence, *rest = (" ".join(line.split()) for _, line in filled[start:end])
            if MARK not in sentence or len(rest) != 2:
                raise ValueError(f"expected three lines: a sentence with {MARK}, its aspect and its polarity")
            first = sentence.index(MARK)
            labels.append(
                _Label(where, sentence.replace(MARK, rest[0]), (first, first + len(rest[0])), rest[1])
            )
    return _merged(labels, file, findings)


def read_tagged_words(lines: Iterable[str], file: str, findings: Findings) -> list[Located]:
    """A line for each word, such as `lens B-ASP Positive`, and a blank line after each sentence."""
    labels: list[_Label] = []
    for is_sentence, group in groupby(enumerate(lines, 1), lambda pair: bool(pair[1].strip())):
        words = []
        for number, line in group if is_sentence else ():
            with findings.at(where := f"{file}, line {number}"):
                if (match := TOKEN_LINE.fullmatch(line.lstrip())) is None:
                    raise ValueError("expected a word, then O, B-ASP or I-ASP, then a polarity")
                words.append((where, match[1], match[2], match[3]))
        labels += _aspects(words)
    return _merged(labels, file, findings)


def _aspects(words: list[tuple[str, str, str, str]]) -> Iterator[_Label]:
    text = " ".join(word for _, word, _, _ in words)
    padding = {*_PADDING, *(polarity for _, _, tag, polarity in words if tag == "O" and polarity == "-1")}
    found: list[_Label] = [_Label(where, text, None, "") for where, *_ in words[:1]]
    start, previous = 0, "O"
    for where, word, tag, polarity in words:
        if tag == "I-ASP" and previous != "O" and (begun := found[-1].aspect):
            found[-1] = found[-1]._replace(aspect=(begun[0], start + len(word)))
        elif tag != "O":
            found.append(_Label(where, text, (start, start + len(word)), polarity))
        start, previous = start + len(word) + 1, tag
    return (label for label in found if label.polarity not in padding)


def _merged(labels: list[_Label], file: str, findings: Findings) -> list[Located]:
    """A record for each sentence. Published files number their polarities 0, 1, 2 or -1, 0, 1."""
    numbers = {label.polarity for label in labels} & {"-1", "0", "1", "2"}
    if numbers and ("-1" in numbers) == ("2" in numbers):
        raise InputError(
            f"{file} has the polarities {', '.join(sorted(numbers))}, which could count from 0 or from -1. "
            "Write Negative, Neutral and Positive."
        )
    names = NUMBERED_POLARITIES if "2" in numbers else {}
    records: dict[str, Located] = {}
    for where, text, aspect, polarity in labels:
        opinions = records.setdefault(text, (where, {"text": text, "opinions": []}))[1]["opinions"]
        with findings.at(where):
            if aspect:
                opinion = opinion_at(text, aspect, None, polarity_named(names.get(polarity, polarity)))
                opinions += [opinion] * (opinion not in opinions)
    return list(records.values())
