"""The shipped models' speed beside their yardsticks: python -m benchmarks.shipped_speed DATA_FOLDER

The starter is timed beside lean CRFsuite, and the teacher beside the same network under `transformer`.
Each tags one file of raw reviews to JSON Lines, in a new process held to one core, start-up included.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.peers import YARDSTICK, raw_reviews, tag, train
from opinionmill.model.model import STARTER, Model
from opinionmill.neural.frontends.transformer import Transformer
from opinionmill.neural.training.styles import POINTS
from opinionmill.neural.training.targets import Scheme


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["starter", "teacher"])
    parser.add_argument("--repeats", type=int, default=2, help="time this often, and keep the best")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    def race(tokens: int, ours: tuple[str, Path], theirs: tuple[str, Path]) -> None:
        texts, running = raw_reviews(options.data, tokens)
        speeds = [
            running[len(texts) - 1] / min(tag(*each, texts, work)[0] for _ in range(options.repeats))
            for each in (ours, theirs)
        ]
        print(
            f"{ours[1].stem}: {speeds[0]:,.0f} tokens a CPU second; {theirs[0]}: {speeds[1]:,.0f}; "
            f"ratio {speeds[0] / speeds[1]:.2f}"
        )

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if options.only != "teacher":
            train(YARDSTICK, options.data / "aste" / "14res", work / "crf")
            race(4_000_000, ("compact", STARTER), (YARDSTICK, work / "crf"))
        if options.only != "starter":
            same = Transformer.start(Scheme(kind=True), POINTS, np.random.default_rng(0), None)
            Model("transformer", same, {}).save(work / "same.mill")
            race(30_000, ("compact", Path("teacher")), ("transformer", work / "same.mill"))


if __name__ == "__main__":
    main()
