import multiprocessing
import operator
import os
import subprocess
import sys
from itertools import count, islice

import psutil
import pytest

from opinionmill.errors import OpinionmillError
from opinionmill.system import processes
from opinionmill.system.processes import map_in_processes, plan_processes

# No `if __name__ == "__main__"`, as in most users' scripts. A forked child would inherit the held lock,
# as it does those of OpenMP's threads, and wait for ever.
SCRIPT = """
import os, sys, threading
import shared
from opinionmill.system.processes import map_in_processes

if sys.argv[1] == "threads":
    shared.lock.acquire()
    threading.Thread(target=threading.Event().wait, daemon=True).start()
shared.forked = True
results = map_in_processes(shared.work, int, "1", range(100), 2)
print(next(results), flush=True)
sys.stdin.read()
"""
SHARED = """
import threading
lock, forked = threading.Lock(), False

def work(state, item):
    with lock:
        return state + item, forked
"""


def test_results_come_in_order_while_the_input_is_read_only_a_little_ahead():
    numbers = count()
    results = map_in_processes(operator.add, int, "100", numbers, 2)
    assert list(islice(results, 20)) == [(number, 100 + number) for number in range(20)]
    results.close()
    assert next(numbers) < 30
    assert not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(("mode", "forked"), [("alone", True), ("threads", False)])
def test_only_a_process_with_one_thread_forks_and_children_end_with_a_killed_parent(tmp_path, mode, forked):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "shared.py").write_text(SHARED)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, tmp_path / "script.py", mode], text=True, **pipes) as parent:
        first = parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
        assert parent.communicate(timeout=30)[0] == ""  # the pipe closes once every child has ended
    assert first == f"(0, (1, {forked}))\n"
    assert len(children) >= 2


def test_errors_keep_their_cause_and_a_killed_process_is_named():
    with pytest.raises(ValueError, match="nonsense"):
        list(map_in_processes(operator.add, int, "nonsense", range(2), 1))
    with pytest.raises(OpinionmillError, match="was killed"):
        list(map_in_processes(operator.add, os._exit, 1, range(2), 1))


def test_the_number_of_processes_follows_the_work_the_quota_and_the_platform(monkeypatch):
    def planned(size, jobs):
        items, number = plan_processes(range(size), jobs, least_items=8)
        assert list(items) == list(range(size))
        return number

    assert [planned(0, 4), planned(3, 4), planned(300, 1), planned(300, 100)] == [1, 3, 1, 100]
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert planned(300, None) == 1
    monkeypatch.setattr(processes, "usable_cores", lambda: 16)
    assert [planned(7, None), planned(8, None), planned(300, None)] == [1, 8, 16]
    monkeypatch.setattr(sys, "platform", "win32")
    assert planned(300, 100) == 61
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert planned(300, 4) == 1
