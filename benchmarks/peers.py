"""Accuracy and speed beside other taggers, in one run: python -m benchmarks.peers DATA_FOLDER

`lhmm` and the rivals learn from nine tenths of real/train.jsonl, and choose their settings on the rest. Each
is scored on real/dev.jsonl, and tags a file of raw reviews to JSON Lines in a new process held to one core.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import orjson

import opinionmill
from benchmarks.peers_plot import plot
from benchmarks.rivals import RIVALS, rival
from benchmarks.rivals.spans import paired
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.model import STARTER
from opinionmill.model.points import SIDES
from opinionmill.model.score import score
from opinionmill.text.tokens import tokenise

YARDSTICK = "crf-lean"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
SHIPPED = {"starter": STARTER, "teacher": Path("teacher")}


class Entrant(NamedTuple):
    label: str
    share: float = 1.0  # of the timed input. The slow ones get less


ENTRANTS = {
    "lhmm": Entrant("lhmm"),
    "starter": Entrant("the starter"),
    "teacher": Entrant("the teacher", 0.007),
    "vader": Entrant("VADER by clause", 0.1),
    "nltk": Entrant("NLTK HMM", 0.05),
    "crf-lean": Entrant("CRFsuite, lean"),
    "crf-full": Entrant("CRFsuite, full", 0.25),
    "spacy": Entrant("spaCy NER", 0.1),
    "minilm": Entrant("fine-tuned MiniLM-L6, PyTorch", 0.03),
}


def point_f1s(gold: list, records: list[dict]) -> list[float]:
    """Complaint F1 and praise F1."""
    scores = score(gold, [paired(record) for record in records])
    return [100 * scores[side].f1 for side in SIDES.values()]


def trained(name: str, data: Path, work: Path) -> Path:
    """The model, which is trained unless it is shipped or in `work`."""
    if name in SHIPPED or (path := work / f"{name}.model").exists():
        return SHIPPED.get(name) or path
    reviews = read_labelled(data / "real" / "train.jsonl")
    seed, held_out = [each for place, each in enumerate(reviews) if place % 10], reviews[::10]
    texts, started = [record["text"] for record in held_out], time.process_time()
    if name in RIVALS:
        rival(name).train(seed, lambda tag: fmean(point_f1s(held_out, list(tag(texts)))), path)
    else:
        opinionmill.train(seed, dev=held_out, learner=name).save(path)
    print(f"Trained {name} in {time.process_time() - started:.0f} CPU s", file=sys.stderr)
    return path


def tag(name: str, model: Path, texts: list[str], folder: Path) -> tuple[float, Path]:
    """Tag in a new process, and return its CPU time and what it wrote."""
    source, target = folder / "reviews.txt", folder / "tagged.jsonl"
    source.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    target.unlink(missing_ok=True)
    if name in RIVALS:
        arguments = ["benchmarks.rivals", name, model, source, target]
    else:
        arguments = ["opinionmill", "tag", source, "--model", model, "--jobs", "1", "-o", target]
    before = sum(os.times()[2:4])
    done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True)
    seconds = sum(os.times()[2:4]) - before
    if done.returncode or target.read_bytes().count(b"\n") != len(texts):
        sys.exit(f"{name} did not tag every review:\n{done.stderr.decode()}")
    return seconds, target


def accuracy(name: str, model: Path, data: Path, folder: Path) -> list[float]:
    gold = read_labelled(data / "real" / "dev.jsonl")
    _, output = tag(name, model, [record["text"] for record in gold], folder)
    return point_f1s(gold, [orjson.loads(line) for line in output.read_bytes().splitlines()])


def raw_reviews(data: Path, tokens: int) -> tuple[list[str], np.ndarray]:
    """A shuffle of reviews as typed, repeated to that many tokens, and the running count of tokens."""
    files = sorted((data / "raw").glob("*.txt"))
    texts = [line for file in files for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
    random.Random(0).shuffle(texts)
    found = tokenise(texts)
    sizes = np.diff(found.sentence_starts[found.text_starts])
    running = np.tile(sizes, tokens // sizes.sum() + 1).cumsum()
    return [text for text, total in zip(cycle(texts), running, strict=False) if total <= tokens], running


def timings(
    models: dict[str, Path], options: argparse.Namespace, folder: Path
) -> dict[str, tuple[int, float]]:
    """Each one's tokens and least CPU time. Those that get the whole input take turns, `repeats` times."""
    (texts, running), best = raw_reviews(options.data, options.tokens), {}
    for turn in range(options.repeats):
        for name, model in models.items():
            if not turn or ENTRANTS[name].share == 1:
                count = max(int(len(texts) * ENTRANTS[name].share), 1)
                timing = int(running[count - 1]), tag(name, model, texts[:count], folder)[0]
                best[name] = min(best.get(name, timing), timing)
    return best


def show(f1s: dict[str, list[float]], timed: dict[str, tuple[int, float]], picture: Path | None) -> None:
    speeds = {name: tokens / seconds for name, (tokens, seconds) in timed.items()}
    print("| tagger | complaint F1 | praise F1 | tokens | CPU s | tokens a second | × lean CRF |")
    print("| --- " * 7 + "|")
    for name, (tokens, seconds) in timed.items():
        cells = [ENTRANTS[name].label, *(f"{f1:.1f}" for f1 in f1s[name]), f"{tokens:,}", f"{seconds:.1f}"]
        ratio = f"{speeds[name] / speeds[YARDSTICK]:.3g}" if YARDSTICK in speeds else ""
        print(f"| {' | '.join(cells)} | {float(f'{speeds[name]:.3g}'):,.0f} | {ratio} |")
    if picture:
        plot(
            [(ENTRANTS[name].label, name not in RIVALS, speeds[name], *f1s[name]) for name in speeds], picture
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=ENTRANTS, default=list(ENTRANTS))
    parser.add_argument("--tokens", type=int, default=4_000_000, help="size of the timed input")
    parser.add_argument(
        "--repeats", type=int, default=3, help="time the fast ones this often; the best counts"
    )
    parser.add_argument("--work", type=Path, help="keep trained models here, and use those that it has")
    parser.add_argument("--plot", type=Path, help="a picture to draw")
    options = parser.parse_args()
    os.environ |= ONE_THREAD
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        (work := options.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        models = {name: trained(name, options.data, work) for name in options.only}
        f1s = {name: accuracy(name, model, options.data, Path(scratch)) for name, model in models.items()}
        show(f1s, timings(models, options, Path(scratch)), options.plot)


if __name__ == "__main__":
    main()
