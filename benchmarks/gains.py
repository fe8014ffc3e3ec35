"""What bootstrapping gains, through real workers: python -m benchmarks.gains DATA_FOLDER [SETTING...]

Each line is test triplet F1 for the final learner on the seed alone, and for the run's model.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import opinionmill
from benchmarks.starter import invented
from opinionmill.formats.labels.any_labels import read_labelled

POOLS = {"14lap": "electronics.txt", "14res": "restaurants.txt"}


class Setting(NamedTuple):
    seed: str = "train.txt"
    seed_size: int | None = None
    dev: bool = True
    learner: str | None = None
    final: str = "compact"


SETTINGS = {
    "50": Setting("train200.txt", 50, dev=False),
    "200": Setting("train200.txt", dev=False),
    "all": Setting(),
    "lhmm": Setting(final="lhmm"),
    "transformer": Setting(learner="transformer"),
}


def on_aste(data: Path, corpus: str, setting: Setting, random_seed: int) -> tuple[float, float, float]:
    folder = data / "aste" / corpus
    seed = read_labelled(folder / setting.seed)[: setting.seed_size]
    started = time.perf_counter()
    after = opinionmill.bootstrap(
        data / "raw" / POOLS[corpus],
        seed=seed,
        dev=folder / "dev.txt" if setting.dev else None,
        learner=setting.learner,
        final=setting.final,
        random_seed=random_seed,
    )
    seconds = time.perf_counter() - started
    print(after.provenance["bootstrap"], file=sys.stderr, flush=True)
    before = opinionmill.train(seed, learner=setting.final, random_seed=random_seed)
    first, second = (
        100 * opinionmill.evaluate(folder / "test.txt", model)["triplets"].f1 for model in (before, after)
    )
    return first, second, seconds


def on_cameras(data: Path, final: str, folds: int) -> None:
    """Each camera in turn is the test, and the other three are the seed."""
    cameras = [read_labelled(file) for file in sorted((data / "cameras").iterdir())]
    for test in cameras[:folds]:
        seed = [record for other in cameras if other is not test for record in other]
        models = {
            "alone": opinionmill.train(seed, learner=final),
            "bootstrapped": opinionmill.bootstrap(data / "raw" / "cameras.txt", seed=seed, final=final),
        }
        for name, model in models.items():
            entities = 100 * opinionmill.evaluate(test, model)["entities"].f1
            print(
                f"{test[0]['id']}, {final} {name}: "
                f"entities {entities:.1f}, invented {invented(model, test):.1%}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", nargs="*", default=[*SETTINGS, "cameras:lhmm", "cameras:compact"])
    parser.add_argument("--corpora", nargs="+", default=list(POOLS))
    parser.add_argument("--runs", type=int, default=3, help="random seeds to average over")
    parser.add_argument("--folds", type=int, default=4, help="cameras to test on")
    options = parser.parse_args()
    for name in options.settings:
        if name.startswith("cameras:"):
            on_cameras(options.data, name.removeprefix("cameras:"), options.folds)
            continue
        for corpus in options.corpora:
            runs = [on_aste(options.data, corpus, SETTINGS[name], number) for number in range(options.runs)]
            before, after, seconds = map(mean, zip(*runs, strict=True))
            each = ", ".join(f"{run[1]:.1f}" for run in runs)
            print(
                f"{name} on {corpus}: {before:.1f} alone, {after:.1f} bootstrapped ({each}), {seconds:.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
