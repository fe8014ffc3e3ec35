"""`tag --queue` as a user runs it. Its faults are in test_faults.py."""

import datetime
import gzip
import json
import subprocess
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import opinionmill
from benchmarks.rig import SAMPLE, wait_until
from opinionmill.cli import main
from opinionmill.cluster.supervisor import own_command
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.master.tagging_run import MOST_SHARDS, TaggingPlan
from opinionmill.model import tagging
from opinionmill.runs.client import Client
from opinionmill.workers.tag_file import tag_untagged_lines, untagged_lines

REVIEWS = (SAMPLE / "reviews.txt").read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "m.mill"
    opinionmill.train(SAMPLE / "seed.jsonl", learner="lhmm").save(file)
    return str(file)


def command(*arguments, code=0, **options):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result


def test_awkward_cells_reach_a_worker_unchanged(model):
    cells = [
        float("nan"),
        2**70,
        2**63,
        1e22,
        datetime.date(2024, 2, 1),
        Decimal("1.10"),
        b"\xff",
        {"a": [1]},
    ]
    texts = [
        REVIEWS[0] * 3,
        REVIEWS[0] * 3,
        "",
        None,
        12.0,
        "La lente es excelente, pero muy cara",
        "a\u2028b\r",
    ]
    rows = [
        {
            "pros": text,
            "cons": "The strap is flimsy." * (place % 2),
            "title": "Great lens" * (place % 3),
            "x": cell,
        }
        for text in texts
        for place, cell in enumerate(cells)
    ]
    tagger, plain, queued, seen = opinionmill.load(model), Account(), Account(), Account()
    expected = b"".join(tagging.tagged_lines(read_reviews(rows), tagger, plain))
    reviews = read_reviews(rows)
    (batch,) = reviews.batches()
    assert (
        tag_untagged_lines(tagger, untagged_lines(batch, seen.repeated(batch, reviews)), None, queued)
        == expected
    )
    assert queued == plain
    assert min(plain.empty, plain.duplicate, plain.skipped) > 0


@pytest.mark.parametrize("batches", [0, 1, 2, 499, 500, 501, 1250, 12_345_678])
def test_shards_cover_every_batch_and_the_last_is_the_smallest(batches):
    bounds = TaggingPlan("compact", None, batches=batches).shard_bounds()
    sizes = np.diff(bounds)
    assert (bounds[0], bounds[-1], len(sizes)) == (0, batches, min(batches, MOST_SHARDS))
    assert all(sizes >= 1) and all(sizes[-1:] == 1) and all(sizes <= 2 * batches / MOST_SHARDS + 1)


def test_small_batches_change_no_record(model, monkeypatch):
    tagger = opinionmill.load(model)
    whole = list(tagging.tagged_lines(read_reviews(REVIEWS), tagger, Account(), jobs=1))
    monkeypatch.setitem(tagging.SMALL_BATCHES, "lhmm", 3000)
    split = list(tagging.tagged_lines(read_reviews(REVIEWS), tagger, Account(), jobs=1))
    assert len(split) > 10 * len(whole)
    assert b"".join(split) == b"".join(whole)


def test_a_pipe_gets_the_bytes_of_plain_tag_and_deleting_the_run_leaves_no_text(model, monkeypatch):
    options, typed = (
        ["tag", "-", "--model", model, "--model-name", "G3"],
        "\n".join([*REVIEWS, "The G9 is great."] * 5),
    )
    plain = command(*options, "--jobs=1", input=typed)
    queued = subprocess.run(
        own_command(*options, "--queue", "--jobs=1"), input=typed.encode(), capture_output=True
    )
    assert queued.stdout == plain.stdout_bytes
    assert plain.stderr in queued.stderr.decode()

    assert "5,005  tag with lhmm" in command("runs").stdout
    facts = json.loads(command("status", "--json").stdout)
    assert (facts["account"]["read"], facts["account"]["skipped"], facts["progress"]) == (5005, 0, 1)
    assert "`opinionmill pull 1` writes its records to run-1.jsonl" in command("status").stdout
    assert plain.stderr in command("status").stdout
    for other in (["status", "--curve", "a.svg"], ["suggest", "--run", "1"]):
        assert "tags a file" in command(*other, code=1).stderr
    command(*options, "--jobs=1", "-o", "plain.csv", input=typed)
    monkeypatch.delattr("signal.SIGHUP")  # as on Windows
    command("resume", "-o", "pulled.csv")
    assert Path("pulled.csv").read_bytes() == Path("plain.csv").read_bytes()

    monkeypatch.setattr("opinionmill.runs.client._EXIT_SECONDS", 0)
    with Client() as host:
        host.folder(host.status().run).take()
        assert "still writing its output" in command("delete", "1", code=1).stderr

    database = Path("home/state/runs.sqlite")
    stored = database.read_bytes()
    with Client():  # as another run would, it keeps the write-ahead log from being removed
        command("delete", "1")
        assert database.with_suffix(".sqlite-wal").stat().st_size == 0
    assert list(database.parent.iterdir()) == [database]
    pieces = {stored[at : at + 32] for at in range(0, len(stored), 32)}
    left = database.read_bytes()
    assert len(stored) > 2 * len(left)
    assert not any(piece in left for piece in pieces if len(set(piece)) > 28 and max(piece) > 200)


def test_a_detached_run_is_cancelled_and_resumed_and_replaces_no_edited_file(model):
    Path("reviews.txt").write_text("\n".join(REVIEWS), "utf-8")
    start = own_command(
        "tag", "reviews.txt", "--model", model, "--queue", "--detach", "--jobs=1", "-o", "t.jsonl.gz"
    )
    subprocess.run(start, check=True)
    command("cancel")
    with Client() as client:
        wait_until(lambda: not client.folder(client.status().run).hosted())
    assert "no records yet" in command("pull", code=1).stderr
    expected = command("tag", "reviews.txt", "--model", model).stdout_bytes
    Path("reviews.txt").unlink()

    subprocess.run(own_command("resume", "--processes=1"), check=True)
    assert gzip.decompress(Path("t.jsonl.gz").read_bytes()) == expected
    assert "Wrote t.jsonl.gz" in command("pull").stderr
    Path("t.jsonl.gz").write_bytes(b"corrected")
    assert "Wrote t-2.jsonl.gz" in command("pull").stderr
    assert "--force" in command("pull", "-o", "t.jsonl.gz", code=1).stderr
    assert Path("t.jsonl.gz").read_bytes() == b"corrected"


def test_a_bad_row_or_request_leaves_no_run(model):
    Path("r.jsonl").write_text("".join(f"{json.dumps({'text': text})}\n" for text in REVIEWS * 9) + "{oops\n")
    assert "line 9001" in command("tag", "r.jsonl", "--model", model, "--queue", code=1).stderr
    assert "Cannot write .pdf" in command("tag", "r.jsonl", "--queue", "-o", "a.pdf", code=1).stderr
    assert "need --queue" in command("tag", "r.jsonl", "--detach", code=2).stderr
    assert "no runs" in command("runs").stdout


def test_a_run_whose_command_was_killed_while_reading_cannot_be_resumed(model):
    start = own_command("tag", "-", "--model", model, "--queue")
    with subprocess.Popen(start, stdin=subprocess.PIPE) as host, Client() as client:
        host.stdin.write("\n".join(REVIEWS * 30).encode())
        wait_until(client.all_runs)
        host.kill()
    assert "storing its input" in command("status").stdout
    assert "all of its input" in command("resume", code=1).stderr
    command("delete", "1")
