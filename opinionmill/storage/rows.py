"""Checks on stored values, since SQLite and JSON hold any type in any column."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from types import GenericAlias
from typing import Any, get_args, get_origin

import sqlalchemy as sa

from opinionmill.errors import StoreError


class DamagedValueError(StoreError):
    """A stored value that is missing, or that cannot be what was written. `Database` adds its own name."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The database is damaged: {cause}")
        self.cause = cause


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Report a failure as damage. Put only the decoding of a stored value in the block."""
    try:
        yield
    except (ValueError, TypeError, AttributeError, zlib.error) as error:
        raise DamagedValueError(f"{what} cannot be read ({error})") from error


def checked[Row](kind: type[Row], values: Any) -> Row:
    """The dataclass for a mapping that has each of its fields, with the right type."""
    wanted = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    for name, annotation in wanted.items():
        if not isinstance(values, Mapping) or name not in values:
            raise DamagedValueError(f"a {kind.__name__.lower()} has no {name}")
        if not _fits(values[name], annotation):
            raise DamagedValueError(f"the {name} of a {kind.__name__.lower()} is {str(values[name])[:40]!r}")
    return kind(**{name: values[name] for name in wanted})


def only_row(connection: sa.Connection, query: sa.Select) -> sa.Row:
    """The row of a query for something that a run must have."""
    if (row := connection.execute(query).first()) is None:
        raise DamagedValueError(f"a row of {query.get_final_froms()[0]} is missing")
    return row


def _fits(value: Any, annotation: Any) -> bool:
    if not isinstance(annotation, GenericAlias):
        return isinstance(value, annotation)
    if get_origin(annotation) is list:
        return isinstance(value, list) and all(_fits(each, *get_args(annotation)) for each in value)
    return isinstance(value, get_origin(annotation))
