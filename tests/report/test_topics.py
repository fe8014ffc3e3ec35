import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opinionmill import make_report
from opinionmill.errors import InputError


@pytest.fixture
def topics_of(record):
    def topics(*marked, **options):
        return [row["topic"] for row in make_report(list(map(record, marked)), **options).table("opinions")]

    return topics


@pytest.mark.parametrize(
    ("common", "other"),
    [
        ("battery", "The Batteries"),
        ("battery", "battery life"),
        ("battery", "battary"),
        ("battery", "new battery"),
        ("color", "colours"),
        ("wifi", "Wi-Fi"),
        ("photos", "picture quality"),
        ("photos", "quality of the images"),
        ("price", "cost"),
        ("portion", "part"),
    ],
)
def test_plurals_spellings_and_synonyms_join_the_commonest_term(topics_of, common, other):
    assert set(topics_of(*[f"[{common}] {{+good}}"] * 6, f"[{other}] {{-bad}}")) == {common}


@pytest.mark.parametrize(("one", "other"), [("screen", "show"), ("paste", "taste"), ("lens", "lens cap")])
def test_terms_that_only_look_alike_stay_apart(topics_of, one, other):
    assert set(topics_of(*[f"[{one}] {{+good}}"] * 60, *[f"[{other}] {{-bad}}"] * 10)) == {one, other}


@pytest.mark.parametrize(
    ("marked", "topic"),
    [
        ("{-Too expensive}", "price"),
        ("The [product] is {-slow}", "speed"),
        ("The [delivery] was {-slow}", "delivery"),
        ("{-keeps crashing}", "reliability"),
        ("{-doesnt work properly}", "performance"),
        ("{+user friendly}", "ease of use"),
        ("{+great}", "overall"),
        ("{-big shame}", "overall"),
        ("{+sweet}", "overall"),
        ("[It] is {+smart}", "overall"),
    ],
)
def test_an_opinion_that_names_no_part_goes_where_its_words_imply(topics_of, marked, topic):
    assert topics_of(marked) == [topic]


def test_a_topic_that_stands_inside_an_opinion_claims_it(topics_of):
    known = ["[transfers] {+good}"] * 5
    assert topics_of(*known, "{-cannot make a transfer}", "{-worse than a transfer}")[5:] == [
        "transfers",
        "overall",
    ]


def test_an_adjective_inside_an_opinion_claims_nothing(topics_of):
    assert topics_of(*["[dries] {+well}"] * 5, "{+best for dry skin}")[-1] == "overall"


def test_the_product_itself_is_no_topic(topics_of):
    reviews = ["This [app] is {+good}"] * 4 + ["[banking app] {+good}", "The [login] is {-bad}"]
    assert topics_of(*reviews) == ["overall"] * 5 + ["login"]
    assert topics_of("[camera] {+good}", "[app] {-bad}", product="cameras") == ["overall", "app"]


@pytest.mark.parametrize(
    "reviews",
    [
        ["[App] is {-slow}", "{-Bad} [app]", "The [login] is {-bad}"],
        ["{-Awful} [company]", "The [shop] is {-rude}", "The [login] is {-bad}"],
        ["I {-hate} [Zorbex]", "[Zorbex] {-lost my parcel}", "The [login] is {-bad}"],
        ["I {-hate} [Mango]", "Ordered from Mango twice. {-Bad} [store]", "The [login] is {-bad}"],
    ],
)
def test_the_product_is_no_topic_even_in_a_week_with_few_reviews(topics_of, reviews):
    assert set(topics_of(*reviews)) - {"speed"} == {"overall", "login"}


def test_the_app_of_a_gadget_stays_a_topic(topics_of):
    reviews = ["This [speaker] is {+good}"] * 4 + ["The [app] is {-bad}", "The [wifi] is {-bad}"] * 2
    assert topics_of(*reviews) == ["overall"] * 4 + ["app", "wifi"] * 2


def test_moving_only_the_row_that_names_a_topic_moves_the_whole_topic(record):
    marked = ["[service] {-bad}"] * 5 + [
        "[services] {-bad}",
        "[poor service] {-sad}",
        "{-never got any service}",
    ]
    records = list(map(record, [*marked, "[customer support] {-bad}", "[new service] {-bad}"]))
    sheet = {row["term"]: row["topic"] for row in make_report(records).table("terms")}
    assert list(sheet.values()).count("service") == 5
    sheet |= {"service": "customer service", "new service": "launch"}
    topics = make_report(records, topics=sheet).table("topics")
    assert [(row["topic"], row["negative"]) for row in topics] == [("customer service", 9), ("launch", 1)]


def test_a_mistyped_term_is_named_but_one_from_last_weeks_sheet_is_not(record, tmp_path):
    sheet = tmp_path / "grouping.csv"
    sheet.write_text("term,topic,reviews\nbatery,power,\ncharger,power,12\nlenses,optics,\n")
    with pytest.warns(UserWarning, match=r"no opinion is about 'batery' \(row 2; perhaps 'battery'\)\.$"):
        report = make_report([record("[battery] {-bad}. [lens] {+good}")], topics=sheet)
    assert "batery" in report.html()


def test_a_sheet_regroups_renames_and_ignores(topics_of, tmp_path):
    sheet = tmp_path / "grouping.csv"
    sheet.write_text(
        "Term;Topic\nBattery;Power\ncharger;power\ncable;Ignore\n“wobbly”;stand\nlens;\n", "utf-8-sig"
    )
    reviews = ["[batteries] {-bad}", "[charger] {-bad}", "[cable] {-bad}", "{-very wobbly}", "[lens] {+good}"]
    assert topics_of(*reviews, topics=sheet) == ["Power", "Power", "stand", "lens"]


def test_a_faulty_sheet_is_refused_with_its_rows(topics_of, tmp_path):
    sheet = tmp_path / "grouping.csv"
    sheet.write_text("term,topic\nlens,optics\nThe lens,glass\n")
    with pytest.raises(InputError, match=r"row 3: 'lens' is under 'glass', but under 'optics' in row 2"):
        topics_of("[lens] {+good}", topics=sheet)
    sheet.write_text("word,group\nlens,optics\n")
    with pytest.raises(InputError, match="needs the columns term and topic"):
        topics_of("[lens] {+good}", topics=sheet)


_WORDS = "the of lens lenses cap quality life new app product batery battery set up work 's - 👍 overall"
_TERMS = st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=4).map(" ".join)
_PHRASES = st.sampled_from(["good", "very slow", "not a lens", "so so", "'cheap'", "the it", "+1", "!"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(_TERMS, _PHRASES), min_size=1, max_size=25))
def test_neither_the_order_of_reviews_nor_an_unedited_sheet_changes_a_count(record, pairs):
    records = [record(f"[{term}] {{+{phrase}}}") for term, phrase in pairs]
    report = make_report(records)
    sheet = {row["term"]: row["topic"] for row in report.table("terms")}
    assert make_report(records[::-1]).table("topics") == report.table("topics")
    assert make_report(records, topics=sheet).table("topics") == report.table("topics")
