"""A private cluster for one run on this machine: a broker, a master and worker processes."""

import os
import secrets
import shutil
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from opinionmill.cluster import dashboard
from opinionmill.cluster.supervisor import Supervisor, own_command
from opinionmill.errors import OutageError, UnavailableError
from opinionmill.storage.live import LiveState
from opinionmill.storage.runs import BOOTSTRAP
from opinionmill.storage.settings import BROKER_URL, DATABASE_URL
from opinionmill.system.downloads import conda_package
from opinionmill.system.processes import usable_cores

_MOST_DEFAULT_PROCESSES = 4  # for bootstrapping
_LONGEST_SOCKET_FOLDER = 60  # bytes; a socket's whole path may have about 100
_START_SECONDS = 60
_ENCODINGS = "OPINIONMILL_ENCODINGS"


def default_processes(kind: str = BOOTSTRAP) -> int:
    return min(usable_cores(), _MOST_DEFAULT_PROCESSES) if kind == BOOTSTRAP else usable_cores()


def broker_program() -> str:
    if installed := shutil.which("valkey-server") or shutil.which("redis-server"):
        return installed
    try:
        return str(conda_package("valkey-server") / "bin" / "valkey-server")
    except UnavailableError as error:
        raise UnavailableError(f"{error} Or install valkey-server or redis-server.") from error


def shared_encodings(folder: Path) -> dict[str, str]:
    """The setting by which one machine's processes share the encoder's cache, so the pool is encoded once."""
    return {_ENCODINGS: os.environ.get(_ENCODINGS) or str(folder / "encodings")}


def start_broker(stack: ExitStack, database_url: str, log: Path) -> tuple[Supervisor, str]:
    """A broker that only this user can reach, its URL, and a supervisor that passes on both URLs."""
    program = broker_program()
    fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_SOCKET_FOLDER
    scratch = Path(tempfile.mkdtemp(prefix="opinionmill-", dir=None if fits else "/tmp"))
    password, address = secrets.token_hex(24), scratch / "broker"
    url = f"redis+socket://:{password}@{address}"
    cache = Path(tempfile.mkdtemp(prefix="cache-", dir=log.parent))  # large, and /tmp may be in memory
    environment = {BROKER_URL: url, DATABASE_URL: database_url, **shared_encodings(cache)}
    supervisor = stack.enter_context(Supervisor(environment, log, [scratch, cache]))
    settings = scratch / "broker.conf"  # a file, since any user can read a command line
    settings.write_text(
        f'port 0\nunixsocket "{address}"\nunixsocketperm 600\nrequirepass {password}\n'
        f'dir "{scratch}"\nsave ""\nappendonly no\nmaxmemory-policy noeviction\nloglevel warning\n'
    )
    supervisor.start("broker", [program, str(settings)])
    live = LiveState(url)
    _wait_for("broker", supervisor, live.processes)
    live.close()
    return supervisor, url


def start_flower(supervisor: Supervisor, run_id: int) -> str:
    """Flower's address, once it listens: it shows only the tasks that it has seen start."""
    port = dashboard.free_port()
    supervisor.start("Flower dashboard", own_command("flower", run_id, f"--port={port}"))
    _wait_for(
        "Flower dashboard", supervisor, lambda: socket.create_connection(("127.0.0.1", port), 1).close()
    )
    return dashboard.tasks_page("127.0.0.1", port)


def start_processes(supervisor: Supervisor, run_id: int, processes: int) -> None:
    supervisor.start("master", own_command("master", f"--only-run={run_id}"))
    for _ in range(processes):
        supervisor.start("worker process", own_command("worker"))


def _wait_for(name: str, supervisor: Supervisor, probe: Callable[[], object]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            probe()
            return
        except (OutageError, OSError) as error:
            if time.monotonic() > deadline:
                raise UnavailableError(f"The {name} did not start: {error}") from error
            supervisor.revive()
            time.sleep(0.02)
