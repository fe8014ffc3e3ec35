"""Running the master process."""

import threading
from collections.abc import Mapping

from opinionmill.cluster.app import MASTER_QUEUE
from opinionmill.cluster.job_runner import Task
from opinionmill.cluster.service import Service
from opinionmill.master.reconciler import Reconciler
from opinionmill.storage import runs
from opinionmill.storage.database import Database
from opinionmill.storage.settings import required_cluster


def serve(only_run: int | None = None) -> None:
    cluster = required_cluster()
    service = Service(cluster, "master", [MASTER_QUEUE])
    database = Database(cluster.database_url, patience=60)
    only_tags = only_run is not None and database.read(runs.find, only_run).kind == runs.TAG
    database.patience = 0
    threading.Thread(target=Reconciler(service, database, only_run).run_for_ever, daemon=True).start()
    service.serve({} if only_tags else _bootstrapping_tasks())


def _bootstrapping_tasks() -> Mapping[str, Task]:
    from opinionmill.master.tasks import TASKS  # slow to import

    return TASKS
