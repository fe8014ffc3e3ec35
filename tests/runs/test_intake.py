import random
from dataclasses import replace

import pytest

from benchmarks.rig import SAMPLE
from opinionmill.errors import InputError
from opinionmill.master.plan import Plan
from opinionmill.model.training import passages
from opinionmill.runs import pool
from opinionmill.runs.intake import take_in
from opinionmill.runs.pool import gather

SEED = passages(SAMPLE / "seed.jsonl")
MANY = [f"Picture {number} is fine." for number in range(9000)]


def test_the_pool_holds_each_sentence_once_however_it_is_typed_and_none_of_dev():
    reviews = ["Nice lens. I didn’t like it!", "NICE LENS", "Lens nice.", "...", "", "Odd\0 one."]
    found = gather(reviews, ["Well . I did n't like it ."], None, 0)
    assert len(found.texts) == 3
    assert {"Nice lens.", "Lens nice."} < set(found.texts)


def test_a_sample_depends_on_the_random_seed_and_not_on_the_order_of_the_reviews():
    sample = gather(MANY, [], 500, 0)
    assert (len(sample.texts), sample.sentences) == (500, 9000)
    assert sample.texts == gather(random.Random(0).sample(MANY * 2, 18000), [], 500, 0).texts
    assert sample.texts == gather(MANY, [], None, 0).texts[:500]
    assert len(set(sample.texts) & set(gather(MANY, [], 500, 1).texts)) < 100
    assert [text for shard in sample.shards() for text in shard.texts] == sample.texts


def test_a_pool_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pool, "LARGEST_POOL", 1000)
    with pytest.raises(InputError, match="1,000 distinct sentences"):
        gather(MANY, [], None, 0)


def test_a_large_seed_lends_a_dev_set_that_shares_no_text_with_it():
    intake = take_in(Plan.choose(), ["A new sentence.", *(each["text"] for each in SEED)], SEED * 2, None)
    assert (len(intake.seed) + len(intake.dev), intake.plan.held_out) == (520, True)
    assert 90 < len(intake.dev) < 110
    assert not {each["text"] for each in intake.seed} & {each["text"] for each in intake.dev}
    assert intake.pool.texts == ["A new sentence."]


@pytest.mark.parametrize(
    ("plan", "copies"),
    [
        (Plan.choose(), 1),
        (Plan.choose(paper=True), 2),
        (replace(Plan.choose(), labelled=False), 2),
    ],
)
def test_a_small_seed_the_paper_and_machine_labels_hold_nothing_out(plan, copies):
    assert take_in(plan, MANY[:5], SEED * copies, None).dev == []


def test_a_machine_made_seed_gives_up_the_sentences_of_dev():
    intake = take_in(replace(Plan.choose(), labelled=False), MANY[:5], SEED, SEED[:10])
    assert (len(intake.seed), len(intake.dev)) == (len(SEED) - 10, 10)


def test_inputs_that_cannot_make_a_run_are_refused():
    with pytest.raises(InputError, match="too small to split"):
        take_in(Plan.choose(paper=True), MANY[:5], SEED[:1], None)
    with pytest.raises(InputError, match="no English sentence"):
        take_in(Plan.choose(), [SEED[0]["text"]], SEED, None)
