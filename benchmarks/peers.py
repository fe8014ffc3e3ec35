"""Accuracy and speed of our learners and their rivals, in one run: python -m benchmarks.peers DATA_FOLDER

Each is trained on ASTE's laptops and restaurants, chooses its settings on dev and is scored on test. Then its
restaurant model tags a file of raw reviews to JSON Lines, in a new process held to one core.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.rivals.spans import paired
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.score import score
from opinionmill.text.tokens import tokenise

CORPORA = ("14lap", "14res")
YARDSTICK = "crf-lean"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Tagger(NamedTuple):
    label: str
    module: str | None  # in benchmarks.rivals; None for our own
    share: float = 1.0  # of the input. The slow ones get less, but enough to dwarf their start-up


TAGGERS = {
    "lhmm": Tagger("lhmm", None),
    "compact": Tagger("compact", None),
    "encoder": Tagger("encoder", None, 0.1),
    "transformer": Tagger("transformer", None, 0.025),
    "nltk": Tagger("NLTK HMM", "nltk_hmm", 0.15),
    "crf-lean": Tagger("CRFsuite, lean", "crf_lean"),
    "crf-full": Tagger("CRFsuite, POS and pairing", "crf_full", 0.5),
    "spacy": Tagger("spaCy NER", "spacy_ner", 0.15),
}


class Result(NamedTuple):
    f1: list[float]  # for each corpus
    tokens: int
    cpu: float
    wall: float

    @property
    def speed(self) -> float:
        return self.tokens / self.cpu


def train(name: str, corpus: Path, model: Path) -> None:
    seed, dev = corpus / "train.txt", corpus / "dev.txt"
    if TAGGERS[name].module is None:
        arguments = ["train", "--seed", seed, "--dev", dev, "--learner", name, "-o", model]
        subprocess.run(
            [sys.executable, "-m", "opinionmill", *arguments], check=True, stdout=subprocess.DEVNULL
        )
        return
    gold = read_labelled(dev)
    texts = [record["text"] for record in gold]
    rival = import_module(f"benchmarks.rivals.{TAGGERS[name].module}")
    rival.train(read_labelled(seed), lambda tag: triplet_f1(gold, list(tag(texts))), model)


def triplet_f1(gold: list, records: list[dict]) -> float:
    return 100 * score(gold, [paired(record) for record in records])["triplets"].f1


def tag(name: str, model: Path, texts: list[str], folder: Path) -> tuple[float, float, Path]:
    """Tag in a new process, and return its CPU time, its wall time and what it wrote."""
    source, target = folder / "reviews.txt", folder / "tagged.jsonl"
    source.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    if module := TAGGERS[name].module:
        arguments = ["benchmarks.rivals", module, model, source, target]
    else:
        arguments = ["opinionmill", "tag", source, "--model", model, "--jobs", "1", "-o", target]
    before, start = sum(os.times()[2:4]), time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", *arguments], env=os.environ | ONE_THREAD, capture_output=True
    )
    cpu, wall = sum(os.times()[2:4]) - before, time.perf_counter() - start
    if done.returncode or target.read_bytes().count(b"\n") != len(texts):
        sys.exit(f"{name} did not tag every review:\n{done.stderr.decode()}")
    return cpu, wall, target


def raw_reviews(data: Path, tokens: int) -> tuple[list[str], np.ndarray]:
    """A shuffle of reviews as typed, repeated to that many tokens, and the running count of tokens."""
    files = sorted((data / "raw").glob("*.txt"))
    texts = [line for file in files for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
    random.Random(0).shuffle(texts)
    found = tokenise(texts)
    sizes = np.diff(found.sentence_starts[found.text_starts])
    running = np.tile(sizes, tokens // sizes.sum() + 1).cumsum()
    return [text for text, total in zip(cycle(texts), running, strict=False) if total <= tokens], running


def measure(name: str, options: argparse.Namespace, texts: list[str], running: np.ndarray) -> Result:
    f1 = []
    for corpus in CORPORA:
        folder, model = options.data / "aste" / corpus, options.work / f"{name}-{corpus}.model"
        if name in options.retrain or not model.exists():
            train(name, folder, model)
        gold = read_labelled(folder / "test.txt")
        *_, output = tag(name, model, [record["text"] for record in gold], options.work)
        f1.append(triplet_f1(gold, [orjson.loads(line) for line in output.read_bytes().splitlines()]))
    count = len(texts) if options.whole else max(int(len(texts) * TAGGERS[name].share), 1)
    cpu, wall, _ = min(tag(name, model, texts[:count], options.work) for _ in range(options.repeats))
    result = Result(f1, int(running[count - 1]), cpu, wall)
    print(name, result, file=sys.stderr)
    return result


def show(results: dict[str, Result]) -> None:
    print(
        f"| tagger | {' F1 | '.join(CORPORA)} F1 | tokens | CPU s | wall s | tokens a second | × lean CRF |"
    )
    print("| --- " * (6 + len(CORPORA)) + "|")
    for name, result in results.items():
        ratio = f"{result.speed / results[YARDSTICK].speed:.3g}" if YARDSTICK in results else ""
        cells = [TAGGERS[name].label, *(f"{f1:.1f}" for f1 in result.f1), f"{result.tokens:,}"]
        cells += [f"{result.cpu:.1f}", f"{result.wall:.1f}", f"{round(result.speed, -2):,.0f}", ratio]
        print(f"| {' | '.join(cells)} |")


def plot(results: dict[str, Result], file: Path) -> None:
    figure = Figure(figsize=(7.5, 4.2), dpi=120, layout="constrained")
    axes = figure.add_subplot(xscale="log")
    for ours, colour, label in ((True, "#0b6fa4", "opinionmill"), (False, "#777777", "others")):
        points = {
            TAGGERS[name].label: (result.speed, np.mean(result.f1))
            for name, result in results.items()
            if (TAGGERS[name].module is None) == ours
        }
        axes.scatter(
            *np.reshape(list(points.values()), (-1, 2)).T,
            60,
            colour,
            marker="o" if ours else "s",
            label=label,
        )
        for name, point in points.items():
            axes.annotate(name, point, (0, 8), textcoords="offset points", ha="center", color=colour)
    axes.set_xlabel("tokens a second: one core, raw file to JSON Lines, with start-up")
    axes.set_ylabel("triplet F1, mean of laptops and restaurants")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(0.12)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(file)


def main() -> None:
    usual = [name for name in TAGGERS if name != "transformer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--only", nargs="+", choices=TAGGERS, default=usual, help="default: all but transformer"
    )
    parser.add_argument("--tokens", type=int, default=4_000_000, help="size of the timed input")
    parser.add_argument("--whole", action="store_true", help="give the slow taggers all of it too")
    parser.add_argument("--repeats", type=int, default=1, help="time this often, and keep the best")
    parser.add_argument("--work", type=Path, help="keep trained models here, and use those that it has")
    parser.add_argument("--retrain", nargs="+", choices=TAGGERS, default=[], help="but not these")
    parser.add_argument("--plot", type=Path, help="a picture to draw")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        options.work = options.work or Path(scratch)
        options.work.mkdir(parents=True, exist_ok=True)
        reviews = raw_reviews(options.data, options.tokens)
        results = {name: measure(name, options, *reviews) for name in options.only}
    show(results)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
