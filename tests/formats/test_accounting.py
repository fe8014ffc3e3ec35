from collections import Counter

from opinionmill.formats.reviews.accounting import Account, Fate
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.text.language import SUPPORTED

LONG = "The battery lasts two days, and the screen is bright. " * 2


def counted(rows):
    return sum(fate is Fate.USED for _, fate in Account().fates(read_reviews(rows)))


def test_many_people_who_each_wrote_good_all_count():
    assert counted(["good"] * 5000) == 5000
    assert counted([{"text": "good", "date": "2024-01-01", "user": f"u{n}"} for n in range(50)]) == 50
    assert counted([{"text": "good", "date": "2024-01-01", "user": "A Google user"}] * 50) == 50


def test_one_review_under_ten_variants_counts_once():
    rows = [{"text": "good", "date": "2024-01-01", "user": "ann", "sku": f"v{n}"} for n in range(10)]
    assert counted(rows) == 1
    assert counted([*rows, {**rows[0], "date": "2024-06-01"}]) == 2


def test_with_no_reviewer_only_long_texts_merge():
    assert counted([LONG, f" {LONG}", "The screen is good.", "The screen is good."]) == 3


def test_every_row_has_one_fate():
    account = Account()
    rows = [LONG, " ", LONG, "Muy buena calidad, pero llegó tarde", None, "good"]
    fates = [fate for _, fate in account.fates(read_reviews(rows))]
    assert fates == [Fate.USED, Fate.EMPTY, Fate.DUPLICATE, Fate.SKIPPED, Fate.EMPTY, Fate.USED]
    assert account == Account(6, 2, 1, None, Counter(en=2), Counter(es=1))


def test_the_pool_holds_each_text_and_title_once():
    account = Account()
    rows = [
        {"review": text, "title": title}
        for text, title in [("good", "Wow"), ("good ", ""), ("", "Meh"), ("", "")]
    ]
    assert list(account.distinct_texts(read_reviews(rows))) == ["good", "Wow", "Meh"]
    assert account == Account(read=4, empty=1, duplicate=1, used_languages=Counter(en=2))


def test_an_account_is_narrowed_to_the_languages_that_a_run_chose():
    account = Account(languages=SUPPORTED)
    rows = ["Great app", "Très bien", "Génial", "Sehr gut", "电池很好用"]
    assert [one.language for one in account.rated_texts(read_reviews(rows))] == ["en", "fr", "fr", "de"]
    account.narrow(["fr"])
    assert (account.used, account.skipped, account.skip_reason) == (2, 3, "not in the model's languages")
    first, second = account.skipped_advice().splitlines()
    assert "German (1), English (1)" in first and "--model teacher" in first
    assert second == "Not supported by any model: Chinese (1)."
    account.no_opinion = 1
    assert Account.from_counts(account.counts()) == account


def test_an_account_that_was_stored_without_languages_is_read():
    account = Account.from_counts({"read": 9, "empty": 1, "duplicate": 2, "not_english": 3, "no_opinion": 1})
    assert (account.used, account.skipped, account.skip_reason) == (3, 3, "not English")
    assert account.skipped_advice() == ""
