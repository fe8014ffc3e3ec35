"""A run's jobs, one after another in this process, with no broker: what a cluster is held against."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from uuid import uuid4

from opinionmill.cluster.job_runner import Assignment
from opinionmill.master import tasks as master
from opinionmill.master.reconciler import advance
from opinionmill.model.model import Model
from opinionmill.runs.intake import store
from opinionmill.storage import contents, jobs, runs
from opinionmill.storage.database import Database, sqlite_url
from opinionmill.workers import tasks as workers

_NO_REDIS = SimpleNamespace(known_hashes=lambda run, number, shard, rebuild: set(rebuild()))


def finish_run(database, intake):
    """Store a run, do all its jobs, and return it."""
    tasks, run_id = master.TASKS | workers.TASKS, database.write(store, uuid4(), intake)
    while (run := database.read(runs.find, run_id)).state == runs.RUNNING:
        for job in database.read(jobs.of_run, run_id, run.step):
            outcome = tasks[job.kind](Assignment(job, run, database, _NO_REDIS, lambda done, total: None))
            database.write(jobs.finish, job.id, "direct", 0, outcome.result, outcome.save)
        database.write(advance, run)
    return run


def run_directly(intake):
    """The model that the run ships, with the run's outcome in its provenance."""
    with (
        TemporaryDirectory() as folder,
        closing(Database(sqlite_url(Path(folder, "runs")))) as database,
    ):
        run = finish_run(database, intake)
        model = Model.from_bytes(database.read(contents.get_model, run.id, run.outcome["model"]))
    model.provenance["bootstrap"] = run.outcome
    return model
