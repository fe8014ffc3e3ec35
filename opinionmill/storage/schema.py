"""The tables. They hold a run's whole state, so any process can resume it."""

import zlib
from typing import Any

import orjson
import sqlalchemy as sa

from opinionmill.storage.rows import decoding

REVISION = "0002"  # the newest migration
_LARGEST_VALUE = 1 << 30


class CompressedJson(sa.TypeDecorator):
    """JSON under zlib, whose checksum shows damage. Unlike a text column, it takes any character."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else zlib.compress(orjson.dumps(value), 1)

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> Any:
        with decoding("a compressed value"):
            return None if value is None else orjson.loads(decompress(value))


class Token(sa.TypeDecorator):
    """A UUID. SQLite holds it as text, which may be damaged."""

    impl = sa.Uuid
    cache_ok = True

    def result_processor(self, dialect: sa.Dialect, coltype: Any) -> Any:
        parse = super().result_processor(dialect, coltype)
        return parse and decoding("a run's token")(parse)


def decompress(data: bytes) -> bytes:
    """zlib's, up to a gigabyte."""
    stream = zlib.decompressobj()
    plain = stream.decompress(data, _LARGEST_VALUE)
    if not stream.eof:
        raise ValueError("it is truncated or too large")
    return plain


def _run_id(*, primary_key: bool = True) -> sa.Column:
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run_id", sa.Integer, owner, primary_key=primary_key, nullable=False)


metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("token", Token, nullable=False, unique=True),  # names the run outside this database
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("plan", sa.JSON, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("step", sa.Integer, nullable=False),  # counts phases, so that each is entered once
    sa.Column("phase", sa.Text, nullable=False),
    sa.Column("round", sa.Integer, nullable=False),
    sa.Column("outcome", sa.JSON, nullable=False),
    sa.Column("error", sa.Text),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("ended", sa.Double),
    sa.Column("kind", sa.Text, nullable=False, server_default="bootstrap"),  # or "tag"
    sqlite_autoincrement=True,
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _run_id(primary_key=False),
    sa.Column("step", sa.Integer, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("queue", sa.Text, nullable=False),
    sa.Column("spec", sa.JSON, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("holder", sa.Text),  # the process that has it, or that did it
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("losses", sa.Integer, nullable=False),
    sa.Column("seconds", sa.Double),
    sa.Column("result", CompressedJson),
    sa.Index("jobs_of_step", "run_id", "step"),
    sqlite_autoincrement=True,
)

# Whole lists by name: "seed", "dev", "disputed".
passages = sa.Table(
    "passages",
    metadata,
    _run_id(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("passages", CompressedJson, nullable=False),
)

shards = sa.Table(
    "shards",
    metadata,
    _run_id(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("texts", CompressedJson, nullable=False),
    sa.Column("hashes", sa.LargeBinary, nullable=False),  # one little-endian int64 for each text
    sa.Column("leanings", sa.LargeBinary),  # one int8 for each text: the side that its rating takes
)

ballots = sa.Table(
    "ballots",
    metadata,
    _run_id(),
    sa.Column("round", sa.Integer, primary_key=True),
    sa.Column("shard", sa.Integer, primary_key=True),
    sa.Column("ballots", CompressedJson, nullable=False),
)

rounds = sa.Table(
    "rounds",
    metadata,
    _run_id(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("dev_f1", sa.Double),
    sa.Column("agreed", sa.Integer),
    sa.Column("settled", sa.Integer),
    sa.Column("disputed", sa.Integer),
    sa.Column("new", sa.Integer),
    sa.Column("new_aspects", sa.Integer),
    sa.Column("new_opinions", sa.Integer),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("ended", sa.Double),
)

discoveries = sa.Table(
    "discoveries",
    metadata,
    _run_id(),
    sa.Column("shard", sa.Integer, primary_key=True),
    sa.Column("hash", sa.BigInteger, primary_key=True),
    sa.Column("round", sa.Integer, nullable=False),
    sa.Column("worker", sa.Integer, nullable=False),  # to whom it was dealt
    sa.Column("record", sa.Text, nullable=False),  # JSON
)

# How often the discoveries hold each aspect and opinion phrase that the seed lacks.
vocabularies = sa.Table(
    "vocabularies",
    metadata,
    _run_id(),
    sa.Column("counts", CompressedJson, nullable=False),
)

# A tagging run's rows and records, each batch under zlib.
batches = sa.Table(
    "batches",
    metadata,
    _run_id(),
    sa.Column("stage", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# Model files, in parts, so that no statement is large.
models = sa.Table(
    "models",
    metadata,
    _run_id(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
