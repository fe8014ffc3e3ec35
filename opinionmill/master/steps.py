"""What comes next once all the jobs of a step are done. Nothing here touches a database or a broker.

start → rounds of (train → tag → intersect) → final → compare → done

With no seed there is nothing to train in the round. Each fold of the seed has workers and final models of its
own, which never see its texts. Fold 0 is the run itself, with the whole seed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from opinionmill.cluster.app import MASTER_QUEUE, SHARED_QUEUE, worker_queue
from opinionmill.errors import StoreError
from opinionmill.master import recipe
from opinionmill.master.plan import Plan
from opinionmill.model.learner import family
from opinionmill.storage.contents import of_fold
from opinionmill.storage.jobs import Order
from opinionmill.storage.runs import Round, Run


@dataclass(frozen=True, slots=True)
class Step:
    """`outcome` is added to the run's. `dev_f1` is that of the workers that have just trained."""

    phase: str
    round: int
    orders: list[Order]
    outcome: dict[str, Any] = field(default_factory=dict)
    dev_f1: float | None = None


def next_step(run: Run, history: Sequence[Round], results: Sequence[Any]) -> Step:
    """`results` are those of the step that has ended, in the order of its jobs."""
    plan, number = Plan.stored(run.plan), run.round
    match run.phase:
        case "start":
            return _train(plan, 1) if plan.seed_size else _tag(plan, 1)
        case "train" if plan.dev_size:
            dev_f1 = fmean(result["f1"] for result in results)
            reason = recipe.reason_not_to_tag(plan, [*(each.dev_f1 or 0 for each in history[:-1]), dev_f1])
            return replace(_final(plan, number, reason) if reason else _tag(plan, number), dev_f1=dev_f1)
        case "train":
            return _tag(plan, number)
        case "tag":
            return Step(
                "intersect", number, [Order("intersect", f"round {number} · intersect", MASTER_QUEUE, {})]
            )
        case "intersect":
            reason = recipe.reason_not_to_go_on(plan, [each.new or 0 for each in history])
            return _final(plan, number, reason) if reason else _train(plan, number + 1)
        case "final" if plan.yardstick:
            return _compare(plan, number)
        case "final":
            return Step("done", number, [], {"ships": recipe.BOOTSTRAPPED, "model": recipe.BOOTSTRAPPED})
        case "compare":
            comparison = results[0]["comparison"]
            ships = recipe.model_to_ship(plan, comparison["second"] - comparison["first"])
            changes = results[0]["changes"] if ships == recipe.BOOTSTRAPPED else []
            outcome = {"comparison": comparison, "changes": changes, "ships": ships, "model": ships}
            return Step("done", number, [], outcome)
    raise StoreError(f"Run {run.id} is damaged: it has no phase {run.phase!r}.")


def _train(plan: Plan, number: int) -> Step:
    orders = []
    for fold in range(1 + plan.folds):
        for worker, learner in enumerate(plan.learners, 1):
            spec = _training(plan, learner, _voter(number, worker), fold, until_round=number - 1) | {
                "random_seed": recipe.worker_random_seed(plan, worker),
                "seed_share": recipe.seed_share(plan, worker, fold),
                "dealt_to": recipe.retrains_on(plan, worker),
                "test": "dev" if plan.dev_size else None,
            }
            name = f"round {number} · worker {worker} · train {family(learner)}{_for_fold(fold)}"
            orders.append(Order("train", name, worker_queue(worker), spec))
    return Step("train", number, orders)


def _tag(plan: Plan, number: int) -> Step:
    voters = [_voter(number, worker) for worker in range(1, len(plan.learners) + 1)]
    trained = [[of_fold(fold, voter) for voter in voters] for fold in range(1 + plan.folds)]
    spec = {
        "learners": plan.learners,
        "languages": plan.languages,
        "models": trained if plan.seed_size else None,  # None: the learners' shipped models
        "quorum": recipe.votes_that_close(plan),
        "strict": plan.paper,
        "probabilities": recipe.learns_probabilities(plan),
    }
    orders = [
        Order(
            "tag",
            f"round {number} · tag shard {shard + 1} of {plan.shards}",
            SHARED_QUEUE,
            spec | {"shard": shard},
        )
        for shard in range(plan.shards)
    ]
    return Step("tag", number, orders)


def _final(plan: Plan, number: int, reason: str) -> Step:
    """The longest jobs come first, so that the processes finish together."""
    models = [(recipe.BOOTSTRAPPED, number), *([(recipe.baseline(plan), 0)] if plan.yardstick else [])]
    orders = []
    for model, until_round in models:
        for fold in range(1 + plan.folds):
            spec = _training(plan, plan.final, model, fold, until_round)
            spec |= {"test": _tests(plan).get(fold), "examples": not fold, "keep": not fold}
            name = f"train {model} {family(plan.final)}{_for_fold(fold)}"
            orders.append(Order("train", name, SHARED_QUEUE, spec))
    return Step("final", number, orders, {"stop": reason})


def _compare(plan: Plan, number: int) -> Step:
    models = recipe.baseline(plan), recipe.BOOTSTRAPPED
    tests = [[test, *(of_fold(fold, model) for model in models)] for fold, test in _tests(plan).items()]
    order = Order("compare", "compare the final models", MASTER_QUEUE, {"tests": tests, "models": models})
    return Step("compare", number, [order])


def _tests(plan: Plan) -> dict[int, str]:
    """For each fold whose final models are scored, the name of the texts that score them."""
    if plan.folds:
        return {fold: of_fold(fold, "test") for fold in range(1, 1 + plan.folds)}
    return {0: "dev" if plan.dev_size else "reference"} if plan.yardstick else {}


def _training(plan: Plan, learner: str, model: str, fold: int, until_round: int) -> dict[str, Any]:
    return {
        "learners": [learner],
        "model": of_fold(fold, model),
        "languages": plan.seed_languages if model == recipe.baseline(plan) else plan.languages,
        "fold": fold,
        "random_seed": plan.random_seed,
        "seed_share": None,
        "until_round": until_round,
        "dealt_to": None,
        "calibrate": not plan.paper,  # on dev
        "examples": False,  # whether to tag some of the pool, for the closing summary
        "keep": True,
    }


def _voter(number: int, worker: int) -> str:
    return f"round-{number}-worker-{worker}"


def _for_fold(fold: int) -> str:
    return f" for fold {fold}" if fold else ""
