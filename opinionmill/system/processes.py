"""An ordered, streaming map over a pool of processes."""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from opinionmill.errors import OpinionmillError

_MOST_ON_WINDOWS = 61  # the limit of ProcessPoolExecutor there
_state: Any  # of a child process


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's CPU quota."""
    import loky

    return loky.cpu_count()


def plan_processes[Item](
    items: Iterable[Item], jobs: int | None, least_items: int
) -> tuple[Iterator[Item], int]:
    """The same items, and how many processes to give them: `jobs`, but no more than there are items.

    With no `jobs`, that is every usable core from `least_items` on, and one process below that.
    """
    remaining = iter(items)
    first = list(islice(remaining, 0 if jobs else least_items))
    wanted = jobs or (usable_cores() if len(first) == least_items else 1)
    if wanted > 1:
        import multiprocessing

        if multiprocessing.current_process().daemon:  # such a process may have no children
            wanted = 1
        elif sys.platform == "win32":
            wanted = min(wanted, _MOST_ON_WINDOWS)
        first += islice(remaining, max(wanted - len(first), 0))
    return chain(first, remaining), max(1, min(wanted, len(first)))


def map_here[State, Item, Result](
    work: Callable[[State, Item], Result], state: State, items: Iterable[Item]
) -> Iterator[tuple[Item, Result]]:
    """Each item and `work(state, item)`, with one BLAS thread, so that sums match those of a pool."""
    _keep_freed_memory()
    with threadpool_limits(1):
        for item in items:
            yield item, work(state, item)


def map_in_processes[State, Item, Result, Source](
    work: Callable[[State, Item], Result],
    load: Callable[[Source], State],
    source: Source,
    items: Iterable[Item],
    processes: int,
) -> Iterator[tuple[Item, Result]]:
    """Each item and `work(state, item)`, in order. Each process makes its state once, as `load(source)`.

    About two items a process are in memory. The processes end with this one, however it ends.
    """
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # `source` comes before `load`: a new process then reads it all before it imports anything slow, and
    # this one is free to start the next.
    arguments = os.getpid(), gc.get_threshold(), source, load
    pool = ProcessPoolExecutor(processes, _context(), _start_child, arguments)
    pending: deque[tuple[Item, Future[Result]]] = deque()
    try:
        for item in items:
            pending.append((item, pool.submit(_run, work, item)))
            if len(pending) > 2 * processes + 1:
                oldest, future = pending.popleft()
                yield oldest, future.result()
        for item, future in pending:
            yield item, future.result()
    except BrokenProcessPool as error:
        raise OpinionmillError(
            "A process was killed, perhaps for lack of memory. Try fewer --jobs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def can_fork() -> bool:
    """Whether new processes are forked, which is fastest. Only a process with one thread is.

    A forked child has none of the threads of OpenMP, ONNX Runtime or CUDA, and waits for them for ever.
    loky starts a new interpreter instead. Unlike "spawn", it does not run the caller's script again.
    """
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1


def _context() -> Any:
    if can_fork():
        import multiprocessing

        return multiprocessing.get_context("fork")
    from loky.backend import get_context

    return get_context("loky")


def _start_child(parent: int, gc_threshold: tuple[int, ...], source: Any, load: Callable[[Any], Any]) -> None:
    global _state
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the pool
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    gc.set_threshold(*gc_threshold)
    try:
        _state = load(source)
    except Exception as error:  # the executor would report only a broken pool
        _state = error
    threadpool_limits(1)  # after loading, as in `map_here`
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    bytes(30 << 20)  # once glibc has freed a block this large, it keeps an item's memory for the next


def _exit_with_parent(parent: int) -> None:
    if sys.platform == "win32":
        import multiprocessing

        multiprocessing.parent_process().join()
    else:
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(1)


def _run[Result](work: Callable[[Any, Any], Result], item: Any) -> Result:
    if isinstance(_state, Exception):
        raise _state
    return work(_state, item)
