import click
import pytest

from opinionmill.formats.output.highlighting import highlighted
from opinionmill.neural.heads.negation import negated_starts
from opinionmill.text.tagged import align


def labelled(text, aspect, words):
    aspect, words = (
        {"text": each, "start": text.index(each), "end": text.index(each) + len(each)}
        for each in (aspect, words)
    )
    return {"text": text, "opinions": [{"aspect": aspect, "opinion": words, "polarity": "negative"}]}


@pytest.mark.parametrize(
    ("text", "aspect", "words", "whole"),
    [
        ("Battery life is not good", "Battery life", "good", "not good"),
        ("The strap isn't all that comfortable", "strap", "comfortable", "isn't all that comfortable"),
        ("The strap isnt soft", "strap", "nt soft", "isnt soft"),
        ("No. Awful strap", "strap", "Awful", "Awful"),
        ("Not the strap, awful", "strap", "awful", "awful"),
    ],
)
def test_an_opinion_takes_in_its_negation(text, aspect, words, whole):
    tagged = align([labelled(text, aspect, words)])
    tagged.triplets["opinion_start"] = negated_starts(tagged.tokens, tagged.triplets)
    assert tagged.opinions()[0][0]["opinion"]["text"] == whole


def test_the_terminal_shows_a_negation_that_a_span_leaves_out():
    shown = click.unstyle(highlighted(labelled("Battery life is not good", "Battery life", "good")))
    assert "- Battery life: not good" in shown
