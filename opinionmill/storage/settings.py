"""Settings from the environment, and the masking of their passwords."""

import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import platformdirs

from opinionmill.errors import InputError, StoreError

BROKER_URL = "OPINIONMILL_BROKER_URL"
DATABASE_URL = "OPINIONMILL_DATABASE_URL"
_PASSWORD = re.compile(r"://[^:/\s]*:(\S+)@|password=([^&\s]+)")


@dataclass(frozen=True, slots=True)
class Cluster:
    broker_url: str = field(repr=False)
    database_url: str = field(repr=False)


def named_cluster() -> Cluster | None:
    """The cluster that the environment points at. None means that each run starts its own."""
    broker, database = os.environ.get(BROKER_URL), os.environ.get(DATABASE_URL)
    if broker and database:
        return Cluster(broker, database)
    if broker or database:
        given, missing = (BROKER_URL, DATABASE_URL) if broker else (DATABASE_URL, BROKER_URL)
        raise InputError(f"{given} is set and {missing} is not. A cluster needs both, a local run neither.")
    return None


def required_cluster() -> Cluster:
    if cluster := named_cluster():
        return cluster
    raise InputError(
        f"Set {BROKER_URL} and {DATABASE_URL} to the cluster's Redis and database. "
        "On one machine, `opinionmill bootstrap` starts all that it needs."
    )


def private_folder(*names: str) -> Path:
    """A folder of the local state that only this user can enter."""
    home = Path(os.environ.get("OPINIONMILL_HOME") or platformdirs.user_data_dir("opinionmill"))
    folder = home.expanduser().absolute() / "state"  # the home itself may be a folder with other uses
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
        folder.joinpath(*names).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"Could not keep state in {folder}: {error.strerror}. Set OPINIONMILL_HOME."
        ) from error
    return folder.joinpath(*names)


def lease_seconds() -> float:
    """How long a process may be silent before its job goes to another."""
    return _seconds("OPINIONMILL_LEASE_SECONDS", 30)


def patience_seconds() -> float:
    """How long a run waits for a missing process or server before it says so and stops."""
    return _seconds("OPINIONMILL_PATIENCE_SECONDS", 300)


def without_passwords(text: str) -> str:
    """`text` with no password of a URL in it, nor one of the cluster's."""
    text = _PASSWORD.sub(lambda found: found[0].replace(found[1] or found[2], "***"), text)
    for name in (BROKER_URL, DATABASE_URL):
        for found in _PASSWORD.finditer(os.environ.get(name, "")):
            for secret in {found[1] or found[2], unquote(found[1] or found[2])}:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return text


def _seconds(name: str, default: float) -> float:
    try:
        seconds = float(os.environ.get(name) or default)
    except ValueError:
        seconds = math.nan
    if not 1 <= seconds < math.inf:
        raise InputError(f"{name} must be a number of seconds, 1 or more, not {os.environ[name]!r}.")
    return seconds
