"""Whole files as other tools export them: every row is read, once, and however the file was saved."""

import csv
import datetime
import io
import json
import random
import shutil
from pathlib import Path

import pytest
import xlsxwriter

import opinionmill
from opinionmill.errors import InputError
from opinionmill.formats.output.writing import write_records, write_sheet
from opinionmill.formats.reviews.accounting import Account, Fate
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.formats.tables.any_table import read_rows

EXPORTS = Path(__file__).with_name("exports")
# The reviews that count, and the columns for: text, title, id, rating, date, product, reviewer.
EXPECTED = {
    "booking.csv": (10, "Negative_Review + Positive_Review,,,Reviewer_Score,Review_Date,Hotel_Name,"),
    "glassdoor.csv": (8, "pros + cons + advice_to_management,,,score_overall,date,company,"),
    "glassdoor.xlsx": (8, "review pros + review cons,review title,,rating - overall,date,company,"),
    "drugs.tsv": (6, "benefitsReview + sideEffectsReview + commentsReview,,,rating,,urlDrugName,"),
    "qualtrics.csv": (6, "Q12 + Q13,,ResponseId,SATISFIED,StartDate,,"),
    "survey_with_tick_boxes.csv": (
        6,
        "Impact: What did you think of the teaching? + Impact: What should we change?,,,,Submission Date,,",
    ),
    "survey_header_long.csv": (
        3,
        "Please tell us in your own words what you thought about your stay with us.,,,"
        "How likely are you to recommend us?,Timestamp,,",
    ),
    "second_sheet_no_header.xlsx": (5, "review,,,rating,,,"),
    "serpapi_google_maps.json": (8, "snippet,,review_id,rating,iso_date,parent.place_info.title,user.name"),
    "apify_google_maps.json": (40, "text,,reviewId,stars,publishedAtDate,title,reviewerId"),
    "app_store_feed.json": (
        6,
        "content.label,title.label,id.label,im:rating.label,updated.label,im:version.label,author.name.label",
    ),
    "judgeme.csv": (8, "body,title,,rating,review_date,product_handle,reviewer_email"),
    "swedish.csv": (1, "body,title,,rating,review_date,product_handle,reviewer_email"),
    "steam.csv": (8, "ReviewText,,,Review,DatePosted,,"),
    "keyed_by_product.json": (3, "text,,,rating,,parent.key,"),
    "nested_under_products.json": (3, "text,,,rating,,parent.name,"),
    "unquoted_csv_stray_quote.csv": (6, "review,,id,rating,,,"),
    "headerless_one_column.csv": (6, "column 1,,,,,,"),
    "concatenated_bom.csv": (2, "review,,id,rating,,,"),
    "verified_buyers.csv": (42, "review,,review_id,rating,,,author"),
    "english_with_foreign_words.txt": (24, "text,,,,,,"),
    "tagged_then_sorted.csv": (2, "text,,id,,,,"),
}
ROLES = ("text", "title", "id", "rating", "date", "product", "reviewer")
TABLES = ["booking.csv", "glassdoor.csv", "drugs.tsv", "qualtrics.csv", "judgeme.csv", "steam.csv"]
TABLES += ["survey_with_tick_boxes.csv", "survey_header_long.csv"]


@pytest.fixture(scope="module")
def model():
    return opinionmill.load()


def counted(source, **options):
    return [one for one, fate in Account().fates(read_reviews(source, **options)) if fate is Fate.USED]


def seen(source):
    return [(one.text, one.title, one.parts, one.rating, one.date, one.product) for one in counted(source)]


def workbook(file, **sheets):
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", EXPECTED)
def test_an_export_is_read_with_no_options(name):
    count, names = EXPECTED[name]
    expected = {role: column for role, column in zip(ROLES, names.split(","), strict=True) if column}
    assert all(columns == expected for columns in read_reviews(EXPORTS / name).columns.values())
    reviews = counted(EXPORTS / name)
    assert len(reviews) == count
    for role in {"rating", "date", "product"} & expected.keys():
        assert None not in [getattr(review, role) for review in reviews]


@pytest.mark.parametrize("name", TABLES)
def test_a_layout_reads_alike_however_it_was_saved(tmp_path, name):
    text = (EXPORTS / name).read_text("utf-8")
    rows = list(csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count)))
    expected, generator = seen(EXPORTS / name), random.Random(name)
    assert seen(workbook(tmp_path / "r.xlsx", Sheet=rows)) == expected
    for separator in ",;\t|":
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            file = tmp_path / generator.choice(["r.csv", "r.txt"])
            style = {
                "lineterminator": generator.choice(["\n", "\r\n", "\r"]),
                "quoting": generator.choice([0, 1]),
            }
            with file.open("w", encoding=encoding, newline="") as stream:
                csv.writer(stream, delimiter=separator, **style).writerows(rows)
            assert seen(file) == expected, (file.name, separator, encoding, style)


def test_opinions_keep_their_column_and_cons_are_complaints(model):
    records = model.tag([EXPORTS / "glassdoor.csv", EXPORTS / "booking.csv"])
    polarities = {}
    for record in records:
        assert "No Negative" not in record["text"]
        cells = {part["column"]: range(part["start"], part["end"]) for part in record["parts"]}
        for each in record["opinions"]:
            span = each["opinion"]
            assert (
                span["start"] in cells[each["column"]]
                and record["text"][span["start"] : span["end"]] == span["text"]
            )
            polarities.setdefault(each["column"], set()).add(each["polarity"])
        assert cells.keys() - {"advice_to_management"} <= {each["column"] for each in record["opinions"]}
    assert polarities["cons"] == polarities["Negative_Review"] == {"negative"}
    assert polarities["pros"] == polarities["Positive_Review"] == {"positive"}


def test_plain_words_stand_against_their_column(model):
    rows = [
        {"pros": "The staff were rude.", "cons": "Nothing, the room was lovely."},
        {"pros": "n/a", "cons": "Nothing!"},
    ]
    first, second = model.tag(rows)
    assert [(each["column"], each["polarity"]) for each in first["opinions"]] == [
        ("pros", "negative"),
        ("cons", "positive"),
    ]
    assert (second["text"], second["opinions"]) == ("", [])


def test_a_survey_keeps_the_wording_of_its_questions():
    assert counted(EXPORTS / "qualtrics.csv")[0].parts[0] == {
        "column": "Q12",
        "start": 0,
        "end": 41,
        "side": "cons",
        "question": "What was the worst part of the class?",
    }


@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.xlsx", "o.parquet"])
def test_a_tagged_copy_reads_back_with_its_parts_and_is_not_counted_twice(model, tmp_path, name):
    source = Path(shutil.copy(EXPORTS / "qualtrics.csv", tmp_path / "a.csv"))
    write_records(records := model.tag(source), tmp_path / name)
    reviews = counted(tmp_path)
    assert {Path(review.file).name for review in reviews} == {name}
    assert [(one.parts, one.opinions) for one in reviews] == [
        (one["parts"], one["opinions"]) for one in records
    ]


@pytest.mark.parametrize("name", [name for name in EXPECTED if name != "tagged_then_sorted.csv"])
def test_a_tagged_copy_keeps_its_ratings_dates_and_products(model, tmp_path, name):
    records = model.tag(EXPORTS / name)
    for copy in (tmp_path / "o.jsonl", tmp_path / "o.csv"):
        write_records(records, copy)
        assert seen(copy) == seen(EXPORTS / name)


def test_a_folder_gives_no_rows_of_the_sheets_and_tables_made_from_it(model, tmp_path):
    source = shutil.copy(EXPORTS / "steam.csv", tmp_path)
    write_sheet(opinionmill.suggest(source, model), tmp_path / "suggestions.csv")
    opinionmill.make_report(source, model=model).save_tables(tmp_path / "tables")
    assert [review.text for review in read_reviews(tmp_path)] == [
        review.text for review in read_reviews(source)
    ]


def test_qualtrics_is_known_without_its_usual_columns(tmp_path):
    rows = csv.reader((EXPORTS / "qualtrics.csv").read_text().splitlines())
    assert len(counted(workbook(tmp_path / "r.xlsx", Sheet=[row[-3:] for row in rows]))) == 6


def test_a_tagged_table_reads_alike_in_any_order_and_grows_with_its_text(model, tmp_path):
    texts = ["The lens is sharp, but the strap is flimsy. " * times for times in (1, 60, 600)]
    sizes = []
    for count in (2, 3):
        write_records(model.tag([{"text": text} for text in texts[:count]]), tmp_path / "o.csv")
        sizes.append((tmp_path / "o.csv").stat().st_size)
    assert sizes[1] < 12 * sizes[0]
    before = sorted((one.id, one.text, one.opinions) for one in counted(tmp_path / "o.csv"))
    header, *lines = (tmp_path / "o.csv").read_text("utf-8").splitlines()
    random.Random(0).shuffle(lines)
    (tmp_path / "o.csv").write_text("\n".join([header, *lines]), "utf-8")
    assert sorted((one.id, one.text, one.opinions) for one in counted(tmp_path / "o.csv")) == before
    assert [text for _, text, _ in before] == texts


def test_a_review_under_two_products_counts_once():
    products = [review.product for review in counted(EXPORTS / "same_reviewer_two_products.csv")]
    assert products == ["Kettle", "Blender", "Kettle"]


def test_a_name_that_many_share_makes_no_duplicates():
    rows = [{"author": "Client vérifié", "date": "2024-01-01", "text": f"good {n % 3}"} for n in range(30)]
    assert len(counted(rows)) == 30
    assert len(counted([{"author": "John", "text": "good"}] * 2)) == 2


def test_a_stray_rating_is_reported_and_leaves_the_scale_alone():
    with pytest.warns(UserWarning, match=r"scale of 5.*1: row 62 '10'"):
        assert {(one.rating, one.scale) for one in counted(EXPORTS / "one_stray_rating.csv")} == {
            (5, 5),
            (1, 5),
            (None, 5),
        }
    with pytest.warns(UserWarning, match="'ReviewLength' has cells that are no date"):
        assert {one.date for one in counted(EXPORTS / "steam.csv", columns={"date": "ReviewLength"})} == {
            None
        }
    with pytest.warns(UserWarning, match="'EarlyAccess' has cells that are no rating.*8: row 2"):
        assert {one.rating for one in counted(EXPORTS / "steam.csv", columns={"rating": "EarlyAccess"})} == {
            None
        }


@pytest.mark.parametrize(
    ("name", "cells", "scale"),
    [
        ("thumb_up", [1, 0], 1),
        ("score_of_10", [2, 3], 10),
        ("rating", ["2/10", "3/10"], 10),
        ("stars", [1, 1], 5),
    ],
)
def test_the_scale_comes_from_the_name_or_the_cells(name, cells, scale):
    assert {one.scale for one in read_reviews([{"text": "good", name: cell} for cell in cells])} == {scale}


def dates(*cells, **options):
    return [one.date for one in read_reviews([{"text": "good", "date": cell} for cell in cells], **options)]


def test_dates_in_two_orders_or_with_a_short_year_are_not_guessed():
    with pytest.raises(InputError, match=r"row 4: .*row 2 has the day first.*row 3 has the month first"):
        seen(EXPORTS / "mixed_date_orders.csv")
    assert dates("25/03/2024", "03/26/2024") == [datetime.date(2024, 3, 25), datetime.date(2024, 3, 26)]
    for cells in (["25/03/2024", "24-04-02"], ["24/04/02"]):
        with pytest.raises(InputError, match="or its year first"):
            dates(*cells)
    assert dates("24-04-02", date_order="ymd") == [datetime.date(2024, 4, 2)]
    assert dates("25/12/24", "01/02/24") == [datetime.date(2024, 12, 25), datetime.date(2024, 2, 1)]


def test_one_bad_byte_is_named_and_garbles_nothing():
    with pytest.raises(InputError, match="line 6: not utf-8"):
        counted(EXPORTS / "utf8_one_bad_byte.csv")


def test_rows_above_a_header_that_was_sorted_down_are_kept(tmp_path):
    (tmp_path / "r.csv").write_text(
        "1,5,It is good\n2,1,It is bad\nid,rating,review\nx3,2,It is slow\n".replace("x3", "3")
    )
    assert [one.id for one in counted(tmp_path / "r.csv")] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("id,rating,review\n1,5,It is good\nid,review,rating\n2,It is bad,1\n", 2),
        ('\ufeff"review"\n"It is good"\n\ufeff"review"\n"It is bad"\n', 2),
        ("It is bad for me,Kettle\nIt is good to hold,Toaster\n", 2),
        ('review,user\n"It is a lie,ann\nIt is bad,bo\nIt is only 3",di\n', 3),
        ("question,answer\nWhat did you make of it?,It is good\nWhat did you think of us?,It is bad\n", 2),
    ],
)
def test_no_row_is_lost_or_made_up(tmp_path, content, count):
    (tmp_path / "r.csv").write_text(content, "utf-8")
    assert ["It is" in review.text for review in counted(tmp_path / "r.csv")] == [True] * count


def test_a_list_beside_a_sheet_of_notes_is_read():
    assert next(read_rows(EXPORTS / "topics_with_notes_sheet.xlsx"))[1] == {"term": "lid", "topic": "build"}


def test_sheets_are_all_read_unless_one_repeats_another(tmp_path):
    one, two = ([["review"], [f"The {thing} is far too small."]] for thing in ("lid", "box"))
    assert len(counted(workbook(tmp_path / "a.xlsx", A=one, B=two))) == 2
    file = workbook(tmp_path / "b.xlsx", All=one + two[1:], Worst=two, Late=[["review"], ["Slow"]])
    with pytest.raises(InputError, match=r"'All', 'Worst', 'Late'\. Choose with --sheet"):
        counted(file)
    assert len(counted(file, sheet=["All", "Late"])) == 3


GOOD, BAD = {"text": "It is good", "rating": 5}, {"text": "It is bad", "rating": 1}
NESTED = {
    "pages": (
        [{"page": 1, "reviews": [GOOD]}, {"page": 2, "reviews": [BAD]}, {"page": 3, "reviews": []}],
        [None] * 2,
    ),
    "answers": ([{"message": "OK", "data": {"items": [one]}} for one in (GOOD, BAD)], [None] * 2),
    "products": (
        {
            "products": [
                {"title": name, "rating": 4, "description": "The best of all.", "reviews": [one]}
                for name, one in (("A", GOOD), ("B", BAD))
            ]
        },
        ["A", "B"],
    ),
    "keyed": ({"A": {"reviews": [GOOD], "price": 3}, "B": {"reviews": [BAD], "price": 4}}, ["A", "B"]),
    "people": ({"users": [{"name": "Ann", "reviews": [GOOD]}, {"name": "Bo", "reviews": [BAD]}]}, [None] * 2),
    "lists of lists": ([[GOOD], [], [BAD]], [None] * 2),
    "edges": ({"data": {"reviews": {"edges": [{"node": GOOD}, {"node": BAD}]}}}, [None] * 2),
    "by id": ({"reviews": {"r1": GOOD, "r2": BAD}}, [None] * 2),
    "with replies": (
        [GOOD | {"comments": [{"text": "I agree with it"}]}, BAD | {"comments": []}],
        [None] * 2,
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_reviews_are_found_wherever_json_nests_them(tmp_path, name):
    value, products = NESTED[name]
    (tmp_path / "r.json").write_text(json.dumps(value))
    for source in (tmp_path / "r.json", *[value] * (name != "lists of lists")):
        found = [(one.text, one.rating, one.product) for one in read_reviews(source)]
        assert found == [("It is good", 5, products[0]), ("It is bad", 1, products[1])]


def test_numbers_past_64_bits_stay_exact(model, tmp_path):
    rows = [{"id": 10**20 + number, "text": "good", "order": 2**63 + number} for number in range(2)]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "r.json").write_text(json.dumps(rows))
    for source in (tmp_path / "r.jsonl", tmp_path / "r.json", rows):
        write_records(model.tag(source), tmp_path / "o.parquet")
        assert [(row["id"], row["order"]) for _, row in read_rows(tmp_path / "o.parquet")] == [
            (str(row["id"]), str(row["order"])) for row in rows
        ]


def test_a_table_too_wide_for_excel_is_refused(tmp_path):
    record = {"text": "good", "opinions": [], "fields": dict.fromkeys(map(str, range(16_384)), 1)}
    with pytest.raises(InputError, match="Excel holds 16,384"):
        write_records([record], tmp_path / "o.xlsx")
