import random
import tracemalloc
from dataclasses import replace

import pytest

from benchmarks.rig import SAMPLE
from opinionmill.errors import InputError
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.master.plan import ON_DEV, ON_FOLDS, ON_HELD_OUT, Plan
from opinionmill.model.training import passages
from opinionmill.runs import pool
from opinionmill.runs.intake import take_in
from opinionmill.runs.pool import gather
from opinionmill.runs.spool import SpooledReviews
from tests import french

SEED = passages(SAMPLE / "seed.jsonl")


def unrated(*texts):
    return [RatedText(text) for text in texts]


MANY = unrated(*(f"Picture {number} is fine." for number in range(9000)))


def test_the_pool_holds_each_sentence_once_however_it_is_typed_and_none_of_dev():
    reviews = unrated("Nice lens. I didn’t like it!", "NICE LENS", "Lens nice.", "...", "", "Odd\0 one.")
    found = gather(reviews, ["Well . I did n't like it ."], 0)
    assert len(found.texts()) == 3
    assert {"Nice lens.", "Lens nice."} < set(found.texts())


def test_a_sample_depends_on_the_random_seed_and_not_on_the_order_of_the_reviews():
    sample = gather(MANY, [], 0, 500)
    assert (len(sample.texts()), sample.sentences) == (500, 9000)
    assert sample.texts() == gather(random.Random(0).sample(MANY * 2, 18000), [], 0, 500).texts()
    assert sample.texts() == gather(MANY, [], 0).texts()[:500]
    assert sample.texts()[:100] == sample.within(504).texts()
    assert len(set(sample.texts()) & set(gather(MANY, [], 1, 500).texts())) < 100
    assert [text for shard in sample.shards() for text in shard.texts] == sample.texts()


def test_each_sentence_keeps_the_leaning_of_its_review():
    reviews = [RatedText(f"Box {number}. Lid {number}.", number % 3 - 1) for number in range(5000)]
    for shard in gather(reviews, [], 0, 700).shards():
        assert shard.leanings == [int(text[4:-1]) % 3 - 1 for text in shard.texts]


def test_sentences_past_the_exact_count_are_estimated(monkeypatch):
    monkeypatch.setattr(pool, "COUNTED_EXACTLY", 2500)
    assert gather(MANY * 2, [], 0, 500).sentences == pytest.approx(9000, rel=0.05)
    assert gather(MANY * 2, [], 0).sentences == 9000


def test_a_pool_holds_no_more_than_its_first_texts_in_memory(monkeypatch):
    monkeypatch.setattr("opinionmill.system.scratch._IN_MEMORY", 50_000)
    long = (RatedText(f"Picture {number} is {'véry ' * 60}fine.") for number in range(6000))
    gather(MANY[:1], [], 0)  # loads the compiled code
    tracemalloc.start()
    found = gather(long, [], 0)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < sum(map(len, found.texts())) / 4
    assert all(text.endswith("véry fine.") for text in found.texts())


def test_a_pool_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pool, "LARGEST_POOL", 1000)
    with pytest.raises(InputError, match="1,000 distinct sentences"):
        gather(MANY, [], 0)


def test_folds_score_each_text_of_the_seed_once_and_never_learn_a_copy_of_it():
    reviews = unrated("A new sentence.", *(each["text"] for each in SEED))
    intake = take_in(Plan.choose(), reviews, SEED * 2, None)
    assert sorted(each["text"] for fold in intake.folds for each in fold.test) == sorted(
        each["text"] for each in intake.seed
    )
    for fold in intake.folds:
        assert len(fold.seed) + len(fold.test) == 520
        assert not {each["text"] for each in fold.seed} & {each["text"] for each in fold.test}
    assert intake.pool.texts() == ["A new sentence."]


@pytest.mark.parametrize(
    ("choices", "seed", "dev", "yardstick"),
    [
        ({}, SEED[:200], SEED[200:], ON_DEV),
        ({}, None, SEED, ON_DEV),
        ({}, SEED, None, ON_FOLDS),
        ({}, SEED[:20], None, ON_HELD_OUT),
        ({}, None, None, ON_HELD_OUT),
        ({"paper": True}, SEED, None, None),
    ],
)
def test_every_default_run_has_something_to_be_measured_on(choices, seed, dev, yardstick):
    assert take_in(Plan.choose(**choices), ENGLISH, seed, dev).plan.yardstick == yardstick


def test_a_machine_made_seed_gives_up_the_sentences_of_dev():
    intake = take_in(replace(Plan.choose(), labelled=False), MANY[:5], SEED, SEED[:10])
    assert (len(intake.seed), len(intake.dev)) == (len(SEED) - 10, 10)


def test_inputs_that_cannot_make_a_run_are_refused():
    with pytest.raises(InputError, match="too small to split"):
        take_in(Plan.choose(paper=True), MANY[:5], SEED[:1], None)
    with pytest.raises(InputError, match="no sentence in"):
        take_in(Plan.choose(), unrated(SEED[0]["text"]), SEED, None)
    with pytest.raises(InputError, match="Too few reviews"):
        take_in(Plan.choose(), MANY[:50], None, None)


ENGLISH = unrated(*(f"The room {number} was very quiet." for number in range(200)))
FRENCH = [RatedText(text, language="fr") for text in french.reviews(600)]


@pytest.mark.parametrize(
    ("choices", "reviews", "seed", "languages", "voters"),
    [
        ({}, FRENCH, None, ["fr"], ["teacher"]),
        ({}, FRENCH + ENGLISH, None, ["fr", "en"], ["teacher"]),
        ({}, FRENCH[:400] + ENGLISH, None, ["en"], ["teacher", "compact"]),
        ({}, FRENCH, SEED, ["fr", "en"], ["teacher"]),
        ({}, FRENCH[:90], french.labelled(20), ["fr"], ["teacher", "compact"]),
        ({"learner": "lhmm"}, FRENCH + ENGLISH, SEED, ["en"], ["lhmm", "lhmm"]),
    ],
)
def test_a_run_takes_the_languages_that_its_voters_can_teach(choices, reviews, seed, languages, voters):
    intake = take_in(Plan.choose(**choices), reviews, seed, None)
    assert (intake.plan.languages, intake.plan.learners) == (languages, voters)
    assert {*intake.pool.rows["language"].astype(str)} <= {*languages}


def test_too_little_of_another_language_is_refused():
    with pytest.raises(InputError, match="500 in another"):
        take_in(Plan.choose(), FRENCH[:400], None, None)


def test_spooled_reviews_can_be_read_twice():
    reviews = [RatedText("a b\nc", -1, "fr"), RatedText(""), *MANY]
    spooled = SpooledReviews(iter(reviews))
    assert list(spooled) == list(spooled) == reviews
