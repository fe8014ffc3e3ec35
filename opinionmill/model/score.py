"""Precision, recall and F1 on points and on exact spans, and a paired test between two taggings."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from opinionmill.errors import InputError
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.model import Model, load
from opinionmill.model.points import SIDES, point_counts
from opinionmill.text.record import KINDS, Opinion, Passage, Record, Span
from opinionmill.text.tokens import tokenise

_RESAMPLES = 1000
_Place = tuple[int, int] | None


@dataclass(frozen=True, slots=True)
class Score:
    """Shares from 0 to 1, and the counts behind them."""

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    gold: int

    @classmethod
    def of(cls, correct: int, predicted: int, gold: int) -> Score:
        f1 = 2 * correct / max(predicted + gold, 1)
        return cls(correct / max(predicted, 1), correct / max(gold, 1), f1, correct, predicted, gold)


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two F1s on one measure, and a 95% interval of `second - first`."""

    measure: str
    first: float
    second: float
    low: float
    high: float


def evaluate(
    gold: str | os.PathLike[str] | Iterable[Record], model: Model | str | os.PathLike[str] | None = None
) -> dict[str, Score]:
    """Tag the raw text of labelled records, titles too, and score it. The starter model is the default."""
    records = read_labelled(gold) if isinstance(gold, str | os.PathLike) else list(gold)
    passages = [*records, *(record["title"] for record in records if record.get("title"))]
    tagger = model if isinstance(model, Model) else load(model)
    return score(passages, tagger.tag([passage["text"] for passage in passages]))


def score(gold: Sequence[Passage], predicted: Sequence[Passage]) -> dict[str, Score]:
    """Each measure that the gold can support, by name. The two sequences hold the same texts."""
    return {name: Score.of(*rows.sum(0).tolist()) for name, rows in _tally(gold, predicted).items()}


def headline(scores: Mapping[str, object]) -> str:
    """The name of the measure to steer by."""
    return next(name for name in ("points", "triplets", "aspect_polarity") if name in scores)


def compare(
    gold: Sequence[Passage], first: Sequence[Passage], second: Sequence[Passage], random_seed: int = 0
) -> Comparison:
    """A paired bootstrap over texts, on the headline measure."""
    tallies = _tally(gold, first), _tally(gold, second)
    measure = headline(tallies[0])
    rows = np.hstack([tally[measure] for tally in tallies])
    generator = np.random.default_rng(random_seed)
    totals = np.array([rows[generator.integers(len(rows), size=len(rows))].sum(0) for _ in range(_RESAMPLES)])
    correct, predicted, wanted = totals.reshape(-1, 2, 3).T
    before, after = 2 * correct / np.maximum(predicted + wanted, 1)
    low, high = np.quantile(after - before, [0.025, 0.975]).tolist()
    first_f1, second_f1 = (Score.of(*tally[measure].sum(0).tolist()).f1 for tally in tallies)
    return Comparison(measure, first_f1, second_f1, low, high)


def _tally(gold: Sequence[Passage], predicted: Sequence[Passage]) -> dict[str, np.ndarray]:
    """For each measure, a row for each text: correct, predicted, gold."""
    if not gold:
        raise InputError("There is no labelled text to score against.")
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(gold), 3), np.int64))
    for row, (truth, guess, breaks) in enumerate(zip(gold, predicted, _sentence_breaks(gold), strict=True)):
        unknown = {_place(each["aspect"]) for each in truth["opinions"] if each["opinion"] is None}
        wanted, found = (_items(passage["opinions"], breaks, unknown) for passage in (truth, guess))
        for name in wanted.keys() | found.keys():
            counts[name][row] = len(wanted[name] & found[name]), len(found[name]), len(wanted[name])
        for name, tally in point_counts(truth["opinions"], guess["opinions"]).items():
            counts[name][row] = tally
    kinds = [f"{side}:{kind}" for side in SIDES.values() for kind in KINDS]
    names = [*SIDES.values(), *kinds, "point_aspects"]
    names += ["triplets", "aspects", "opinions", "aspect_polarity", "entities"]
    names += sorted(name for name in counts if name.startswith("entities:"))
    names += ["opinion_sentences", "entity_orientation"]
    if any("kind" in each for passage in gold for each in passage["opinions"]):
        names.insert(0, "points")
    supported = {name for name in names if counts[name][:, 2].any()} | {"aspect_polarity"}
    if not any(each["opinion"] for passage in gold for each in passage["opinions"]):
        supported -= {"triplets"}
    return {name: counts[name] for name in names if name in supported}


def _items(opinions: list[Opinion], breaks: list[int], unknown: set[_Place]) -> dict[str, set]:
    """What one text's opinions claim, by measure. The gold gives no opinion words for `unknown` aspects."""
    items: dict[str, set] = defaultdict(set)
    for each in opinions:
        aspect, phrase, polarity = _place(each["aspect"]), _place(each["opinion"]), each["polarity"]
        items["triplets"].add((aspect, None if aspect in unknown else phrase, polarity))
        items["aspect_polarity"].add((aspect, polarity))
        items["opinion_sentences"].add(bisect_right(breaks, (aspect or phrase or (0,))[0]))
        if phrase and not unknown:
            items["opinions"].add(phrase)
        if each["aspect"]:
            items["aspects"].add(aspect)
            if category := each["aspect"].get("category"):
                items["entities"].add((aspect, category))
                items[f"entities:{category}"].add(aspect)
                items["entity_orientation"].add((aspect, category, polarity))
    return items


def _place(span: Span | None) -> _Place:
    return None if span is None else (span["start"], span["end"])


def _sentence_breaks(passages: Sequence[Passage]) -> Iterator[list[int]]:
    """For each text, where its sentences after the first begin."""
    tokens = tokenise([passage["text"] for passage in passages])
    starts = tokens.starts[tokens.sentence_starts[:-1]].tolist()
    firsts = tokens.text_starts.tolist()
    return (starts[firsts[text] + 1 : firsts[text + 1]] for text in range(len(passages)))
