"""ASTE's exact triplet F1 from the seed alone: python -m benchmarks.seed_alone DATA_FOLDER [NAME...]

A name is a learner or one of benchmarks/rivals, which choose their settings on dev.
"""

import argparse
import re
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import opinionmill
from benchmarks.rivals import RIVALS, rival
from benchmarks.rivals.spans import Tagger, paired
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.points import SIDES
from opinionmill.model.score import score

_NEGATED = re.compile(r"(?:\bnot|n't|\bno|\bnever) (?!only)(?:(?!and|but)\w+ ){0,3}$", re.IGNORECASE)
_OPPOSITE = {"positive": "negative", "negative": "positive", "neutral": "neutral"}


def learner_result(learner: str, seed: Path, gold: list, runs: int) -> str:
    f1s, seconds, gaps = [], [], []
    for random_seed in range(runs):
        started = time.process_time()
        model = opinionmill.train(seed, learner=learner, random_seed=random_seed)
        seconds.append(time.process_time() - started)
        tagged = model.tag(record["text"] for record in gold)
        scores = score(gold, tagged)
        f1s.append(100 * scores["triplets"].f1)
        right, found = (
            sum(getattr(scores[side], name) for side in SIDES.values()) for name in ("correct", "predicted")
        )
        confidence = mean(each["confidence"] for record in tagged for each in record["opinions"])
        gaps.append(100 * (confidence - right / found))
    return (
        f"F1 {mean(f1s):.1f} ({', '.join(f'{f1:.1f}' for f1 in f1s)}); "
        f"training {max(seconds):.0f} CPU seconds; mean confidence less point precision {mean(gaps):+.1f}"
    )


def rival_result(name: str, seed: Path, gold: list) -> str:
    def f1(tag: Tagger, truth: list) -> float:
        found = reversed_by_negation(map(paired, tag([record["text"] for record in truth])))
        return 100 * score(truth, found)["triplets"].f1

    dev = read_labelled(seed.with_name("dev.txt"))
    with TemporaryDirectory() as folder:
        model = Path(folder, "model")
        rival(name).train(reversed_by_negation(read_labelled(seed)), lambda tag: f1(tag, dev), model)
        return f"F1 {f1(rival(name).load(model), gold):.1f}"


def reversed_by_negation(records: Iterable) -> list:
    """The opinions that have an aspect, with the opposite polarity after a negation.

    ASTE leaves "not" out of a span, so a rival learns the words' own polarity, and its output is turned back.
    """

    def turned(opinion: dict, text: str) -> dict:
        start = opinion["opinion"]["start"]
        is_negated = _NEGATED.search(text, max(start - 50, 0), start)
        return opinion | {"polarity": _OPPOSITE[opinion["polarity"]]} if is_negated else opinion

    return [
        record | {"opinions": [turned(each, record["text"]) for each in record["opinions"] if each["aspect"]]}
        for record in records
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=["compact", "encoder"])
    parser.add_argument("--corpora", nargs="+", default=["14lap", "14res"])
    parser.add_argument("--runs", type=int, default=3, help="random seeds to average over, for a learner")
    parser.add_argument("--seed-file", default="train.txt", help="or train200.txt")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    for name in options.names:
        for corpus in options.corpora:
            seed = options.data / "aste" / corpus / options.seed_file
            gold = read_labelled(seed.with_name(f"{options.split}.txt"))
            if name in RIVALS:
                result = rival_result(name, seed, gold)
            else:
                result = learner_result(name, seed, gold, options.runs)
            print(f"{name} on {corpus}: {result}", flush=True)


if __name__ == "__main__":
    main()
