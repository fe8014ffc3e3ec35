"""VADER on each clause. A clause whose compound score passes a threshold is an opinion, with no aspect."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import orjson
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.rivals.spans import Judge, Tagger

_BREAKS = (r"[.!?;]+|\bbut\b", r"[.!?;,]+|\b(?:but|however)\b", r"[.!?;,]+|\b(?:but|however|and|because)\b")
_PIECE = re.compile(r"\S+(?:\s+\S+){0,14}")  # the scorer takes no span of over 15 words


def train(seed: list[dict], judge: Judge, path: Path) -> None:
    """It learns nothing from the seed. A threshold of 0.01 below makes a clause with no score a complaint."""
    choices = product(_BREAKS, (-0.25, -0.05, 0.01), (0.05, 0.3, 0.4, 0.5))
    path.write_bytes(orjson.dumps(max(choices, key=lambda settings: judge(_tagger(*settings)))))


def load(path: Path) -> Tagger:
    return _tagger(*orjson.loads(path.read_bytes()))


def _tagger(breaks: str, below: float, above: float) -> Tagger:
    analyser, clause_end = SentimentIntensityAnalyzer(), re.compile(rf"{breaks}|\Z", re.IGNORECASE)

    def spans(text: str) -> Iterator[tuple[int, int, str]]:
        start = 0
        for end in clause_end.finditer(text):
            for clause in _PIECE.finditer(text, start, end.start()):
                score = analyser.polarity_scores(clause[0])["compound"]
                if not below < score < above:
                    yield *clause.span(), "negative" if score <= below else "positive"
            start = end.end()

    return lambda texts: ({"text": text, "spans": list(spans(text))} for text in texts)
