"""What a database driver's error means: an outage that may pass, or a lasting fault with its cause."""

import sqlite3

import sqlalchemy as sa

NEEDS_UTF8 = "has an encoding that cannot hold all text. Create it with ENCODING 'UTF8'"
_DAMAGED, _READ_ONLY = "is damaged", "is read-only"

_TRANSIENT_IN_SQLITE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PROTOCOL,
}
_MEANINGS: dict[int | str | None, str] = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: "is damaged or not a database",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    # PostgreSQL's SQLSTATE codes:
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
    "25006": _READ_ONLY,
    "42501": "does not let this user do what a run needs",
    "22P05": NEEDS_UTF8,
}


def is_transient(error: sa.exc.DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        return _code(error) in _TRANSIENT_IN_SQLITE
    return error.connection_invalidated or isinstance(error, sa.exc.OperationalError)


def meaning(error: sa.exc.DBAPIError) -> str:
    """The words that follow "The database X". It is called damaged only where the driver says so."""
    return _MEANINGS.get(_code(error), "refused a statement")


def _code(error: sa.exc.DBAPIError) -> int | str | None:
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF  # the primary code
    return getattr(error.orig, "sqlstate", None)
