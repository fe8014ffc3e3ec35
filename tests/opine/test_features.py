import numpy as np
import pytest

from opinionmill.opine.features.assessor import NO, UNKNOWN, YES, binary_pmi
from opinionmill.opine.features.corpus import Corpus
from opinionmill.opine.features.discriminators import count_hits
from opinionmill.opine.features.implicit import implicit_feature, opinion_clusters
from opinionmill.opine.syntax.word_classes import KEYWORDS
from opinionmill.text.tokens import tokenise


def test_discriminators_are_counted_within_one_text():
    texts = [
        "The lenses of this camera",
        "a camera comes with a nice lens",
        "The lens of",
        "camera",
        "lens cap",
    ]
    hits = count_hits(Corpus([tokenise(texts)]), ["camera", "lens", "lens cap"], KEYWORDS)
    assert hits.totals.tolist() == [3, 3, 1]
    assert {name: counts[0, 1] for name, counts in hits.meronymy.items() if counts.nnz} == {
        "M of C": 1,
        "C comes with M": 1,
    }


def test_pmi_is_unknown_for_a_rare_candidate_with_no_hit():
    assert binary_pmi(np.array([30, 0, 0]), np.array([100, 100, 1])).tolist() == [YES, NO, UNKNOWN]


def test_a_words_orientation_score_follows_nearby_keywords_and_their_negation():
    corpus = Corpus([tokenise(["zorpy and great", "blarg and not good", "blarg and awful"] * 10)])
    zorpy, blarg = corpus.orientation_scores(["zorpy", "blarg"], KEYWORDS)
    assert zorpy > 0 > blarg


@pytest.mark.parametrize(
    ("phrase", "feature"),
    [("too expensive", "price"), ("huge", "size"), ("heavier", "weight"), ("a little slow", "speed"),
     ("cold", "temperature"), ("salty", "saltiness"), ("great", None), ("not working", None), ("👍", None)],
)  # fmt: skip
def test_an_opinion_names_its_implicit_feature(phrase, feature):
    assert implicit_feature(phrase) == feature


def test_an_unknown_word_joins_a_cluster_through_even():
    assert opinion_clusters({"big", "ginormous"}, ["It is big, even ginormous."])["ginormous"] == "size"
