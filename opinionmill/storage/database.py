"""Transactions on SQLite or PostgreSQL, retried during an outage."""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate

import sqlalchemy as sa

from opinionmill.errors import InputError, OutageError, StoreError
from opinionmill.storage import driver_errors
from opinionmill.storage.rows import DamagedValueError, decoding
from opinionmill.storage.schema import REVISION, metadata
from opinionmill.storage.settings import DATABASE_URL, lease_seconds, without_passwords

type Operation[**Arguments, Result] = Callable[Concatenate[sa.Connection, Arguments], Result]

VERSION_TABLE = "opinionmill_version"
_MIGRATION_LOCK = 0x6D696C6C
# Without these, a connection to a server that has vanished hangs for a quarter of an hour or more.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class Database:
    """Runs operations, each in one transaction. Operations must be safe to repeat.

    While the database is unreachable or full, an operation is tried again for `patience` seconds, and
    `on_outage` is told why, or None once it is over. Opening creates or upgrades the tables.
    """

    def __init__(
        self, url: str, patience: float = 3, on_outage: Callable[[str | None], None] = lambda cause: None
    ) -> None:
        self.patience = patience
        self.on_outage = on_outage
        self._engine = _engine(url)
        self._name = self._engine.url.set(query={}).render_as_string().removeprefix("sqlite:///")
        if self.read(_revision) != REVISION:
            self.write(self._migrate)

    def read[**Arguments, Result](
        self, operation: Operation[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return self._transact(lambda connection: operation(connection, *args, **kwargs), "BEGIN")

    def write[**Arguments, Result](
        self, operation: Operation[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        # SQLite fails a reader that turns into a writer instead of making it wait, so lock at the start.
        return self._transact(lambda connection: operation(connection, *args, **kwargs), "BEGIN IMMEDIATE")

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps deleted rows for as long as any process has the file open."""
        if self._engine.dialect.name == "sqlite":
            self._transact(lambda connection: None, "PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _transact[Result](self, operation: Callable[[sa.Connection], Result], sqlite_begin: str) -> Result:
        deadline, pause = None, 0.05
        while True:
            try:
                with self._engine.begin() as connection:
                    if connection.dialect.name == "sqlite":
                        connection.exec_driver_sql(sqlite_begin)
                    result = operation(connection)
            except sa.exc.DBAPIError as error:
                cause = without_passwords(" ".join(str(error.orig).partition("\n")[0].split()))
                if not driver_errors.is_transient(error):
                    raise StoreError(
                        f"The database {self._name} {driver_errors.meaning(error)}: {cause}"
                    ) from None
                deadline = deadline or time.monotonic() + self.patience
                message = f"The database {self._name} is not available: {cause}"
                if time.monotonic() >= deadline:
                    raise OutageError(message) from None
                self.on_outage(message)
                time.sleep(pause := min(2 * pause, 1))
            except DamagedValueError as error:
                raise StoreError(f"The database {self._name} is damaged: {error.cause}") from error
            else:
                if deadline:
                    self.on_outage(None)
                return result

    def _migrate(self, connection: sa.Connection) -> None:
        from alembic import command, config, script  # slow to import, and seldom needed

        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        settings = config.Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        settings.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        known = {each.revision for each in script.ScriptDirectory.from_config(settings).walk_revisions()}
        if _revision(connection) not in {None, *known}:
            raise StoreError(f"The database {self._name} was made by a newer release. Upgrade opinionmill.")
        if _revision(connection) is None:
            self._check_is_suitable(connection)
        command.upgrade(settings, "head")

    def _check_is_suitable(self, connection: sa.Connection) -> None:
        """Refuse, before any table is made, a database in which runs would fail later."""
        if taken := sorted(metadata.tables.keys() & sa.inspect(connection).get_table_names()):
            raise StoreError(
                f"The database {self._name} has another program's table {taken[0]!r}. "
                "Give opinionmill a database of its own."
            )
        if connection.dialect.name == "postgresql":
            encoding = connection.scalar(sa.text("SHOW server_encoding"))
            if encoding not in {"UTF8", "SQL_ASCII"}:  # the second stores any bytes as they come
                raise StoreError(f"The database {self._name} {driver_errors.NEEDS_UTF8}, not {encoding}.")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE)))


def sqlite_url(file: Path) -> str:
    return sa.URL.create("sqlite", database=str(file)).render_as_string()


def _engine(text: str) -> sa.Engine:
    # Parameters hold users' text, which must not reach a log.
    options: dict[str, Any] = {"hide_parameters": True, "json_deserializer": _parse_json}
    try:
        url = sa.make_url(text)
    except sa.exc.ArgumentError, ValueError:
        url = sa.URL.create("unknown")
    if url.get_backend_name() in {"postgresql", "postgres"}:
        timeouts = {name: value for name, value in _POSTGRES_TIMEOUTS.items() if name not in url.query}
        url = url.set(drivername="postgresql+psycopg")
        engine = sa.create_engine(url, connect_args=timeouts | {"client_encoding": "utf8"}, **options)
        sa.event.listen(engine, "connect", _prepare_postgres)
        return engine
    if url.drivername != "sqlite" or url.host or url.database in {None, "", ":memory:"}:
        raise InputError(
            f"{DATABASE_URL} must look like postgresql://user:password@host/name or sqlite:///file."
        )
    with suppress(OSError):  # SQLite reports what is wrong with the path
        if not Path(str(url.database)).exists():  # closing a file would drop this process's locks on it
            Path(str(url.database)).touch(mode=0o600)
    engine = sa.create_engine(url, connect_args={"isolation_level": None, "timeout": 20}, **options)
    sa.event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _parse_json(text: str | bytes) -> Any:
    with decoding("a JSON value"):
        return json.loads(text)


def _prepare_postgres(connection: Any, _: Any) -> None:
    """A process that freezes or vanishes inside a transaction must not keep its locks."""
    connection.execute(f"SET idle_in_transaction_session_timeout = {int(1000 * max(lease_seconds(), 10))}")
    connection.commit()


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    with decoding("its schema"):  # SQLite's error quotes the damaged bytes, which may not be UTF-8
        is_new = not connection.execute("PRAGMA page_count").fetchone()[0]
    if is_new:
        connection.execute("PRAGMA auto_vacuum=FULL")  # so that deleting a run gives its space back
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "trusted_schema=OFF"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute("PRAGMA secure_delete=FAST")  # no deleted text stays in a page that is still used
    connection.execute(f"PRAGMA journal_size_limit={64 << 20}")
