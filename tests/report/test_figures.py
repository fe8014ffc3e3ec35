import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from opinionmill import make_report
from opinionmill.report.statistics.incidence import Incidence
from opinionmill.report.statistics.products import compare_products
from opinionmill.report.statistics.significance import Share, discoveries
from opinionmill.report.statistics.since import compare_since
from opinionmill.report.statistics.stars import weigh_stars
from opinionmill.report.statistics.timeline import make_timeline
from opinionmill.report.store.blocks import ANSWER, LABEL, LISTING, REVIEW, Block
from opinionmill.report.store.codebook import Codes
from opinionmill.report.themes import ANYTHING

START = np.datetime64("2023-01-01")


def incidence(complaints, products, *, ratings=np.nan, days=0, blocks=1):
    size, topics = complaints.shape
    reviews, listings = np.zeros(size, REVIEW), np.zeros(size, LISTING)
    listings["review"], reviews["day"] = np.arange(size), START + np.asarray(days, "timedelta64[D]")
    for part in (reviews, listings):
        part["product"], part["rating"] = products, ratings
    rows, columns = complaints.nonzero()
    labels = np.zeros(len(rows), LABEL)
    labels["review"], labels["topic"], labels["polarity"] = rows, columns + 1, 1
    whole = Block(reviews, listings, np.zeros(0, ANSWER), labels)
    names = [f"topic {number}" for number in range(topics)]
    return Incidence(
        map(whole.only, np.array_split(np.arange(size), blocks)),
        [f"product {number}" for number in range(products.max() + 1)],
        "topic",
        Codes("", names),
        names,
    )


def column(incidence, name):
    return [value for reviews, _, _ in incidence for value in reviews[name].tolist()]


def star_costs(incidence):
    return weigh_stars(incidence, incidence, set(column(incidence, "rating")), 5).costs


def timeline_of(incidence):
    return make_timeline(incidence, Counter(column(incidence, "day")))


def test_a_review_counts_once_however_often_it_says_a_thing(record):
    report = make_report(
        [
            record("[Lens] {-soft}. [lenses] {-soft}. [lens] {+bright}."),
            record("[lens] {=average}"),
            record("It came on Monday."),
            record(" "),
        ]
    )
    counts = {"positive": 1, "negative": 1, "neutral": 1, "reviews": 2, "of_reviews": 3}
    assert report.table("topics") == [{"topic": "lens", **counts}]
    assert list(report.coverage.values()) == [4, 1, 0, 0, 3, 2, 1]


def test_people_who_write_the_same_word_all_count_but_one_review_under_many_variants_does_not(record):
    crowd = [record("{+good}", reviewer=f"user {n}", product="red") for n in range(50)]
    variants = [record("{-bad}", reviewer="user 99", product=f"size {n}") for n in range(10)]
    (overall,) = make_report(crowd + variants).table("topics")
    assert (overall["positive"], overall["negative"], overall["of_reviews"]) == (50, 1, 51)


def test_a_title_counts_unless_it_only_repeats_the_stars(record):
    titled = [record("It came.") | {"title": record(title)} for title in ("[Lens] {+sharp}", "{+Five Stars}")]
    assert [(row["topic"], row["in_title"]) for row in make_report(titled).table("opinions")] == [
        ("lens", True)
    ]


@pytest.mark.parametrize(
    ("marked", "phrase"),
    [
        ("The [lens] is not that {-good}", "not that good"),
        ("The [lens] isn’t {-sharp}", "not sharp"),
        ("I wish the [lens] were {-wider}", "wish the lens were wider"),
        ("Not cheap, but the [lens] is {+Really Sharp!}", "sharp"),
        ("[lens] {-does not focus}", "doesn't focus"),
        ("[lens] {-doesnt focus}", "doesn't focus"),
    ],
)
def test_phrases_keep_their_negation_and_lose_their_padding(record, marked, phrase):
    assert [row["phrase"] for row in make_report([record(marked)]).table("phrases")] == [phrase]


def test_equally_common_phrases_come_strongest_first(record):
    report = make_report([record(f"[lens] {{+{word}}}") for word in ("decent", "superb", "good")])
    assert [row["phrase"] for row in report.table("phrases")] == ["superb", "good", "decent"]


def test_the_findings_are_those_that_were_planted(shop):
    report = make_report(shop)
    assert [(finding.question, finding.answer) for finding in report.findings] == [
        ("Problem 1", "Battery is weak"),
        ("Problem 2", "Strap tore"),
        ("Complained about most", "battery"),
        ("Praised most", "lens"),
        ("Most criticised", "Beta"),
        ("What changed", "“Strap tore” rose"),
        ("Costs most stars", "Battery is weak"),
        ("Happy customers dislike", "Strap tore"),
    ]
    assert "216 of 720 reviews (30%)" in report.findings[0].detail
    assert "30% (108 of 360) of reviews from Jul 2024 on, against 0% (0 of 360)" in report.findings[5].detail


def test_a_product_with_few_reviews_is_flagged_and_never_called_worst(record):
    large = [record("[lens] {+good}", product="large")] * 200
    report = make_report(large + [record("[lens] {-bad}", product="small")] * 12)
    rows = [row for row in report.table("products") if row["product"] == "small"]
    assert {(row["small"], row["differs"]) for row in rows} == {(True, "")}
    assert report.findings[-1].answer == "Too few reviews to tell"


def test_ratings_tell_products_apart_where_words_do_not(record):
    records = [record("{+fine}", product="AB"[n % 2], rating=5 - n % 2 * (n % 3)) for n in range(200)]
    assert str(make_report(records).findings[2]).startswith("Rated below the rest: B.")


def test_intervals_and_corrections_agree_with_scipy():
    for count, total in ((0, 7), (3, 40), (500, 501)):
        expected = stats.binomtest(count, total).proportion_ci(method="wilson")
        assert Share(count, total).interval == pytest.approx(tuple(expected), abs=1e-6)
    p = np.random.default_rng(0).random(200) ** 3
    assert (discoveries(p) == (stats.false_discovery_control(p) <= 0.05)).all()


def test_noise_seldom_yields_a_finding():
    rng, alarms = np.random.default_rng(0), np.zeros(5)
    for _ in range(100):
        complaints = rng.random((1200, 12)) < np.geomspace(0.003, 0.5, 12)
        ratings = rng.choice([1, 3, 5], 1200, p=[0.08, 0.07, 0.85])
        noise = incidence(
            complaints,
            rng.geometric(0.3, 1200).clip(1, 10) - 1,
            ratings=ratings,
            days=rng.integers(0, 700, 1200),
        )
        products = compare_products(noise)
        alarms += [
            any(cell.differs for product in products for cell in product.cells["negative"].values()),
            any(product.rating.differs for product in products if product.rating),
            bool(timeline_of(noise).changes),
            any(cost.clear for cost in star_costs(noise)),
            any(
                shift.direction
                for shift in compare_since(noise, (START + np.timedelta64(650, "D")).item()).shifts
            ),
        ]
    assert alarms.max() <= 5


def test_a_worse_product_arriving_is_not_a_change_but_a_bad_month_is():
    rng = np.random.default_rng(1)
    days = rng.integers(0, 730, 6000)
    products = ((days > 365) & (rng.random(6000) < 0.6)).astype(int)
    complaints = rng.random((6000, 1)) < np.where(products, 0.4, 0.05)[:, None]
    assert timeline_of(incidence(complaints, products, days=days)).changes == []
    complaints[(days >= 59) & (days < 90)] = True
    timeline = timeline_of(incidence(complaints, products, days=days))
    assert {(change.kind, timeline.periods[change.start].label) for change in timeline.changes} == {
        ("spike", "Mar 2023")
    }


def monthly_changes(rates):
    """The changes of one theme, in months of 400 reviews that complain at just those rates."""
    days = np.repeat(np.arange(len(rates)) * 30.5 + 10, 400).astype(int)
    complaints = np.concatenate([np.arange(400) < 400 * rate for rate in rates])[:, None]
    timeline = timeline_of(incidence(complaints, np.zeros(len(days), int), days=days))
    assert timeline.unit == "month"
    return [change for change in timeline.changes if change.theme != ANYTHING]


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([0.1] * 8 + [0.02] * 8, {("step", 8, False)}),
        ([0.1] * 8 + [0.02] * 4 + [0.2] + [0.02] * 3, {("spike", 12, True), ("step", 13, False)}),
        ([0.02] * 8 + [0.1] * 4 + [0.3] + [0.1] * 3, {("step", 8, True), ("spike", 12, True)}),
        ([0.02, 0.4] + [0.02] * 14, {("spike", 1, True)}),
        ([0.02] * 15 + [0.2], {("step", 15, True)}),
    ],
)
def test_a_step_is_told_only_where_the_chart_agrees_and_a_peak_gets_its_own_sentence(rates, expected):
    assert {(change.kind, change.start, change.rose) for change in monthly_changes(rates)} == expected


def test_the_highest_period_never_lies_on_the_lower_side_of_a_step():
    rng, steps = np.random.default_rng(3), 0
    for _ in range(60):
        rates = rng.permutation(np.arange(5, 160, 13)) / 400
        for change in monthly_changes(rates):
            steps += change.kind == "step"
            assert (rates.argmax() in range(12)[change.periods]) == change.rose
    assert steps > 20


@pytest.mark.parametrize(
    ("span", "unit"), [(20, "day"), (150, "week"), (700, "month"), (2500, "quarter"), (9000, "year")]
)
def test_periods_suit_the_span_and_hold_every_review_despite_stray_dates(span, unit):
    days = np.random.default_rng(0).integers(0, span, 3000)
    days[:2] = -19_000, 25_000
    timeline = timeline_of(incidence(np.zeros((3000, 1), bool), np.zeros(3000, int), days=days))
    assert timeline.unit == unit
    for period in timeline.periods:
        assert period.reviews == sum(period.first <= day <= period.last for day in (START + days).tolist())
    assert sum(period.reviews for period in timeline.periods) == 3000


def test_a_cost_is_not_blamed_on_a_complaint_that_a_low_rated_product_merely_draws():
    rng, covered = np.random.default_rng(2), np.zeros(2)
    for _ in range(200):
        products = rng.integers(0, 2, 600)
        complaints = rng.random((600, 2)) < np.column_stack([np.full(600, 0.05), 0.05 + 0.5 * products])
        ratings = 4.5 - 2 * products - complaints[:, 0] + rng.normal(0, 0.5 + complaints[:, 0])
        costs = {cost.theme: cost for cost in star_costs(incidence(complaints, products, ratings=ratings))}
        covered += [
            costs[f"topic {n}"].low <= truth <= costs[f"topic {n}"].high for n, truth in enumerate((1, 0))
        ]
    assert (covered >= 182).all()
    assert (covered <= 198).all()


def test_costs_summed_over_blocks_are_those_of_a_dense_fit_with_a_column_for_each_product():
    rng = np.random.default_rng(4)
    products, complaints = rng.integers(0, 6, 400), rng.random((400, 3)) < 0.2
    ratings = 4 - complaints @ [1, 0.5, 0] + products / 5 + rng.normal(0, 0.3 + complaints[:, 0])
    design = np.column_stack([complaints, np.eye(6)[products]])
    solver = np.linalg.pinv(design)
    slopes = solver @ ratings
    errors = np.sqrt(solver**2 @ ((ratings - design @ slopes) ** 2 / (1 - np.diag(design @ solver))))
    costs = star_costs(incidence(complaints, products, ratings=ratings, blocks=7))
    for number, cost in enumerate(sorted(costs, key=lambda cost: cost.theme)):
        reach = errors[number] * stats.t.ppf(0.975, cost.complaints.count - 1)
        assert (cost.stars, cost.high) == pytest.approx((-slopes[number], reach - slopes[number]))
    assert len(costs) == 3


def test_complaints_that_always_come_together_get_no_cost_each():
    complaints = np.repeat(np.arange(200)[:, None] < 50, 2, axis=1)
    ratings = 5 - 3 * complaints[:, 0] - np.arange(200) % 2
    assert star_costs(incidence(complaints, np.zeros(200, int), ratings=ratings)) == []


def test_files_with_different_scales_are_put_on_one(tmp_path, record):
    for name, ratings in (("five", [5, 1, 3]), ("ten", [10, 8])):
        lines = (json.dumps(record(f"{name} {rating} {{+good}}", rating=rating)) for rating in ratings)
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
    with pytest.warns(UserWarning, match="different scales"):
        assert [row["rating"] for row in make_report(tmp_path).table("opinions")] == [5, 1, 3, 5, 4.11]


def test_a_review_counts_once_in_the_totals_and_once_for_each_product_that_lists_it(record):
    listed = [("Kettle", 1), ("Toaster", 2), ("Iron", 1)]
    records = [
        record("[lid] {-loose}", reviewer="user 99", product=name, rating=stars) for name, stars in listed
    ]
    records += [
        record("[lid] {+good}", reviewer=name, product=name, rating=5) for name in ("kettle", "KETTLE")
    ]
    for report in (make_report(records), make_report(records[::-1])):
        assert [(row["negative"], row["of_reviews"]) for row in report.table("topics")] == [(1, 3)]
        rows = [
            row for row in report.table("products") if (row["topic"], row["polarity"]) == ("lid", "negative")
        ]
        assert [(row["product"], row["reviews"], row["of_reviews"], row["mean_rating"]) for row in rows] == [
            ("Kettle", 1, 3, 3.667),
            ("Iron", 1, 1, 1),
            ("Toaster", 1, 1, 2),
        ]


def test_a_surveys_questions_are_counted_apart(tmp_path):
    survey = tmp_path / "survey.csv"
    liked, disliked = "What did you like most?", "What could we improve?"
    rows = [
        f"{n},The staff were very friendly on day {n}.,{'The room was dirty and awful.' * (n < 4)}"
        for n in range(6)
    ]
    survey.write_text("\n".join([f"id,{liked},{disliked}", *rows]))
    report = make_report(survey)
    topics = [row for row in report.table("questions") if row["kind"] == "topic"]
    assert [(row["question"], row["name"], row["reviews"], row["of_reviews"]) for row in topics] == [
        (liked, "staff", 6, 6),
        (disliked, "room", 4, 4),
    ]
    assert {(row["question"], row["topic"]) for row in report.table("opinions")} == {
        (liked, "staff"),
        (disliked, "room"),
    }
