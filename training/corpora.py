"""The data that shipped weights may learn from."""

import csv
import hashlib
from functools import cache
from pathlib import Path

import orjson

from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.neural.training.styles import POINTS
from opinionmill.text.record import Passage, Span

TRAINING_DOMAINS = ("electronics", "beauty", "fashion", "home")
RATED = ("apps", "health_care", "air_travel", "games", "restaurants")
WRITTEN = Path(__file__).parent / "sentences"
LABELS = Path(__file__).parent / "labels.jsonl"
_CALIBRATION_SHARE = 20  # one review in so many of real/train.jsonl is held out


def _records(file: Path) -> list[Passage]:
    return [orjson.loads(line) for line in file.read_bytes().splitlines()]


def dmaste(data: Path, split: str) -> list[Passage]:
    files = (data / "dmaste" / domain / f"{split}.txt" for domain in TRAINING_DOMAINS)
    return [record for file in files for record in read_labelled(file)]


def written(style: str) -> list[Passage]:
    """Model-written, model-labelled texts. `style` is "points", "short_spans" or "*"."""
    return [record for file in sorted(WRITTEN.glob(f"{style}/*.jsonl")) for record in _records(file)]


def written_unlabelled() -> list[str]:
    return [
        line
        for file in sorted(WRITTEN.glob("unlabelled/*.txt"))
        for line in file.read_text("utf-8").splitlines()
    ]


@cache
def pools(data: Path) -> dict[str, list[str]]:
    """Unlabelled reviews, by source."""
    files = sorted((data / "raw" / "amazon").glob("*.txt"))
    found = {file.stem: file.read_text("utf-8").splitlines() for file in files}
    for name in RATED:
        with (data / "rated" / f"{name}.csv").open(encoding="utf-8", newline="") as stream:
            found[name] = [row["text"] for row in csv.DictReader(stream)]
    return found


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def labelled_by_hash(data: Path) -> list[Passage]:
    """Reviews of the pools with the model-made labels of LABELS, which holds only hashes and offsets."""
    texts = {text_hash(text): text for reviews in pools(data).values() for text in reviews}

    def span(text: str, offsets: list[int] | None) -> Span | None:
        return offsets and {"text": text[slice(*offsets)], "start": offsets[0], "end": offsets[1]}

    found = []
    for line in LABELS.read_bytes().splitlines():
        digest, points = orjson.loads(line)
        text = texts[digest]
        opinions = [
            {"aspect": span(text, aspect), "opinion": span(text, words), "polarity": polarity, "kind": kind}
            for aspect, words, polarity, kind in points
        ]
        found.append({"text": text, "opinions": opinions})
    return found


def calibration_reviews(data: Path) -> list[Passage]:
    """Reviews that no shipped weights learn from, and that their confidence is fitted on."""
    return _records(data / "real" / "train.jsonl")[::_CALIBRATION_SHARE]


def real_points(data: Path) -> list[Passage]:
    reviews = _records(data / "real" / "train.jsonl")
    return [
        review for number, review in enumerate(reviews) if number % _CALIBRATION_SHARE
    ] + labelled_by_hash(data)


def labelled(data: Path, style: str) -> list[Passage]:
    return (real_points(data) if style == POINTS else dmaste(data, "train")) + written(style)
