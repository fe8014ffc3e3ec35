"""Running worker processes."""

import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from opinionmill.cluster.app import MOST_WORKERS, SHARED_QUEUE, worker_queue
from opinionmill.cluster.local import shared_encodings
from opinionmill.cluster.supervisor import Supervisor, own_command
from opinionmill.errors import InputError
from opinionmill.storage.settings import private_folder, required_cluster


def serve(workers: Sequence[int] = (), processes: int = 1) -> None:
    """Serve the queues of these workers, or of all, and the shared one."""
    cluster = required_cluster()
    if not all(1 <= worker <= MOST_WORKERS for worker in workers):
        raise InputError(f"Workers are numbered from 1 to {MOST_WORKERS}.")
    if processes > 1:
        _keep_running(processes, own_command("worker", *(f"--serve={worker}" for worker in workers)))
        return

    from opinionmill.cluster.service import Service  # a process that only supervises does without these
    from opinionmill.workers.tag_file import tag_file
    from opinionmill.workers.tasks import TASKS

    queues = [*map(worker_queue, workers or range(1, MOST_WORKERS + 1)), SHARED_QUEUE]
    Service(cluster, "worker", queues).serve({**TASKS, "tag_file": tag_file})


def _keep_running(processes: int, command: Sequence[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    cache = Path(tempfile.mkdtemp(prefix="cache-", dir=private_folder()))
    with Supervisor(shared_encodings(cache), scratch=[cache]) as supervisor:
        for _ in range(processes):
            supervisor.start("worker process", command)
        with suppress(KeyboardInterrupt, SystemExit):
            while True:
                time.sleep(0.5)
                supervisor.revive()
        supervisor.ask_to_stop(seconds=8)
