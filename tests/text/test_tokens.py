import random

import numpy as np
import pytest

from opinionmill.text.scanner import ALL_CAPITALS, CAPITALISED, LOWER_CASE
from opinionmill.text.sentences import LONGEST_SENTENCE
from opinionmill.text.tokens import tokenise


def sentences(text):
    tokens = tokenise([text])
    return [" ".join(tokens.sentence_words(number)) for number in range(tokens.sentence_count)]


@pytest.mark.parametrize("typed", ["didn't", "didn’t", "did n't", "didn 't", "didnt", "DIDN&#39;T", "didn`t"])
def test_every_spelling_of_a_negation_gives_the_same_tokens(typed):
    assert sentences(f"It {typed} work") == ["it did n't work"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("good.The end", ["good .", "the end"]),
        ("Tom &amp; Jerry &amp;quot;ok&#34;", ['tom & jerry " ok "']),
        ("nice<br />bad <b>lens</b>", ["nice", "bad lens"]),
        ("lasted <a month and >3 days", ["lasted < a month and > 3 days"]),
        ("very\u00a0good\u200bcafe\u0301 café", ["very good cafe cafe"]),
        ("great👍🏻👍🏻app", ["great 👍 app"]),
        ("sooooo good!!!! ! ! Yes", ["soo good !!", "yes"]),
        ("It's 3.5 in, $1,500 at amazon.com today.", ["it 's 3.5 in , $ 1,500 at amazon . com today ."]),
        ("Ask Dr. Lee, e.g. today", ["ask dr . lee , e . g . today"]),
        ("Avoid shop.ca again.Can't pay", ["avoid shop . ca again .", "ca n't pay"]),
        ('He said "no." We left', ['he said " no . "', "we left"]),
        ("Pros:\r\nbright\r\nCons:\r\nloud", ["pros : bright", "cons : loud"]),
        ("word " * 13 + "wrapped\nhere", ["word " * 13 + "wrapped here"]),
        ("I cannot", ["i can not"]),
        (" \n\t", []),
    ],
)
def test_text_as_people_type_it_is_split_sensibly(typed, expected):
    assert sentences(typed) == expected


def test_case_is_kept_beside_the_word():
    tokens = tokenise(["good Good GOOD"])
    assert tokens.words == ["good"]
    assert tokens.cases.tolist() == [LOWER_CASE, CAPITALISED, ALL_CAPITALS]


def test_a_span_covers_the_markup_that_it_was_typed_with():
    text = "a caf&eacute; 👍🏻"
    tokens = tokenise([text])
    spans = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert spans == ["a", "caf&eacute;", "👍🏻"]


def test_a_sentence_with_no_end_is_split_and_loses_nothing():
    tokens = tokenise(["one two three four five six, " * 500])
    assert len(tokens.ids) == 3500
    assert np.diff(tokens.sentence_starts).max() <= LONGEST_SENTENCE


def test_offsets_are_ordered_and_neighbours_change_nothing():
    rng = random.Random(0)
    parts = [
        *"an't.!,1 \n<>&;’é\u0301\ud800\0😀…",
        "n't",
        "&amp;",
        "<br>",
        "<a x=",
        "dont",
        "com",
        "'s",
        "e.",
    ]
    texts = ["".join(rng.choices(parts, k=rng.randrange(12))) for _ in range(3000)]
    together = tokenise(texts)
    for number, text in enumerate(texts):
        alone = tokenise([text])
        edges = np.column_stack([alone.starts, alone.ends]).ravel()
        assert (np.diff([0, *edges, len(text)]) >= 0).all() and (alone.starts < alone.ends).all()
        own = range(*together.text_starts[number : number + 2])
        assert [together.sentence_words(s) for s in own] == [alone.sentence_words(s) for s in range(len(own))]
        assert alone.sentence_count == len(own)
