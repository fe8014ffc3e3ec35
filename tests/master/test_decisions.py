"""The master's decisions, with no broker."""

from collections import Counter
from dataclasses import asdict, replace
from uuid import uuid4

import pytest

from opinionmill.master import recipe
from opinionmill.master.plan import Plan
from opinionmill.master.recipe import Candidate
from opinionmill.master.steps import next_step
from opinionmill.storage.runs import Round, Run


def planned(dev_size=0, sizes=(), **choices):
    defaults = {"seed_size": 11, "pool_size": 1000, "shards": 2, "dev_size": dev_size}
    return replace(Plan.choose(**choices), **defaults | dict(sizes))


def play(plan, new, dev_f1s=(), gain=0.1):
    """The steps of a run whose rounds turn out so, and its outcome."""
    run = Run(1, uuid4(), "", asdict(plan), "running", 0, "start", 0, {}, None, 0, None)
    steps, history, results = [], [], []
    compared = {"comparison": {"first": 0.5, "second": 0.5 + gain}, "changes": ["some"]}
    while run.phase != "done":
        steps.append(step := next_step(run, history, results))
        dev_f1 = dev_f1s[step.round - 1] if dev_f1s else None
        if step.round > run.round:
            history.append(Round(step.round, dev_f1, 0, 0, 0, new[step.round - 1], 0, 0, 0, 0))
        run = replace(run, phase=step.phase, round=step.round, outcome=run.outcome | step.outcome)
        results = [{"f1": dev_f1, **compared}] * len(step.orders)
    return steps, run.outcome


def test_the_paper_splits_the_seed_and_goes_on_until_nothing_is_new_whatever_dev_says():
    steps, outcome = play(planned(50, paper=True, workers=3), [9, 4, 1, 0], [0.5, 0.4, 0.3, 0.2], -0.1)
    shares = [order.spec["seed_share"] for order in steps[0].orders]
    assert sorted(place for share in shares for place in share) == list(range(11))
    assert sorted(map(len, shares)) == [3, 4, 4]
    assert [order.queue for order in steps[0].orders] == ["worker-1", "worker-2", "worker-3"]
    assert (steps[-1].round, outcome["stop"], outcome["model"]) == (
        4,
        recipe.NOTHING_NEW,
        recipe.BOOTSTRAPPED,
    )


def test_a_level_dev_score_stops_the_run_before_the_pool_is_tagged_again():
    steps, outcome = play(planned(50, learner="compact"), [9, 9], [0.5, 0.5])
    assert [step.phase for step in steps] == [
        "train",
        "tag",
        "intersect",
        "train",
        "final",
        "compare",
        "done",
    ]
    assert outcome["stop"] == recipe.DEV_LEVEL


@pytest.mark.parametrize("dev_size", [0, 50])
def test_the_teacher_reads_the_pool_once(dev_size):
    steps, outcome = play(planned(dev_size), [9] * 20, [0.1, 0.9])
    assert ([step.phase for step in steps].count("tag"), outcome["stop"]) == (1, recipe.SCHEDULE)


def test_the_teacher_votes_even_after_a_quorum_of_others():
    assert recipe.votes_that_close(planned(learner=["compact", "compact", "teacher"])) == 3


def test_the_limit_on_rounds_is_reported():
    assert play(planned(paper=True), [1] * 300)[1]["stop"] == recipe.ROUND_LIMIT


@pytest.mark.parametrize(
    ("sizes", "baseline"),
    [
        ({"dev_size": 50}, recipe.SEED_ALONE),
        ({"fold_seed_sizes": [7, 7, 8]}, recipe.SEED_ALONE),
        ({"seed_size": 0, "held_out_sentences": 200}, recipe.STARTER),
    ],
)
@pytest.mark.parametrize("gain", [-0.001, 0, 0.001])
def test_the_better_model_ships_whatever_it_was_measured_on(sizes, baseline, gain):
    _, outcome = play(planned(sizes=sizes), [9], [0.5], gain)
    assert outcome["ships"] == outcome["model"] == (recipe.BOOTSTRAPPED if gain > 0 else baseline)
    assert bool(outcome["changes"]) == (gain > 0)


def test_each_fold_has_its_own_workers_and_final_models():
    train, tag, _, final, *_ = play(planned(sizes={"fold_seed_sizes": [7, 7, 8]}), [9])[0]
    fold_of = {order.spec["model"]: order.spec["fold"] for order in train.orders}
    assert [[fold_of[name] for name in names] for names in tag.orders[0].spec["models"]] == [
        [fold, fold] for fold in range(4)
    ]
    scored = Counter((order.spec["fold"], order.spec["test"]) for order in final.orders)
    assert scored == {(0, None): 2, (1, "fold-1-test"): 2, (2, "fold-2-test"): 2, (3, "fold-3-test"): 2}


@pytest.mark.parametrize(
    ("choices", "needed"),
    [({}, False), ({"paper": True}, True), ({"final": "lhmm"}, True), ({"learner": "compact"}, True)],
)
def test_only_the_teacher_and_the_starter_can_begin_with_no_seed(choices, needed):
    assert recipe.needs_seed(Plan.choose(**choices)) == needed


def test_learners_are_dealt_to_workers_in_turn_and_agree_by_majority():
    plan = planned(workers=5, learner=["encoder", "lhmm"])
    assert plan.learners == ["encoder", "lhmm", "encoder", "lhmm", "encoder"]
    assert (recipe.quorum(plan), recipe.quorum(planned(paper=True, workers=3))) == (3, 3)
    assert not set(recipe.seed_share(plan, 2)) & set(recipe.seed_share(plan, 4))
    assert len({recipe.worker_random_seed(plan, worker) for worker in range(1, 6)}) == 5


def test_discoveries_are_dealt_evenly():
    assert sorted(Counter(recipe.deal(planned(paper=True, workers=3), 1, 100)).values()) == [33, 33, 34]


def test_sentences_with_no_opinion_cannot_swamp_a_learner_of_hard_labels():
    candidates = [Candidate(0, number, number < 100, "") for number in range(5000)]
    admitted = recipe.admit(planned(final="lhmm"), candidates)
    assert 0 < sum(not each.holds_opinion for each in admitted) <= recipe.NO_OPINION_SHARE * len(admitted)
    assert recipe.admit(planned(final="lhmm"), candidates[100:]) == []
