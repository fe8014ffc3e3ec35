import random

import numpy as np
import pytest

from opinionmill import make_report
from opinionmill.errors import InputError
from opinionmill.report.encoders.spans import Excerpt, SpanEncoder
from opinionmill.report.problems import assignment

# A florist, which the encoder's tuning does not cover.
WILTED = [
    "The [flowers] {-wilted in a day}.",
    "The [roses] {-were dead by morning}.",
    "My [bouquet] {-drooped overnight}.",
    "The [flowers] {-died the next day}.",
    "The [flowers] {-had withered already}.",
    "[Flowers] {-were already dying}.",
]
CARD = [
    "The [gift card message] {-was missing}.",
    "They {-left out my message card}.",
    "{-No card came with it}.",
    "They {-forgot the card} with my note.",
    "The [note card] {-was not included}.",
]
CHARGED = [
    "They {-charged me twice}.",
    "I was {-billed two times}.",
    "They {-took the payment twice}.",
    "I {-paid twice} for one order.",
]
VASE = ["The [vase] {-was cracked}.", "The [vase] {-came broken}.", "The glass [vase] {-had shattered}."]
GENERAL = ["{-Worst} [company] ever.", "{-Terrible} [service].", "So {-disappointed}."]
KINDS = {
    "intent": ["{-Never ordering from here again}.", "I am {-taking my wedding order elsewhere}."],
    "request": [
        "{-Please add Sunday delivery}.",
        "{-Please offer delivery on Sundays}.",
        "{-I wish you delivered on Sunday}.",
    ],
}


@pytest.fixture(scope="module")
def florist(record):
    records = list(map(record, [*WILTED, *CARD, *CHARGED, *GENERAL, "The [ribbon] {-was the wrong tartan}."]))
    records.append(record(f"{WILTED[0]} {CHARGED[0]} {WILTED[1]}"))
    for kind, texts in KINDS.items():
        records += [one | {"opinions": [one["opinions"][0] | {"kind": kind}]} for one in map(record, texts)]
    return records


@pytest.fixture(scope="module")
def found(florist):
    return make_report(florist)


def counts(report):
    return {row["problem"]: row["reviews"] for row in report.table("problems") if row["reviews"] is not None}


def problems(report):
    return [row["problem"] for row in report.table("opinions")]


def test_paraphrases_meet_under_a_reviewers_words_and_the_rest_is_counted_apart(florist, found):
    rows = found.table("problems")
    assert [(row["kind"], row["reviews"]) for row in rows] == [
        ("problem", 7),
        ("problem", 5),
        ("problem", 5),
        ("request", 3),
    ]
    labels = problems(found)
    assert [len(set(labels[part])) for part in (slice(6), slice(6, 11), slice(11, 15), slice(15))] == [
        1,
        1,
        1,
        3,
    ]
    said = " ".join(one["text"] for one in florist).lower()
    assert all(row["problem"].lower() in said for row in rows)
    (coverage,) = found.table("coverage")
    apart = ("with_general_verdicts", "with_leaving", "with_requests", "left_over", "concrete_complaints")
    assert [coverage[name] for name in apart] == [3, 2, 3, 1, 19]
    assert found.findings[0].answer == rows[0]["problem"]


def test_neither_the_order_of_rows_nor_the_number_of_cores_changes_the_list(florist, found):
    shuffled = random.Random(0).sample(florist, len(florist))
    assert make_report(shuffled, jobs=2).table("problems") == found.table("problems")


def test_the_written_list_counts_alike_when_it_is_read_back_renamed_or_merged(florist, found, tmp_path):
    found.save_tables(tmp_path)
    assert make_report(florist, problems=tmp_path / "problems.csv").table("opinions") == found.table(
        "opinions"
    )
    names = ("TICKET-1", "Other", "other", "ignore")
    edited = [row | {"problem": name} for row, name in zip(found.table("problems"), names, strict=True)]
    report = make_report(florist, problems=edited)
    assert counts(report) == {"Other": 10, "TICKET-1": 7, "(ignore)": 3}
    assert [finding.answer for finding in report.findings if finding.question.startswith("Problem")] == [
        "Other",
        "TICKET-1",
    ]


def test_next_weeks_reviews_keep_their_problems_and_what_fits_none_is_new(florist, found, record):
    report = make_report([*florist[:8], *map(record, VASE)], problems=found.table("problems"))
    assert problems(report) == [*problems(found)[:8], "", "", ""]
    (new,) = (row for row in report.table("problems") if row["new"])
    assert "vase" in new["problem"].lower()
    assert [row["new_problem"] for row in report.table("opinions")][7:] == ["", *[new["problem"]] * 3]
    assert sorted(counts(report).values()) == [0, 0, 2, 3, 6]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "Flowers do not last\nDuplicate payment\nRude driver\n"),
        ("list.csv", "Problem\nFlowers do not last\nDuplicate payment\nRude driver\n"),
        (
            "list.csv",
            "problem;description;example\nFlowers do not last;;\nP2;Billed again;paid twice\nRude driver;;\n",
        ),
    ],
)
def test_a_users_own_list_is_counted_by_meaning(florist, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    rows = make_report(florist, problems=tmp_path / name).table("problems")
    assert [row["reviews"] for row in rows if not row["new"]] == [7, 5, 0]


def test_a_models_category_is_counted_and_claims_the_problem_of_its_name(record):
    records = list(map(record, [*VASE, WILTED[0]]))
    for one, category in zip(records, ("PACKAGING", "PACKAGING", "GLASS", "FRESHNESS"), strict=True):
        one["opinions"][0]["aspect"]["category"] = category
    report = make_report(records, problems=["Broken vase", "Packaging"])
    assert problems(report)[:3] == ["Packaging", "Packaging", "Broken vase"]
    assert {row["category"]: row["negative"] for row in report.table("categories")}["PACKAGING"] == 2
    assert ">Categories<" in report.html()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [{"problem": "Late"}, {"problem": "", "example": "came on Monday"}],
            "row 2: the problem has no name",
        ),
        (["overall"], "keeps the name 'overall'"),
        ([f"problem {number}" for number in range(1001)], "more than 1,000 rows"),
    ],
)
def test_a_faulty_list_is_refused(florist, rows, message):
    with pytest.raises(InputError, match=message):
        make_report(florist, problems=rows)


def test_a_large_file_is_counted_from_a_sample_and_its_newest_problem_is_found(record, monkeypatch):
    monkeypatch.setattr(assignment, "SAMPLE", 60)
    monkeypatch.setattr(assignment, "DOUBTFUL", 20)
    texts = [f"On day {day} {text}" for text in WILTED[3:] + CHARGED for day in range(60)]
    records = [record(text, date="2024-01-01") for text in texts] + [
        record(text, date="2024-02-01") for text in VASE
    ]
    assert list(counts(make_report(records, since="2024-02-01")).values()) == [240, 180, 3]


def test_a_vector_depends_on_its_span_and_not_on_its_batch():
    text = "it crashes and it costs too much"
    excerpts = [
        Excerpt(text, ((3, 10),)),
        Excerpt(text, ((18, 32),)),
        Excerpt("we waited an hour for a seat"),
    ]
    together = SpanEncoder(threads=2).vectors(excerpts)
    assert np.allclose(together, [SpanEncoder().vectors([one])[0] for one in excerpts], atol=1e-6)
    assert (together[:2] @ SpanEncoder().vectors([Excerpt("app closes"), Excerpt("overpriced")]).T).argmax(
        axis=0
    ).tolist() == [0, 1]
