import subprocess
import sys

import numpy as np
import pytest

from opinionmill.opine.opinions.neighbours import lexical_relations
from opinionmill.opine.opinions.relaxation import Relation, linked, relax
from opinionmill.opine.opinions.strength import strengths

POSITIVE, UNIFORM = [0.98, 0.01, 0.01], [0.34, 0.33, 0.33]


def judged(text, *phrases):
    spans = ({"text": phrase, "start": 0, "end": len(phrase)} for phrase in phrases)
    return {
        "text": text,
        "opinions": [{"aspect": None, "opinion": span, "polarity": "positive"} for span in spans],
    }


@pytest.mark.parametrize(("opposed", "label"), [(False, 0), (True, 1)])
def test_a_label_travels_along_links(opposed, label):
    relations = [Relation(linked(np.array([[0, 1]]), 4), opposed), Relation(linked(np.array([[1, 2]]), 4))]
    result = relax(np.array([POSITIVE, UNIFORM, UNIFORM, UNIFORM]), relations)
    assert result.argmax(1).tolist()[:3] == [0, label, label]
    assert np.allclose(result[3], UNIFORM)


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
