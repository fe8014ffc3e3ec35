"""A tagging run's batches: first its untagged records, then in their place the tagged ones."""

import zlib

import sqlalchemy as sa

from opinionmill.storage.rows import decoding, only_row
from opinionmill.storage.schema import batches, decompress

UNTAGGED, TAGGED = "untagged", "tagged"


def compress(data: bytes) -> bytes:
    """The form that `put` takes. It is a separate step, so that no transaction waits for it."""
    return zlib.compress(data, 1)


def put(connection: sa.Connection, run_id: int, stage: str, number: int, compressed: bytes) -> None:
    """Store a batch in place of that batch at any stage."""
    which = batches.c.run_id == run_id, batches.c.stage.in_((UNTAGGED, TAGGED)), batches.c.number == number
    connection.execute(batches.delete().where(*which))
    row = {"run_id": run_id, "stage": stage, "number": number, "data": compressed}
    connection.execute(batches.insert(), row)


def get(connection: sa.Connection, run_id: int, stage: str, number: int) -> bytes:
    which = batches.c.run_id == run_id, batches.c.stage == stage, batches.c.number == number
    stored = only_row(connection, sa.select(batches.c.data).where(*which)).data
    with decoding(f"batch {number + 1}"):
        return decompress(stored)
