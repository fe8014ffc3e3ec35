import numpy as np
import pytest

import opinionmill
from opinionmill.errors import InputError, ModelFileError
from opinionmill.formats import container
from opinionmill.model.language_choice import main_languages
from opinionmill.model.model import Model
from tests import french

MIXED = [
    "The parcel never came.",
    "Le colis n'est jamais arrivé et personne ne répond.",
    "包裹一直没有到，客服也不回复。",
    "Номер был чистый и очень уютный.",
]


def sides(records):
    return [{each["polarity"] for each in record["opinions"]} for record in records]


def test_the_teacher_reads_each_review_of_a_mixed_file_with_the_right_weights():
    teacher, english = opinionmill.load("teacher"), opinionmill.load("teacher:english")
    records = teacher.tag(MIXED)
    assert sides(records) == [{"negative"}, {"negative"}, set(), {"positive"}]
    assert [record["language"] for record in records] == ["en", "fr", "zh", "ru"]
    assert ["skipped" in record for record in records] == [False, False, True, False]
    assert records[0] == english.tag(MIXED)[0]
    assert english.tag(MIXED)[1]["skipped"] == "not English"
    assert Model.from_bytes(teacher.to_bytes()).tag(MIXED) == records


def test_english_reviews_never_need_the_multilingual_encoder(monkeypatch):
    teacher = opinionmill.load("teacher")
    monkeypatch.setattr(teacher.foreign_learner, "_encoder", lambda: pytest.fail("it was asked for"))
    assert sides(teacher.tag(MIXED[::2])) == [{"negative"}, set()]


@pytest.mark.parametrize("learner", ["compact", "lhmm"])
def test_a_seed_in_another_language_gives_a_model_of_that_language(learner):
    records = french.labelled(110)
    model = Model.from_bytes(opinionmill.train(records[:80], learner=learner).to_bytes())
    assert model.languages == ("fr",)
    assert opinionmill.evaluate(records[80:], model)["triplets"].f1 > 0.8
    assert model.tag(MIXED[0])[0]["skipped"] == "not in the model's languages"
    suggested = opinionmill.suggest([MIXED[0], *french.reviews(20)], model, count=30)
    assert {each["text"] for each in suggested} == {*french.reviews(20)}


def test_an_english_only_learner_refuses_another_language():
    with pytest.raises(InputError, match="only English, not French"):
        opinionmill.train(french.labelled(20), learner="encoder")


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"en": 9000, "es": 400}, ["en"]),
        ({"en": 19_000, "es": 600}, ["en"]),
        ({"en": 300, "sv": 9000, "da": 700}, ["sv", "da", "en"]),
        ({"en": 30, "fr": 9000}, ["fr"]),
        ({"ja": 9000, "fr": 100}, []),
    ],
)
def test_a_language_is_learnt_only_from_enough_text(counts, expected):
    codes = [code for code, count in counts.items() for _ in range(count)]
    assert main_languages(codes, np.full(len(codes), 10), 500) == expected


@pytest.mark.parametrize("codes", [[], "fr", [1], None])
def test_a_file_that_names_no_languages_is_damaged(codes):
    header, arrays = container.unpack(opinionmill.load("teacher:english").to_bytes(), "")
    with pytest.raises(ModelFileError, match="damaged"):
        Model.from_bytes(container.pack(header | {"languages": codes}, arrays))
