"""A run's lock, log and notes on this machine. None of it is needed to finish the run."""

import os
import shutil
from contextlib import suppress
from typing import Literal
from uuid import UUID

from filelock import FileLock, Timeout

from opinionmill.storage.settings import private_folder
from opinionmill.system.atomic import replacing

# The name of the run's file, and the checksums of the file that it may replace and of the records last
# written; and, while the run is hosted, the addresses of its broker and Flower.
Note = Literal["output", "replaces", "broker", "flower", "wrote"]


class RunFolder:
    """The process that hosts a local run's cluster holds the folder's lock. Its exit releases it."""

    def __init__(self, token: UUID) -> None:
        self._path = private_folder(token.hex)
        self._lock = FileLock(self._path / "lock", mode=0o600)
        self.log = self._path / "log"

    @property
    def hosted_here(self) -> bool:
        return self._lock.is_locked

    def take(self) -> bool:
        """Become the host, unless there is one. The wait lets another process's `hosted` pass."""
        try:
            self._lock.acquire(timeout=0.3, poll_interval=0.02)
        except Timeout:
            return False
        for stale in ("broker", "flower"):
            (self._path / stale).unlink(missing_ok=True)
        return True

    def release(self) -> None:
        self._lock.release(force=True)

    def hosted(self, patience: float = 0) -> bool:
        """Whether it has a host, after waiting up to `patience` seconds for another process to let go."""
        if self.hosted_here:
            return True
        try:
            with self._lock.acquire(timeout=patience):
                return False
        except Timeout:
            return True

    def note(self, name: Note, value: str) -> None:
        with replacing(self._path / name) as stream:
            stream.write(os.fsencode(value))

    def noted(self, name: Note) -> str | None:
        with suppress(FileNotFoundError):
            return os.fsdecode((self._path / name).read_bytes())
        return None

    def remove(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
