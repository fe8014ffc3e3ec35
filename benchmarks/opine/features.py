"""Feature extraction on Hu & Liu's products: OPINE beside their frequent-noun method.

    python -m benchmarks.opine.features DATA_FOLDER [--year 2008]

Each product is mined alone, with no opinion lexicon. A feature is a set of singular words, counted once
however often it is found, and must match exactly. The gold is every labelled feature that stands in its
sentence. OPINE's features are the aspects of its records. Figures are means over the products.
"""

import argparse
import re
import warnings
from pathlib import Path

import numpy as np

from benchmarks.opine.frequent_nouns import Feature, mine
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.opine.analysis import analyse
from opinionmill.opine.morphology import singular
from opinionmill.opine.syntax.spacy_parser import parse
from opinionmill.text.tokens import tokenise

CLASSES = {
    "camera": ("Canon", "Nikon"),
    "phone": ("Nokia",),
    "mp3 player": ("Creative", "MicroMP3", "ipod"),
    "dvd player": ("Apex",),
    "router": ("Linksys", "Hitachi"),
    "software": ("norton",),
    "diaper pail": ("Diaper",),
}


def as_feature(text: str) -> Feature:
    return frozenset(map(singular, re.findall(r"\w+", text.lower())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--year", choices=["2004", "2008"], default="2004", help="2008 is the dev set")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # about the slips of the pen in these files
    background = tokenise((arguments.data / "raw/electronics.txt").read_text("utf-8").split("\n"))
    scores: dict[str, list[tuple[float, float, int]]] = {}
    for file in sorted((arguments.data / "hu_liu" / arguments.year).glob("*.txt")):
        product = next((name for name, makes in CLASSES.items() if file.name.startswith(makes)), None)
        if product is None:
            continue
        records = read_labelled(file)
        aspects = (opinion["aspect"] for record in records for opinion in record["opinions"])
        gold = {as_feature(aspect["text"]) for aspect in aspects if aspect}
        parsed = parse(tokenise([record["text"] for record in records]))
        found = dict(zip(("Hu & Liu, frequent only", "Hu & Liu, in full"), mine(parsed), strict=True))
        for name, extra in (("OPINE, reviews alone", []), ("OPINE, with background", [background])):
            names = analyse(parsed, product, extra, lexicon=False).names
            found[name] = {as_feature(each) for each in names if each}
        for name, features in found.items():
            right = 100 * len(features & gold)
            scores.setdefault(name, []).append((right / len(features), right / len(gold), len(features)))
    print(f"{'':28}precision  recall  features")
    print(f"{'Hu & Liu, as published':28}{72:9}{80:8}   (their own matching, on the 2004 products)")
    for name, rows in scores.items():
        precision, recall, count = np.mean(rows, 0)
        print(f"{name:28}{precision:9.1f}{recall:8.1f}{count:10.0f}")


if __name__ == "__main__":
    main()
