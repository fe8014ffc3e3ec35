"""A real cluster on this machine, whose parts can be killed, frozen and starved. Tests use it too."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from opinionmill.cluster.local import broker_program
from opinionmill.cluster.supervisor import own_command
from opinionmill.errors import OutageError
from opinionmill.runs.client import Client
from opinionmill.storage import runs
from opinionmill.storage.live import LiveState
from opinionmill.storage.settings import BROKER_URL, DATABASE_URL, Cluster

SAMPLE = Path(__file__).parents[1] / "opinionmill" / "sample"


def wait_until(condition, seconds=300, pause=0.02):
    """The condition's first true value. A server that is away counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OutageError, OSError, psycopg.OperationalError):
            if value := condition():
                return value
        time.sleep(pause)
    raise TimeoutError(f"Waited {seconds} seconds.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def postgres_folder():
    """Where PostgreSQL's server programs are, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, folder, host, password):
        self._data, self._host, self.port = folder / "postgres", host, free_port()
        self._user = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}  # it refuses root
        self.url = f"postgresql://opinionmill:{password}@{host}:{self.port}/postgres"
        self._data.mkdir()
        (folder / "password").write_text(password)
        if self._user:
            shutil.chown(self._data, "nobody")
        login = ["-U", "opinionmill", "-A", "scram-sha-256", f"--pwfile={folder / 'password'}"]
        self._run("initdb", *login, "-E", "UTF8", "--locale=C", "--no-sync", check=True)
        with (self._data / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet scram-sha-256\n")

    def start(self):
        """Start it unless it is up."""
        options = f"-p {self.port} -h {self._host} -k ''"
        wait_until(lambda: self._answers() or (self._run("pg_ctl", "start", "-o", options) and False))

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False

    def _run(self, program, *arguments, check=False):
        command = [postgres_folder() / program, "-D", self._data, *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.run(command, check=check, **quiet, **self._user)


class Rig(ExitStack):
    """Redis and a database, with no master or worker yet. `small_disk` needs the right to mount."""

    def __init__(self, database, *, lease=None, patience=None, small_disk=False, host="127.0.0.1"):
        super().__init__()
        with ExitStack() as undo:
            undo.push(self)
            self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="rig-")))
            self.disk, self.log, self.password = (
                self.folder / "disk",
                self.folder / "log",
                secrets.token_hex(12),
            )
            self.folder.chmod(0o711)
            self.disk.mkdir()
            if small_disk:
                subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1500m", "rig", self.disk], check=True)
                self.callback(subprocess.run, ["umount", "--lazy", self.disk])
            self.postgres = Postgres(self.disk, host, self.password) if database == "postgres" else None
            if self.postgres:
                self.callback(self.postgres.crash)
                self.postgres.start()
            self.broker_port = free_port()
            self.cluster = Cluster(
                f"redis://:{self.password}@{host}:{self.broker_port}/0",
                self.postgres.url if self.postgres else f"sqlite:///{self.disk}/runs.sqlite",
            )
            self.environment = os.environ | {
                BROKER_URL: self.cluster.broker_url,
                DATABASE_URL: self.cluster.database_url,
                "OPINIONMILL_HOME": str(self.folder / "home"),
                "OPINIONMILL_LEASE_SECONDS": str(lease or ""),
                "OPINIONMILL_PATIENCE_SECONDS": str(patience or ""),
            }
            (self.folder / "broker.conf").write_text(
                f'bind {host}\nport {self.broker_port}\nrequirepass {self.password}\nsave ""\n'
            )
            self._started = []
            self.callback(lambda: self.kill(*self._started))
            self.live = self.enter_context(closing(LiveState(self.cluster.broker_url)))
            self.master, self.workers = None, []
            self.start_broker()
            self.client = self.enter_context(Client(self.cluster))
            undo.pop_all()

    def spawn(self, command, **environment):
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                command, env=self.environment | environment, cwd=self.folder, stdout=log, stderr=log
            )
        self._started.append(process)
        return process

    def kill(self, *processes):
        for process in processes:
            process.kill()
            process.wait()
        self.workers = [worker for worker in self.workers if worker not in processes]

    def start_broker(self):
        self.broker = self.spawn([broker_program(), self.folder / "broker.conf"])
        wait_until(lambda: self.live.processes() is not None)

    def staff(self, workers=2):
        """Start a master and workers where they are missing, and wait for their heartbeats."""
        if self.master is None or self.master.poll() is not None:
            self.master = self.spawn(own_command("master"))
        self.workers += [self.spawn(own_command("worker")) for _ in range(workers - len(self.workers))]
        wanted = {process.pid for process in (self.master, *self.workers)}
        wait_until(lambda: wanted <= {pid_of(process.name) for process in self.live.processes()}, pause=0.1)

    def run(self, run_id):
        return self.client.database.read(runs.find, run_id)

    def finish(self, run_id, seconds=300):
        """The run, once it has ended."""
        return wait_until(lambda: (run := self.run(run_id)).state != runs.RUNNING and run, seconds, pause=0.1)

    @contextmanager
    def database_away(self):
        """PostgreSQL crashes. SQLite has no server, so its file is kept locked."""
        if self.postgres:
            self.postgres.crash()
            yield
            self.postgres.start()
            return
        with closing(sqlite3.connect(self.disk / "runs.sqlite", timeout=60, isolation_level=None)) as locker:
            locker.execute("BEGIN EXCLUSIVE")
            yield

    @contextmanager
    def disk_full(self):
        if not self.postgres:  # or its log would have room to write over
            with closing(sqlite3.connect(self.disk / "runs.sqlite", timeout=60)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with (self.disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(1 << 20))
        yield
        (self.disk / "ballast").unlink()
        if self.postgres:
            self.postgres.start()  # it stops where it cannot write its log


def pid_of(process_name):
    return int(process_name.split("-")[1])


def cpu_seconds(*processes):
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def peak_megabytes(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith("VmHWM")).split()[1]) / 1000


def can_mount():
    with tempfile.TemporaryDirectory() as folder:
        mounted = subprocess.run(["mount", "-t", "tmpfs", "rig", folder], capture_output=True).returncode == 0
        return mounted and subprocess.run(["umount", folder]).returncode == 0
