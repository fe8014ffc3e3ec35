"""The Celery app and its queues. A message holds a job's number and nothing else."""

import os

from celery import Celery

from opinionmill.storage.broker_url import BrokerUrl

MOST_WORKERS = 16
MASTER_QUEUE = "master"
SHARED_QUEUE = "shared"  # tagging and the final models, for whichever process is free


def worker_queue(worker: int) -> str:
    return f"worker-{worker}"


def task_name(kind: str) -> str:
    return f"opinionmill.{kind}"


def make_app(broker_url: str) -> Celery:
    """The app of this process, whose CELERY_ and FLOWER_ variables it removes.

    They are another project's, and the libraries would let them override every setting here.
    """
    for name in [name for name in os.environ if name.startswith(("CELERY_", "FLOWER_"))]:
        del os.environ[name]
    broker = BrokerUrl.parse(broker_url)
    app = Celery("opinionmill", broker=broker.for_kombu, set_as_current=True, fixups=[])
    app.set_default()  # or another thread would get a default app, which imports celeryconfig.py
    app.conf.update(
        broker_use_ssl=broker.tls or False,
        accept_content=["json"],
        task_ignore_result=True,  # results go to SQL
        task_default_queue=SHARED_QUEUE,
        # One message at a time, so that no process holds jobs that another could do. The master resends
        # what is lost, so the broker's own redelivery, an hour later, is only a duplicate.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
        },
        task_publish_retry=False,
        worker_send_task_events=True,  # for Flower
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app
