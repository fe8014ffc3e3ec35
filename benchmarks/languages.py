"""Other languages: python -m benchmarks.languages DATA_FOLDER [teacher] [unlabelled] [czech]

teacher     the teacher on French, Polish and Czech, and its multilingual weights on English
unlabelled  a default run on French and on Polish reviews, with no labels
czech       `train` beside a run, from Czech seeds

Set OPINIONMILL_ENCODINGS to a file, so that the teacher encodes each sentence once for all of them.
"""

import random
from functools import partial
from statistics import mean

import opinionmill
from benchmarks.gains import against_train, bootstrapped, run_settings, unscored
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.model.model import Model
from opinionmill.model.points import SIDES
from opinionmill.text.language import SUPPORTED

GOLD = {"French": "french_dev.jsonl", "Polish": "polish_hotels.jsonl", "Czech": "czech_test.jsonl"}
POOLS = {"French": "rated/french_apps.csv", "Polish": "languages/polish_hotels_raw.txt"}
SMALL_SEED = 200


def gold_of(options, language):
    return read_labelled(options.data / "languages" / GOLD[language])


def pool_of(source, gold):
    return unscored(list(Account(languages=SUPPORTED).rated_texts(read_reviews(source))), gold)


def show_points(title, gold, models):
    scores = [opinionmill.evaluate(gold, model) for model in models]
    sides = {side: mean(100 * each[side].f1 for each in scores) for side in SIDES.values()}
    listed = ", ".join(f"{side} {f1:.1f}" for side, f1 in sides.items())
    print(f"{title}: {listed}, mean {mean(sides.values()):.1f}", flush=True)


def teacher(options):
    model = opinionmill.load("teacher")
    for language in GOLD:
        show_points(f"{language}, teacher", gold_of(options, language), [model])
    english = read_labelled(options.data / "real" / "dev.jsonl")
    show_points("English, multilingual weights", english, [Model("teacher", model.foreign_learner, {})])


def unlabelled(options):
    for language, file in POOLS.items():
        gold = gold_of(options, language)
        run = partial(bootstrapped, pool_of(options.data / file, gold))
        show_points(f"{language}, bootstrapped", gold, map(run, range(options.runs)))


def czech(options):
    """There are no raw Czech reviews. A small seed has the rest of its split, and the whole one Polish."""
    seed, gold = read_labelled(options.data / "languages/czech_train.jsonl"), gold_of(options, "Czech")
    alone = opinionmill.evaluate(gold, opinionmill.train(seed, learner="teacher"))
    print(f"whole seed, the teacher alone: triplets {100 * alone['triplets'].f1:.1f}", flush=True)
    polish = pool_of(options.data / POOLS["Polish"], gold)
    against_train("whole seed, Polish pool", options, polish, seed, None, gold, "triplets")
    random.Random(0).shuffle(seed)
    rest = pool_of([each["text"] for each in seed[SMALL_SEED:]], gold)
    against_train(f"{SMALL_SEED} sentences", options, rest, seed[:SMALL_SEED], None, gold, "triplets")


if __name__ == "__main__":
    run_settings(__doc__, {"teacher": teacher, "unlabelled": unlabelled, "czech": czech})
