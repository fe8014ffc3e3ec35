import csv
import datetime
import gzip
import io
import json
import zipfile

import pytest
import xlsxwriter
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from opinionmill.errors import InputError
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.formats.tables.cells import as_rating, csv_bytes
from opinionmill.formats.tables.dates import as_date
from opinionmill.formats.tables.streams import LONGEST_REVIEW

HEADER = ["Review ID", "Branch", "Stars", "Date", "Comment", "Owner Reply"]
REPLY = "Thank you for taking the time to write to us, and we do hope that you will come back to us soon."
ROWS = [
    ["007", "Leeds", "5", "25/12/2024", "The café’s soup, though £5, is “great”.", REPLY],
    ["008", "York", "1", "01/02/2024", 'A 12" pizza;\ncold and late', REPLY + "!"],
    ["009", "York", "3", "03/02/2024", "", ""],
]
EXPECTED = [
    ("007", ROWS[0][4], 5.0, datetime.date(2024, 12, 25), "Leeds"),
    ("008", ROWS[1][4], 1.0, datetime.date(2024, 2, 1), "York"),
    ("009", "", 3.0, datetime.date(2024, 2, 3), "York"),
]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return buffer.getvalue()


def parquet():
    buffer = io.BytesIO()
    columns = {name: Array([row[name] for row in OBJECTS], DataType.string()) for name in HEADER}
    write_parquet(Table.from_pydict(columns), buffer)
    return buffer.getvalue()


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def texts(source, **options):
    return [review.text for review in read_reviews(source, **options)]


SAVED_AS = {
    "plain.csv": delimited,
    "windows.csv": lambda: delimited(delimiter=";").encode("cp1252"),
    "marked.csv": lambda: delimited().encode("utf-8-sig"),
    "excel-unicode.txt": lambda: delimited(delimiter="\t").encode("utf-16"),
    "hinted.csv": lambda: "sep=|\n" + delimited(delimiter="|", lineterminator="\n"),
    "titled.csv": lambda: delimited(
        [["Reviews"], ["Date", "2025-01-01"], [], HEADER, ROWS[0], [""] * 6, *ROWS[1:]]
    ),
    "joined.csv": lambda: delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "capitals.CSV": lambda: delimited([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "packed.csv.gz": lambda: gzip.compress(delimited().encode()),
    "lines.json": lambda: "\n\n".join(map(json.dumps, OBJECTS)),
    "array.json": lambda: json.dumps(OBJECTS, indent=2),
    "wrapped.json": lambda: json.dumps({"page": 1, "data": {"reviews": OBJECTS}}),
    "pandas.json": lambda: json.dumps(
        {name: dict(enumerate(row[name] for row in OBJECTS)) for name in HEADER}
    ),
    "book.xlsx": lambda: workbook(Notes=[["Made by the shop"]], Data=[["Reviews"], [], HEADER, *ROWS]),
    "columns.parquet": parquet,
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_one_table_reads_alike_however_it_was_saved(saved, name):
    reviews = read_reviews(saved(name, SAVED_AS[name]()))
    for _ in range(2):
        assert [(one.id, one.text, one.rating, one.date, one.product) for one in reviews] == EXPECTED


def test_a_row_is_numbered_as_a_spreadsheet_shows_it(saved):
    assert [one.row for one in read_reviews(saved("t.csv", SAVED_AS["titled.csv"]()))] == [5, 7, 8]
    assert [one.row for one in read_reviews(saved("t.xlsx", SAVED_AS["book.xlsx"]()))] == [4, 5, 6]


def test_a_text_file_has_a_review_on_every_line(saved):
    lines = [
        "Great staff, location, hotel",
        "",
        '"Cheap" is right',
        "one\u2028line\x0c",
        "Review, title, rating",
    ]
    assert texts(saved("r.txt", "\r\n".join(lines))) == lines


def test_one_column_keeps_its_unquoted_commas_and_needs_no_header(saved):
    lines = ["Good, but slow.", "Bad, and dear.", "Fine"]
    assert texts(saved("a.csv", "\n".join(["review", *lines]))) == lines
    assert texts(saved("b.csv", "\n".join(lines))) == lines
    assert texts(saved("c.csv", "5,It is a good one\n1,It broke in a day\n")) == [
        "It is a good one",
        "It broke in a day",
    ]


def test_the_header_is_found_over_pandas_unnamed_index(saved):
    assert texts(saved("r.csv", ",content\n0,It is good\n1,It is bad\n")) == ["It is good", "It is bad"]


def test_stray_quotes_in_an_unquoted_export_swallow_no_row(saved):
    lines = ['"Great" it is not', '"Never again', 'fits my 15"', "fine"]
    assert texts(saved("r.tsv", "stars\treview\n" + "".join(f"1\t{line}\n" for line in lines))) == lines


@pytest.mark.filterwarnings("ignore:.*each of these lines")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ['"Never again', "fine", 'fits my 15"', "good"],
        ["Slow, and loud", '"Never again', "fine", 'they call it new"'],
        ['The "pro" one broke', '"Never again', 'they call it new"'],
        ['"Never again', *["fine"] * 300, 'they call it new"'],
        ['"Never again', "fine", 'a "new" one'],
    ],
)
def test_stray_quotes_in_one_column_swallow_no_row(saved, lines, end):
    assert texts(saved("r.csv", end.join(["review", *lines, ""]).encode())) == lines


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "reviews",
    [["fine", "One\nTwo"], ["Slow, and loud", "One\n" * 20 + "I give it 5"], ['One\nfits my 15"', "a, b"]],
)
def test_a_quoted_review_of_several_lines_in_one_column_is_one_review(saved, reviews, separator):
    written = csv_bytes([[text] for text in ["review", *reviews]], separator)
    assert texts(saved("r.csv", written)) == reviews
    if separator == ",":
        assert texts(saved("r.csv", written.replace(b"\r", b""))) == reviews


@pytest.mark.parametrize(
    ("header", "rating", "date", "text"),
    [
        (
            "Titre de l'avis;Avis;Note;Date de l'avis;Réponse du vendeur",
            "4 étoiles",
            "3 août 2024",
            "Très déçu",
        ),
        (
            "Überschrift;Bewertungstext;Bewertung;Datum;Antwort",
            "4,0 von 5 Sternen",
            "3. August 2024",
            "Größer",
        ),
        ("Tytuł;Treść opinii;Ocena;Data;Odpowiedź", "4/5", "3 sierpnia 2024", "Słaba jakość"),
        ("Заголовок;Текст отзыва;Оценка;Дата отзыва;Ответ", "4 из 5", "3 августа 2024 г.", "Очень плохо"),
        ("TÍTULO;COMENTARIO;PUNTUACIÓN;FECHA;RESPUESTA", "4 estrellas", "3 de agosto de 2024", "Muy mal"),
    ],
)
def test_an_export_in_another_language_is_read_by_its_names(saved, header, rating, date, text):
    rows = [f"T{word};{text} {word};{rating};{date};{word} {text} a b c d e" for word in ("aa", "bb", "cc")]
    review = next(iter(read_reviews(saved("r.csv", "\n".join([header, *rows]).encode()))))
    assert (review.title, review.text, review.rating) == ("Taa", f"{text} aa", 4)
    assert review.date.isoformat() == "2024-08-03"


def test_pros_and_cons_in_another_language_have_their_sides_and_no_placeholders():
    rows = [
        {"Points positifs": "Le lit est très bon", "Inconvénients": con} for con in ("Rien", "Trop de bruit")
    ]
    sides = [[part["side"] for part in review.parts] for review in read_reviews(rows)]
    assert sides == [["pros"], ["pros", "cons"]]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Słaba jakość, już nie kupię"),
        ("cp1251", "Очень плохо, сломался"),
        ("cp1253", "Πολύ καλό προϊόν"),
    ],
)
def test_a_file_in_another_windows_code_page_is_read(saved, encoding, text):
    assert texts(saved("r.txt", text.encode(encoding))) == [text]


def test_a_windows_letter_after_megabytes_of_ascii_is_read(saved):
    assert texts(saved("r.txt", b"It is good enough for me\n" * 50_000 + b"caf\xe9\n"))[-1] == "café"


def test_a_json_array_is_read_across_blocks(saved):
    reviews = [{"text": f"review {number} " + "x" * 500} for number in range(5000)]
    assert texts(saved("r.json", json.dumps(reviews))) == [review["text"] for review in reviews]


def test_python_nan_and_half_an_emoji_are_let_in(saved):
    assert texts(saved("r.jsonl", '{"text": NaN}\n{"text": "ok \\ud83d"}\n')) == ["", "ok \ufffd"]


def test_unclear_columns_stop_with_the_candidates_until_one_is_named(saved):
    file = saved("r.csv", "left,right,stars\nThe pay is good,The hours are long,4\n")
    with pytest.raises(InputError, match=r"(?s)--text-column.*'left'.*'right'"):
        read_reviews(file)
    assert texts(file, columns={"text": "RIGHT"}) == ["The hours are long"]
    with pytest.raises(InputError, match=r"no column 'body'\. It has 'left'"):
        read_reviews(file, {"text": "body"})


def test_content_decides_where_names_mislead():
    rows = [
        {
            "id": "p1",
            "title": "Acme kettle",
            "feedback": 1,
            "what we heard": f"It is the best of {n}",
            "reply": REPLY * n,
        }
        for n in range(40)
    ]
    assert read_reviews(rows).columns == {"the input": {"text": "what we heard", "product": "title"}}


def test_day_and_month_are_never_guessed(saved):
    file = saved("r.csv", "review,date\n" + "good,01/02/2024\n" * 2500)
    with pytest.raises(InputError, match=r"row 2: the date '01/02/2024'.*--date-order"):
        next(iter(read_reviews(file))).date  # noqa: B018
    assert next(iter(read_reviews(file, date_order="dmy"))).date == datetime.date(2024, 2, 1)
    file = saved("r.csv", file.read_text() + "good,12/25/2024\n")
    assert next(iter(read_reviews(file))).date == datetime.date(2024, 1, 2)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2018-07-31T10:00:00Z",
            "2018/7/31",
            "20180731",
            "31-Jul-18",
            "31.07.2018 10:00",
            "43312",
            "1533031200000",
        ),
        *("Reviewed in India on 31 July 2018", "July 31st, 2018", "Tue Jul 31 10:00:00 +0000 2018"),
    ],
)
def test_dates_are_read_in_any_spelling(text):
    assert as_date(text, "dmy") == datetime.date(2018, 7, 31)


@pytest.mark.parametrize("cell", [4, 4.0, "4,0", " 4/5", "4.0 out of 5 stars", "FOUR", "★★★★☆", "4 Stars"])
def test_ratings_are_read_in_any_spelling(cell):
    assert as_rating(cell) == 4


def test_any_iterable_is_read_with_missing_values_as_empty_rows():
    assert texts(iter(["good", None, float("nan"), 5])) == ["good", "", "", "5"]
    assert texts(["."]) == ["."]
    once = read_reviews(text for text in ["good"])
    list(once)
    with pytest.raises(InputError, match="only once"):
        list(once)


def test_a_folder_gives_its_review_files_with_distinct_ids(saved, tmp_path):
    saved("a.txt", "good\n"), saved("b.csv", "review\nbad\n")
    saved("README.txt", "notes\n"), saved(".hidden.csv", "x\n"), saved("photo.png", b"\0")
    assert texts(tmp_path) == ["good", "bad"]
    assert len({review.id for review in read_reviews(str(tmp_path))}) == 2


REFUSED = {
    "long.txt": (lambda: "ok\n" + "a" * (LONGEST_REVIEW + 1), "row 2: longer than the limit of 2,000,000"),
    "bomb.txt.gz": (lambda: gzip.compress(b"\n" * 2**20) * 2000, "zip bomb"),
    "bomb.xlsx": (lambda: zipped("xl/sharedStrings.xml", b" " * 60_000_000), "zip bomb"),
    "archive.zip": (lambda: zipped("a.csv", "review\ngood"), "Unpack it"),
    "photo.csv": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 50, "binary"),
    "cut.csv.gz": (lambda: gzip.compress(delimited().encode())[:-20], "incomplete"),
    "cut.parquet": (lambda: parquet()[:-50], "not a readable Parquet"),
    "two.xlsx": (lambda: workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), "'A', 'B'. Choose with --sheet"),
    "bad.jsonl": (lambda: '{"text": "a"}\n\n{"text": oops}\n', "line 3: not valid JSON"),
    "bad.json": (lambda: '[\n{"text": "a"},\n{"text": oops}\n]', "line 3: not valid JSON"),
    "wide.csv": (lambda: "stars,review\n5,good\n1,bad,slow\n", "row 3: 3 cells under 2 columns"),
    "open.csv": (lambda: 'stars,review\n5,good\n1,"bad, slow\n2,so so\n', "row 3: a quote is not closed"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(saved, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        texts(saved(name, content()))


def test_one_column_that_was_pasted_from_a_chat_loses_its_fence(tmp_path):
    (file := tmp_path / "in.csv").write_text("```csv\nreview\nA sharp lens\nToo heavy, sadly\n```\n")
    assert [(each.row, each.text) for each in read_reviews(file)] == [
        (3, "A sharp lens"),
        (4, "Too heavy, sadly"),
    ]


def test_a_blank_date_is_no_date():
    rows = [{"review": "The soup was cold.", "date": date} for date in ("25/03/2024", "", "02/04/2024")]
    dates = [review.date for review in read_reviews(rows)]
    assert dates == [datetime.date(2024, 3, 25), None, datetime.date(2024, 4, 2)]
