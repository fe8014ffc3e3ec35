import random
import sqlite3
from contextlib import closing, suppress
from dataclasses import asdict
from uuid import uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from click.testing import CliRunner

from opinionmill.cli import main
from opinionmill.errors import InputError, StoreError
from opinionmill.master.plan import Plan
from opinionmill.storage import contents, jobs, runs
from opinionmill.storage.database import VERSION_TABLE, Database, sqlite_url
from opinionmill.storage.schema import metadata
from opinionmill.storage.settings import BROKER_URL, DATABASE_URL, private_folder, without_passwords


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("OPINIONMILL_HOME", str(tmp_path / "a home?%41"))
    monkeypatch.delenv(BROKER_URL, raising=False)
    monkeypatch.delenv(DATABASE_URL, raising=False)
    return private_folder() / "runs.sqlite"


@pytest.fixture
def database(file):
    with closing(Database(sqlite_url(file))) as opened:
        run_id = opened.write(runs.create, uuid4(), asdict(Plan.choose()))
        opened.write(runs.begin_round, run_id, 1)
        opened.write(jobs.add, run_id, 0, [jobs.Order("train", "the job", "shared", {})])
        yield opened


def edit(file, statement, *values):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement, values)


def test_the_migration_makes_the_schema_in_a_private_file(database, file):
    def differences(connection):
        return compare_metadata(
            MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}), metadata
        )

    assert database.read(differences) == []
    assert file.stat().st_size and not file.stat().st_mode & 0o077


def test_a_job_has_one_holder_and_one_result(database):
    saved = []
    assert [database.write(jobs.claim, 1, name) for name in "aba"] == [True, False, True]
    assert [database.write(jobs.finish, 1, name, 0, name, saved.append) for name in "ba"] == [True, False]
    assert (len(saved), database.read(jobs.results, 1, 0), database.read(jobs.find_needed, 1)) == (
        1,
        ["b"],
        None,
    )


def test_a_job_that_kills_every_process_ends_the_run(database):
    for _ in range(jobs.MOST_LOSSES):
        job, _ = database.read(jobs.find_needed, 1)
        database.write(jobs.claim, job.id, "a")
        database.write(jobs.record_loss, *database.read(jobs.of_run, 1))
    assert "processes died during the job" in database.read(runs.find, 1).error


def test_a_large_model_comes_back_whole_and_deleting_its_run_frees_the_space(database, file):
    data = random.Random(0).randbytes(17 << 20)
    database.write(contents.put_model, 1, "large", data)
    assert database.read(contents.get_model, 1, "large") == data
    database.write(runs.delete, 1)
    database.close()
    assert file.stat().st_size < 1 << 20
    assert database.write(runs.create, uuid4(), {}) == 2


def test_a_newer_or_foreign_database_is_refused(database, file):
    edit(file, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer release"):
        Database(sqlite_url(file))
    file.with_name("other").write_text("not a database" * 100)
    with pytest.raises(StoreError, match="damaged"):
        Database(sqlite_url(file.with_name("other")))
    with pytest.raises(InputError, match="must look like"):
        Database("sesame")


def test_no_stored_value_gives_a_traceback_or_reaches_the_terminal(database, file):
    database.close()
    sound = file.read_bytes()
    assert "Run 1" in CliRunner().invoke(main, ["status"]).output
    columns = [
        (name, column.name) for name in ("runs", "rounds", "jobs") for column in metadata.tables[name].c
    ]
    for table, column in columns:
        for value in ("../\x1b[2J", b"\xff", 1e300, '{"comparison": 1}'):
            file.write_bytes(sound)
            with suppress(sqlite3.Error):
                edit(file, f'UPDATE {table} SET "{column}" = ?', value)
            for command in ("runs", "status")[table != "runs" :]:
                assert (
                    "\x1b"
                    not in CliRunner().invoke(main, [command], catch_exceptions=False, color=True).output
                )


def test_damaged_bytes_give_no_traceback(database, file):
    database.close()
    sound, chance = file.read_bytes(), random.Random(0)
    used = [place for place, byte in enumerate(sound) if byte and place > 100]
    codes = set()
    for _ in range(40):
        damaged = bytearray(sound)
        for place in chance.sample(used, 1):
            damaged[place] = chance.randrange(256)
        file.write_bytes(damaged)
        codes.add(CliRunner().invoke(main, ["status"], catch_exceptions=False).exit_code)
    assert codes == {0, 1}


def test_passwords_are_kept_out_of_messages(monkeypatch):
    monkeypatch.setenv(DATABASE_URL, "postgresql://me:open%2Fsesame@host/name")
    told = without_passwords("redis://:hunter2@host:1/0 and ?password=tiger& and 'open/sesame'")
    assert told == "redis://:***@host:1/0 and ?password=***& and '***'"


@pytest.mark.parametrize("bug", [KeyError, TypeError, ValueError, AttributeError])
def test_a_bug_inside_a_transaction_is_not_called_damage(database, bug):
    def operation(connection):
        runs.delete(connection, 1)
        raise bug

    with pytest.raises(bug):
        database.write(operation)
    with pytest.raises(StoreError, match="refused a statement: UNIQUE"):
        database.write(runs.begin_round, 1, 1)


def test_damaged_and_missing_contents_are_called_damage(database, file):
    database.write(contents.put_passages, 1, "seed", [{"text": "Fine.", "opinions": []}])
    edit(file, "UPDATE passages SET passages = substr(passages, 1, length(passages) - 2)")
    with pytest.raises(StoreError, match=r"runs\.sqlite is damaged: a compressed value"):
        database.read(contents.get_passages, 1, "seed")
    with pytest.raises(StoreError, match="damaged: a row of shards is missing"):
        database.read(contents.get_shard, 1, 0)


def test_status_prints_to_a_windows_1252_pipe(database):
    database.write(runs.stop, 1, runs.FAILED, "café → 👍")
    result = CliRunner(charset="cp1252").invoke(main, ["status"], catch_exceptions=False)
    assert "café ? ?" in result.output
