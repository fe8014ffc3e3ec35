"""Where tagging's time goes, warm and in memory: python -m benchmarks.stages DATA_FOLDER

The limit is tokenising alone and, for `compact`, its products for each token at the speed of large ones in
float32. Each figure is the best CPU time of five.
"""

import sys
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import opinionmill
from opinionmill.formats.output.opinion_json import written_opinions
from opinionmill.text.tokens import tokenise

SENTENCE = "The pizza was great, but the service was slow."
BATCH_CHARACTERS = 500_000


def seconds(work: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=5)) / number


def product_seconds(model: opinionmill.Model) -> float:
    """What the matrices that every token meets would cost at the BLAS library's best."""
    if model.name != "compact":
        return 0.0
    square = np.ones((1024, 1024), np.float32)
    sizes = (
        model.learner.weights[f"{name}.matrix"].size for name in ("rightward", "leftward", "mix", "tags")
    )
    return sum(sizes) * seconds(lambda: square @ square) / len(square) ** 3


def stages(model: opinionmill.Model, texts: list[str]) -> list[str]:
    tokens = tokenise(texts)
    tagged = model.learner.predict(tokens)
    steps = (lambda: tokenise(texts), lambda: model.learner.predict(tokens), lambda: written_opinions(tagged))
    times = [seconds(step) / len(tokens.ids) for step in (*steps, lambda: model.tag(texts))]
    latency = seconds(lambda: model.tag([SENTENCE]), 200)
    return [
        *(f"{each * 1e9:,.0f} ns" for each in times),
        f"{(times[0] + product_seconds(model)) / times[-1]:.0%}",
        f"{latency * 1e3:.2f} ms",
    ]


def main(data: Path) -> None:
    texts = (data / "raw" / "restaurants.txt").read_text(encoding="utf-8")[:BATCH_CHARACTERS].splitlines()
    print("| learner | tokenise | predict | write opinions | `model.tag` | of the limit | one sentence |")
    print("| --- " * 7 + "|")
    with warnings.catch_warnings(action="ignore"):
        lhmm = opinionmill.train(data / "real" / "train.jsonl", learner="lhmm")
    for name, model in (("`lhmm`", lhmm), ("the starter", opinionmill.load())):
        print(f"| {name} | {' | '.join(stages(model, texts))} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
