"""Which process can do which job, and why a job has none."""

from collections.abc import Sequence
from importlib.util import find_spec

from opinionmill.cluster.app import MASTER_QUEUE
from opinionmill.model.learner import family
from opinionmill.storage.jobs import Order
from opinionmill.storage.live import Heartbeat

_EXTRAS = {"transformer": ("torch", "transformers")}  # each is named for the learner that needs it


def lacking_learners() -> list[str]:
    return [learner for learner, modules in _EXTRAS.items() if not all(map(find_spec, modules))]


def ineligibility(process: Heartbeat, order: Order, version: str) -> str | None:
    """Why a process cannot do a job of a run that release `version` made, or None if it can."""
    if order.queue not in process.queues:
        return f"{process.name} does not serve the queue {order.queue}"
    if process.version != version:
        return f"{process.name} runs opinionmill {process.version}, and the run needs {version}"
    for learner in order.spec.get("learners", ()):
        if (extra := family(learner)) in process.lacks:
            return f'{process.name} lacks the extra for {extra} (pip install ".[{extra}]")'
    return None


def blocking_reason(processes: Sequence[Heartbeat], order: Order, version: str) -> str | None:
    """Why no process can do a job, or None if one can."""
    reasons = [
        ineligibility(process, order, version) for process in processes if order.queue in process.queues
    ]
    if not reasons:
        command = "master" if order.queue == MASTER_QUEUE else "worker"
        return f"No process serves the queue {order.queue}. Start one with `opinionmill {command}`."
    if None in reasons:
        return None
    return f"No process on the queue {order.queue} can do its work: {'; '.join(map(str, reasons[:3]))}."
