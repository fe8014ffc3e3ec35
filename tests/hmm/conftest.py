import re
from importlib.resources import files

import pytest

from opinionmill.formats.labels.any_labels import read_labelled

POLARITIES = {"+": "positive", "-": "negative", "=": "neutral"}


@pytest.fixture(scope="session")
def sample():
    folder = files("opinionmill") / "sample"
    return read_labelled(folder / "seed.jsonl"), read_labelled(folder / "dev.jsonl")


@pytest.fixture(scope="session")
def labelled():
    """`labelled("The lens is sharp.", "lens/sharp/+")` is a record. An empty field is null."""

    def make(text, *triplets):
        def span(words):
            start = re.search(rf"\b{words}\b", text).start()
            return {"text": words, "start": start, "end": start + len(words)} if words else None

        fields = [triplet.split("/") for triplet in triplets]
        opinions = [{"aspect": span(a), "opinion": span(o), "polarity": POLARITIES[p]} for a, o, p in fields]
        return {"text": text, "opinions": opinions}

    return make


@pytest.fixture(scope="session")
def said():
    """`said(model, text)` is what the model finds, in the form that `labelled` takes."""
    signs = {polarity: sign for sign, polarity in POLARITIES.items()}

    def find(model, text, **options):
        return [
            "/".join(
                [
                    *((each[role] or {"text": ""})["text"] for role in ("aspect", "opinion")),
                    signs[each["polarity"]],
                ]
            )
            for each in model.tag([text], **options)[0]["opinions"]
        ]

    return find
