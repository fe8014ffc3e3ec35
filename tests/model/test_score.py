import pytest

from opinionmill.errors import InputError
from opinionmill.model.score import Score, compare, headline, score

TEXT = "The lens is sharp. The zoom is slow. Love it."


def span(word, **details):
    start = TEXT.index(word)
    return {"text": word, "start": start, "end": start + len(word), **details}


def said(aspect, words, polarity, **details):
    return {
        "aspect": aspect and span(aspect, **details),
        "opinion": words and span(words),
        "polarity": polarity,
    }


def text(*opinions):
    return [{"text": TEXT, "opinions": list(opinions)}]


def counts(found):
    return {name: (each.correct, each.predicted, each.gold) for name, each in found.items()}


def test_every_measure_matches_a_count_made_on_paper():
    gold = text(
        said("lens", "sharp", "positive", category="component"),
        said("zoom", "slow", "negative", category="function"),
        said(None, "Love", "positive"),
    )
    guess = text(
        said("lens", "sharp", "positive", category="feature"),
        said("zoom", "is slow", "negative", category="function"),
    )
    assert counts(score(gold, guess)) == {
        "complaints": (1, 1, 1),
        "praise": (1, 1, 2),
        "point_aspects": (2, 2, 2),
        "triplets": (1, 2, 3),
        "aspects": (2, 2, 2),
        "opinions": (1, 2, 3),
        "aspect_polarity": (2, 2, 3),
        "entities": (1, 2, 2),
        "entities:component": (0, 0, 1),
        "entities:function": (1, 1, 1),
        "opinion_sentences": (2, 2, 3),
        "entity_orientation": (1, 2, 2),
    }
    assert score(gold, guess)["triplets"] == Score(0.5, 1 / 3, 0.4, 1, 2, 3)


def test_a_null_aspect_matches_only_null():
    gold = text(said(None, "Love", "positive"))
    assert score(gold, text(said("it", "Love", "positive")))["triplets"].f1 == 0
    assert score(gold, gold)["triplets"].f1 == 1


def test_gold_with_no_opinion_words_is_steered_by_aspect_and_polarity():
    found = score(text(said("lens", None, "positive")), text(said("lens", "sharp", "positive")))
    assert list(found) == ["aspects", "aspect_polarity", "opinion_sentences"]
    assert found[headline(found)].f1 == 1


def test_unknown_opinion_words_match_any():
    gold = text(said("lens", None, "positive"), said("zoom", "slow", "negative"))
    guess = text(said("lens", "sharp", "positive"), said("zoom", "slow", "negative"))
    assert score(gold, guess)["triplets"].f1 == 1


def test_a_repeated_prediction_counts_once():
    right = said("lens", "sharp", "positive")
    assert counts(score(text(right), text(right, right)))["triplets"] == (1, 1, 1)


def test_the_paired_interval_tells_a_real_gain_from_chance():
    right, wrong = text(said("lens", "sharp", "positive")), text(said("lens", "sharp", "negative"))
    gain = compare(right * 100, right * 50 + wrong * 50, right * 80 + wrong * 20)
    assert (gain.first, gain.second) == (0.5, 0.8)
    assert 0.2 < gain.low < 0.3 < gain.high < 0.42
    chance = compare(right * 100, right * 50 + wrong * 50, wrong * 48 + right * 52)
    assert chance.low < 0 < chance.high


def test_empty_gold_is_refused():
    with pytest.raises(InputError, match="no labelled text"):
        score([], [])


def test_points_are_right_where_they_overlap_once_on_the_same_side():
    gold = text(
        said("lens", "is sharp", "positive") | {"kind": "verdict"},
        said("zoom", "is slow", "negative") | {"kind": "event"},
        said(None, "Love it", "positive") | {"kind": "verdict"},
    )
    guess = text(
        said(None, "sharp", "positive") | {"kind": "event"},  # right, with the wrong aspect and kind
        said("zoom", "zoom is", "negative") | {"kind": "event"},
        said("zoom", "slow", "negative") | {"kind": "event"},  # its gold point is taken
        said(None, "Love", "negative") | {"kind": "intent"},
    )
    found = counts(score(gold, guess))
    assert headline(found) == "points"
    assert (found["points"], found["complaints"], found["praise"]) == ((2, 4, 3), (1, 3, 1), (1, 1, 2))
    assert (found["complaints:event"], found["praise:verdict"]) == ((1, 2, 1), (1, 1, 2))
    assert found["point_aspects"] == (1, 2, 2)


@pytest.mark.parametrize(("words", "correct"), [(15, 1), (16, 0)])
def test_a_span_of_over_fifteen_words_is_no_point(words, correct):
    long = " ".join(["bad"] * words)

    def marked(end):
        opinion = {
            "aspect": None,
            "opinion": {"text": long[:end], "start": 0, "end": end},
            "polarity": "negative",
        }
        return [{"text": long, "opinions": [opinion]}]

    assert score(marked(3), marked(len(long)))["complaints"].correct == correct
