import random
from pathlib import Path

import opinionmill
from opinionmill.text.language import SUPPORTED, languages
from opinionmill.text.tokens import tokenise


def test_short_and_sloppy_english_is_english():
    texts = [
        *("ok", "gud", "👍👍", "10/10", "waw nyc aap", "vry gud prodct thx", "¯\\_(ツ)_/¯", "( ͡° ͜ʖ ͡°)", "5Ω"),
        *("Best chile con carne in Los Angeles", "pico de gallo, al pastor, muy bueno and the best salsa"),
        *("Las Vegas, Los Angeles", "des not work", "good app በጣም ጥሩ", "ＧＲＥＡＴ", "𝐠𝐫𝐞𝐚𝐭 𝐚𝐩𝐩", "no no no"),
        *(
            "gut",
            "perfekt",
            "BoA",
            "Nie app",
            "est service",
            "un functional app",
            "My 1st choce",
            "Soggy toast",
        ),
        *("Yessir Cool beans", "Delicious pâté de campagne", "Alway s haz god service here", "via email"),
        *("Sab se bekar", "Ye app kisi kaam ka nahi hai", "paisa abhi tak nahi aaya", "bahut acha app hai"),
    ]
    texts += (Path(opinionmill.__file__).parent / "sample" / "reviews.txt").read_text("utf-8").splitlines()
    assert [text for text, code in zip(texts, languages(tokenise(texts)), strict=True) if code != "en"] == []


def test_each_language_is_named_by_its_iso_code():
    texts = {
        "sv": "Älskar färgen, den passar perfekt i vårt vardagsrum.",
        "cs": "Jídlo bylo výborné a obsluha velmi milá.",
        "fi": "Tuote on hyvä ja toimitus oli nopea.",
        "ro": "Produsul este foarte bun, îl recomand.",
        "fr": "Application très pratique et facile à utiliser",
        "he": "מוצר מעולה",
        "zh": "電池很好用",
        "en": "Excellent coq au vin",
    }
    assert languages(tokenise(list(texts.values()))) == list(texts)
    records = opinionmill.load().tag([{"review": text} for text in texts.values()])
    assert [record["language"] for record in records] == list(texts)


def test_any_characters_have_a_language():
    generator = random.Random(0)
    codes = [*range(0x250), *range(0x370, 0x500), *range(0xFDC0, 0xFE00), 0xD83D, 0xFFFE, 0x10FFFF, 0x10330]
    texts = ["".join(map(chr, generator.choices(codes[start:], k=20))) for start in range(len(codes))]
    assert all(code.isalpha() and code.islower() for code in languages(tokenise(texts)))


def test_other_languages_are_found():
    texts = [
        *(
            "Der Akku ist leider sehr schlecht, was mich ärgert.",
            "Très bon produit, je le recommande",
            "muito bom",
        ),
        *("Hier soir, le menu était excellent.", "Ce matin, le personnel était horrible."),
        *("Отличный телефон, Samsung молодцы", "电池很好用", "በጣም ጥሩ ነው", "aplikasi ini sangat bagus"),
    ]
    assert "en" not in languages(tokenise(texts))


def test_a_word_that_english_shares_does_not_make_a_sentence_english():
    texts = {
        "Hier soir, le menu était excellent.": "fr",
        "Un très bon support, merci.": "fr",
        "La montre refuse de démarrer": "fr",
        "Pokój comfort nie był czysty": "pl",
    }
    assert languages(tokenise(list(texts))) == list(texts.values())


def test_a_word_or_two_can_name_a_language():
    texts = {
        "Génial": "fr",
        "Très bien": "fr",
        "Nul": "fr",
        "Polecam!": "pl",
        "Sehr gut": "de",
        "Отлично": "ru",
    }
    texts |= {"skvele jidlo, doporucuji": "cs", "N/A": "en", "NA": "en", "can't": "en", "Café": "en"}
    assert languages(tokenise(list(texts))) == list(texts.values())


def test_a_model_claims_doubtful_texts_for_its_languages_and_no_others():
    texts = ["Super", "👍", "Ludique", "Great app", "Muy buen servicio", "电池很好用", "Отлично"]
    assert languages(tokenise(texts), ["fr"]) == ["fr", "fr", "fr", "en", "es", "zh", "ru"]
    assert languages(tokenise(["Picture 3 is fine."]), ["fr"]) == ["en"]
    assert languages(tokenise(texts), ["en", "fr"])[:4] == ["en"] * 4
    assert languages(tokenise(texts), ["fr", "en"]) == languages(tokenise(texts), ["fr"])
    assert languages(tokenise(texts), SUPPORTED) == languages(tokenise(texts))
    assert [languages(tokenise([text]), ["fr"])[0] for text in texts] == languages(tokenise(texts), ["fr"])
