from pathlib import Path

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.text.tagged import align


def span(text, words):
    return {"text": words, "start": text.index(words), "end": text.index(words) + len(words)}


def test_labels_come_back_from_tokens_as_they_went_in():
    records = read_labelled(Path(opinionmill.__file__).parent / "sample" / "dev.jsonl")
    for record, found in zip(records, align(records).opinions(), strict=True):
        assert len(found) == len(record["opinions"])
        assert all({**opinion, "confidence": 1.0} in found for opinion in record["opinions"])


def test_an_aspect_in_another_sentence_counts_as_not_named():
    text = "I got the lens. Superb."
    opinion = {"aspect": span(text, "lens"), "opinion": span(text, "Super"), "polarity": "positive"}
    [[found]] = align([{"text": text, "opinions": [opinion]}]).opinions()
    assert (found["aspect"], found["opinion"]) == (None, span(text, "Superb"))
