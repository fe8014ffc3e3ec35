"""PostgreSQL databases that are set up in ways that a run cannot assume."""

import tempfile
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from benchmarks.rig import Postgres, postgres_folder
from opinionmill.errors import StoreError
from opinionmill.storage import runs
from opinionmill.storage.database import Database

pytestmark = pytest.mark.skipif(not postgres_folder(), reason="PostgreSQL's server is not installed")


@pytest.fixture(scope="module")
def create():
    """Makes a database with these options, runs statements in it, and returns its URL."""

    def created(options="", *statements):
        name = f"test_{uuid4().hex}"
        with psycopg.connect(server.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        url = f"{server.url.removesuffix('postgres')}{name}"
        with psycopg.connect(url, autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement.format(name=name))
        return url

    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)
        server = Postgres(Path(folder), "127.0.0.1", "sesame")
        server.start()
        yield created
        server.crash()


def test_sql_ascii_holds_any_text(create):
    with closing(Database(create("ENCODING 'SQL_ASCII'"))) as database:
        run_id = database.write(runs.create, uuid4(), {"learner": "→"})
        database.write(runs.stop, run_id, runs.FAILED, "“naïve” 👍")
        run = database.read(runs.find, run_id)
    assert (run.plan, run.error) == ({"learner": "→"}, "“naïve” 👍")


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        (["ENCODING 'LATIN1'"], "ENCODING 'UTF8', not LATIN1"),
        (["", "ALTER DATABASE {name} SET default_transaction_read_only = on"], "is read-only"),
        (["", "CREATE TABLE jobs (title text)"], "another program's table 'jobs'"),
    ],
)
def test_an_unsuitable_database_is_refused_with_its_cause(create, setup, cause):
    with pytest.raises(StoreError, match=cause) as raised:
        Database(create(*setup))
    assert "damaged" not in str(raised.value)
