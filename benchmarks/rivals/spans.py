"""What the rivals share: a quick tokeniser, BIO tags, and the nearest-opinion rule.

A span is (start, end, label). Its label is ASPECT, or an opinion's polarity.
"""

import re
from collections.abc import Callable, Iterable, Iterator

Span = tuple[int, int, str]
Tagger = Callable[[list[str]], Iterable[dict]]
Judge = Callable[[Tagger], float]

ASPECT = "aspect"
_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_TOKEN = re.compile(r"\w+(?=n't)|n't|'?\w+|\S")


def sentences(text: str) -> Iterator[list[re.Match[str]]]:
    for sentence in _SENTENCE.finditer(text):
        if tokens := list(_TOKEN.finditer(text, *sentence.span())):
            yield tokens


def labelled_spans(record: dict) -> list[Span]:
    return sorted(
        {
            (span["start"], span["end"], label)
            for each in record["opinions"]
            for span, label in ((each["aspect"], ASPECT), (each["opinion"], each["polarity"]))
            if span
        }
    )


def to_bio(starts: list[int], spans: list[Span]) -> list[str]:
    tags = ["O"] * len(starts)
    for start, end, label in spans:
        for place, at in enumerate(starts):
            if start <= at < end:
                tags[place] = f"{'B' if at == start else 'I'}-{label}"
    return tags


def from_bio(tags: list[str]) -> list[Span]:
    """Spans in token numbers."""
    spans: list[Span] = []
    for place, tag in enumerate(tags):
        if tag == "O":
            continue
        if tag[0] == "I" and spans and spans[-1][1] == place:
            spans[-1] = (spans[-1][0], place + 1, spans[-1][2])
        else:
            spans.append((place, place + 1, tag[2:]))
    return spans


def tagged_sentences(records: list[dict]) -> Iterator[tuple[list[str], list[str]]]:
    """The words and tags of each labelled sentence."""
    for record in records:
        for tokens in sentences(record["text"]):
            yield (
                [token[0].lower() for token in tokens],
                to_bio([t.start() for t in tokens], labelled_spans(record)),
            )


def span_tagger(tag_words: Callable[[list[str]], list[str]]) -> Tagger:
    """Records with spans only. Pairing them is left to the scorer, and is not timed."""

    def tag(texts: list[str]) -> Iterator[dict]:
        for text in texts:
            spans = [
                (tokens[first].start(), tokens[stop - 1].end(), label)
                for tokens in sentences(text)
                for first, stop, label in from_bio(tag_words([token[0].lower() for token in tokens]))
            ]
            yield {"text": text, "spans": spans}

    return tag


def triplet(text: str, aspect: Span | None, words: Span) -> dict:
    def placed(span: Span) -> dict:
        return {"text": text[span[0] : span[1]], "start": span[0], "end": span[1]}

    return {"aspect": aspect and placed(aspect), "opinion": placed(words), "polarity": words[2]}


def paired(record: dict) -> dict:
    """A record with opinions: each span is paired with the nearest of the other sort, if there is one."""
    if "opinions" in record:
        return record
    aspects = [tuple(span) for span in record["spans"] if span[2] == ASPECT]
    opinions = [tuple(span) for span in record["spans"] if span[2] != ASPECT]

    def nearest(span: Span, others: list[Span]) -> Span | None:
        return min(others, key=lambda other: max(other[0] - span[1], span[0] - other[1]), default=None)

    pairs = {(aspect, nearest(aspect, opinions)) for aspect in aspects if opinions}
    pairs |= {(nearest(words, aspects), words) for words in opinions}
    return {
        "text": record["text"],
        "opinions": [triplet(record["text"], *pair) for pair in sorted(pairs, key=str)],
    }
