"""The master's loop: look at SQL, and send whatever is missing.

It takes each run to its next step, takes jobs back from silent processes, and sends again what Redis
has lost. It remembers only timers, on its own clock, so it may die at any moment or run twice.
"""

import logging
import time
from collections.abc import Hashable, Sequence
from dataclasses import replace

import sqlalchemy as sa

from opinionmill import __version__
from opinionmill.cluster.app import MASTER_QUEUE, task_name
from opinionmill.cluster.eligibility import blocking_reason
from opinionmill.cluster.service import BROKER_ERRORS, Service
from opinionmill.errors import OpinionmillError, OutageError
from opinionmill.master.tagging_run import advance_tagging
from opinionmill.storage import contents, jobs, runs
from opinionmill.storage.database import Database
from opinionmill.storage.live import Heartbeat
from opinionmill.storage.settings import lease_seconds, patience_seconds

log = logging.getLogger(__name__)
_LOOK_SECONDS = 1.0
_RESEND_SECONDS = 2.0


class Timers:
    """How long each condition has held, at every look since it was first seen."""

    def __init__(self) -> None:
        self._since: dict[Hashable, float] = {}
        self._seen: dict[Hashable, float] = {}

    def held_for(self, condition: Hashable) -> float:
        self._seen[condition] = self._since.get(condition, time.monotonic())
        return time.monotonic() - self._seen[condition]

    def end_look(self) -> None:
        self._since, self._seen = self._seen, {}


class Reconciler:
    """Looks after every running run, or only the one named. Its `database` must not wait out outages."""

    def __init__(self, service: Service, database: Database, only: int | None) -> None:
        self._app, self._live, self._database = service.app, service.runner.live, database
        self._report_trouble = service.runner.report_trouble
        self._only = only
        self._lease, self._patience = lease_seconds(), patience_seconds()
        self._timers = Timers()
        self._sent: dict[int, float] = {}

    def run_for_ever(self) -> None:
        troubled = False
        while True:
            try:
                self.look()
                if troubled:
                    self._report_trouble(None)
                troubled = False
                self._live.wait_for_wake(_LOOK_SECONDS)
            except Exception as error:
                if not isinstance(error, (OpinionmillError, *BROKER_ERRORS)):
                    log.exception("The master's look at the runs failed")
                self._report_trouble(str(error))
                troubled = True
                self._timers = Timers()  # nobody is blamed for time in which the master could not see
                time.sleep(_LOOK_SECONDS)

    def look(self) -> None:
        waiting: list[jobs.Job] = []
        for run in self._database.read(runs.every, runs.RUNNING):
            if self._only in {None, run.id} and run.version == __version__:
                try:
                    waiting += self._look_at(run)
                except OutageError:
                    raise
                except OpinionmillError as error:  # one damaged run must not hold up the others
                    self._database.write(runs.stop, run.id, runs.FAILED, str(error))
                except Exception as error:
                    log.exception("The master's look at run %d failed", run.id)
                    cause = f"The master met an error: {type(error).__name__}: {error}"
                    self._database.write(runs.stop, run.id, runs.FAILED, cause)
        self._timers.end_look()
        self._send(waiting)

    def _look_at(self, run: runs.Run) -> list[jobs.Job]:
        """Mend one run, and return its jobs that wait for a process that exists."""
        read, write = self._database.read, self._database.write
        if not read(jobs.any_unfinished, run):
            write(advance_tagging if run.kind == runs.TAG else advance, run)
            run = read(runs.find, run.id)
        current = read(jobs.of_run, run.id, run.step)
        processes = self._live.processes()
        leases = {(process.name, process.job) for process in processes}
        in_hand = {process.job for process in processes}
        for job in current:
            silent = job.state == jobs.HELD and (job.holder, job.id) not in leases
            # A heartbeat lasts for half of the lease, and this is the other half.
            if silent and self._timers.held_for((job.id, job.holder)) > self._lease / 2:
                log.warning("Taking %s back from %s, which has gone silent.", job.name, job.holder)
                write(jobs.record_loss, job)
        waiting = [job for job in current if job.state == jobs.WAITING and job.id not in in_hand]
        return self._with_a_process(run, waiting, processes)

    def _with_a_process(
        self, run: runs.Run, waiting: list[jobs.Job], processes: Sequence[Heartbeat]
    ) -> list[jobs.Job]:
        ready = []
        for job in waiting:
            if job.queue == MASTER_QUEUE or not (reason := blocking_reason(processes, job, run.version)):
                ready.append(job)
            elif self._timers.held_for((run.id, job.queue)) > self._patience:
                self._database.write(
                    runs.stop, run.id, runs.FAILED, f"{reason} Waited {self._patience:g} seconds."
                )
                return []
        return ready

    def _send(self, waiting: list[jobs.Job]) -> None:
        """A job that was sent, and still waits although its queue is empty, has lost its message."""
        now = time.monotonic()
        self._sent = {job.id: self._sent[job.id] for job in waiting if job.id in self._sent}
        empty = {queue for queue in {job.queue for job in waiting} if not self._live.queue_length(queue)}
        for job in waiting:
            if job.id not in self._sent or (
                job.queue in empty and now - self._sent[job.id] > _RESEND_SECONDS
            ):
                self._app.send_task(
                    task_name(job.kind), (job.id,), queue=job.queue, shadow=job.name, ignore_result=True
                )
                self._sent[job.id] = now


def advance(connection: sa.Connection, run: runs.Run) -> None:
    """Take a bootstrapping run whose jobs are all done to its next step."""
    from opinionmill.master.steps import next_step  # loads numba, which a master that only tags does without

    if runs.find(connection, run.id).step != run.step:
        return
    step = next_step(run, runs.history(connection, run.id), jobs.results(connection, run.id, run.step))
    if not runs.enter(connection, run, step.phase, step.round, step.outcome):
        return
    orders = [replace(order, name=f"run {run.id} · {order.name}") for order in step.orders]
    jobs.add(connection, run.id, run.step + 1, orders)
    if step.dev_f1 is not None:
        runs.update_round(connection, run.id, run.round, dev_f1=step.dev_f1)
    if step.round > run.round:
        runs.begin_round(connection, run.id, step.round)
    if step.phase in {"intersect", "final", "done"}:
        contents.drop_models(connection, run.id, keep=[step.outcome["model"]] if step.phase == "done" else [])
    if step.phase == "done":
        contents.drop_folds(connection, run.id)
        runs.stop(connection, run.id, runs.DONE)
