"""One process of a cluster: a Celery worker that passes each message to its job runner."""

import gc
import logging
import math
import os
import secrets
import socket
import threading
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from kombu.exceptions import OperationalError
from redis import RedisError

from opinionmill import __version__
from opinionmill.cluster.app import make_app, task_name
from opinionmill.cluster.eligibility import lacking_learners
from opinionmill.cluster.job_runner import JobRunner, Task
from opinionmill.errors import OpinionmillError, OutageError
from opinionmill.storage.database import Database
from opinionmill.storage.live import Heartbeat, LiveState
from opinionmill.storage.settings import Cluster, without_passwords

log = logging.getLogger(__name__)
BROKER_ERRORS = (OperationalError, RedisError, OSError)


class Service:
    def __init__(self, cluster: Cluster, role: str, queues: Sequence[str]) -> None:
        start_logging()
        # A container's first process always has the same id, so the name has a random part.
        name = f"{role}-{os.getpid()}-{secrets.token_hex(2)}@{socket.gethostname()}"
        heartbeat = Heartbeat(name, __version__, list(queues), lacking_learners())
        live = LiveState(cluster.broker_url)
        database = Database(cluster.database_url, patience=60, on_outage=_log_outage)
        database.patience = math.inf  # the URL works, so any later error is an outage to wait for
        self.runner = JobRunner(heartbeat, database, live)
        self.app = make_app(cluster.broker_url)

    def serve(self, tasks: Mapping[str, Task]) -> None:
        """Work until told to stop. A running job is then released at its next report of progress."""
        runner = self.runner
        for kind, task in tasks.items():
            self._register(kind, task)
        gc.freeze()
        threading.Thread(target=runner.send_heartbeats, daemon=True).start()
        signals.worker_shutting_down.connect(lambda **_: runner.stopping.set(), weak=False)
        log.info("%s is ready.", runner.heartbeat.name)
        # Jobs run on a second thread, so that the first stays free to answer Flower and signals.
        worker = self.app.Worker(
            hostname=runner.heartbeat.name,
            queues=runner.heartbeat.queues,
            pool_cls="threads",
            concurrency=1,
            without_mingle=True,
            without_gossip=True,
            quiet=True,
        )
        try:
            worker.start()
        finally:
            with suppress(OutageError):
                runner.live.withdraw(runner.heartbeat.name)
        if worker.exitcode:
            raise SystemExit(worker.exitcode)

    def _register(self, kind: str, task: Task) -> None:
        @self.app.task(name=task_name(kind), bind=True, shared=False, throws=(OpinionmillError,))
        def run_job(message: Any, job_id: int) -> str:
            def show(share: float) -> None:
                with suppress(*BROKER_ERRORS):
                    message.send_event("task-progress", retry=False, result=f"{share:.0%}")

            summary = self.runner.run(job_id, task, show)
            log.info("%s: %s", message.request.shadow or f"job {job_id}", summary)
            return summary


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_passwords(super().format(record))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting("%(asctime)s %(process)d %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("opinionmill").setLevel(logging.INFO)
    logging.captureWarnings(True)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about pickle as root; we take only JSON
    logging.raiseExceptions = False  # a log on a full disk
    signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery sets up its own


def _log_outage(cause: str | None) -> None:
    if cause:
        log.warning("%s", cause)
