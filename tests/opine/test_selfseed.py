import pytest

from opinionmill.errors import InputError
from opinionmill.formats.labels.any_labels import labelled_records
from opinionmill.runs.selfseed import make_seed, reconcile

TEXT = "The naan was soft"


def opinion(aspect, polarity="positive", confidence=0.9):
    named = {"text": "naan", "start": 4, "end": 8} if aspect else None
    words = {"text": "soft", "start": 13, "end": 17}
    return {"aspect": named, "opinion": words, "polarity": polarity, "confidence": confidence}


def test_a_seed_is_valid_has_empty_sentences_and_ignores_the_order_of_reviews(camera_reviews):
    seed = make_seed(camera_reviews[:150], None)
    assert len(labelled_records(seed)) == len(seed) > 60
    assert 0 < sum(not record["opinions"] for record in seed) < len(seed) / 5
    assert make_seed(camera_reviews[:150][::-1], None) == seed


def test_too_few_reviews_make_no_seed():
    with pytest.raises(InputError, match="Too few reviews"):
        make_seed([TEXT], "restaurant")


def test_opine_names_an_aspect_that_the_starter_left_unnamed():
    (kept,) = reconcile([opinion(True, confidence=0.55)], [opinion(False)])
    assert kept["aspect"]["text"] == "naan"


def test_a_sentence_is_left_out_where_polarities_clash_or_a_lone_opinion_is_unsure():
    assert reconcile([opinion(True, "negative")], [opinion(True)]) is None
    assert reconcile([opinion(True, confidence=0.6)], []) is None
    assert reconcile([], []) == []
