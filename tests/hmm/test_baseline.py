from opinionmill import Model
from opinionmill.hmm.baseline import RuleBaseline, orientations
from opinionmill.text.tagged import NEGATIVE, POSITIVE


def test_the_baseline_follows_table_4(said):
    baseline = Model("baseline", RuleBaseline(), {})
    assert said(baseline, "It has a good lens.") == ["lens/good/+"]
    assert said(baseline, "It takes very blurry pictures.") == ["pictures/blurry/-"]
    assert said(baseline, "It has a nice sturdy case.") == ["case/nice/+", "case/sturdy/+"]
    assert said(baseline, "I find the menu difficult.") == ["menu/difficult/-"]
    assert said(baseline, "The lens is good.") == said(baseline, "") == []


def test_the_baselines_lists_grow_by_synonyms_and_antonyms():
    assert (orientations()["dependable"], orientations()["uncomfortable"]) == (POSITIVE, NEGATIVE)
