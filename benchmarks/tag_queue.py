"""What `tag --queue` costs, and whether faults change its output.

python -m benchmarks.tag_queue DATA_FOLDER size [--rows 1000000]   # CPU time and memory, with the starter
python -m benchmarks.tag_queue DATA_FOLDER teacher [--rows 1000]   # two processes against `tag` on one core
python -m benchmarks.tag_queue DATA_FOLDER faults                  # every fault, on both databases
"""

import argparse
import hashlib
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.faults import FAULTS, fill_disk
from benchmarks.recombined import write_recombined
from benchmarks.rig import SAMPLE, Rig, can_mount, cpu_seconds, peak_megabytes, wait_until
from opinionmill import train
from opinionmill.cluster.supervisor import own_command
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.model import tagging
from opinionmill.runs.queued_tagging import stored_account, stored_lines, submit_tagging
from opinionmill.storage import runs


def disturbed_tagging(rig, model, texts, fault, seconds):
    """Whether the fault met the run, and whether its records and account are those of plain `tag`."""
    account = Account()
    with patch.dict(tagging.SMALL_BATCHES, {model.name: 1000}):  # many shards from few texts
        run_id = wait_until(lambda: submit_tagging(rig.client, read_reviews(texts), model)).id
        wait_until(lambda: rig.run(run_id).step)
        met = rig.run(run_id).state == runs.RUNNING
        fault(rig, run_id, seconds)
        expected = b"".join(tagging.tagged_lines(read_reviews(texts), model, account, jobs=1))
    run = rig.finish(run_id)
    return met, (b"".join(stored_lines(rig.client, run)), stored_account(run)) == (expected, account)


def faults(options):
    model = train(SAMPLE / "seed.jsonl", learner="lhmm")
    texts = (options.data / "raw/restaurants.txt").read_text("utf-8").splitlines()[: options.rows or 400]
    small_disk, differing = can_mount(), 0
    for database in ("sqlite", "postgres"):
        with Rig(database, lease=2, small_disk=small_disk) as rig:
            for fault in (each for each in FAULTS if small_disk or each is not fill_disk):
                rig.staff()
                met, same = disturbed_tagging(rig, model, texts, fault, 5)
                print(f"{database}, {fault.__name__}: met the run: {met}; the same bytes: {same}", flush=True)
                differing += not same
    if differing:
        sys.exit(f"{differing} outputs differ.")


def size(options):
    with tempfile.TemporaryDirectory() as folder:
        if not (file := options.file):
            write_recombined(options.data, options.rows or 1_000_000, file := Path(folder, "reviews.csv"))
        print(f"Input: {file.stat().st_size / 1e6:.0f} MB")
        queued = measure(folder, file, "--queue", "--jobs=2")
        print(f"Database: {Path(folder, 'state/runs.sqlite').stat().st_size / 1e6:.0f} MB")
        timed(folder, "delete", 1)
        if options.plain:
            check_alike(queued, measure(folder, file, "--jobs=1"))


def teacher(options):
    with tempfile.TemporaryDirectory() as folder:
        if not (file := options.file):
            reviews = (options.data / "raw/restaurants.txt").read_text("utf-8").splitlines()
            (file := Path(folder, "reviews.txt")).write_text(
                "\n".join(reviews[: options.rows or 1000]), "utf-8"
            )
        queued = measure(folder, file, "--model=teacher", "--jobs=2", "--queue")
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        check_alike(queued, plain := measure(folder, file, "--model=teacher", "--jobs=1"))
        print(f"{plain.seconds / queued.seconds:.2f} times as fast")


class Tagging(NamedTuple):
    seconds: float
    digest: str


def check_alike(queued, plain):
    if queued.digest != plain.digest:
        sys.exit("The outputs differ.")


def measure(folder, file, *options):
    output = Path(folder, "tagged.jsonl")
    seconds = timed(folder, "tag", file, "-o", output, *options)
    with output.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    print(f"Output: {output.stat().st_size / 1e6:.0f} MB, {digest[:12]}")
    output.unlink()
    return Tagging(seconds, digest)


def timed(home, *arguments):
    """Run a command and return its wall time. Prints each process's CPU time and peak memory, as last seen.

    The command's own are running totals: it stores the rows alone, hosts the others, and then writes.
    """
    seen, stages, started = {}, {}, time.monotonic()
    with psutil.Popen(own_command(*arguments), env=os.environ | {"OPINIONMILL_HOME": home}) as host:
        while psutil.wait_procs([host], timeout=0.5)[1]:
            with suppress(psutil.Error, OSError, StopIteration):  # a process has just ended
                children = host.children()
                for process in children:
                    words = {"master", "worker"}.intersection(process.cmdline())
                    role = words.pop() if words else process.name()
                    seen[process.pid] = role, cpu_seconds(process), peak_megabytes(process)
                stage = "by the end" if seen and not children else "with children" if children else "alone"
                stages[stage] = f"the command, {stage}", cpu_seconds(host), peak_megabytes(host)
    seconds = time.monotonic() - started
    if host.returncode:
        sys.exit(f"{arguments[0]} failed.")
    print(f"{' '.join(each for each in arguments if isinstance(each, str))}: {seconds:.1f} s")
    for role, cpu, megabytes in (*stages.values(), *seen.values()):
        print(f"  {role:30}  {cpu:7.1f} s of CPU  {megabytes:5.0f} MB")
    return seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, teacher, faults)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--file", type=Path, help="reviews to tag in place of the usual ones")
    parser.add_argument("--plain", action="store_true", help="with size: run plain `tag` too")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
