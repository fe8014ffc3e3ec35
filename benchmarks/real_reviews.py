"""A model on real reviews: python -m benchmarks.real_reviews DATA_FOLDER [--model teacher] [--ratings]"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
import orjson

import opinionmill
from opinionmill.model.model import Model
from opinionmill.model.points import SIDES, point_counts
from opinionmill.model.score import score
from opinionmill.text.record import POLARITIES, Record

ONE_STAR_FILES = {
    "exports/playstore_banks.csv": ("review_text", "rating"),
    "rated/rides.csv": ("text", "stars"),
}
_SIGNS = {"positive": 1, "negative": -1, "neutral": 0}


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def dev_reviews(data: Path) -> list[Record]:
    return [orjson.loads(line) for line in (data / "real" / "dev.jsonl").read_bytes().splitlines()]


def point_scores(gold: list[Record], tagged: list[Record]) -> str:
    scores = score(gold, tagged)
    sides = [
        f"{side} {100 * scores[side].f1:.1f} "
        f"(P {100 * scores[side].precision:.0f}, R {100 * scores[side].recall:.0f})"
        for side in SIDES.values()
    ]
    return f"{', '.join(sides)}, right aspect {scores['point_aspects'].precision:.1%}"


def reliability(gold: list[Record], tagged: list[Record]) -> str:
    """For each band of confidence, its mean and the share of its points that are right."""
    bands = defaultdict(list)
    for truth, record in zip(gold, tagged, strict=True):
        for each in record["opinions"]:
            if each["polarity"] in SIDES:
                right = point_counts(truth["opinions"], [each])["points"][0]
                bands[int(np.searchsorted([0.6, 0.8, 0.9], each["confidence"]))].append(
                    (each["confidence"], right)
                )
    return ", ".join(
        "{:.0%} → {:.0%}".format(*np.mean(bands[band], axis=0)) + f" of {len(bands[band])}"
        for band in sorted(bands)
    )


def dynasent(model: Model, data: Path) -> str:
    """A sentence's label is the sign of its summed confidences."""
    rows = rows_of(data / "real" / "dynasent_dev.csv")
    gold = np.array([_SIGNS[row["label"]] for row in rows])
    tagged = model.tag([row["text"] for row in rows])
    found = np.sign(
        [
            sum(_SIGNS[each["polarity"]] * each["confidence"] for each in record["opinions"])
            for record in tagged
        ]
    )
    f1s = [
        2 * np.sum((found == sign) & (gold == sign)) / (np.sum(found == sign) + np.sum(gold == sign))
        for sign in map(_SIGNS.get, POLARITIES)
    ]
    sided = np.mean(found[gold == 0] != 0)
    return f"macro F1 {100 * np.mean(f1s):.1f}, neutral sentences given a side {sided:.1%}"


def one_star_reviews(data: Path, name: str) -> list[str]:
    text, stars = ONE_STAR_FILES[name]
    return [row[text] for row in rows_of(data / name) if row[stars] == "1" and len(row[text].split()) >= 5]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--ratings", action="store_true", help="also tag the one-star reviews of two exports")
    options = parser.parse_args()
    model, gold = opinionmill.load(options.model), dev_reviews(options.data)
    tagged = model.tag([review["text"] for review in gold])
    print("dev:", point_scores(gold, tagged))
    for source in sorted({review["fields"]["source"] for review in gold}):
        pairs = [pair for pair in zip(gold, tagged, strict=True) if pair[0]["fields"]["source"] == source]
        print(f"  {source}:", point_scores(*map(list, zip(*pairs, strict=True))))
    kinds = {
        name: each for name, each in score(gold, tagged).items() if name.partition(":")[0] in SIDES.values()
    }
    print(
        "F1 by kind:", ", ".join(f"{name} {100 * each.f1:.0f}" for name, each in kinds.items() if ":" in name)
    )
    print("confidence → share right:", reliability(gold, tagged))
    print("DynaSent:", dynasent(model, options.data))
    for name in ONE_STAR_FILES if options.ratings else ():
        records = model.tag(one_star_reviews(options.data, name))
        shares = [
            mean(any(each["polarity"] == side for each in record["opinions"]) for record in records)
            for side in SIDES
        ]
        print(
            f"{name}: of {len(records):,} one-star reviews, "
            f"{shares[0]:.1%} get a complaint and {shares[1]:.1%} praise"
        )


if __name__ == "__main__":
    main()
