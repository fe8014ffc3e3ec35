"""Runs and their rounds. Here and in the modules beside it, a function is an operation for `Database`."""

import time
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from opinionmill import __version__
from opinionmill.errors import InputError
from opinionmill.storage.rows import DamagedValueError, checked
from opinionmill.storage.schema import rounds, runs

RUNNING, DONE, FAILED, CANCELLED, INTERRUPTED = "running", "done", "failed", "cancelled", "interrupted"
READING = "reading"  # the input is still being stored, or its command was killed
BOOTSTRAP, TAG = "bootstrap", "tag"  # kinds of run


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    token: UUID
    version: str
    plan: dict[str, Any]
    state: str
    step: int
    phase: str
    round: int
    outcome: dict[str, Any]
    error: str | None
    started: float
    ended: float | None
    kind: str = BOOTSTRAP

    def __post_init__(self) -> None:
        if not 0 <= self.started < 1e11:
            raise DamagedValueError(f"run {self.id} started at {self.started}, which is no date")


@dataclass(frozen=True, slots=True)
class Round:
    """`dev_f1` is the mean over the workers as they enter the round. What has not happened is None."""

    number: int
    dev_f1: float | None
    agreed: int | None
    settled: int | None
    disputed: int | None
    new: int | None
    new_aspects: int | None
    new_opinions: int | None
    started: float
    ended: float | None


def create(
    connection: sa.Connection, token: UUID, plan: dict[str, Any], kind: str = BOOTSTRAP, state: str = RUNNING
) -> int:
    connection.execute(
        runs.delete().where(runs.c.token == token)
    )  # a retry, after a commit whose reply was lost
    fresh = {"state": state, "step": 0, "phase": "start", "round": 0, "outcome": {}, "started": time.time()}
    insert = runs.insert().values(token=token, version=__version__, plan=plan, kind=kind, **fresh)
    return connection.execute(insert.returning(runs.c.id)).scalar_one()


def start(connection: sa.Connection, run_id: int, plan: dict[str, Any]) -> None:
    """Hand a run whose input is all stored to the master."""
    reading = runs.update().where(runs.c.id == run_id, runs.c.state == READING)
    connection.execute(reading.values(state=RUNNING, plan=plan))


def find(connection: sa.Connection, run_id: int | None) -> Run:
    """The run with this number, or the latest."""
    query = runs.select().order_by(runs.c.id.desc()).limit(1)
    row = connection.execute(query if run_id is None else query.where(runs.c.id == run_id)).first()
    if row is not None:
        return checked(Run, row._mapping)
    if run_id is None:
        raise InputError("There are no runs yet. Start one with `opinionmill bootstrap` or `tag --queue`.")
    raise InputError(f"There is no run {run_id}. `opinionmill runs` lists them.")


def every(connection: sa.Connection, state: str | None = None) -> list[Run]:
    query = runs.select().order_by(runs.c.id)
    rows = connection.execute(query if state is None else query.where(runs.c.state == state))
    return [checked(Run, row) for row in rows.mappings()]


def stop(connection: sa.Connection, run_id: int, state: str, error: str | None = None) -> None:
    """End a running run. One that has ended stays as it is."""
    running = runs.update().where(runs.c.id == run_id, runs.c.state == RUNNING)
    connection.execute(running.values(state=state, error=error, ended=time.time()))


def reopen(connection: sa.Connection, run_id: int) -> None:
    unfinished = runs.update().where(runs.c.id == run_id, runs.c.state != DONE)
    connection.execute(unfinished.values(state=RUNNING, error=None, ended=None))


def enter(connection: sa.Connection, run: Run, phase: str, number: int, outcome: dict[str, Any]) -> bool:
    """Advance a run by one step. False if another master already has, or if the run has stopped."""
    unmoved = runs.update().where(runs.c.id == run.id, runs.c.step == run.step, runs.c.state == RUNNING)
    moved = unmoved.values(step=run.step + 1, phase=phase, round=number, outcome=run.outcome | outcome)
    return connection.execute(moved).rowcount == 1


def delete(connection: sa.Connection, run_id: int) -> None:
    connection.execute(runs.delete().where(runs.c.id == run_id))


def begin_round(connection: sa.Connection, run_id: int, number: int) -> None:
    connection.execute(rounds.insert().values(run_id=run_id, number=number, started=time.time()))


def update_round(connection: sa.Connection, run_id: int, number: int, **figures: float | None) -> None:
    connection.execute(rounds.update().where(rounds.c.run_id == run_id, rounds.c.number == number), figures)


def history(connection: sa.Connection, run_id: int) -> list[Round]:
    rows = connection.execute(rounds.select().where(rounds.c.run_id == run_id).order_by(rounds.c.number))
    return [checked(Round, row) for row in rows.mappings()]
