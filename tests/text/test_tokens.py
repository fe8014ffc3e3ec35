import random
import unicodedata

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
        ("very\u00a0good\u200bcafe\u0301 café", ["very good café café"]),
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


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("L’appli qu'il n'a pas, aujourd'hui", ["l' appli qu' il n' a pas , aujourd'hui"]),
        ("C&#39;était l' été dell'anno", ["c' était l' été dell' anno"]),
        ("O'Brien's at six o'clock, c'mon", ["o ' brien 's at six o ' clock , c ' mon"]),
        ("celle dont je parle. I dont", ["celle dont je parle .", "i do n't"]),
        ("in 't hotel", ["in ' t hotel"]),
        ("Bof ! Il dit : « Nul ! » Et après ?", ["bof !", 'il dit : " nul ! "', "et après ?"]),
        ("Gut. »Nie wieder«", ["gut .", '" nie wieder "']),
        ("Sí... ¿Y si no? ¡Bien!", ["sí ..", "¿ y si no ?", "¡ bien !"]),
        ("Merci à M. Roux. Size M. Fits", ["merci à m . roux .", "size m .", "fits"]),
        ("Am 3. Mai, z.B. Schifffahrt. Gut", ["am 3 . mai , z . b . schifffahrt .", "gut"]),
        ("I am 30. Fine at 9 a.m. today", ["i am 30 .", "fine at 9 a . m . today"]),
        ("Drogo, np. 9 zł. za noc i 5 zł. Źle", ["drogo , np . 9 zł . za noc i 5 zł .", "źle"]),
        ("Był m.in. brud, ok. 150 m dalej", ["był m . in . brud , ok . 150 m dalej"]),
        ("It's ok. 5 stars. I checked in. A mess", ["it 's ok .", "5 stars .", "i checked in .", "a mess"]),
        ("Bl.a. kaffe, t.ex. ca. 80 kr. Bra", ["bl . a . kaffe , t . ex . ca . 80 kr .", "bra"]),
        ("Мой и её, т.е. Ивана и т. д. Всё", ["мой и её , т . е . ивана и т . д .", "всё"]),
        ("П'ять за́мків", ["п'ять замків"]),
        ("ΚΑΛΟΣ καλός; Απ' όλα; yes; no", ["καλος καλός ;", "απ' όλα ;", "yes ; no"]),
        ("खाना अच्छा था। सेवा नहीं | ठीक", ["खाना अच्छा था ।", "सेवा नहीं |", "ठीक"]),
        ("İyi STRAẞE col·legi", ["iyi straße col·legi"]),
    ],
)
def test_other_languages_are_split_as_they_are_written(typed, expected):
    assert sentences(typed) == expected
    assert sentences(unicodedata.normalize("NFD", typed)) == expected


def test_composed_and_decomposed_letters_are_one_word():
    typed = "Việt \u095bरा ÉTÉ й"
    tokens = tokenise([typed, unicodedata.normalize("NFD", typed)])
    assert len(tokens.words) == 4
    assert tokens.cases[:4].tolist() == tokens.cases[4:].tolist()


def test_folded_words_have_no_accents_and_no_triple_letters():
    tokens = tokenise(["Café cafe goood 1000 słaby größe हिंदी"])
    assert tokens.folded == ["cafe", "cafe", "good", "1000", "slaby", "grosse", "हिंदी"]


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
        *"l»σ;।़z",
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
