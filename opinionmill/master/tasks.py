"""The master's own jobs: intersect a round's ballots, and compare the two final models."""

import time
from collections import Counter
from dataclasses import asdict

import orjson
import sqlalchemy as sa

from opinionmill.cluster.job_runner import Assignment, Outcome
from opinionmill.master import recipe
from opinionmill.master.agreement import Tally, vocabulary
from opinionmill.master.plan import Plan
from opinionmill.model import score
from opinionmill.storage import contents, jobs, runs
from opinionmill.text.record import Passage


def intersect(assignment: Assignment) -> Outcome:
    run, read = assignment.run, assignment.database.read
    plan = Plan.stored(run.plan)
    tally = Tally(recipe.quorum(plan), strict=plan.paper)
    for shard in range(plan.shards):
        assignment.progress(shard, plan.shards)
        ballots = read(contents.get_ballots, run.id, run.round, shard)
        tally.add(shard, read(contents.get_shard, run.id, shard), ballots, assignment.known_hashes(shard))
    admitted = recipe.admit(plan, tally.candidates)
    found = [
        contents.Discovery(each.shard, each.hash, run.round, worker, each.record)
        for each, worker in zip(admitted, recipe.deal(plan, run.round, len(admitted)), strict=True)
    ]
    learned, new_aspects, new_opinions = _learned_words(assignment, plan, found)
    disputed: list[Passage] = [{"text": text, "opinions": []} for text in tally.disputed]

    def save(connection: sa.Connection) -> None:
        contents.add_discoveries(connection, run.id, found)
        contents.put_vocabulary(connection, run.id, learned)
        contents.put_passages(connection, run.id, "disputed", disputed)
        contents.drop_ballots(connection, run.id)
        figures = {"new": len(found), "new_aspects": new_aspects, "new_opinions": new_opinions}
        runs.update_round(connection, run.id, run.round, agreed=tally.agreed, ended=time.time(), **figures)

    return Outcome(f"{tally.agreed:,} agreed, {len(found):,} new", save=save)


def compare(assignment: Assignment) -> Outcome:
    run, read = assignment.run, assignment.database.read
    bootstrapped, alone = (result["dev_tagged"] for result in read(jobs.results, run.id, run.step - 1))
    dev = read(contents.get_passages, run.id, "dev")
    comparison = score.compare(dev, alone, bootstrapped, Plan.stored(run.plan).random_seed)
    return Outcome(
        f"dev F1 from {100 * comparison.first:.1f} to {100 * comparison.second:.1f}", asdict(comparison)
    )


def _learned_words(
    assignment: Assignment, plan: Plan, found: list[contents.Discovery]
) -> tuple[dict[str, dict[str, int]], int, int]:
    """The run's counts of phrases that the seed lacks, and how many aspects and opinions `found` adds."""
    run_id, read = assignment.run.id, assignment.database.read
    names = ("seed", "dev") if plan.held_out else ("seed",)
    taught = vocabulary(passage for name in names for passage in read(contents.get_passages, run_id, name))
    before = read(contents.get_vocabulary, run_id)
    after = {}
    for role, counts in vocabulary(orjson.loads(each.record) for each in found).items():
        untaught = Counter({phrase: count for phrase, count in counts.items() if phrase not in taught[role]})
        after[role] = dict(Counter(before.get(role)) + untaught)
    aspects, opinions = (len(after[role]) - len(before.get(role, ())) for role in ("aspect", "opinion"))
    return after, aspects, opinions


TASKS = {"intersect": intersect, "compare": compare}
