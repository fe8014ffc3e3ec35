"""Child processes that are started again when they die, and that never outlive their parent."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from opinionmill.errors import UnavailableError

# The guard heads the children's process group and reads a pipe from the parent. However the parent
# ends, the pipe closes, and the guard removes the scratch folders and kills the group.
_GUARD = 'trap "" TERM HUP INT; read _; for folder; do rm -rf -- "$folder"; done; kill -s KILL 0'
_MOST_FAILED_STARTS = 3
_FAILED_START_SECONDS = 30


def own_command(*arguments: object) -> list[str]:
    """An opinionmill command line. `-P` keeps files of the current folder from shadowing its modules."""
    return [sys.executable, "-P", "-m", "opinionmill", *map(str, arguments)]


@dataclass(slots=True)
class _Child:
    name: str
    command: Sequence[str]
    process: subprocess.Popen
    started: float
    failed_starts: int = 0


class Supervisor:
    """Children write to `log`, or where this process does. The `scratch` folders are removed at the end."""

    def __init__(
        self, environment: Mapping[str, str], log: Path | None = None, scratch: Sequence[Path] = ()
    ) -> None:
        if os.name != "posix":
            raise UnavailableError("A run uses Celery, which needs Linux or macOS. On Windows, use WSL.")
        self._environment = {**os.environ, **environment}
        self._log = log
        self._output = log.open("ab") if log else None
        self._children: list[_Child] = []
        guard = ["/bin/sh", "-c", _GUARD, "opinionmill-guard", *map(str, scratch)]
        self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._guard.communicate()
        for child in self._children:
            child.process.kill()  # in case the guard itself was killed
            child.process.wait()
        if self._output:
            self._output.close()

    def start(self, name: str, command: Sequence[str]) -> None:
        self._children.append(_Child(name, command, self._spawn(command), time.monotonic()))

    def revive(self) -> None:
        """Start again each child that has died. One that keeps failing as it starts is an error."""
        for child in self._children:
            if (code := child.process.poll()) is None:
                continue
            failed_early = code > 0 and time.monotonic() - child.started < _FAILED_START_SECONDS
            child.failed_starts = child.failed_starts + 1 if failed_early else 0
            if child.failed_starts >= _MOST_FAILED_STARTS:
                raise UnavailableError(f"The {child.name} cannot start.{self._log_tail()}")
            child.process, child.started = self._spawn(child.command), time.monotonic()

    def ask_to_stop(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for child in self._children:
            child.process.send_signal(signal.SIGTERM)
        while time.monotonic() < deadline and any(child.process.poll() is None for child in self._children):
            time.sleep(0.05)

    def _spawn(self, command: Sequence[str]) -> subprocess.Popen:
        return subprocess.Popen(
            command,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            process_group=self._guard.pid,
        )

    def _log_tail(self) -> str:
        if self._log is None:
            return ""
        lines = self._log.read_text(errors="replace").splitlines()[-5:]
        return f" The end of {self._log}:\n" + "\n".join(lines)
