import subprocess
import sys

import numpy as np
import pytest

from opinionmill.opine.features.assessor import NO, UNKNOWN, YES, binary_pmi
from opinionmill.opine.features.discriminators import count_hits
from opinionmill.opine.features.hits import Corpus
from opinionmill.opine.features.implicit import implicit_feature, opinion_clusters
from opinionmill.opine.opinions.neighbours import lexical_relations
from opinionmill.opine.opinions.relaxation import Relation, linked, relax
from opinionmill.opine.opinions.strength import strengths
from opinionmill.opine.syntax import spacy_parser
from opinionmill.opine.syntax.word_classes import KEYWORDS
from opinionmill.text.tokens import tokenise

SURE, UNSURE = [0.98, 0.01, 0.01], [0.34, 0.33, 0.33]


def judged(text, *phrases):
    spans = ({"text": phrase, "start": 0, "end": len(phrase)} for phrase in phrases)
    return {
        "text": text,
        "opinions": [{"aspect": None, "opinion": span, "polarity": "positive"} for span in spans],
    }


def test_the_parse_does_not_depend_on_the_number_of_processes(camera_reviews, monkeypatch):
    monkeypatch.setattr(spacy_parser, "_CHUNK_SENTENCES", 5)
    tokens, steps = tokenise(camera_reviews[:40]), []
    alone = spacy_parser.parse(tokens, jobs=1)
    shared = spacy_parser.parse(tokens, jobs=2, progress=lambda done, total: steps.append(done / total))
    assert np.array_equal(alone.heads, shared.heads) and np.array_equal(alone.tags, shared.tags)
    assert len(steps) > 2 and steps[-1] == 1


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


def test_no_hit_tells_nothing_of_a_rare_candidate():
    assert binary_pmi(np.array([30, 0, 0]), np.array([100, 100, 1])).tolist() == [YES, NO, UNKNOWN]


def test_pmi_follows_the_company_a_word_keeps_and_heeds_negation():
    corpus = Corpus([tokenise(["zorpy and great", "blarg and not good", "blarg and awful"] * 10)])
    zorpy, blarg = corpus.orientation_scores(["zorpy", "blarg"], KEYWORDS)
    assert zorpy > 0 > blarg


@pytest.mark.parametrize(("opposed", "label"), [(False, 0), (True, 1)])
def test_a_label_travels_along_links(opposed, label):
    relations = [Relation(linked(np.array([[0, 1]]), 4), opposed), Relation(linked(np.array([[1, 2]]), 4))]
    result = relax(np.array([SURE, UNSURE, UNSURE, UNSURE]), relations)
    assert result.argmax(1).tolist()[:3] == [0, label, label]
    assert np.allclose(result[3], UNSURE)


@pytest.mark.parametrize("seed", range(5))
def test_relaxation_gives_probabilities_whatever_the_order_of_objects(seed):
    generator = np.random.default_rng(seed)
    initial, pairs = generator.dirichlet([1, 1, 1], 30), generator.integers(30, size=(60, 2))
    order = generator.permutation(30)
    result = relax(initial, [Relation(linked(pairs, 30))])
    assert np.allclose(result.sum(1), 1) and (result >= 0).all()
    assert np.allclose(relax(initial[order], [Relation(linked(order.argsort()[pairs], 30))]), result[order])


def test_morphology_and_wordnet_give_neighbours():
    words = [
        ("wonderful", "a"),
        ("wonderfully", "r"),
        ("clean", "a"),
        ("dirty", "a"),
        ("helpful", "a"),
        ("unhelpful", "a"),
    ]
    links = {
        (*pair, each.opposed)
        for each in lexical_relations(words)
        for pair in zip(*each.links.nonzero(), strict=True)
    }
    assert {(0, 1, False), (2, 3, True), (4, 5, True)} <= links


@pytest.mark.parametrize(
    ("phrase", "feature"),
    [("too expensive", "price"), ("huge", "size"), ("heavier", "weight"), ("a little slow", "speed"),
     ("cold", "temperature"), ("salty", "saltiness"), ("great", None), ("not working", None), ("👍", None)],
)  # fmt: skip
def test_an_opinion_names_its_implicit_feature(phrase, feature):
    assert implicit_feature(phrase) == feature


def test_an_unknown_word_joins_a_cluster_through_even():
    assert opinion_clusters({"big", "ginormous"}, ["It is big, even ginormous."])["ginormous"] == "size"


def test_degree_words_and_extremes_order_opinions():
    order = ["superb", "very good", "good", "fairly good", "decent"]
    table = strengths([judged("", *reversed(order))])
    assert sorted(table, key=table.get, reverse=True) == order


def test_scales_in_the_text_reorder_words_and_the_better_supported_wins():
    texts = [
        "Tasty, even divine.",
        "It was tasty but not divine",
        "tasty, almost divine",
        *["divine, not tasty"] * 2,
    ]
    table = strengths([judged(text, "tasty") for text in texts] + [judged("", "divine")])
    assert table["divine"] > table["tasty"]


def test_clusters_and_strength_load_no_parser():
    code = "import sys, opinionmill.opine.features.implicit, opinionmill.opine.opinions.strength;"
    code += "sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
