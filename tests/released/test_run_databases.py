import json
import re
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
from click.testing import CliRunner

import opinionmill
from benchmarks.rig import Rig
from opinionmill.cli import main
from opinionmill.runs.api import disagreements, discoveries
from opinionmill.storage.database import VERSION_TABLE
from opinionmill.storage.settings import BROKER_URL, DATABASE_URL

UNUSED_ROWS = ["n/a", "La lente es excelente, pero la correa es muy incómoda y se rompe."]
STORED = """
import json
from {0}.api import disagreements, discoveries
print(json.dumps([discoveries({1}), [getattr(each, "text", each) for each in disagreements({1})[1]]]))
"""
AWAIT_HOSTS = """
import time
from {0}.client import Client
client = Client()
while any(client.folder(run).hosted() for run in client.all_runs()):
    time.sleep(0.1)
"""


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def every_row(url):
    """Each table's rows as dictionaries, read with none of opinionmill's code."""
    engine, metadata = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:")), sa.MetaData()
    metadata.reflect(engine)
    with ExitStack() as stack:
        stack.callback(engine.dispose)
        connection = stack.enter_context(engine.connect())
        return {
            name: [
                dict(row)
                for row in connection.execute(table.select().order_by(*table.primary_key)).mappings()
            ]
            for name, table in metadata.tables.items()
            if name != VERSION_TABLE
        }


def holds(new, old):
    """Whether `new` has all of `old`. Its dictionaries may have more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=True))
    return new == old


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, release, sample, tmp_path, monkeypatch):
    """The release's runs: 1 is the default recipe, 2 the paper's, and 3 tags a file where the release can.

    After those, one of each kind was cancelled.
    """
    monkeypatch.setenv("OPINIONMILL_HOME", str(tmp_path / "home"))
    monkeypatch.delenv(BROKER_URL, raising=False)
    monkeypatch.delenv(DATABASE_URL, raising=False)
    monkeypatch.chdir(tmp_path)
    lines = (sample / "reviews.txt").read_text("utf-8").splitlines()
    (tmp_path / "reviews.txt").write_text("\n".join([*lines[:150], *UNUSED_ROWS]), "utf-8")
    labels = "--seed", sample / "seed.jsonl", "--dev", sample / "dev.jsonl"
    start = "bootstrap", *labels, "--reviews", tmp_path / "reviews.txt"
    with ExitStack() as stack:
        url, processes = f"sqlite:///{tmp_path}/home/state/runs.sqlite", []
        if request.param == "postgres":
            rig = stack.enter_context(Rig("postgres"))
            with closing(psycopg.connect(rig.postgres.url, autocommit=True)) as connection:
                connection.execute("CREATE DATABASE released")
            url = f"{rig.postgres.url.removesuffix('postgres')}released"
            monkeypatch.setenv(BROKER_URL, rig.cluster.broker_url)
            monkeypatch.setenv(DATABASE_URL, url)
            processes = [
                rig.spawn(release.command(role), **{DATABASE_URL: url}) for role in ("master", "worker")
            ]
        release.run(*start, "-o", tmp_path / "1.mill")
        release.run(*start, "--paper", "-o", tmp_path / "2.mill")
        tag = "tag", tmp_path / "reviews.txt", "--queue", "--jobs=1"
        if not release.is_first:
            release.run(*tag, "-o", tmp_path / "3.jsonl")
        if processes:
            rig.kill(*processes)
        for unfinished in [start] if release.is_first else [start, (*tag, "--model=teacher")]:
            release.run(*unfinished, "--detach")
            release.run("cancel")
        release.script(AWAIT_HOSTS.format(release.runs_package))
        yield url


def test_a_released_database_opens_whole(release, sample, database_url):
    finished, cancelled = ([1, 2], [3]) if release.is_first else ([1, 2, 3], [4, 5])
    statuses = {run: json.loads(release.run("status", run, "--json")) for run in finished + cancelled}
    stored = {run: json.loads(release.script(STORED.format(release.runs_package, run))) for run in (1, 2)}
    rows = every_row(database_url)
    assert all(rows[table] for table in ("runs", "jobs", "rounds", "shards", "discoveries", "models"))

    states = [line.split()[3] for line in command("runs").splitlines()[1:]]
    assert states == ["done"] * len(finished) + ["cancelled"] * len(cancelled)
    assert holds(every_row(database_url), rows)
    for run, status in statuses.items():
        progress = {"progress": 1.0} if run in finished else {}  # earlier releases gave 0
        assert holds(json.loads(command("status", run, "--json")), status | progress)
        assert f"Run {run}" in command("status", run)
    for run, (sentences, disputed) in stored.items():
        assert sentences
        assert holds([discoveries(run), [each.text for each in disagreements(run)[1]]], [sentences, disputed])
        command("status", run, "--curve", f"{run}.svg")
        command("pull", run, "-o", f"pulled-{run}.mill")
        pulled, written = opinionmill.load(f"pulled-{run}.mill"), opinionmill.load(f"{run}.mill")
        assert pulled.fingerprint() == written.fingerprint()
        assert holds(pulled.provenance, written.provenance)
    command("suggest", "--run", 2, "-n", 5, "-o", "next.csv")
    if not release.is_first:
        command("pull", 3, "-o", "pulled.jsonl")
        assert Path("pulled.jsonl").read_bytes() == Path("3.jsonl").read_bytes()
        command("pull", 3, "-o", "pulled.csv")
        assert Path("pulled.csv").read_text("utf-8").count("\n") > 150
        [account] = (line for line in command("status", 3).splitlines() if line.startswith("Rows:"))
        assert set(map(str, statuses[3]["account"].values())) - {"0"} <= set(re.findall(r"\d+", account))
    for run in cancelled:
        assert "cannot continue" in CliRunner().invoke(main, ["resume", str(run)]).stderr
        assert "cannot continue" in command("status", run)
    command("delete", *statuses)
    assert not any(every_row(database_url).values())
