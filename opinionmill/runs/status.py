"""Where a run stands."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from opinionmill import __version__
from opinionmill.cluster.app import MASTER_QUEUE
from opinionmill.cluster.eligibility import blocking_reason
from opinionmill.errors import RunError
from opinionmill.master.plan import Plan
from opinionmill.model.score import Comparison
from opinionmill.storage import jobs, runs
from opinionmill.storage.live import Heartbeat
from opinionmill.storage.rows import checked

_LEADING = jobs.Order("", "", MASTER_QUEUE, {})  # every step needs a master


@dataclass(frozen=True, slots=True)
class Status:
    """`jobs` are those of the present step. `trouble` says what holds the run up, if anything does."""

    run: runs.Run
    rounds: list[runs.Round]
    jobs: list[jobs.Job]
    comparison: Comparison | None
    processes: Sequence[Heartbeat] = ()
    trouble: str | None = None

    @property
    def plan(self) -> Plan:
        """Only a bootstrapping run has one."""
        if self.run.kind != runs.BOOTSTRAP:
            raise RunError(f"Run {self.run.id} tags a file, so it has no rounds and makes no model.")
        return Plan.stored(self.run.plan)

    @property
    def progress(self) -> float:
        """The share of the present step that is done."""
        if self.run.state == runs.DONE:
            return 1.0
        in_hand = {process.job: process.progress for process in self.processes}
        done = sum(_size(job) * (job.state == jobs.DONE or in_hand.get(job.id, 0)) for job in self.jobs)
        return done / max(sum(map(_size, self.jobs)), 1)

    @property
    def seconds_left(self) -> float | None:
        """Of a tagging run, at the pace of its finished shards and with the processes that work on it now."""
        finished = [job for job in self.jobs if job.state == jobs.DONE]
        busy = {job.id for job in self.jobs}.intersection(process.job for process in self.processes)
        if self.run.kind != runs.TAG or not finished or not busy:
            return None
        pace = sum(job.seconds or 0 for job in finished) / sum(map(_size, finished))
        return pace * (1 - self.progress) * sum(map(_size, self.jobs)) / len(busy)


def _size(job: jobs.Job) -> int:
    """Shards of a file differ in their number of batches. Other jobs count alike."""
    return len(range(*job.spec.get("batches", (0, 1))))


def stored_status(connection: sa.Connection, run_id: int | None) -> Status:
    run = runs.find(connection, run_id)
    comparison = checked(Comparison, run.outcome["comparison"]) if "comparison" in run.outcome else None
    current = jobs.of_run(connection, run.id, run.step)
    return Status(run, runs.history(connection, run.id), current, comparison)


def why_not_resumable(run: runs.Run) -> str | None:
    if run.version == __version__:
        return None
    return (
        f"Run {run.id} was started by opinionmill {run.version}, which this release cannot continue: "
        f"their results would be mixed. Start a new run; `opinionmill delete {run.id}` removes this one."
    )


def missing_master(status: Status) -> str | None:
    return blocking_reason(status.processes, _LEADING, status.run.version)


def diagnose(status: Status) -> str | None:
    waiting = {job.queue: job for job in status.jobs if job.state == jobs.WAITING}
    causes = [
        missing_master(status),
        *(blocking_reason(status.processes, job, status.run.version) for job in waiting.values()),
        *(process.trouble for process in status.processes),
    ]
    return next(filter(None, causes), None)
