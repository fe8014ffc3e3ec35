"""Running a model over batches on several cores."""

import sys
from collections.abc import Callable, Iterable, Iterator

from opinionmill.model.learner import family
from opinionmill.model.model import Model
from opinionmill.system.processes import can_fork, map_here, map_in_processes, plan_processes

_LEAST_BATCHES = 4  # fewer are done before processes have started


def map_with_model[Item, Result](
    work: Callable[[Model, Item], Result], model: Model, items: Iterable[Item], jobs: int | None = None
) -> Iterator[tuple[Item, Result]]:
    """Each item and `work(model, item)`, in order. The results do not depend on `jobs`.

    With no `jobs`, all cores are used if there is enough to do, unless the model is on a GPU, where each
    process would hold its own copy.
    """
    items, processes = plan_processes(items, jobs or (1 if _is_on_gpu(model) else None), _LEAST_BATCHES)
    if processes == 1:
        yield from map_here(work, model, items)
    elif can_fork():  # the processes then share the model's memory
        yield from map_in_processes(work, lambda same: same, model, items, processes)
    else:
        yield from map_in_processes(work, Model.from_bytes, model.to_bytes(), items, processes)


def _is_on_gpu(model: Model) -> bool:
    torch = sys.modules.get("torch")
    return family(model.name) == "transformer" and torch is not None and torch.cuda.is_initialized()
