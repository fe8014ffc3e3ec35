"""The commands as a user runs them, with nothing set up."""

import json
import os
import re
import signal
import subprocess
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import redis
from click.testing import CliRunner

import opinionmill
from benchmarks.rig import SAMPLE, Rig, pid_of, wait_until
from opinionmill.cli import main
from opinionmill.cluster.supervisor import own_command
from opinionmill.runs.api import disagreements, discoveries
from opinionmill.runs.client import Client
from opinionmill.storage import runs
from tests import french

LABELS = ["--seed", str(SAMPLE / "seed.jsonl"), "--dev", str(SAMPLE / "dev.jsonl")]
PAPER = ["bootstrap", "--paper", *LABELS, "--reviews", "reviews.txt"]


@pytest.fixture(autouse=True)
def reviews(private_home):
    lines = (SAMPLE / "reviews.txt").read_text().splitlines()[:300]
    Path("reviews.txt").write_text("\n".join(lines))
    return lines


def command(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def children_at_work(host, step):
    with Client() as client:
        wait_until(lambda: any(run.step >= step for run in client.all_runs()) or host.poll() is not None)
    return psutil.Process(host.pid).children(recursive=True)


def heed_ctrl_c():
    """Tests that a shell starts in the background inherit SIGINT as ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def are_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def test_a_run_outlasts_ctrl_c_and_a_killed_command_and_leaves_nothing_behind(undisturbed):
    first = own_command(*PAPER, "--processes=1", "-o", "mine.mill", "--flower")
    with subprocess.Popen(first, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as host:
        try:
            page = next(line for line in host.stderr if line.startswith("Flower: ")).split()[1]
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/tasks", page)
            assert urllib.request.urlopen(page).status == 200
            with pytest.raises(urllib.error.HTTPError, match=r"40[13]"):
                urllib.request.urlopen(page.replace("tasks", "api/task/revoke/1"), data=b"")
            children = children_at_work(host, 1)
            with Client() as client:
                password, socket = re.findall(r":(\w+)@(.*)", client.broker_url(client.status().run))[0]
            assert not any(password in " ".join(child.cmdline()) for child in children)
            assert (
                Path(socket).parent.stat().st_mode & 0o077 == Path("home/state").stat().st_mode & 0o077 == 0
            )
            with pytest.raises(redis.AuthenticationError):
                redis.Redis(unix_socket_path=socket, retry=None).ping()
        finally:
            host.send_signal(signal.SIGINT)
        assert "opinionmill resume 1" in host.stderr.read()
    assert host.returncode == 130
    assert are_gone(children)
    assert not Path(socket).parent.exists()

    with subprocess.Popen(own_command("resume", "--processes=1")) as host:
        children = children_at_work(host, 4)
        host.kill()
    wait_until(lambda: are_gone(children), seconds=10)
    assert "interrupted" in command("runs").output
    assert "no model yet" in command("pull").output

    last = subprocess.run(own_command("resume"), capture_output=True, text=True, check=True)
    assert re.search(r"seed alone \d.*bootstrapped \d.*95% interval", last.stdout)
    assert opinionmill.load("mine.mill").fingerprint() == undisturbed
    assert not any(
        password.encode() in file.read_bytes() for file in (*Path("home").rglob("log"), Path("mine.mill"))
    )


def test_a_detached_run_and_one_from_python_share_a_home(reviews, undisturbed):
    subprocess.run(own_command(*PAPER, "--detach", "--processes=1"), check=True)
    assert "Stop it first" in command("delete", "1").output
    seen = []
    model = opinionmill.bootstrap(
        reviews, seed=SAMPLE / "seed.jsonl", learner="lhmm", final="lhmm", processes=1, progress=seen.append
    )
    assert model.provenance["bootstrap"]["stop"] == "schedule"
    assert (seen[0].run.state, seen[-1].run.state) == (runs.RUNNING, runs.DONE)
    [counts] = model.provenance["bootstrap"]["rounds"]
    assert len(discoveries()) == counts["new"] > 0
    assert len(disagreements()[1]) == counts["settled"] + counts["disputed"] > 0
    wait_until(Path("run-1.mill").exists)
    assert opinionmill.load("run-1.mill").fingerprint() == undisturbed

    assert len(discoveries(1)) > len(discoveries(1, until_round=1)) > 0

    assert "Measured on folds of the seed: 260 texts" in command("status").output
    assert "nothing new appeared" in command("status", "1", "--curve", "curve.svg").output
    assert "workers, mean" in Path("curve.svg").read_text()
    assert json.loads(command("status", "1", "--json").stdout)["rounds"][-1]["new"] == 0
    command("pull", "1", "-o", "again.mill")
    assert Path("again.mill").read_bytes() == Path("run-1.mill").read_bytes()
    assert "not running" in command("cancel").output
    assert command("delete", "1", "2").exit_code == 0
    assert "no runs" in command("runs").output


def test_cancel_ends_a_detached_run_and_its_processes():
    subprocess.run(own_command(*PAPER, "--detach", "--processes=1"), check=True)
    assert "is cancelled" in command("cancel").output
    with Client() as client:
        run = client.status().run
        wait_until(lambda: not client.folder(run).hosted())
        assert client.status().run.state == runs.CANCELLED
    assert not Path("run-1.mill").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--workers=1"], "from 2 to 16 workers"),
        (["--learner=compact"], "uses only lhmm"),
        (["--random-seed=-1"], "random seed"),
        (["-o", "reviews.txt"], "reviews.txt"),
        (["missing.txt"], "missing.txt"),
        (["--seed", str(SAMPLE / "dev.jsonl")], "dev set holds no opinion"),
    ],
)
def test_a_bad_request_is_refused_before_a_run_exists(options, cause):
    result = command(*PAPER, *options)
    assert (result.exit_code, cause in result.output) == (1, True)
    assert "no runs" in command("runs").output


def test_a_worker_command_replaces_its_dead_processes_and_stops_them_when_told_to():
    def alive():
        return {pid_of(process.name) for process in rig.live.processes()}

    with Rig("sqlite") as rig:
        parent = rig.spawn(own_command("worker", "--processes=2"))
        first = wait_until(lambda: len(alive()) == 2 and alive(), pause=0.1)
        os.kill(min(first), signal.SIGKILL)
        wait_until(lambda: alive() - first, pause=0.1)
        children = psutil.Process(parent.pid).children()
        parent.terminate()
        assert parent.wait() == 0
        assert are_gone(children)


def test_half_a_cluster_is_refused(monkeypatch):
    monkeypatch.setenv("OPINIONMILL_DATABASE_URL", f"sqlite:///{os.devnull}")
    assert "OPINIONMILL_BROKER_URL is not" in command("runs").output


def test_a_run_teaches_itself_french_and_keeps_english(reviews):
    *pool, unseen = french.labelled(601)
    Path("avis.txt").write_text("\n".join([*(each["text"] for each in pool), *reviews[:20]]))
    result = command("bootstrap", "--reviews", "avis.txt", "-o", "avis.mill")
    assert "sentences in English and French" in result.output
    model = opinionmill.load("avis.mill")
    assert model.languages == ("fr", "en")
    read, english, german = model.tag([unseen["text"], "The strap broke.", "Das Zimmer war sehr schmutzig."])
    [wanted], [found] = unseen["opinions"], read["opinions"]
    assert (found["aspect"], found["polarity"]) == (wanted["aspect"], wanted["polarity"])
    assert [each["polarity"] for each in english["opinions"]] == ["negative"]
    assert german["skipped"] == "not in the model's languages"
