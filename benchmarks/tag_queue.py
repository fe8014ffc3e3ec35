"""What `tag --queue` costs, and whether faults change its output.

python -m benchmarks.tag_queue DATA_FOLDER size [--rows 1000000]   # CPU time and memory, with the starter
python -m benchmarks.tag_queue DATA_FOLDER teacher [--rows 1000]   # two processes against `tag --jobs 1`
python -m benchmarks.tag_queue DATA_FOLDER faults                  # every fault, on both databases
"""

import argparse
import hashlib
import os
import random
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks.faults import FAULTS, fill_disk
from benchmarks.rig import SAMPLE, Rig, can_mount, wait_until
from opinionmill import train
from opinionmill.cluster.supervisor import own_command
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.model import tagging
from opinionmill.runs.queued_tagging import stored_account, stored_lines, submit_tagging
from opinionmill.storage import runs
from opinionmill.text.tokens import tokenise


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


def faults(data, rows):
    model = train(SAMPLE / "seed.jsonl", learner="lhmm")
    texts, small_disk = (
        (data / "raw/restaurants.txt").read_text("utf-8").splitlines()[: rows or 400],
        can_mount(),
    )
    for database in ("sqlite", "postgres"):
        with Rig(database, lease=2, small_disk=small_disk) as rig:
            for fault in (each for each in FAULTS if small_disk or each is not fill_disk):
                rig.staff()
                met, same = disturbed_tagging(rig, model, texts, fault, 5)
                print(f"{database}, {fault.__name__}: met the run: {met}; the same bytes: {same}", flush=True)


def size(data, rows):
    """The reviews are distinct, and recombined: half of one real sentence, half of another, and a number."""
    reviews = (data / "raw/restaurants.txt").read_text("utf-8").splitlines()
    real, chance = [sentence.split() for sentence in tokenise(reviews).sentence_texts()], random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder, "reviews.txt")).open("w", encoding="utf-8") as stream:
            for number in range(rows or 1_000_000):
                first, second = chance.choice(real), chance.choice(real)
                print(*first[: len(first) // 2], *second[len(second) // 2 :], number, file=stream)
        print(f"Input: {file.stat().st_size / 1e6:.0f} MB")
        measure(folder, file, "--queue", "--jobs=2")
        print(f"Database: {Path(folder, 'state/runs.sqlite').stat().st_size / 1e6:.0f} MB")
        measure(folder, file, "--jobs=1")


def teacher(data, rows):
    with tempfile.TemporaryDirectory() as folder:
        reviews = (data / "raw/restaurants.txt").read_text("utf-8").splitlines()[: rows or 1000]
        (file := Path(folder, "reviews.txt")).write_text("\n".join(reviews), "utf-8")
        plain = measure(folder, file, "--model=teacher", "--jobs=1")
        queued = measure(folder, file, "--model=teacher", "--jobs=2", "--queue")
        print(f"{plain / queued:.2f} times as fast")


def measure(folder, file, *options):
    """Print each process's CPU time and peak memory, as last seen. Returns the wall time."""
    output, seen, started = Path(folder, "tagged.jsonl"), {}, time.monotonic()
    command = own_command("tag", file, "-o", output, "--force", *options)
    with subprocess.Popen(command, env=os.environ | {"OPINIONMILL_HOME": folder}) as host:
        while host.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                for process in (root := psutil.Process(host.pid), *root.children()):
                    peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                    role = next(
                        (word for word in process.cmdline() if word in ("tag", "master", "worker")), None
                    )
                    seen[process.pid] = role, sum(process.cpu_times()[:2]), int(peak) / 1000
            time.sleep(0.1)
    seconds = time.monotonic() - started
    with output.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()[:12]
    print(f"tag {' '.join(options)}: {seconds:.1f} s, output {digest}")
    for role, cpu, megabytes in (each for each in seen.values() if each[0]):
        print(f"  {role:6}  {cpu:7.1f} s of CPU  {megabytes:5.0f} MB")
    return seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, teacher, faults)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    parts[arguments.part](arguments.data, arguments.rows)
