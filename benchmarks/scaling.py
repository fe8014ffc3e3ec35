"""How a run's time and memory grow. Wall times need two idle cores; CPU times are printed beside them.

python -m benchmarks.scaling DATA_FOLDER [pool] [paper] [namespaces]

pool        a --paper round on 100,000 and on 1,000,000 distinct sentences
paper       --paper to convergence on 1.2M words, with 2 and 3 workers
namespaces  worker processes with a network and a file system of their own join and leave a run (needs root)
"""

import argparse
import os
import random
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.direct import run_directly
from benchmarks.faults import sample_intake
from benchmarks.rig import Rig, cpu_seconds, peak_megabytes, pid_of, wait_until
from opinionmill.cluster.supervisor import own_command
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.master.plan import Plan
from opinionmill.runs.api import prepare
from opinionmill.storage import jobs, runs


def restaurants(data, texts=None, **choices):
    texts = texts or (data / "raw/restaurants.txt").read_text().splitlines()
    return prepare(
        Plan.choose(**choices),
        map(RatedText, texts),
        data / "aste/14res/train.txt",
        data / "aste/14res/dev.txt",
    )


def reach(rig, run_id, step):
    """When the run came to a step."""
    run = wait_until(lambda: ((run := rig.run(run_id)).step >= step or run.ended) and run, 7200, pause=0.1)
    if run.error:
        raise RuntimeError(run.error)
    return time.monotonic()


def spliced(data, count):
    """Distinct sentences with real words: the first half of one real sentence, and the second of another."""
    real = [text.split() for text in restaurants(data, paper=True).pool.texts()]
    chance, made = random.Random(0), set()
    while len(made) < count * 1.05:
        first, second = chance.choice(real), chance.choice(real)
        made.add(" ".join(first[: len(first) // 2] + second[len(second) // 2 :]))
    return sorted(made)


def pool(data):
    """A round is from one training's end to the next's, so it includes learning from what was agreed."""
    seconds, cpus, texts = {}, {}, spliced(data, 1_000_000)
    with Rig("sqlite") as rig:
        rig.staff()
        rig.finish(rig.client.submit(sample_intake(paper=True)).id)  # loads the compiled code
        for count in (100_000, 1_000_000):
            intake = restaurants(data, random.Random(0).sample(texts, int(count * 1.04)), paper=True)
            run_id = rig.client.submit(intake).id
            marks = [
                (reach(rig, run_id, step), cpu_seconds(rig.master, *rig.workers)) for step in (2, 3, 4, 5)
            ]
            rig.client.cancel(run_id)
            seconds[count], cpus[count] = (marks[-1][part] - marks[0][part] for part in (0, 1))
            tag, intersect, train = (after[1] - before[1] for before, after in pairwise(marks))
            print(
                f"{intake.plan.pool_size:,} sentences, {rig.client.status(run_id).rounds[0].new:,} agreed: "
                f"{seconds[count]:.1f} s; CPU s: tag {tag:.1f}, intersect {intersect:.1f}, "
                f"train {train:.1f}; peak MB: master {peak_megabytes(rig.master):.0f}, "
                f"worker {max(map(peak_megabytes, rig.workers)):.0f}; "
                f"database {(rig.disk / 'runs.sqlite').stat().st_size / 1e6:.0f} MB"
            )
    print(
        f"Ratio: {seconds[1_000_000] / seconds[100_000]:.1f} in time, "
        f"{cpus[1_000_000] / cpus[100_000]:.1f} in CPU."
    )


def paper(data):
    with Rig("sqlite") as rig:
        rig.staff()
        for workers in (2, 3):
            intake, cpu = (
                restaurants(data, paper=True, workers=workers),
                cpu_seconds(rig.master, *rig.workers),
            )
            status = rig.client.status(rig.finish(rig.client.submit(intake).id, 7200).id)
            cpu, seconds = (
                cpu_seconds(rig.master, *rig.workers) - cpu,
                [each.ended - each.started for each in status.rounds],
            )
            print(
                f"{workers} workers, {intake.plan.pool_size:,} sentences: {status.run.outcome['stop']} "
                f"in round {len(seconds)}; a round takes {median(seconds):.1f} s "
                f"({cpu / len(seconds):.1f} CPU s)"
            )


def namespaces(data):
    """Each worker has its own network, /tmp and home, and reaches only Redis and PostgreSQL."""
    tag = f"om{secrets.token_hex(2)}"
    with ExitStack() as stack:

        def ip(command, undo=None):
            subprocess.run(["ip", *command.split()], check=True)
            if undo:
                stack.callback(subprocess.run, ["ip", *undo.split()])

        def join(number):
            space = f"{tag}n{number}"
            ip(f"netns add {space}", f"netns delete {space}")
            ip(f"link add {space} master {tag} up type veth peer name eth0 netns {space}")
            ip(f"-n {space} address add 198.18.77.{number + 1}/24 dev eth0")
            ip(f"-n {space} link set eth0 up")
            script = 'mount -t tmpfs own /tmp && cd /tmp && exec "$@"'  # `ip netns exec` makes mounts private
            home = {"HOME": "/tmp", "OPINIONMILL_HOME": "/tmp", "TMPDIR": "/tmp"}
            worker = rig.spawn(
                ["ip", "netns", "exec", space, "sh", "-c", script, "sh", *own_command("worker")], **home
            )
            wait_until(lambda: worker.pid in {pid_of(each.name) for each in rig.live.processes()}, pause=0.1)
            return worker

        def done():
            found = rig.client.database.read(jobs.of_run, run_id)
            return Counter(pid_of(job.holder) for job in found if job.state == jobs.DONE)

        ip(f"link add {tag} up type bridge", f"link delete {tag}")
        ip(f"address add 198.18.77.1/24 dev {tag}")  # a range that is set aside for benchmarks
        rig = stack.enter_context(Rig("postgres", lease=4, host="198.18.77.1"))
        rig.staff(0)
        intake = restaurants(data, (data / "raw/restaurants.txt").read_text().splitlines()[:1500], paper=True)
        workers = [join(1)]
        run_id = rig.client.submit(intake).id
        workers += [join(2), join(3)]
        wait_until(lambda: done()[workers[2].pid] > 2 or rig.run(run_id).ended, pause=0.1)
        running = rig.run(run_id).state == runs.RUNNING
        ip(f"link set {tag}n1 down")  # its cable is pulled
        workers[1].terminate()
        rig.finish(run_id, 900)
        same = rig.client.model(run_id).fingerprint() == run_directly(intake).fingerprint()
        print(f"Jobs done by the three processes: {[done()[worker.pid] for worker in workers]}")
        print(f"Two left during the run: {running}. The model is that of one process: {same}.")
        if not (same and running):
            sys.exit(1)


def main():
    parts = {part.__name__: part for part in (pool, paper, namespaces)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["OPINIONMILL_HOME"] = home
        for name in options.parts:
            parts[name](options.data)


if __name__ == "__main__":
    main()
