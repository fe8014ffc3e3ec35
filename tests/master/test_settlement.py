import numpy as np
import pytest

from opinionmill.master.changes import clearest_changes
from opinionmill.master.settlement import reference_reading, settle
from opinionmill.master.soft_votes import averaged, with_rating
from opinionmill.model.model import load
from opinionmill.text.tokens import tokenise

TEXT = "The battery life and screen are really good"


def opinion(aspect, words, confidence, polarity="positive"):
    def span(part):
        return part and {"text": part, "start": TEXT.index(part), "end": TEXT.index(part) + len(part)}

    return {"aspect": span(aspect), "opinion": span(words), "polarity": polarity, "confidence": confidence}


def settled(readings, leaning=0, weights=(1, 1)):
    settlement = settle(readings, weights, leaning)
    return None if settlement.disputed else settlement.opinions


def test_one_workers_sure_opinion_is_kept_and_its_doubtful_one_is_dropped():
    first = [opinion("screen", "good", 0.9), opinion("battery life", "good", 0.8)]
    second = [opinion("screen", "good", 0.7), opinion("The", "are", 0.26)]
    assert settled([first, second]) == [opinion("screen", "good", 0.8), opinion("battery life", "good", 0.4)]


def test_a_close_call_leaves_the_sentence_open():
    sure = opinion("screen", "good", 0.9)
    assert settled([[sure, opinion("battery life", "good", 0.4)], [sure]]) is None


@pytest.mark.parametrize(
    "rival",
    [
        opinion("battery", "good", 0.4),
        opinion("battery life", "really good", 0.6),
        opinion("battery life", "good", 0.6, "neutral"),
        opinion(None, "good", 0.6),
    ],
)
def test_of_two_readings_of_the_same_words_the_surer_stands(rival):
    assert settled([[rival], [opinion("battery life", "good", 0.8)]]) == [
        opinion("battery life", "good", 0.4)
    ]


def test_a_rating_settles_a_close_call_either_way():
    readings = [[opinion("screen", "good", 0.4)], []]
    assert [settled(readings, leaning) for leaning in (0, 1, -1)] == [
        None,
        [opinion("screen", "good", 0.2)],
        [],
    ]


def test_a_rating_chooses_between_two_unsure_polarities():
    readings = [[opinion("screen", "good", 0.7)], [opinion("screen", "good", 0.6, "negative")]]
    assert [settled(readings, leaning)[0]["polarity"] for leaning in (0, -1)] == ["positive", "negative"]


@pytest.mark.parametrize(
    "readings",
    [
        [[opinion("screen", "good", 0.9)], []],
        [[opinion("screen", "good", 0.6)], [opinion("screen", "really good", 0.5)]],
    ],
)
def test_a_rating_overrules_neither_a_sure_reading_nor_a_point_that_all_found(readings):
    assert settle(readings, (1, 1), -1) == settle(readings, (1, 1), 0)
    assert settled(readings, -1)


def test_the_reference_drops_only_doubts_that_the_rating_denies():
    sure, unsure = opinion("screen", "good", 0.9), opinion("battery life", "good", 0.5)
    assert [len(reference_reading([sure, unsure], leaning)) for leaning in (-1, 0, 1)] == [1, 2, 2]


def test_soft_votes_keep_each_workers_spans_at_its_weight():
    [label] = load().learner.soft_labels(tokenise([TEXT]))
    silent = {"tags": [[1] + [0] * 8] * 8, "spans": [], "pairs": [], "links": []}
    assert label["links"]
    assert averaged([label, label], [3, 1]) == label
    mean = averaged([silent, label], [3, 1])
    assert mean["spans"] == label["spans"]
    assert np.allclose(np.sum(mean["links"], axis=1), 0.25, atol=0.005)
    assert np.allclose(np.array(mean["tags"])[:, 1:], np.array(label["tags"])[:, 1:] / 4, atol=0.001)


@pytest.mark.parametrize(("leaning", "chance"), [(1, 2 / 3), (-1, 1 / 3)])
def test_a_rating_moves_the_odds_of_the_words_that_it_voted_on_and_no_others(leaning, chance, monkeypatch):
    monkeypatch.setattr("opinionmill.master.recipe.RATING_ODDS", 2)
    even = [0.5, 0, 0, 0, 0, 0.5, 0, 0, 0]
    label = {"tags": [even] * 8, "spans": [[7, 8, 1]], "pairs": [[-1, 0]], "links": [[0.4, 0.4, 0, 0.2]]}
    moved = with_rating(label, TEXT, [opinion(None, "good", 0.3)], leaning)
    assert moved["tags"][:7] == [even] * 7
    assert moved["tags"][7][5] == pytest.approx(chance, abs=0.001)
    assert moved["links"][0] == pytest.approx([0.8 * chance, 0.8 * (1 - chance), 0, 0.2], abs=0.001)


def test_the_changes_shown_turn_each_way_and_leave_out_what_stayed():
    praise, complaint = opinion("screen", "good", 0.9), opinion("screen", "good", 0.9, "negative")
    pairs = {
        "stayed": ([praise], [praise | {"confidence": 0.5}]),
        "found": ([], [complaint]),
        "turned": ([praise], [complaint]),
        "wider": ([praise], [opinion("screen", "really good", 0.9)]),
        "cleared": ([complaint], []),
    }
    before, after = (
        [{"text": f"{name} {TEXT}", "opinions": pair[when]} for name, pair in pairs.items()]
        for when in (0, 1)
    )
    shown = [change["text"].split()[0] for change in clearest_changes(before, after)]
    assert shown == ["turned", "cleared", "found", "wider"]
    reference = [each | {"opinions": []} for each in after]
    assert [change["text"].split()[0] for change in clearest_changes(before, after, reference)] == ["cleared"]
    twice = [each | {"opinions": 2 * each["opinions"]} for each in after]
    assert [change["text"].split()[0] for change in clearest_changes(before, twice, after)] == ["cleared"]
