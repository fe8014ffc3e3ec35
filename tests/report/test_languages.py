"""Reports on model-written French, Russian and English complaints about a hotel."""

import pytest

from opinionmill import make_report
from opinionmill.errors import UnavailableError
from opinionmill.report.encoders import spans
from opinionmill.report.encoders.minilms import MultilingualMiniLm

NOISE = {
    "fr": ["La [chambre] {-était très bruyante}.", "Les [chambres] {-sont trop bruyantes} la nuit."],
    "en": ["The [room] {-was very noisy}.", "Our [room] {-was too loud at night}."],
    "ru": ["В [номере] {-было очень шумно}."],
}
SHOWER = {
    "fr": ["La [douche] {-n'avait pas d'eau chaude}.", "La [douche] {-était froide}."],
    "en": ["The [shower] {-had no hot water}."],
    "ru": ["В [душе] {-не было горячей воды}."],
}
VERDICTS = ["{-Nul}.", "{-Très déçu}.", "{-Une catastrophe}."]
PLEAS = ["{-Merci de régler ce problème}.", "{-Merci de corriger cela vite}.", "{-Trouvez une solution}."]


@pytest.fixture(scope="module")
def written(record):
    def records(language, texts, **keys):
        made = map(record, texts)
        return [one | {"language": language, "opinions": [one["opinions"][0] | keys]} for one in made]

    return records


@pytest.fixture(scope="module")
def hotel(written):
    problems = [one for texts in (NOISE, SHOWER) for pair in texts.items() for one in written(*pair)]
    return problems + written("fr", VERDICTS) + written("fr", PLEAS, kind="request")


def test_a_problem_in_three_languages_is_one_and_verdicts_and_pleas_are_set_aside(hotel):
    report = make_report(hotel)
    noise, shower = report.table("problems")
    opinions = report.table("opinions")
    assert [row["problem"] for row in opinions[:9]] == [noise["problem"]] * 5 + [shower["problem"]] * 4
    assert [row["no_problem"] for row in opinions[9:]] == ["general verdicts"] * 6
    assert f"{shower['problem']}." in [one["text"] for one in hotel]  # a whole clause, with its article
    assert f'<span lang="fr">{shower["problem"]}</span>' in report.html()


@pytest.mark.parametrize(
    "names", [("Noisy room", "Cold shower"), ("Chambre bruyante", "Douche sans eau chaude")]
)
def test_a_list_in_one_language_counts_the_reviews_in_all(hotel, names):
    rows = make_report(hotel, problems=names).table("problems")
    assert [(row["problem"], row["reviews"]) for row in rows] == [(names[0], 5), (names[1], 4)]


def test_topics_follow_the_languages_own_spellings_and_no_english_rule(written):
    terms = [
        "chambre",
        "chambre",
        "chambres",
        "la chambre",
        "pain",
        "produit",
        "application",
        "appli",
        "apli",
    ]
    texts = [*(f"[{term}] {{+parfait}}" for term in terms), "{-errors}", "[cost] {+parfait}"]
    rows = make_report(written("fr", texts), product="application").table("opinions")
    assert [row["topic"] for row in rows] == [*["chambre"] * 4, "pain", *["overall"] * 5, "cost"]


def test_the_multilingual_encoder_is_needed_only_for_reviews_that_are_read(written, tmp_path, monkeypatch):
    monkeypatch.setenv("OPINIONMILL_REPORT_ENCODER", str(tmp_path))
    monkeypatch.setattr(spans, "multilingual_minilm", MultilingualMiniLm)
    skipped = ["The room was very noisy."] * 3 + ["La chambre était très bruyante pendant la nuit."] * 3
    assert make_report(skipped, problems=["Noisy room", "Wifi", "Spa"]).coverage["not english"] == 3
    make_report(written("en", NOISE["en"] * 60) + written("fr", NOISE["fr"][:1]))
    with pytest.raises(UnavailableError, match="OPINIONMILL_REPORT_ENCODER"):
        make_report(written("fr", NOISE["fr"]))
