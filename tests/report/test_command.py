import csv
import json
from pathlib import Path

import pytest
import xlsxwriter
from click.testing import CliRunner

import opinionmill
from opinionmill.cli import main
from opinionmill.model import tagging


@pytest.fixture
def run(tmp_path, monkeypatch, shop):
    monkeypatch.chdir(tmp_path)
    Path("shop.jsonl").write_text("\n".join(map(json.dumps, shop)))
    return lambda *arguments: CliRunner().invoke(main, ["report", *arguments])


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_a_raw_export_needs_no_flags_and_gives_what_its_tagged_records_give(run):
    texts = (
        (Path(opinionmill.__file__).parent / "sample" / "reviews.txt").read_text("utf-8").splitlines()[:150]
    )
    with Path("export.csv").open("w", newline="", encoding="utf-8") as stream:
        table = ([text, n % 5 + 1, "AB"[n % 2], f"2024-03-{n % 28 + 1:02}"] for n, text in enumerate(texts))
        csv.writer(stream).writerows([["Review", "Stars", "Product", "Date"], *table])
    result = run("export.csv", "--tables", "raw.json")
    assert "150 read" in result.output
    assert "The starter model" in Path("report.html").read_text("utf-8")
    CliRunner().invoke(main, ["tag", "export.csv", "-o", "tagged.jsonl"])
    run("tagged.jsonl", "--tables", "tagged.json")
    raw, tagged = (json.loads(Path(name).read_bytes()) for name in ("raw.json", "tagged.json"))
    for name in ("problems", "topics", "products", "periods", "happy"):
        assert raw[name] == tagged[name] != []


def test_thumbs_are_not_called_stars(run):
    kinds = [("The battery died after a day.", 0.2), ("I bought it on Monday.", 0.9)]
    table = [
        [f"{text} Order {kind}{number}.", number < 100 * up]
        for kind, (text, up) in enumerate(kinds)
        for number in range(100)
    ]
    with Path("thumbs.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["review", "thumb_up"], *table])
    output = run("thumbs.csv").output
    assert "percentage points less likely to give a thumb up" in output
    assert "reviews with a thumb up complain" in output


def test_csv_and_json_hold_the_same_figures(run):
    for tables in ("tables", "tables.json"):
        run("shop.jsonl", "--tables", tables, "--since", "2024-07-01")
    for name, table in json.loads(Path("tables.json").read_bytes()).items():
        assert [list(row) for row in rows(f"tables/{name}.csv")] == [list(row) for row in table]
        assert table or name in ("categories", "questions")
    assert [(row["topic"], row["negative"]) for row in rows("tables/topics.csv")] == [
        ("lens", "0"),
        ("battery", "216"),
        ("strap", "108"),
    ]


def test_the_table_of_terms_can_be_edited_where_it_lies(run):
    run("shop.jsonl", "--tables", "tables")
    sheet = Path("tables/terms.csv")
    sheet.write_bytes(edited := sheet.read_bytes().replace(b"battery,battery", b"battery,power"))
    result = run("shop.jsonl", "--tables", "tables", "--topics", "tables/terms.csv")
    assert "Complained about most: power." in result.output
    assert sheet.read_bytes() == edited


@pytest.mark.parametrize("name", ["terms", "problems"])
def test_an_edited_table_is_replaced_only_with_force(run, name):
    assert (
        run("shop.jsonl", "--tables", "tables").exit_code
        == run("shop.jsonl", "--tables", "tables").exit_code
        == 0
    )
    sheet = Path(f"tables/{name}.csv")
    sheet.write_bytes(edited := sheet.read_bytes().replace(b"attery", b"ATTERY"))
    assert "--force" in run("shop.jsonl", "--tables", "tables").output
    assert sheet.read_bytes() == edited
    assert run("shop.jsonl", "--tables", "tables", "--force").exit_code == 0
    assert sheet.read_bytes() != edited


def test_the_list_of_problems_can_be_edited_where_it_lies_and_a_script_can_alert_on_a_rise(run):
    run("shop.jsonl", "--tables", "tables")
    sheet = Path("tables/problems.csv")
    sheet.write_bytes(edited := sheet.read_bytes().replace(b"Strap tore,", b"Straps,"))
    result = run("shop.jsonl", "--tables", "tables", "--problems", str(sheet), "--since", "2024-07-01")
    assert "Problem 2: Straps. 108 of 720 reviews" in result.output
    assert "Since 1 Jul 2024: “Straps” rose. 30% of reviews (108 of 360), against 0%" in result.output
    assert sheet.read_bytes() == edited
    assert [row["reviews"] for row in rows("tables/problems_counted.csv")] == ["216", "108"]
    alerts = [(row["kind"], row["name"]) for row in rows("tables/since.csv") if row["alert"] == "True"]
    assert alerts == [("problem", "Straps"), ("topic", "(any topic)"), ("topic", "strap")]


def test_a_workbook_of_topics_may_have_a_sheet_of_notes(run):
    with xlsxwriter.Workbook("topics.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Read me first", "We regrouped these in March."])
        sheet = book.add_worksheet("Grouping")
        sheet.write_row(0, 0, ["term", "topic"])
        sheet.write_row(1, 0, ["battery", "power"])
    assert "Complained about most: power." in run("shop.jsonl", "--topics", "topics.xlsx").output


def test_a_review_stays_text_in_a_spreadsheet_and_a_terminal(run, record):
    Path("odd.jsonl").write_text(json.dumps(record("=SUM(A1) [lens\x07] {-bad\x1b[2J}")))
    result = CliRunner().invoke(main, ["report", "odd.jsonl", "--tables", "tables"], color=True)
    assert "Complained about most: lens" in result.output
    assert not {"\x1b", "\x07"} & set(result.output)
    assert rows("tables/opinions.csv")[0]["quote"].startswith("'=SUM")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["shop.jsonl", "-o", "shop.jsonl"], "end its name in .html"),
        (["shop.jsonl", "--tables", "figures.csv"], "a folder or a .json file"),
        (["shop.jsonl", "--topics", "absent.csv"], "absent.csv"),
        (["shop.jsonl", "--model", "absent.mill"], "absent.mill"),
        (["topics.csv", "--tables", "."], "topics.csv"),
        (["shop.jsonl", "--since", "01/02/2024"], "year-month-day"),
        (["topics.csv", "--since", "2024-01-02"], "--since needs dates"),
        (["shop.jsonl", "--problems", "topics.csv"], "needs a column named problem"),
        (["shop.jsonl", "--problems", "blank.txt"], "names no problem"),
        (["blank.txt"], "nothing to report in blank.txt"),
    ],
)
def test_a_mistake_gets_a_message_and_costs_no_file(run, arguments, message):
    Path("topics.csv").write_text("review\nThe lens is sharp.\n")
    Path("blank.txt").write_text("\n \n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(*arguments)
    assert result.exit_code == 1
    assert message in result.output.partition("Error:")[2]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_page_does_not_give_away_folders_or_reviewers(run, record, tmp_path):
    folder = tmp_path / "secret-project"
    folder.mkdir()
    for name in ("a", "b"):
        (folder / f"{name}.jsonl").write_text(
            json.dumps(record(f"{name} [lens] {{-bad}}", reviewer="Private Name"))
        )
    assert run(str(folder)).exit_code == 0
    page = Path("report.html").read_text("utf-8")
    assert "a.jsonl" in page
    assert "secret-project" not in page
    assert "Private Name" not in page


def test_processes_and_a_mix_of_raw_and_tagged_rows_change_no_count(tmp_path, record, monkeypatch):
    monkeypatch.setitem(tagging.SMALL_BATCHES, "compact", 150)
    files = [tmp_path / name for name in ("a.jsonl", "b.txt", "c.jsonl")]
    for file in files[::2]:
        file.write_text(json.dumps(record("[gasket] {-meh}") | {"id": file.name}))
    files[1].write_text("The battery is terrible.\nThe screen is great.\n" * 20)
    alone, together = (opinionmill.make_report(files, jobs=jobs).table("opinions") for jobs in (1, 2))
    assert alone == together
    assert [row["topic"] for row in alone] == ["gasket", *["battery", "screen"] * 20, "gasket"]
