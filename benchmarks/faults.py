"""Runs with random faults, each of which must give the model of an undisturbed run.

python -m benchmarks.faults [--runs 50] [--recipe paper|no-seed|folds] [--database sqlite|postgres]

It uses the bundled samples. The full disk needs the right to mount, and is left out without it.
"""

import argparse
import random
import signal
import time
from collections import Counter
from itertools import islice

from benchmarks.direct import run_directly
from benchmarks.rig import SAMPLE, Rig, can_mount, pid_of, wait_until
from opinionmill.cluster.app import make_app, task_name
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.master.plan import Plan
from opinionmill.model.training import passages
from opinionmill.runs.api import prepare
from opinionmill.storage import jobs, runs


def sample_intake(reviews=1000, **choices):
    texts = map(RatedText, (SAMPLE / "reviews.txt").read_text().splitlines()[:reviews])
    return prepare(Plan.choose(**choices), texts, SAMPLE / "seed.jsonl", SAMPLE / "dev.jsonl")


def export_intake(texts, seed=None):
    """The default recipe on the first texts of the sample export, with their stars."""
    rated = Account().rated_texts(read_reviews(SAMPLE / "export.csv"))
    return prepare(Plan.choose(), islice(rated, texts), seed)


RECIPES = {
    "paper": lambda: sample_intake(300, paper=True),
    "no-seed": lambda: export_intake(300),
    "folds": lambda: export_intake(300, passages(SAMPLE / "dev.jsonl")),
}


def freeze_at_work(rig, run_id):
    """Stop a worker process in the middle of a job. Returns both, or None if the run ended first."""
    read = rig.client.database.read

    def held():
        return {pid_of(job.holder): job for job in read(jobs.of_run, run_id) if job.state == jobs.HELD}

    while rig.run(run_id).state == runs.RUNNING:
        holders = held()
        for worker in (each for each in rig.workers if each.pid in holders):
            worker.send_signal(signal.SIGSTOP)
            if job := held().get(worker.pid):
                return worker, job
            worker.send_signal(signal.SIGCONT)
        time.sleep(0.01)
    return None


def kill_worker(rig, run_id, seconds):
    worker, job = freeze_at_work(rig, run_id) or (rig.workers[0], None)
    rig.kill(worker)
    started = time.monotonic()
    if job:
        wait_until(lambda: job not in rig.client.database.read(jobs.of_run, run_id), pause=0.1)
        print(f"  {job.name} was free again after {time.monotonic() - started:.1f} s")
    rig.staff()


def kill_master(rig, run_id, seconds):
    rig.kill(rig.master)
    rig.staff()


def kill_everything(rig, run_id, seconds):
    rig.kill(rig.master, rig.broker, *rig.workers)
    with rig.database_away():
        rig.start_broker()
    rig.staff()


def empty_redis(rig, run_id, seconds):
    rig.kill(rig.broker)
    rig.start_broker()


def take_database_away(rig, run_id, seconds):
    with rig.database_away():
        time.sleep(seconds)


def fill_disk(rig, run_id, seconds):
    with rig.disk_full():
        time.sleep(min(seconds, 3))


def deliver_twice(rig, run_id, seconds):
    """Every job so far, the finished ones too."""
    with make_app(rig.cluster.broker_url) as app:
        for job in rig.client.database.read(jobs.of_run, run_id):
            app.send_task(task_name(job.kind), (job.id,), queue=job.queue, ignore_result=True)


def answer_late(rig, run_id, seconds):
    """A worker wakes with its job a round later. One frozen with SQLite's lock is woken sooner."""
    if frozen := freeze_at_work(rig, run_id):
        before, deadline = rig.run(run_id).round, time.monotonic() + 20
        wait_until(
            lambda: (run := rig.run(run_id)).round > before or run.ended or time.monotonic() > deadline,
            pause=0.1,
        )
        frozen[0].send_signal(signal.SIGCONT)


def cancel_and_resume(rig, run_id, seconds):
    wait_until(lambda: rig.client.database.write(runs.stop, run_id, runs.CANCELLED) or True)
    time.sleep(0.3)
    wait_until(lambda: rig.client.reopen(run_id))


FAULTS = [
    *(kill_worker, kill_master, kill_everything, empty_redis, take_database_away),
    *(deliver_twice, answer_late, cancel_and_resume, fill_disk),
]


def disturbed_run(rig, intake, schedule, seconds, delay=lambda: 0):
    """Run with each (step, fault) of the schedule. Returns the model and the faults that met it running."""
    run_id, met = wait_until(lambda: rig.client.submit(intake)).id, []
    for step, fault in schedule:
        wait_until(lambda step=step: (run := rig.run(run_id)).step >= step or run.ended)
        time.sleep(delay())
        if wait_until(lambda: rig.run(run_id)).state == runs.RUNNING:
            met.append(fault.__name__)
            fault(rig, run_id, seconds)
    run = rig.finish(run_id)
    if run.state != runs.DONE:
        raise RuntimeError(f"{run.error}\n{rig.log.read_text()[-3000:]}")
    model = rig.client.model(run_id)
    rig.client.database.write(runs.delete, run_id)
    return model, met


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--database", choices=["sqlite", "postgres"], action="append")
    parser.add_argument("--outage", type=float, default=30, help="how long the database is away")
    parser.add_argument("--lease", type=float, default=2, help="the product's default is 30")
    parser.add_argument("--fault", choices=[fault.__name__ for fault in FAULTS], action="append")
    parser.add_argument("--recipe", choices=RECIPES, default="paper")
    parser.add_argument("--random-seed", type=int, default=0)
    options = parser.parse_args()
    databases, chance, small_disk = (
        options.database or ["sqlite", "postgres"],
        random.Random(options.random_seed),
        can_mount(),
    )
    faults = [each for each in FAULTS if each.__name__ in (options.fault or [each.__name__])]
    faults = [each for each in faults if small_disk or each is not fill_disk]
    intake = RECIPES[options.recipe]()
    undisturbed = run_directly(intake).fingerprint()
    same, counts = 0, Counter()
    for place, database in enumerate(databases):
        with Rig(database, lease=options.lease, small_disk=small_disk) as rig:
            rig.staff()
            calm, _ = disturbed_run(rig, intake, [], 0)
            steps = 3 * len(calm.provenance["bootstrap"]["rounds"]) + 1 + bool(intake.seed)
            for number in range(place, options.runs, len(databases)):
                chosen = sorted(chance.sample(range(1, steps), chance.randint(1, 2)))
                schedule = [(step, chance.choice(faults)) for step in chosen]
                model, met = disturbed_run(
                    rig, intake, schedule, options.outage, lambda: chance.uniform(0, 0.05)
                )
                same += model.fingerprint() == undisturbed
                counts.update(met or ["none"])
                print(
                    f"run {number + 1} on {database}: {model.fingerprint()[:12]} after {', '.join(met)}",
                    flush=True,
                )
    print(f"Faults: {dict(counts)}")
    print(f"{same} of {options.runs} models are that of the undisturbed run, {undisturbed[:12]}.")
    raise SystemExit(same != options.runs)


if __name__ == "__main__":
    main()
