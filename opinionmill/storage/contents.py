"""What a run reads and makes: labelled texts, the pool's shards, ballots, discoveries and models."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import orjson
import sqlalchemy as sa

from opinionmill.storage.rows import decoding, only_row
from opinionmill.storage.schema import ballots, discoveries, models, passages, shards, vocabularies
from opinionmill.text.record import Passage

_PART_BYTES = 8 << 20
_ROWS_AT_ONCE = 10_000
_FOLD = "fold-"


class Shard(NamedTuple):
    texts: list[str]
    hashes: list[int]
    leanings: list[int]  # for each text, the side that its rating takes: 1, -1 or 0


class Discovery(NamedTuple):
    """A stored sentence. `record` is its JSON, which takes a fifth of the memory of the objects."""

    shard: int
    hash: int
    round: int
    worker: int
    record: str


def of_fold(fold: int, name: str) -> str:
    """The name of a fold's own passages or model. Fold 0 is the run itself."""
    return f"{_FOLD}{fold}-{name}" if fold else name


def drop_folds(connection: sa.Connection, run_id: int) -> None:
    connection.execute(
        passages.delete().where(passages.c.run_id == run_id, passages.c.name.startswith(_FOLD))
    )


def put_passages(connection: sa.Connection, run_id: int, name: str, given: Sequence[Passage]) -> None:
    connection.execute(passages.delete().where(passages.c.run_id == run_id, passages.c.name == name))
    connection.execute(passages.insert().values(run_id=run_id, name=name, passages=list(given)))


def get_passages(connection: sa.Connection, run_id: int, name: str) -> list[Passage]:
    query = sa.select(passages.c.passages).where(passages.c.run_id == run_id, passages.c.name == name)
    return connection.scalar(query) or []


def put_shards(connection: sa.Connection, run_id: int, pool: Iterable[Shard]) -> None:
    for number, (texts, hashes, leanings) in enumerate(pool):
        packed = {
            "hashes": np.array(hashes, "<i8").tobytes(),
            "leanings": np.array(leanings, np.int8).tobytes(),
        }
        connection.execute(shards.insert(), {"run_id": run_id, "number": number, "texts": texts, **packed})


def get_shard(connection: sa.Connection, run_id: int, number: int) -> Shard:
    row = only_row(connection, shards.select().where(shards.c.run_id == run_id, shards.c.number == number))
    leanings = np.frombuffer(row.leanings or bytes(len(row.texts)), np.int8)  # null before revision 0002
    return Shard(row.texts, np.frombuffer(row.hashes, "<i8").tolist(), leanings.tolist())


def put_ballots(connection: sa.Connection, run_id: int, number: int, shard: int, cast: list[Any]) -> None:
    connection.execute(ballots.insert(), {"run_id": run_id, "round": number, "shard": shard, "ballots": cast})


def get_ballots(connection: sa.Connection, run_id: int, number: int, shard: int) -> list[Any]:
    which = ballots.c.run_id == run_id, ballots.c.round == number, ballots.c.shard == shard
    return only_row(connection, sa.select(ballots.c.ballots).where(*which)).ballots


def drop_ballots(connection: sa.Connection, run_id: int) -> None:
    connection.execute(ballots.delete().where(ballots.c.run_id == run_id))


def add_discoveries(connection: sa.Connection, run_id: int, found: Iterable[Discovery]) -> None:
    rows = ({"run_id": run_id, **discovery._asdict()} for discovery in found)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        connection.execute(discoveries.insert(), batch)


def get_discoveries(
    connection: sa.Connection, run_id: int, until: int, worker: int | None = None
) -> list[Passage]:
    """Those of rounds 1 to `until`, or the part of them dealt to one worker, always in one order."""
    query = sa.select(discoveries.c.record).where(
        discoveries.c.run_id == run_id, discoveries.c.round <= until
    )
    if worker is not None:
        query = query.where(discoveries.c.worker == worker)
    records = connection.scalars(query.order_by(discoveries.c.shard, discoveries.c.hash)).all()
    with decoding("a stored sentence"):
        return [orjson.loads(record) for record in records]


def discovered_hashes(connection: sa.Connection, run_id: int, shard: int, until: int) -> list[int]:
    which = discoveries.c.run_id == run_id, discoveries.c.shard == shard, discoveries.c.round <= until
    return list(connection.scalars(sa.select(discoveries.c.hash).where(*which)).all())


def put_vocabulary(connection: sa.Connection, run_id: int, counts: dict[str, Any]) -> None:
    connection.execute(vocabularies.delete().where(vocabularies.c.run_id == run_id))
    connection.execute(vocabularies.insert().values(run_id=run_id, counts=counts))


def get_vocabulary(connection: sa.Connection, run_id: int) -> dict[str, dict[str, int]]:
    stored = connection.scalar(sa.select(vocabularies.c.counts).where(vocabularies.c.run_id == run_id)) or {}
    with decoding("a vocabulary"):
        return {role: {word: int(count) for word, count in counts.items()} for role, counts in stored.items()}


def put_model(connection: sa.Connection, run_id: int, name: str, data: bytes) -> None:
    for part, start in enumerate(range(0, len(data), _PART_BYTES)):
        piece = data[start : start + _PART_BYTES]
        connection.execute(models.insert(), {"run_id": run_id, "name": name, "part": part, "data": piece})


def get_model(connection: sa.Connection, run_id: int, name: str) -> bytes:
    parts: list[bytes] = []
    query = sa.select(models.c.data).where(models.c.run_id == run_id, models.c.name == name)
    while part := connection.scalar(query.where(models.c.part == len(parts))):
        parts.append(part)
    return b"".join(parts)


def drop_models(connection: sa.Connection, run_id: int, keep: Collection[str] = ()) -> None:
    connection.execute(models.delete().where(models.c.run_id == run_id, models.c.name.not_in(keep)))
