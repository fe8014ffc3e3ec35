from statistics import median
from types import SimpleNamespace

import opinionmill
from benchmarks.rig import SAMPLE
from opinionmill.text.tagged import Tagged, blank_triplets


def test_a_low_rating_with_no_complaint_found_comes_first():
    texts = [f"The parcel came on day {number} of the month in a van." for number in range(40)]
    rows = [{"text": text, "stars": 1 if number % 10 == 7 else 5} for number, text in enumerate(texts)]
    deaf = opinionmill.Model(
        "deaf", SimpleNamespace(predict=lambda tokens: Tagged(tokens, blank_triplets(0))), {}
    )
    assert {each["text"] for each in opinionmill.suggest(rows, deaf, count=4)} == set(texts[7::10])


def test_the_choice_is_longer_and_less_sure_than_the_reviews():
    model = opinionmill.load()
    chosen = opinionmill.suggest(SAMPLE / "export.csv", model, count=50)
    every = opinionmill.suggest(SAMPLE / "export.csv", model, count=10_000)

    def words(passages):
        return median(len(each["text"].split()) for each in passages)

    def confidence(passages):
        return median(one["confidence"] for each in passages for one in each["opinions"])

    assert words(chosen) >= 10 > words(every)
    assert confidence(chosen) < confidence(every)
