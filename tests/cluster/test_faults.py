"""Real processes, a real Redis and both databases. benchmarks/faults.py does this at random, at length."""

import signal
import sys
import time

import pytest

from benchmarks import faults
from benchmarks.direct import run_directly
from benchmarks.faults import disturbed_run, export_intake, freeze_at_work, sample_intake
from benchmarks.rig import SAMPLE, Rig, can_mount, pid_of, postgres_folder, wait_until
from benchmarks.tag_queue import disturbed_tagging
from opinionmill import train
from opinionmill.cluster.supervisor import own_command
from opinionmill.errors import OutageError, RunError
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.master.plan import Plan
from opinionmill.model.model import load
from opinionmill.runs.api import prepare
from opinionmill.storage import jobs, runs


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def cluster(request):
    if request.param == "postgres" and not postgres_folder():
        pytest.skip("PostgreSQL's server is not installed")
    with Rig(request.param, lease=2, small_disk=can_mount()) as started:
        yield started
        assert started.password not in started.log.read_text()


@pytest.fixture
def rig(cluster):
    cluster.staff()
    return cluster


on_sqlite = pytest.mark.parametrize("cluster", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("cluster", ["postgres"], indirect=True)


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (1, faults.kill_worker),
        (2, faults.empty_redis),
        (3, faults.kill_master),
        (2, faults.take_database_away),
        (4, faults.deliver_twice),
        (2, faults.cancel_and_resume),
    ],
)
def test_a_fault_leaves_the_model_as_it_was(rig, intake, undisturbed, step, fault):
    model, met = disturbed_run(rig, intake, [(step, fault)], 1)
    assert (model.fingerprint(), met) == (undisturbed, [fault.__name__])


@pytest.mark.parametrize(
    ("cluster", "fault"),
    [
        *(("sqlite", each) for each in (faults.kill_worker, faults.empty_redis, faults.cancel_and_resume)),
        *(
            ("postgres", each)
            for each in (faults.kill_master, faults.take_database_away, faults.deliver_twice)
        ),
    ],
    indirect=["cluster"],
    scope="module",
)
def test_a_fault_leaves_the_records_of_a_tagging_run_as_they_were(rig, fault):
    model = train(SAMPLE / "seed.jsonl", learner="lhmm")
    texts = (SAMPLE / "reviews.txt").read_text().splitlines()
    assert disturbed_tagging(rig, model, texts, fault, 1) == (True, True)


def test_a_full_disk_is_named_and_the_run_goes_on_once_it_is_freed(rig, intake, undisturbed):
    if not rig.disk.is_mount():
        pytest.skip("a small disk needs the right to mount")
    rig.master.send_signal(signal.SIGSTOP)
    run = rig.client.submit(intake)
    with rig.disk_full():
        rig.master.send_signal(signal.SIGCONT)
        wait_until(lambda: any("not available" in (each.trouble or "") for each in rig.live.processes()))
    rig.finish(run.id)
    assert rig.client.model(run.id).fingerprint() == undisturbed


@on_postgres
def test_a_frozen_worker_loses_its_job_and_its_late_result_changes_nothing(rig, intake, undisturbed):
    run = rig.client.submit(intake)
    worker, job = freeze_at_work(rig, run.id)
    frozen_in = rig.run(run.id).round
    wait_until(lambda: rig.run(run.id).round > frozen_in)
    worker.send_signal(signal.SIGCONT)
    rig.finish(run.id)
    redone = next(each for each in rig.client.database.read(jobs.of_run, run.id) if each.id == job.id)
    assert pid_of(redone.holder) != worker.pid
    assert rig.client.model(run.id).fingerprint() == undisturbed


@on_postgres
def test_two_runs_at_once_each_give_the_model_of_one_process(rig):
    three = sample_intake(300, paper=True, workers=3, random_seed=1)
    reviews = map(RatedText, (SAMPLE / "reviews.txt").read_text().splitlines())
    folded = prepare(Plan.choose(workers=3, learner="lhmm", final="lhmm"), reviews, SAMPLE / "seed.jsonl")
    started = [(rig.client.submit(each).id, each) for each in (three, folded)]
    for run_id, each in started:
        rig.finish(run_id)
        model = rig.client.model(run_id)
        assert model.provenance["bootstrap"]["rounds"][0]["new"] > 0
        assert model.fingerprint() == run_directly(each).fingerprint()
    assert (model.provenance["bootstrap"]["measured_on"], model.provenance["seed_texts"]) == ("folds", 260)


@on_sqlite
def test_the_default_recipe_gives_one_model_through_faults_and_ships_the_better(rig):
    intake = export_intake(130)
    model, met = disturbed_run(rig, intake, [(1, faults.kill_worker), (2, faults.deliver_twice)], 1)
    told, direct = model.provenance["bootstrap"], run_directly(intake)
    assert met[0] == "kill_worker"
    assert (model.fingerprint(), told["comparison"]) == (
        direct.fingerprint(),
        direct.provenance["bootstrap"]["comparison"],
    )
    [counts], held_out = told["rounds"], told["held_out_sentences"]
    assert (told["learners"], told["measured_on"]) == (["teacher", "compact"], "held-out sentences")
    assert counts["agreed"] + counts["settled"] + counts["disputed"] == counts["new"] + held_out
    assert min(counts["agreed"], counts["settled"], held_out, told["rated_sentences"]) > 20
    gained = told["comparison"]["second"] > told["comparison"]["first"]
    assert (model.fingerprint() != load().fingerprint()) == gained


@on_sqlite
def test_a_job_that_always_fails_ends_the_run_with_its_cause(rig):
    run = rig.client.submit(sample_intake(20, paper=True, learner="lhmm:nonsense"))
    with pytest.raises(RunError, match=r"train lhmm failed 3 times.*nonsense"):
        rig.client.follow(run)


def test_missing_and_unfit_processes_are_named_and_not_waited_for_for_ever(intake, monkeypatch):
    def altered_worker(change, *options):
        script = f"import sys, opinionmill; {change}; from opinionmill.cli import main; main()"
        rig.spawn([sys.executable, "-c", script, "worker", *options])

    def cause_of_failure(of):
        run = rig.finish(rig.client.submit(of).id)
        assert run.state == runs.FAILED
        return run.error

    monkeypatch.setenv("OPINIONMILL_PATIENCE_SECONDS", "1")
    with Rig("sqlite", patience=1) as rig:
        started = time.monotonic()
        with pytest.raises(OutageError, match="No process serves the queue master"):
            rig.client.follow(first := rig.client.submit(intake))
        assert time.monotonic() - started < 30
        rig.spawn(own_command("master"))
        assert "No process serves the queue worker-1" in rig.finish(first.id).error
        altered_worker("sys.modules['torch'] = None", "--serve=1")
        altered_worker("opinionmill.__version__ = '9.9'", "--serve=2")
        wait_until(lambda: len(rig.live.processes()) == 3, pause=0.1)
        assert "runs opinionmill 9.9" in cause_of_failure(intake)
        needs_torch = sample_intake(20, learner=["transformer", "lhmm"], final="lhmm")
        assert "lacks the extra for transformer" in cause_of_failure(needs_torch)
