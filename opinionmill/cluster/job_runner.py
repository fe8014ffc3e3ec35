"""Running one job at a time: claim it, renew its lease, and store its result or its failure."""

import errno
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from opinionmill.cluster.eligibility import ineligibility
from opinionmill.errors import OpinionmillError, OutageError
from opinionmill.storage import contents, jobs
from opinionmill.storage.database import Database
from opinionmill.storage.live import Heartbeat, LiveState
from opinionmill.storage.runs import Run
from opinionmill.storage.settings import lease_seconds, without_passwords

log = logging.getLogger(__name__)
_CHECK_SECONDS = 2  # between checks that a long job is still needed


@dataclass(frozen=True, slots=True)
class Assignment:
    """A job, and what a task may use to do it. A task only reads: its `Outcome` does the writing."""

    job: jobs.Job
    run: Run
    database: Database
    live: LiveState
    progress: Callable[[int, int], None]

    def known_hashes(self, shard: int) -> set[int]:
        """The hashes of a shard's sentences that earlier rounds stored."""
        run, read = self.run, self.database.read
        return self.live.known_hashes(
            run.token,
            run.round,
            shard,
            lambda: read(contents.discovered_hashes, run.id, shard, run.round - 1),
        )


@dataclass(frozen=True, slots=True)
class Outcome:
    """`summary` is for Flower and the log, `result` for the master. `save` runs in the last transaction."""

    summary: str
    result: Any = None
    save: Callable[[sa.Connection], None] = lambda connection: None


Task = Callable[[Assignment], Outcome]


class _JobAbandoned(BaseException):
    """Stops a task whose job or process is ending. No `except Exception` catches it."""


class JobRunner:
    def __init__(self, heartbeat: Heartbeat, database: Database, live: LiveState) -> None:
        self.heartbeat = heartbeat
        self.database = database
        self.live = live
        self.stopping = threading.Event()
        database.on_outage = self.report_trouble

    def report_trouble(self, cause: str | None) -> None:
        if cause != self.heartbeat.trouble:
            log.warning("%s", cause or "The outage is over.")
        self.heartbeat.trouble = cause

    def send_heartbeats(self) -> None:
        lease = lease_seconds()
        while True:
            with suppress(OutageError):
                if self.live.announce(self.heartbeat, lease / 2):
                    self.live.wake_master()
            time.sleep(min(0.5, lease / 10))

    def run(self, job_id: int, task: Task, on_progress: Callable[[float], None]) -> str:
        """Run a job unless it is done, held or not for this process. Returns a summary for the log."""
        self.heartbeat.job, self.heartbeat.progress = job_id, 0.0
        try:
            if not (found := self.database.read(jobs.find_needed, job_id)):
                return "skipped: no longer needed"
            job, run = found
            if reason := ineligibility(self.heartbeat, job, run.version):
                return f"declined: {reason}"
            if not self.database.write(jobs.claim, job.id, self.heartbeat.name):
                return "skipped: another process has it"
            return self._attempt(
                Assignment(job, run, self.database, self.live, self._progress_callback(job, on_progress)),
                task,
            )
        finally:
            self.heartbeat.job = None

    def _attempt(self, assignment: Assignment, task: Task) -> str:
        job, me, write = assignment.job, self.heartbeat.name, self.database.write
        started = time.monotonic()
        try:
            outcome = task(assignment)
            kept = write(jobs.finish, job.id, me, time.monotonic() - started, outcome.result, outcome.save)
        except _JobAbandoned:
            write(jobs.release, job.id, me)
            return "released"
        except Exception as error:
            if _is_full_disk(error):
                self.report_trouble(f"The disk of {me} is full.")
                write(jobs.release, job.id, me)
                return "released: the disk is full"
            if not self.database.read(jobs.find_needed, job.id):  # its input may be gone for that reason
                write(jobs.release, job.id, me)
                return "skipped: no longer needed"
            cause = str(error) if isinstance(error, OpinionmillError) else f"{type(error).__name__}: {error}"
            cause = without_passwords(cause.encode(errors="replace").decode().replace("\0", ""))[:2000]
            log.exception("%s failed", job.name)
            write(jobs.fail, job, me, cause)
            raise OpinionmillError(cause) from None
        self.report_trouble(None)
        if not self.database.read(jobs.any_unfinished, assignment.run):
            self.live.wake_master()
        return outcome.summary if kept else "discarded: another process finished first"

    def _progress_callback(
        self, job: jobs.Job, on_progress: Callable[[float], None]
    ) -> Callable[[int, int], None]:
        checked = time.monotonic()

        def progress(done: int, total: int) -> None:
            nonlocal checked
            self.heartbeat.progress = min(done / max(total, 1), 1.0)
            if self.stopping.is_set():
                raise _JobAbandoned
            if time.monotonic() - checked > _CHECK_SECONDS:
                on_progress(self.heartbeat.progress)
                if not self.database.read(jobs.find_needed, job.id):
                    raise _JobAbandoned
                checked = time.monotonic()

        return progress


def _is_full_disk(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
            return True
        error = error.__cause__
    return False
