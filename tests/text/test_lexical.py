import numpy as np
import pytest

from opinionmill.text.lexical import wordnet
from opinionmill.text.lexical.pos import PARTS_OF_SPEECH, parts_of_speech
from opinionmill.text.tokens import tokenise


def parts(*texts):
    return " ".join(np.array(PARTS_OF_SPEECH)[parts_of_speech(tokenise(texts))])


def test_parts_of_speech_follow_context_and_not_capitals():
    assert parts("I can't focus the heavy lenses.") == "PRP MD RB VB DT JJ NNS ."
    assert parts("THE FOCUS IS SLOW") == parts("the focus is slow") == "DT NN VBZ JJ"


def test_an_invented_word_is_tagged_by_its_ending():
    assert parts("It blorped very snarkishly") == "PRP VBD RB RB"


def test_a_sentences_parts_of_speech_do_not_depend_on_its_neighbours():
    assert parts("to", "", "focus") == f"{parts('to')} {parts('focus')}"
    assert parts() == ""


@pytest.mark.parametrize(
    ("word", "part", "relation", "other"),
    [
        ("huge", "a", "synonym", "vast"),
        ("heavy", "a", "antonym", "light"),
        ("huge", "a", "similar", "big"),
        ("huge", "a", "attribute", "size"),
        ("heavy", "a", "derived", "heaviness"),
        ("quickly", "r", "pertainym", "quick"),
        ("camera", "n", "part", "viewfinder"),
        ("pizza", "n", "hypernym", "dish"),
    ],
)
def test_wordnet_relates_words(word, part, relation, other):
    assert other in wordnet.related(word, part, relation)


def test_nouns_have_kinds_and_classes():
    assert (wordnet.noun_kinds("lens")[0], wordnet.noun_classes("lens")[0]) == ("artifact", "part")
    assert wordnet.noun_classes("size")[0] == "property"
    assert wordnet.noun_kinds("blorp") == wordnet.parts_of_speech("blorp") == []


def test_lemmas_undo_regular_and_irregular_endings():
    words = [
        ("batteries", "n"),
        ("lens", "n"),
        ("feet", "n"),
        ("worse", "a"),
        ("broke", "v"),
        ("blorps", "n"),
    ]
    assert [wordnet.lemma(*each) for each in words] == ["battery", "lens", "foot", "bad", "break", "blorps"]
