"""The user's side of runs: start, follow, stop, fetch and delete them, locally or on a cluster."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from typing import Self
from uuid import UUID, uuid4

from opinionmill.cluster import local
from opinionmill.cluster.eligibility import lacking_learners
from opinionmill.cluster.supervisor import Supervisor, own_command
from opinionmill.errors import OpinionmillError, OutageError, RunError, UnavailableError
from opinionmill.master.plan import Plan
from opinionmill.model.learner import DEFAULT_LEARNER, TEACHER, family, learner_class
from opinionmill.model.model import Model
from opinionmill.neural.encoders.checkpoints import ROBERTA, XLM_ROBERTA
from opinionmill.runs.destination import Destination
from opinionmill.runs.intake import Intake, store
from opinionmill.runs.status import Status, diagnose, missing_master, stored_status, why_not_resumable
from opinionmill.storage import contents, jobs, runs
from opinionmill.storage.database import Database, sqlite_url
from opinionmill.storage.live import LiveState
from opinionmill.storage.run_folder import RunFolder
from opinionmill.storage.settings import Cluster, named_cluster, patience_seconds, private_folder
from opinionmill.text.language import is_english_only

_POLL_SECONDS = (0.1, 1.0)  # the least and the most; between them, 0.5% of the time so far
_EXIT_SECONDS = 3  # for a host that has little to write
_HOSTS_WORK = {runs.READING: "storing its input", runs.DONE: "writing its output"}
_ROUND_FIGURES = ("agreed", "settled", "disputed", "new", "dev_f1")


class Client:
    """Works on the cluster that is given or that the environment names or, with none, in the local home."""

    def __init__(self, cluster: Cluster | None = None) -> None:
        self.cluster = cluster or named_cluster()
        url = self.cluster.database_url if self.cluster else sqlite_url(private_folder() / "runs.sqlite")
        self._database_url = url
        self.database = Database(url)
        self._brokers: dict[str, LiveState] = {}
        self._folders: dict[object, RunFolder] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()
        for live in self._brokers.values():
            live.close()
        for folder in self._folders.values():
            folder.release()

    def folder(self, run: runs.Run) -> RunFolder:
        if run.token not in self._folders:
            self._folders[run.token] = RunFolder(run.token)
        return self._folders[run.token]

    def check_can_run(self, plan: Plan) -> None:
        """Fail before the work for a learner or a broker that is not to be had."""
        lacking = lacking_learners()
        for name in dict.fromkeys((*plan.learners, plan.final)):
            if family(name) not in lacking:
                learner_class(name)
            elif not self.cluster or name == plan.final:
                raise UnavailableError(f'{family(name)} needs its extra: pip install ".[{family(name)}]"')
        self.check_broker()

    def _fetch_encoder(self, plan: Plan) -> None:
        """A local run's is fetched here, where the user sees the download's progress."""
        learners = {*map(family, plan.learners), family(plan.final)}
        english = is_english_only(plan.languages)
        if not self.cluster and learners & ({TEACHER} if english else {TEACHER, DEFAULT_LEARNER}):
            checkpoint = ROBERTA if english else XLM_ROBERTA
            for name in checkpoint.files:
                checkpoint.file(name)

    def check_broker(self) -> None:
        if self.cluster:
            self._live(self.cluster.broker_url).processes()
        else:
            local.broker_program()

    def submit(self, intake: Intake) -> runs.Run:
        self._fetch_encoder(intake.plan)
        return self.submitted(self.database.write(store, self.new_token(), intake))

    def new_token(self) -> UUID:
        """The token for a new run. This process becomes the host of a local one."""
        token = uuid4()
        if not self.cluster:
            self._folders[token] = RunFolder(token)
            self._folders[token].take()
        return token

    def submitted(self, run_id: int) -> runs.Run:
        """A run that has just been stored. A cluster's master is told of it."""
        run = self.database.read(runs.find, run_id)
        if self.cluster:
            self._live(self.cluster.broker_url).wake_master()
        return run

    def all_runs(self) -> list[runs.Run]:
        return [self._as_it_is(run) for run in self.database.read(runs.every)]

    def status(self, run_id: int | None = None) -> Status:
        status = self.database.read(stored_status, run_id)
        status = replace(status, run=self._as_it_is(status.run))
        if status.run.state != runs.RUNNING or not (url := self.broker_url(status.run)):
            return status
        try:
            status = replace(status, processes=self._live(url).processes())
        except OutageError as error:
            return replace(status, trouble=str(error))
        if not self.cluster and len(status.processes) < 2:
            return replace(status, trouble="The run's processes are starting.")
        return replace(status, trouble=diagnose(status))

    def broker_url(self, run: runs.Run) -> str | None:
        if self.cluster:
            return self.cluster.broker_url
        return self.folder(run).noted("broker") if self.folder(run).hosted() else None

    def reopen(self, run_id: int | None) -> runs.Run:
        """Let a run go on from its last finished job. One that is running or done is left as it is."""
        status = self.status(run_id)
        run = status.run
        if run.state in {runs.RUNNING, runs.DONE}:
            return run
        if run.state == runs.READING:
            raise RunError(
                f"Run {run.id} does not have all of its input. If its command was killed, delete it."
            )
        if reason := why_not_resumable(run):
            raise RunError(reason)
        if run.kind == runs.TAG:
            self.check_broker()
        else:
            self.check_can_run(status.plan)
            self._fetch_encoder(status.plan)
        hosting = not self.cluster and self.folder(run).take()
        self.database.write(jobs.reset_retries, run.id, take_back=hosting)
        self.database.write(runs.reopen, run.id)
        return self.database.read(runs.find, run.id)

    def follow(
        self,
        run: runs.Run,
        on_status: Callable[[Status], None] = lambda status: None,
        *,
        processes: int | None = None,
        on_flower: Callable[[str], None] | None = None,
    ) -> Status:
        """See a run to its end, hosting its cluster where it needs one. Any exception here interrupts it."""
        try:
            with self._hosting(run, processes, on_flower) as supervisor:
                status = self._watch(run, supervisor, on_status)
        except OutageError:
            raise
        except BaseException:
            with suppress(OpinionmillError):
                self.database.write(runs.stop, run.id, runs.INTERRUPTED)
            raise
        if status.run.state != runs.DONE:
            cause = f": {status.run.error}" if status.run.error else "."
            ended = "failed" if status.run.state == runs.FAILED else f"was {status.run.state}"
            raise RunError(f"Run {run.id} {ended}{cause}")
        return status

    def detach(self, run: runs.Run, *, processes: int | None = None, flower: bool = False) -> None:
        """Hand a local run to a process with no terminal, which writes its file at the end."""
        folder = self.folder(run)
        if self.cluster or not folder.hosted_here:
            return
        folder.release()
        options = [*([f"--processes={processes}"] if processes else []), *(["--flower"] if flower else [])]
        with folder.log.open("ab") as log:
            command = own_command("resume", run.id, *options)
            host = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        while not folder.noted("broker") and host.poll() is None:
            time.sleep(0.05)
        if host.returncode:
            raise RunError(f"Run {run.id} did not start. See {folder.log}.")

    def cancel(self, run_id: int | None) -> runs.Run:
        run = self.status(run_id).run
        if run.state != runs.RUNNING:
            raise RunError(f"Run {run.id} is not running: its state is {run.state}.")
        self.database.write(runs.stop, run.id, runs.CANCELLED)
        return run

    def delete(self, run_id: int) -> None:
        run = self._as_it_is(self.database.read(runs.find, run_id))
        if run.state == runs.RUNNING:
            raise RunError(f"Run {run.id} is running. Stop it first: opinionmill cancel {run.id}")
        folder, work = self.folder(run), _HOSTS_WORK.get(run.state)
        if work and not folder.hosted_here and folder.hosted(_EXIT_SECONDS):
            raise RunError(f"Run {run.id} is still {work}. Wait for that, or stop its command.")
        self.database.write(runs.delete, run.id)
        self.database.empty_log()
        folder.remove()

    def model(self, run_id: int | None = None) -> Model:
        """The model that a finished run ships. The same inputs give the same bytes."""
        status = self.status(run_id)
        run, _ = status.run, status.plan  # a tagging run raises
        if run.state != runs.DONE:
            raise RunError(f"Run {run.id} has no model yet: its state is {run.state}.")
        data = self.database.read(contents.get_model, run.id, str(run.outcome.get("model")))
        model = Model.from_bytes(data, f"The stored model of run {run.id}")
        plan = replace(
            status.plan, learners=[*map(family, status.plan.learners)], final=family(status.plan.final)
        )
        model.provenance["bootstrap"] = {
            **asdict(plan),
            "measured_on": plan.yardstick,
            **{name: run.outcome.get(name) for name in ("stop", "ships", "comparison")},
            "rounds": [{name: getattr(each, name) for name in _ROUND_FIGURES} for each in status.rounds],
        }
        return model

    def vocabulary(self, run: runs.Run) -> dict[str, dict[str, int]]:
        """For "aspect" and "opinion", how often the run met each phrase that its seed lacks."""
        return self.database.read(contents.get_vocabulary, run.id)

    def destination(self, run: runs.Run) -> Destination:
        return Destination(run.id, self.folder(run), ".jsonl" if run.kind == runs.TAG else ".mill")

    def _as_it_is(self, run: runs.Run) -> runs.Run:
        """A local run whose host was killed could not record that."""
        if run.state != runs.RUNNING or self.cluster or self.folder(run).hosted():
            return run
        run = self.database.read(runs.find, run.id)  # it may just have ended
        return replace(run, state=runs.INTERRUPTED) if run.state == runs.RUNNING else run

    def _live(self, url: str) -> LiveState:
        if url not in self._brokers:
            self._brokers[url] = LiveState(url)
        return self._brokers[url]

    @contextmanager
    def _hosting(
        self, run: runs.Run, processes: int | None, on_flower: Callable[[str], None] | None
    ) -> Iterator[Supervisor | None]:
        folder, supervisor = self.folder(run), None
        with ExitStack() as stack:
            if folder.hosted_here:
                supervisor, url = local.start_broker(stack, self._database_url, folder.log)
            elif on_flower and run.state == runs.RUNNING:
                supervisor = stack.enter_context(Supervisor({}, folder.log))
            if supervisor and on_flower:
                folder.note("flower", address := local.start_flower(supervisor, run.id))
                on_flower(address)
            if supervisor and folder.hosted_here:
                local.start_processes(supervisor, run.id, processes or local.default_processes(run.kind))
                folder.note("broker", url)
            yield supervisor

    def _watch(
        self, run: runs.Run, supervisor: Supervisor | None, on_status: Callable[[Status], None]
    ) -> Status:
        """A missing worker is the master's to time. A missing master, broker or database is timed here."""
        status, patience, last_well = self.status(run.id), patience_seconds(), time.monotonic()
        started, (least, most) = last_well, _POLL_SECONDS
        while status.run.state == runs.RUNNING:
            on_status(status)
            time.sleep(min(max((time.monotonic() - started) / 200, least), most))
            if supervisor:
                supervisor.revive()
            try:
                status = self.status(run.id)
            except OutageError as error:
                status = replace(status, processes=(), trouble=str(error))
            if not missing_master(status):
                last_well = time.monotonic()
            elif status.run.state == runs.RUNNING and time.monotonic() - last_well > patience:
                raise OutageError(f"{status.trouble or missing_master(status)} Waited {patience:g} seconds.")
        on_status(status)
        return status
