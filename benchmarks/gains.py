"""What a default run gains: python -m benchmarks.gains DATA_FOLDER [exports] [opine] [200] [all] [cameras]

exports  no labels: two exports, scored on their labelled reviews, with and without their ratings
opine    the same exports, with a seed that OPINE makes
200      200 sentences of ASTE-Data-V2 and no dev, against `train`
all      its whole training sets, with dev
cameras  each camera in turn is the test, and the other three are the seed

Runs are made in this process, which gives the models that workers would. Set OPINIONMILL_ENCODINGS to a file,
so that the teacher encodes each sentence once for all of them.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
import orjson

import opinionmill
from benchmarks.direct import run_directly
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.master.plan import Plan
from opinionmill.master.recipe import POOL_SENTENCES, TEACHER_TOKENS
from opinionmill.model.points import SIDES, point_counts
from opinionmill.runs.api import prepare
from opinionmill.runs.intake import take_in
from opinionmill.runs.pool import gather, sentence_hashes
from opinionmill.runs.selfseed import make_seed
from opinionmill.text.tokens import tokenise

EXPORTS = {"bank apps": "exports/playstore_banks.csv", "rides": "rated/rides.csv"}
POOLS = {"14lap": "electronics.txt", "14res": "restaurants.txt"}


def bootstrapped(reviews, random_seed, seed=None, dev=None):
    model = run_directly(prepare(Plan.choose(random_seed=random_seed), reviews, seed, dev))
    outcome = model.provenance["bootstrap"]
    own = 100 * (outcome["comparison"]["second"] - outcome["comparison"]["first"])
    print(
        f"  random seed {random_seed}: the run measured {own:+.1f}, and ships {outcome['ships']}", flush=True
    )
    return model


def unscored(reviews, gold):
    """The reviews' sentences, less every one that a scored text holds."""
    tokens = tokenise([review.text for review in reviews])
    free = ~np.isin(sentence_hashes(tokens), sentence_hashes(tokenise([each["text"] for each in gold])))
    rows = zip(tokens.sentence_texts(), tokens.text_of_sentences(), free, strict=True)
    return [reviews[review]._replace(text=text) for text, review, is_free in rows if is_free]


def raw_reviews(file):
    """The pool that a run with random seed 0 draws. Every run is given it, so the teacher reads it once."""
    reviews = map(RatedText, file.read_text("utf-8").split("\n"))
    return list(map(RatedText, gather(reviews, [], 0, POOL_SENTENCES).within(TEACHER_TOKENS).texts()))


def counts(model, gold):
    """For each review and side: correct, predicted and gold points."""
    tagged = model.tag([record["text"] for record in gold])
    found = (
        point_counts(one["opinions"], other["opinions"]) for one, other in zip(gold, tagged, strict=True)
    )
    return np.array([[each[side] for side in SIDES.values()] for each in found])


def mean_f1(runs, reviews=slice(None)):
    """The mean of complaint and praise F1, over runs."""
    correct, predicted, wanted = np.moveaxis(runs[:, reviews].sum(1), -1, 0)
    return float(np.mean(200 * correct / (predicted + wanted)))


def show_gain(title, before, after):
    rng, size = np.random.default_rng(0), before.shape[1]
    draws = (rng.integers(size, size=size) for _ in range(2000))
    low, high = np.quantile([mean_f1(after, each) - mean_f1(before, each) for each in draws], [0.025, 0.975])
    first, second = mean_f1(before), mean_f1(after)
    print(
        f"{title}: {first:.1f} to {second:.1f}, {second - first:+.1f} ({low:+.1f} to {high:+.1f})", flush=True
    )


def scored_exports(data):
    """Each export's name, its labelled reviews, and its other sentences."""
    labelled = [orjson.loads(line) for line in (data / "real/dev.jsonl").read_bytes().splitlines()]
    for source, file in EXPORTS.items():
        gold = [record for record in labelled if record["fields"]["source"] == source]
        yield source, gold, unscored(list(Account().rated_texts(read_reviews(data / file))), gold)


def opine(options):
    for source, gold, rated in scored_exports(options.data):
        seed = make_seed([each.text for each in rated], "app")
        plans = (replace(Plan.choose(random_seed=number), labelled=False) for number in range(options.runs))
        seeded = [counts(run_directly(take_in(plan, rated, seed, None)), gold) for plan in plans]
        show_gain(f"{source}, OPINE's seed", np.array([counts(opinionmill.load(), gold)]), np.array(seeded))


def exports(options):
    results = []
    for source, gold, rated in scored_exports(options.data):
        starter = np.array([counts(opinionmill.load(), gold)])
        with_ratings, without = (
            np.array([counts(bootstrapped(reviews, number), gold) for number in range(options.runs)])
            for reviews in (rated, [RatedText(each.text) for each in rated])
        )
        show_gain(source, starter, with_ratings)
        results.append((starter, with_ratings, without))
    starter, with_ratings, without = (np.concatenate(parts, axis=1) for parts in zip(*results, strict=True))
    show_gain("pooled", starter, with_ratings)
    show_gain("the ratings' share", without, with_ratings)


def against_train(title, options, reviews, seed, dev, test, measure):
    runs = [
        [
            100 * opinionmill.evaluate(test, model)[measure].f1
            for model in (
                opinionmill.train(seed, dev=dev, random_seed=number),
                bootstrapped(reviews, number, seed, dev),
            )
        ]
        for number in range(options.runs)
    ]
    before, after = map(mean, zip(*runs, strict=True))
    each = ", ".join(f"{second - first:+.1f}" for first, second in runs)
    print(f"{title}: {measure} {before:.1f} alone, {after:.1f} bootstrapped ({each})", flush=True)


def aste(options, seed, dev):
    for corpus in options.corpora:
        folder, reviews = options.data / "aste" / corpus, options.data / "raw" / POOLS[corpus]
        files = folder / seed, dev and folder / dev, folder / f"{options.split}.txt"
        against_train(f"{corpus}, {seed}", options, raw_reviews(reviews), *files, "triplets")


def cameras(options):
    files = sorted((options.data / "cameras").iterdir())
    for test in files[: options.cameras]:
        gold, seed = read_labelled(test), [file for file in files if file != test]
        reviews = unscored(raw_reviews(options.data / "raw/cameras.txt"), gold)
        against_train(test.stem, options, reviews, seed, None, gold, "entities")


def run_settings(description, settings, add_options=lambda parser: None):
    """Run those of `settings` that the command line names, or all."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", nargs="*", default=list(settings))
    parser.add_argument("--runs", type=int, default=3, help="random seeds to average over")
    add_options(parser)
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for name in options.settings:
        settings[name](options)


def add_options(parser):
    parser.add_argument("--corpora", nargs="+", default=list(POOLS))
    parser.add_argument("--split", default="test")
    parser.add_argument("--cameras", type=int, default=4, help="to test on")


SETTINGS = {
    "exports": exports,
    "opine": opine,
    "200": lambda options: aste(options, "train200.txt", None),
    "all": lambda options: aste(options, "train.txt", "dev.txt"),
    "cameras": cameras,
}

if __name__ == "__main__":
    run_settings(__doc__, SETTINGS, add_options)
