"""Choosing columns in the layouts of other tools, known and unknown. The cells are made up."""

import csv
import warnings

import pytest

from opinionmill.errors import InputError
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.formats.tables.column_names import side_of

THINGS = ("lens", "strap", "menu", "case", "zoom", "lid", "cable", "screen", "manual", "box", "clip", "dial")
CELLS = {
    "text": lambda n: f"The {THINGS[n]} was not what I had hoped for at all.",
    "more": lambda n: f"Someone should look into our {THINGS[-n]} before next winter",
    "third": lambda n: f"It would help to have a spare {THINGS[n - 3]} too.",
    "short": lambda n: f"Poor {THINGS[n]}",
    "cleaned": lambda n: f"{THINGS[n]} was not hoped for at all",
    "reply": lambda n: f"Thank you for your note on the {THINGS[n]}, and we will look at it.",
    "blurb": lambda n: f"This is the best {THINGS[n % 2]} that money can buy.",
    "title": lambda n: f"Poor {THINGS[n]}",
    "thing": lambda n: ("Acme Kettle", "Zenith Toaster")[n % 2],
    "person": lambda n: f"Ann {THINGS[n].title()}son",
    "town": lambda n: ("Leeds, England", "Cork, Ireland")[n % 2],
    "mail": lambda n: f"a{n}@example.com",
    "stars": lambda n: n % 5 + 1,
    "count": lambda n: n * 37,
    "code": lambda n: f"R{n:09}X",
    "sku": lambda n: f"B00{n % 2}",
    "version": lambda n: f"3.{n % 2}.0",
    "date": lambda n: f"2024-03-{n + 13} 10:00:00",
    "price": lambda n: f"${n} to ${n + 5} a month",
    "yes": lambda n: ("True", "False")[n % 2],
    "vote": lambda n: (1, -1)[n % 2],
    "ticks": lambda n: ("The price of it, The staff", "The staff", "The price of it, Close to my home")[
        n % 3
    ],
    "likert": lambda n: ("Neither agree nor disagree", "Agree to a point")[n % 2],
    "one": lambda n: "com.acme.app",
    "": lambda n: "",
}
# Each column is "name=cells", with ">role" where it has one.
LAYOUTS = {
    "Play Console": "Package Name=one|App Version Name=version>product|Reviewer Language=one"
    "|Review Submit Date "
    "and Time=date>date|Star Rating=stars>rating|Review Title=|Review Text=text>text"
    "|Developer Reply Text=reply"
    "|Review Link=code",
    "google-play-scraper": "reviewId=code>id|userName=person>reviewer|content=text>text|score=stars>rating"
    "|thumbsUpCount=count|reviewCreatedVersion=version>product|at=date>date|replyContent=reply"
    "|repliedAt=date",
    "Outscraper": "query=thing|name=thing>product|rating=stars|reviews=count|author_title=person>reviewer"
    "|review_text=text>text|owner_answer=reply|review_rating=stars>rating|review_datetime_utc=date>date",
    "Booking's own": "Review date=date>date|Guest name=person>reviewer|Review title=title>title"
    "|Positive review="
    "text>text|Negative review=short>text|Review score=stars>rating|Location=stars|Property reply=reply",
    "Glassdoor": "firm=thing>product|date_review=date>date|job_title=person|location=town"
    "|overall_rating=stars>"
    "rating|work_life_balance=stars|headline=title>title|pros=text>text|cons=more>text",
    "Steam": "recommendationid=code>id|review=text>text|timestamp_created=date>date|voted_up=yes>rating"
    "|votes_up=count|weighted_vote_score=stars|author.steamid=code>reviewer",
    "Steam's votes": "app_id=sku|app_name=thing>product|review_text=text>text|review_score=vote>rating"
    "|review_votes=count",
    "Google Forms": "Timestamp=date>date|What is your name?=person|What did you like most? (select all that "
    "apply)=ticks|Why did you choose us?=ticks|The staff were helpful=likert"
    "|How would you rate your visit?=stars"
    ">rating|What could we do better?=short>text|Any other comments=text>text",
    "Trustpilot": "Review Id=code>id|Review Created (UTC)=date>date|Review Username=person>reviewer"
    "|Review Title="
    "title>title|Review Content=text>text|Review Stars=stars>rating|Company Response=reply"
    "|Location Name=thing>product",
    "Yotpo": "Review ID=code>id|Review Creation Date=date>date|Review Score=stars>rating"
    "|Review Title=title>title"
    "|Review Content=text>text|Reviewer Display Name=person>reviewer|Product Title=thing>product|Product "
    "Description=blurb|Comment Content=reply",
    "a notebook's": "review=text>text|clean_text=cleaned|processed_review=cleaned|sentiment=one"
    "|rating=stars>rating",
    "a shop's": "name=person|location=town|price=price|message=text>text|staff comment=reply|sku=sku>product",
    "an unnamed text": "plan=price|customer=person>reviewer|what we heard=text>text"
    "|product description=blurb",
    "a plain survey": "id=code>id|NPS=stars>rating|Room feedback=text>text|Food feedback=more>text"
    "|Suggestions="
    "third>text",
    "numbered questions": "Respondent=code>reviewer|Q1=likert|Q2=text>text|Q3=more>text",
    "software reviews": "Title=title>title|What do you like best?=text>text|What do you dislike?=more>text"
    "|What "
    "problems are you solving?=third>text|Reviewer Name=person>reviewer",
    "places by title": "title=thing>product|place_id=sku|name=person|text=text>text|stars=stars>rating",
    "body, pros and cons": "review=third>text|pros=short>text|cons=more>text|likes=count"
    "|is_recommended=yes>rating",
}


def saved(tmp_path, layout, *label_rows):
    columns = [column.replace(">", "=").split("=") for column in layout.split("|")]
    rows = [[CELLS[column[1]](number) for column in columns] for number in range(12)]
    with (tmp_path / "r.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[column[0] for column in columns], *label_rows, *rows])
    roles = {}
    for name, _, *role in columns:
        for one in role:
            roles[one] = f"{roles[one]} + {name}" if one in roles else name
    return tmp_path / "r.csv", roles


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_column_gets_its_role(tmp_path, name):
    file, roles = saved(tmp_path, LAYOUTS[name])
    with warnings.catch_warnings(action="error"):
        reviews = read_reviews(file)
        assert reviews.columns == {str(file): roles}
        assert [review.rating is not None for review in reviews] == ["rating" in roles] * 12


def test_surveymonkeys_second_header_row_is_no_response(tmp_path):
    layout = (
        "Respondent ID=code>id|Collector ID=one|Start Date=date>date|Email Address=mail"
        "|Which did you use?=one|=one"
        "|How likely is it that you would recommend us?=stars>rating|Your visit=text>text"
        "|What went wrong?=short>text"
    )
    labels = ["", "", "", "", "Pool", "Gym", "Response", "Open-Ended Response", "Open-Ended Response"]
    file, roles = saved(tmp_path, layout, labels)
    reviews = read_reviews(file)
    assert (reviews.columns, len(list(reviews))) == ({str(file): roles}, 12)


def test_files_of_different_apps_are_told_apart_by_app_and_not_by_version(tmp_path):
    file, _ = saved(tmp_path, LAYOUTS["Play Console"])
    (tmp_path / "s.csv").write_text(file.read_text().replace("acme", "zenith"))
    assert {review.product for review in read_reviews(tmp_path)} == {"com.acme.app", "com.zenith.app"}


def test_prose_that_is_not_read_is_named(tmp_path):
    file, _ = saved(tmp_path, "review=text|notes=more|owner reply=reply")
    with pytest.warns(UserWarning, match="the text in 'notes' is not read.*--text-column"):
        assert read_reviews(file).set_aside == {str(file): ["owner reply"]}
    [first, *_] = read_reviews(file, {"text": ["notes", "REVIEW"]})
    assert first.text == f"{CELLS['more'](0)}\n\n{CELLS['text'](0)}"


@pytest.mark.parametrize(
    "layout",
    ["name=person|plan=price|reply=reply", "name=thing|description=text|price=count", "text=text|body=more"],
)
def test_a_real_doubt_stops_with_the_flag_to_give(tmp_path, layout):
    with pytest.raises(InputError, match="--text-column"):
        read_reviews(saved(tmp_path, layout)[0])


@pytest.mark.parametrize(
    ("side", "names"),
    [
        ("pros", ["pros", "likedText", "Positive_Review", "What did you like most?", "What did we do well?"]),
        ("cons", ["review cons", "What didn't you like?", "What did you like least?", "How can we improve?"]),
        (
            "cons",
            [
                "What was your least favourite part?",
                "What did you not enjoy?",
                "What would you like to change?",
            ],
        ),
        (
            None,
            ["review", "What did you like or dislike?", "What would you like to tell us?", "benefitsReview"],
        ),
        (
            None,
            [
                "What was your stay like?",
                "Which best describes your visit, and why?",
                "Did you enjoy it, and why?",
            ],
        ),
    ],
)
def test_a_columns_name_tells_its_side(side, names):
    assert [side_of(name) for name in names] == [side] * len(names)
