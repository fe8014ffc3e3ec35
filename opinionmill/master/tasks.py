"""The master's own jobs: intersect a round's ballots, and compare the final models."""

import time
from dataclasses import asdict

import orjson
import sqlalchemy as sa

from opinionmill.cluster.job_runner import Assignment, Outcome
from opinionmill.master import recipe, vocabulary
from opinionmill.master.agreement import Tally
from opinionmill.master.changes import clearest_changes
from opinionmill.master.plan import Plan
from opinionmill.model import score
from opinionmill.storage import contents, jobs, runs
from opinionmill.text.record import Passage
from opinionmill.workers.ballots import stored_ballots


def intersect(assignment: Assignment) -> Outcome:
    run, read = assignment.run, assignment.database.read
    plan = Plan.stored(run.plan)
    whole, *folds = tallies = [Tally(plan) for _ in range(1 + plan.folds)]
    for number in range(plan.shards):
        assignment.progress(number, plan.shards)
        shard, known = read(contents.get_shard, run.id, number), assignment.known_hashes(number)
        for tally, rows in zip(tallies, read(contents.get_ballots, run.id, run.round, number), strict=True):
            tally.add(number, shard, stored_ballots(rows), known)
    admitted = recipe.admit(plan, whole.candidates)
    found = [
        contents.Discovery(each.shard, each.hash, run.round, worker, each.record)
        for each, worker in zip(admitted, recipe.deal(plan, run.round, len(admitted)), strict=True)
    ]
    known_phrases, seed = read(contents.get_vocabulary, run.id), read(contents.get_passages, run.id, "seed")
    phrases = vocabulary.extended(known_phrases, (orjson.loads(each.record) for each in found), seed)
    figures = {
        "agreed": whole.agreed,
        "settled": whole.settled,
        "disputed": whole.disputed,
        "new": len(found),
    }
    figures |= {f"new_{role}s": len(phrases[role]) - len(known_phrases.get(role, ())) for role in phrases}

    def save(connection: sa.Connection) -> None:
        contents.add_discoveries(connection, run.id, found)
        contents.put_vocabulary(connection, run.id, phrases)
        contents.put_passages(connection, run.id, "disputed", whole.disagreements)
        contents.put_passages(connection, run.id, "reference", whole.reference)
        for fold, tally in enumerate(folds, 1):
            records = [orjson.loads(each.record) for each in recipe.admit(plan, tally.candidates)]
            contents.put_passages(connection, run.id, contents.of_fold(fold, "discoveries"), records)
        contents.drop_ballots(connection, run.id)
        runs.update_round(connection, run.id, run.round, ended=time.time(), **figures)

    return Outcome(f"{whole.agreed:,} agreed, {whole.settled:,} settled, {len(found):,} new", save=save)


def compare(assignment: Assignment) -> Outcome:
    run, read = assignment.run, assignment.database.read
    finals = {result["model"]: result for result in read(jobs.results, run.id, run.step - 1)}
    gold: list[Passage] = []
    before: list[Passage] = []
    after: list[Passage] = []
    for test, baseline, bootstrapped in assignment.job.spec["tests"]:
        gold += read(contents.get_passages, run.id, test)
        before += finals[baseline]["tagged"]
        after += finals[bootstrapped]["tagged"]
    comparison = score.compare(gold, before, after, Plan.stored(run.plan).random_seed)
    old, new = (finals[name]["examples"] for name in assignment.job.spec["models"])
    reference = read(contents.get_passages, run.id, "reference")
    shown = len(reference) or len(new)  # with held-out sentences, only those
    changes = clearest_changes(old[:shown], new[:shown], reference)
    return Outcome(
        f"F1 from {100 * comparison.first:.1f} to {100 * comparison.second:.1f}",
        {"comparison": asdict(comparison), "changes": changes},
    )


TASKS = {"intersect": intersect, "compare": compare}
