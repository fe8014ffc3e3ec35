"""Jobs: waiting, then held by a process, then done. Only a job's first result is stored."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from opinionmill.storage import runs
from opinionmill.storage.rows import checked
from opinionmill.storage.schema import jobs

WAITING, HELD, DONE = "waiting", "held", "done"
MOST_FAILURES = 3  # times that a job may raise an error
MOST_LOSSES = 5  # times that its process may die


@dataclass(frozen=True, slots=True)
class Order:
    """A job to add. `spec` is for the task named `kind`; its "learners" are those that it needs."""

    kind: str
    name: str
    queue: str
    spec: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Job(Order):
    id: int
    run_id: int
    state: str
    holder: str | None
    failures: int
    losses: int
    seconds: float | None


_JOBS = sa.select(*(column for column in jobs.c if column.name != "result")).order_by(jobs.c.id)


def add(connection: sa.Connection, run_id: int, step: int, orders: Sequence[Order]) -> None:
    fresh = {"run_id": run_id, "step": step, "state": WAITING, "failures": 0, "losses": 0}
    if orders:
        connection.execute(jobs.insert(), [asdict(order) | fresh for order in orders])


def of_run(connection: sa.Connection, run_id: int, step: int | None = None) -> list[Job]:
    query = _JOBS.where(jobs.c.run_id == run_id)
    rows = connection.execute(query if step is None else query.where(jobs.c.step == step))
    return [checked(Job, row) for row in rows.mappings()]


def results(connection: sa.Connection, run_id: int, step: int) -> list[Any]:
    query = sa.select(jobs.c.result).where(jobs.c.run_id == run_id, jobs.c.step == step).order_by(jobs.c.id)
    return list(connection.scalars(query))


def find_needed(connection: sa.Connection, job_id: int) -> tuple[Job, runs.Run] | None:
    """A job and its run, if the run still needs it."""
    row = connection.execute(_JOBS.where(jobs.c.id == job_id, jobs.c.state != DONE)).first()
    if row is None:
        return None
    run = next((run for run in runs.every(connection, runs.RUNNING) if run.id == row.run_id), None)
    return (checked(Job, row._mapping), run) if run else None


def any_unfinished(connection: sa.Connection, run: runs.Run) -> bool:
    unfinished = sa.exists().where(jobs.c.run_id == run.id, jobs.c.step == run.step, jobs.c.state != DONE)
    return bool(connection.scalar(sa.select(unfinished)))


def claim(connection: sa.Connection, job_id: int, process: str) -> bool:
    free = jobs.update().where(jobs.c.id == job_id, (jobs.c.state == WAITING) | _held_by(process))
    return connection.execute(free.values(state=HELD, holder=process)).rowcount == 1


def finish(
    connection: sa.Connection,
    job_id: int,
    process: str,
    seconds: float,
    result: Any,
    save: Callable[[sa.Connection], None],
) -> bool:
    """Store the first result to arrive, even from a process whose lease has ended: all are equal."""
    unfinished = jobs.update().where(jobs.c.id == job_id, jobs.c.state != DONE)
    done = unfinished.values(state=DONE, holder=process, seconds=seconds, result=result)
    if first := connection.execute(done).rowcount == 1:
        save(connection)
    return first


def release(connection: sa.Connection, job_id: int, process: str | None, **counts: int) -> bool:
    held = jobs.update().where(jobs.c.id == job_id, _held_by(process))
    return connection.execute(held.values(state=WAITING, holder=None, **counts)).rowcount == 1


def fail(connection: sa.Connection, job: Job, process: str, cause: str) -> None:
    if release(connection, job.id, process, failures=job.failures + 1) and job.failures + 1 >= MOST_FAILURES:
        runs.stop(connection, job.run_id, runs.FAILED, f"{job.name} failed {MOST_FAILURES} times. {cause}")


def record_loss(connection: sa.Connection, job: Job) -> None:
    if release(connection, job.id, job.holder, losses=job.losses + 1) and job.losses + 1 >= MOST_LOSSES:
        cause = f"{MOST_LOSSES} processes died during {job.name}. They may be running out of memory."
        runs.stop(connection, job.run_id, runs.FAILED, cause)


def reset_retries(connection: sa.Connection, run_id: int, *, take_back: bool) -> None:
    """Zero the failure counts of a run's jobs. `take_back` also releases them from dead processes."""
    unfinished = jobs.update().where(jobs.c.run_id == run_id, jobs.c.state != DONE)
    freed = {"state": WAITING, "holder": None} if take_back else {}
    connection.execute(unfinished.values(failures=0, losses=0, **freed))


def _held_by(process: str | None) -> sa.ColumnElement[bool]:
    return (jobs.c.state == HELD) & (jobs.c.holder == process)
