"""Test triplet F1 from the seed alone: python -m benchmarks.seed_alone DATA_FOLDER [LEARNER...]"""

import argparse
import time
from pathlib import Path
from statistics import mean

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.points import SIDES
from opinionmill.model.score import score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("learners", nargs="*", default=["compact", "encoder"])
    parser.add_argument("--corpora", nargs="+", default=["14lap", "14res"])
    parser.add_argument("--runs", type=int, default=3, help="random seeds to average over")
    parser.add_argument("--seed-file", default="train.txt", help="or train200.txt")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    for learner in options.learners:
        for corpus in options.corpora:
            folder, f1s, seconds, gaps = options.data / "aste" / corpus, [], [], []
            for random_seed in range(options.runs):
                started = time.process_time()
                model = opinionmill.train(
                    folder / options.seed_file, learner=learner, random_seed=random_seed
                )
                seconds.append(time.process_time() - started)
                gold = read_labelled(folder / f"{options.split}.txt")
                tagged = model.tag(record["text"] for record in gold)
                scores = score(gold, tagged)
                f1s.append(100 * scores["triplets"].f1)
                right, found = (
                    sum(getattr(scores[side], name) for side in SIDES.values())
                    for name in ("correct", "predicted")
                )
                confidence = mean(each["confidence"] for record in tagged for each in record["opinions"])
                gaps.append(100 * (confidence - right / found))
            runs = ", ".join(f"{f1:.1f}" for f1 in f1s)
            print(
                f"{learner} on {corpus}: F1 {mean(f1s):.1f} ({runs}); "
                f"training {max(seconds):.0f} CPU seconds; "
                f"mean confidence less point precision {mean(gaps):+.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
