"""The paths that only a large file takes, with the limits lowered."""

import csv
import json
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from opinionmill import make_report
from opinionmill.cli import main
from opinionmill.formats.output.writing import write_records
from opinionmill.formats.reviews import review_table
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.report.store import blocks, sampling
from opinionmill.report.tables import TABLES
from opinionmill.system import scratch


@pytest.fixture(scope="module")
def whole(shop):
    return make_report(shop, since="2024-07-01")


@pytest.fixture
def lowered(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_REVIEWS", 100)
    monkeypatch.setattr(review_table, "_BATCH_ROWS", 40)
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 300)
    monkeypatch.setattr(scratch, "_IN_MEMORY", 1000)


def figures(report, name):
    """Without the words that name and define a problem, which come from the sample."""
    words = ("problem", "example", "strength")
    return [{key: cell for key, cell in row.items() if key not in words} for row in report.table(name)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_is_learned_from_a_sample_is_counted_exactly_over_all(shop, whole, lowered, jobs):
    report = make_report(shop, since="2024-07-01", jobs=jobs)
    assert len(sampling.draw_sample(report.store, None).reviews) == 100
    for name in TABLES.keys() - {"since"}:
        assert figures(report, name) == figures(whole, name), name
    assert [row["reviews"] for row in report.table("since")] == [
        row["reviews"] for row in whole.table("since")
    ]


def test_a_sample_has_its_size_whatever_the_step_rounds_to(whole, monkeypatch):
    for size in range(1, 720, 3):
        monkeypatch.setattr(sampling, "MOST_REVIEWS", size)
        draw = sampling._SystematicDraw(whole.store, None, 1)
        assert sum(len(draw.take(chunk.cells)) for chunk in whole.store.chunks) == size


def test_the_sample_does_not_depend_on_the_order_of_rows(shop, lowered):
    shuffled = random.Random(0).sample(shop, len(shop))
    assert make_report(shuffled).table("problems") == make_report(shop).table("problems")


def test_a_tagged_table_that_was_sorted_gives_the_same_figures(shop, whole, lowered, tmp_path):
    write_records([one | {"id": str(number)} for number, one in enumerate(shop)], file := tmp_path / "t.csv")
    header, *rows = csv.reader(file.read_text("utf-8-sig").splitlines())
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *sorted(rows, key=lambda row: row[header.index("aspect")])])
    report = make_report(file)
    for name in ("topics", "products", "periods", "stars"):
        assert report.table(name) == whole.table(name)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_temporary_folder_gets_a_message_and_no_page(shop, lowered, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop.jsonl").write_text("\n".join(map(json.dumps, shop)))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: Path("/dev/full").open("r+b", **options))  # noqa: SIM115
    result = CliRunner().invoke(main, ["report", "shop.jsonl"])
    assert "No space left on device. Set TMPDIR" in result.output.partition("Error:")[2]
    assert not Path("report.html").exists()


@pytest.mark.parametrize("spelling", ["%m/%d/%Y %I:%M:%S %p", "%d.%m.%y %H:%M:%S", "%a %b %d %H:%M:%S %Y"])
def test_times_of_day_take_no_memory(tmp_path, spelling):
    times = [datetime(2024, 3, 10) + timedelta(seconds=97 * step) for step in range(5000)]
    rows = [f"It broke,{time:{spelling}}" for time in times]
    (file := tmp_path / "timed.csv").write_text("\n".join(["review,date", "It broke,", *rows]))
    (_, table), *_ = (reviews := read_reviews(file)).with_readers()
    assert [review.date for review in reviews] == [None, *(time.date() for time in times)]
    assert len(table._distinct_cells["date"][0]) <= 12
