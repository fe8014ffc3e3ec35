import random
from collections import Counter

import pytest

from benchmarks.rig import SAMPLE
from opinionmill.master.agreement import Tally
from opinionmill.master.plan import Plan
from opinionmill.model.training import fit, passages
from opinionmill.storage.contents import Shard
from opinionmill.workers.ballots import cast, vote


@pytest.fixture(scope="module")
def models():
    seed = passages(SAMPLE / "seed.jsonl")
    return [fit(random.Random(number).sample(seed, 120), learner="lhmm:pos") for number in range(5)]


def opinion(start, polarity="positive", confidence=0.9):
    words = {"text": "good", "start": start, "end": start + 4}
    return {"aspect": None, "opinion": words, "polarity": polarity, "confidence": confidence}


def test_a_hash_follows_text_and_tags_but_not_order_or_confidence():
    digest = vote("good good", [opinion(0), opinion(5)])[0]
    assert digest == vote("good good", [opinion(5, confidence=0.1), opinion(0)])[0]
    assert digest != vote("good good", [opinion(0), opinion(5, "negative")])[0]
    assert digest != vote("good good!", [opinion(0), opinion(5)])[0]


@pytest.mark.parametrize(
    ("workers", "quorum", "strict"), [(2, 2, True), (3, 3, True), (2, 2, False), (3, 2, False), (5, 3, False)]
)
def test_skipping_closed_sentences_agrees_on_what_a_full_count_does(models, workers, quorum, strict):
    texts = [passage["text"] for passage in passages(SAMPLE / "dev.jsonl")]
    expected = set()
    for place, records in enumerate(zip(*(model.tag(texts) for model in models[:workers]), strict=True)):
        votes = Counter(vote("", each["opinions"])[0] for each in records if each["opinions"] or not strict)
        expected |= {place} if max(votes.values(), default=0) >= quorum else set()
    tally = Tally(Plan.choose(workers=workers, paper=strict, learner="lhmm"))
    ballots = cast(models[:workers], dict(enumerate(texts)), quorum, strict)
    tally.add(0, Shard(texts, list(range(len(texts))), [0] * len(texts)), ballots, known={min(expected)})
    stored = {each.hash for each in tally.candidates}
    assert stored >= expected - {min(expected)}
    assert min(expected) not in stored
    assert tally.agreed == len(expected) < len(texts)
    assert tally.settled == len(stored - expected)
    assert bool(tally.settled) != strict
