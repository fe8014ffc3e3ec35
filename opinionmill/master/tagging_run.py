"""The plan and the steps of a run that tags a file: start → tag → done."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa

from opinionmill.cluster.app import SHARED_QUEUE
from opinionmill.storage import contents, jobs, runs
from opinionmill.storage.rows import checked

MOST_SHARDS = 500  # the master and `status` read every job several times a second


@dataclass(frozen=True, slots=True)
class TaggingPlan:
    """The counts are set once all of the input is stored."""

    learner: str
    model_name: str | None  # the reviewed model's, as in `Model.tag`
    rows: int = 0
    batches: int = 0

    @property
    def shards(self) -> int:
        return min(self.batches, MOST_SHARDS)

    def shard_bounds(self) -> list[int]:
        """Each shard's first batch, and the end. Shards shrink to one batch, so processes end together."""
        spare, shards = self.batches - self.shards, self.shards
        return [
            self.batches - left - spare * left * (left - 1) // max(shards * (shards - 1), 1)
            for left in range(shards, -1, -1)
        ]


def tagging_plan(run: runs.Run) -> TaggingPlan:
    return checked(TaggingPlan, run.plan)


def advance_tagging(connection: sa.Connection, run: runs.Run) -> None:
    """Take a tagging run whose jobs are all done to its next step."""
    if run.phase == "start":
        if runs.enter(connection, run, "tag", 0, {}):
            jobs.add(connection, run.id, run.step + 1, _orders(run))
        return
    account: Counter[str] = Counter()
    for counts in jobs.results(connection, run.id, run.step):
        account.update(counts)
    if runs.enter(connection, run, "done", 0, {"account": dict(account)}):
        contents.drop_models(connection, run.id)
        runs.stop(connection, run.id, runs.DONE)


def _orders(run: runs.Run) -> list[jobs.Order]:
    """A job for each shard, which is a range of batches."""
    plan = tagging_plan(run)
    spec = {"learners": [plan.learner], "model_name": plan.model_name}
    return [
        jobs.Order(
            "tag_file",
            f"run {run.id} · tag shard {shard} of {plan.shards}",
            SHARED_QUEUE,
            spec | {"batches": [first, stop]},
        )
        for shard, (first, stop) in enumerate(pairwise(plan.shard_bounds()), 1)
    ]
