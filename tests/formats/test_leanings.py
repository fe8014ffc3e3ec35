import pytest

from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews


def rated(rows):
    return list(Account().rated_texts(read_reviews(rows)))


@pytest.mark.parametrize(
    ("column", "ratings", "leanings"),
    [
        ("stars", [1, 2, 3, 4, 5, None], [-1, -1, 0, 1, 1, 0]),
        ("thumb_up", [0, 1, True, False], [-1, 1, 1, -1]),
        ("score_of_10", [1, 4, 5, 5], [-1, -1, 0, 0]),
        ("score_of_10", [7, 8, 10], [0, 1, 1]),
    ],
)
def test_a_rating_leans_by_its_place_on_the_files_scale(column, ratings, leanings):
    rows = [{"text": f"It is parcel {number}.", column: rating} for number, rating in enumerate(ratings)]
    assert [each.leaning for each in rated(rows)] == leanings


def test_pros_and_cons_lean_their_own_way_whatever_the_stars():
    rows = [{"title": "A fine place", "pros": "Free lunch every day", "cons": "The hours", "stars": 5}]
    expected = [("Free lunch every day", 1), ("The hours", -1), ("A fine place", 1)]
    assert [one[:2] for one in rated(rows)] == expected
