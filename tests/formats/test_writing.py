import csv
import os
import zipfile
from pathlib import Path

import pytest

from opinionmill.errors import InputError, OpinionmillError
from opinionmill.formats.output.highlighting import highlighted
from opinionmill.formats.output.writing import check_output, write_records
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.formats.tables.any_table import read_rows


def opinion(text, aspect, words, polarity):
    spans = [
        {"text": one, "start": text.index(one), "end": text.index(one) + len(one)} for one in (aspect, words)
    ]
    return {"aspect": spans[0], "opinion": spans[1], "polarity": polarity}


TEXT = "=1+1 good lens,\nbad zoom"
RECORDS = [
    {
        "id": "007",
        "text": TEXT,
        "opinions": [opinion(TEXT, "lens", "good", "positive"), opinion(TEXT, "zoom", "bad", "negative")],
        "title": {"text": "Nice case", "opinions": [opinion("Nice case", "case", "Nice", "positive")]},
        "fields": {"stars": 4, "polarity": "theirs", "@note": "@SUM(A1)", "balance": "-5"},
    },
    {"id": "008", "text": "<r>x</r>", "opinions": [], "fields": {"stars": 2.5, "late": [1]}},
]


@pytest.mark.parametrize("name", ["o.jsonl", "o.jsonl.gz", "o.csv", "o.tsv", "o.xlsx", "o.parquet"])
def test_what_was_written_reads_back_as_the_same_reviews(tmp_path, name):
    write_records(RECORDS, tmp_path / name)
    first, second = read_reviews(tmp_path / name)
    assert (first.id, first.text, first.title, first.rating) == ("007", TEXT, "Nice case", 4)
    assert (first.opinions, first.title_opinions) == (RECORDS[0]["opinions"], RECORDS[0]["title"]["opinions"])
    assert (second.text, second.opinions, second.rating) == ("<r>x</r>", [], 2.5)


@pytest.mark.parametrize("name", ["o.csv", "o.xlsx", "o.parquet"])
def test_a_table_has_a_row_for_each_opinion_and_loses_no_column(tmp_path, name):
    write_records(RECORDS, tmp_path / name)
    rows = [row for _, row in read_rows(tmp_path / name)]
    assert [(row["id"], row["aspect"] or "") for row in rows] == [
        ("007", "lens"),
        ("007", "zoom"),
        ("007", "case"),
        ("008", ""),
    ]
    assert (rows[0]["polarity"], rows[0]["polarity (2)"], rows[3]["late"]) == ("positive", "theirs", "[1]")


def test_no_cell_becomes_a_formula(tmp_path):
    write_records(RECORDS, tmp_path / "o.csv")
    with (tmp_path / "o.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))} == {"-5"}
    write_records(RECORDS, tmp_path / "o.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "o.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["o.jsonl", "o.xlsx"])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, name):
    def failing():
        yield from RECORDS * 1000
        raise InputError("a bad row")

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError):
        write_records(failing(), tmp_path / name, force=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_the_output_under_any_name(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("review")
    (tmp_path / "soft.csv").symlink_to(source)
    os.link(source, tmp_path / "hard.csv")
    for name in ("in.csv", "soft.csv", "hard.csv"):
        with pytest.raises(InputError, match="also an input"):
            check_output(tmp_path / name, [source])
    with pytest.raises(InputError, match="folder is missing"):
        check_output(tmp_path / "no" / "out.csv", [source])


def test_a_terminal_gets_colours_but_none_of_the_reviews_own_codes():
    text = "\x1b]0;title\x07[bold]good lens"
    shown = highlighted(
        {"id": "\x1b[2J", "text": text, "opinions": [opinion(text, "lens", "good", "positive")]}
    )
    assert "[bold]\x1b[32mgood\x1b[0m" in shown
    assert not any(code in shown for code in ("\x1b]", "\x07", "\x1b[2J"))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.xlsx", "o.parquet"])
def test_a_full_disk_is_named(tmp_path, name, capfd):
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(OpinionmillError, match="No space left"):
        write_records(RECORDS, tmp_path / name)
    assert capfd.readouterr().err == ""
