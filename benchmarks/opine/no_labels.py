"""With no labels: aspect-and-polarity F1 of `discover`, the starter and `bootstrap`, and where time goes.

    python -m benchmarks.opine.no_labels DATA_FOLDER [--split dev] [--domains 14res] [--methods discover]

`discover` reads the split's texts with the domain's 1.2M words of raw reviews. `bootstrap` reads only the
raw reviews, and `seed` is the default learner trained on the seed that it makes, with no rounds. The gold
names an aspect in every opinion, so one that is left unnamed counts as wrong in the first figure and is
left out of the second.
"""

import argparse
import time
from pathlib import Path

import opinionmill
from benchmarks.opine.opinions import DOMAINS
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.model import Model
from opinionmill.model.score import score
from opinionmill.model.training import fit
from opinionmill.runs.selfseed import make_seed
from opinionmill.text.record import Record

PRODUCTS = {"14res": "restaurant", "14lap": "laptop"}
METHODS = ["starter", "discover", "seed", "bootstrap"]


def discovered(texts: list[str], raw: list[str], product: str, jobs: int) -> list[Record]:
    times = [(time.perf_counter(), time.process_time())] * 2

    def parsed(done: int, total: int) -> None:
        times[1] = time.perf_counter(), time.process_time()

    records = opinionmill.discover(texts + raw, product, jobs=jobs, progress=parsed).records
    (start, start_cpu), (middle, middle_cpu) = times
    print(f"  until parsed: {middle - start:.1f} s ({middle_cpu - start_cpu:.1f} s of this process's CPU)")
    print(f"  all after it: {time.perf_counter() - middle:.1f} s ({time.process_time() - middle_cpu:.1f} s)")
    return records[: len(texts)]


def model_for(method: str, raw: list[str], product: str) -> Model:
    if method == "seed":
        return fit(make_seed(raw, product))
    return opinionmill.load() if method == "starter" else opinionmill.bootstrap(raw, product=product)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--domains", nargs="+", choices=DOMAINS, default=list(DOMAINS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--jobs", type=int, default=1, help="parsing processes")
    arguments = parser.parse_args()
    for domain in arguments.domains:
        gold = read_labelled(arguments.data / "aste" / domain / f"{arguments.split}.txt")
        texts, product = [record["text"] for record in gold], PRODUCTS[domain]
        raw = (arguments.data / "raw" / f"{DOMAINS[domain]}.txt").read_text("utf-8").split("\n")
        for method in arguments.methods:
            if method == "discover":
                records = discovered(texts, raw, product, arguments.jobs)
            else:
                records = model_for(method, raw, product).tag(texts)
            named = [
                {**each, "opinions": [one for one in each["opinions"] if one["aspect"]]} for each in records
            ]
            every, only_named = (100 * score(gold, some)["aspect_polarity"].f1 for some in (records, named))
            print(f"{domain} {method:10} F1 {every:.1f}, named aspects only {only_named:.1f}", flush=True)


if __name__ == "__main__":
    main()
