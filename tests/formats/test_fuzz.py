"""Damaged input gives a result or a clear error, and whole input always comes back as it went in."""

import csv
import hashlib
import json
import os
import random
from contextlib import suppress

import numpy as np
import pytest

from opinionmill.errors import InputError, ModelFileError
from opinionmill.formats import container
from opinionmill.formats.output.writing import json_lines
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.model.training import passages

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 80))
RECORD = (
    '{"id": 1, "text": "good lens", "title": {"text": "ok", "opinions": []}, "fields": {"stars": 5}, '
    '"opinions": '
    '[{"aspect": {"text": "lens", "start": 5, "end": 9, "category": "a"}, "opinion": {"start": 0, "end": 4, '
    '"explicit": true}, "polarity": "positive", "confidence": 0.5}]}\n'
)
SAMPLES = {
    "a.csv": 'Title\nid,review,stars,date,user\n1,"A, ""b""\nsharp",5,25/12/2024,a\n2,bad,1,1 May 2024,b\n',
    "a.tsv": 'text\taspect\topinion\tpolarity\ngood good lens\tlens\tgood (2)\tpos\n\t\t"good"\tneg\n',
    "a.jsonl": RECORD * 2,
    "a.json": '{"reviews": [{"review": {"text": "good", "stars": 4}, "at": 1533031200}, "bad"]}',
    "b.json": '{"text": {"0": "good", "1": "bad"}, "columns": {"0": [1], "1": 2}}',
    "aste.txt": "good lens####[([1], [0], 'POS'), ([-1], [0, 1], 'NEG')]####a\n",
    "inline.txt": "not <OPINION_POS_EXP>good</OPINION_POS_EXP>"
    "<PROD_FEAT-BOE>a</PROD_FEAT-BOE><PROD_FEAT-EOE>b</PROD_FEAT-EOE>\n",
    "hu.txt": "[t]a\nlens[+2][u], zoom{-1]##good zoom\n",
    "a.xml": "<sentences><sentence><text>lens</text>"
    '<aspectTerm term="lens" polarity="neutral" from="0" to="4"/></sentence></sentences>',
}
PIECES = [
    *'"\n\r\t,;[]{}<>#:\\\0-0 é😀²',
    "null",
    "[]",
    "{}",
    "1e999",
    "9" * 30,
    "\\ud800",
    "true",
    "[" * 2000,
]


def damaged(data, generator):
    for _ in range(generator.randint(1, 3)):
        start = generator.randint(0, len(data))
        end = start + generator.choice([0, 0, 1, 1, 3, 12, 1000])
        piece = generator.choice(
            [b"", data[start:end] * 2, generator.randbytes(1), *[generator.choice(PIECES).encode()] * 4]
        )
        data = data[:start] + piece + data[end:]
    return data


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_are_read_or_refused(tmp_path, name):
    generator, file, read = random.Random(name), tmp_path / name, 0
    for _ in range(ROUNDS):
        file.write_bytes(damaged(SAMPLES[name].encode(), generator))
        with suppress(InputError):
            for one, _ in Account().fates(read_reviews(file)):
                json_lines([one.record(one.opinions or [], one.title_opinions)])
                assert one.rating is None or 0 <= one.rating <= 100
                assert one.date is None or one.date.year > 1900
            read += 1
        with suppress(InputError):
            for passage in passages(file):
                spans = [
                    each[role] for each in passage["opinions"] for role in ("aspect", "opinion") if each[role]
                ]
                assert all(
                    passage["text"][span["start"] : span["end"]] == span["text"] != "" for span in spans
                )
            read += 1
    assert read


@pytest.mark.parametrize("form", [",", ";", "\t", "|", "json", "jsonl"])
def test_any_text_survives_a_well_formed_file(tmp_path, form):
    generator = random.Random(form)
    file = tmp_path / ("r.json" if "json" in form else "r.csv")
    for _ in range(ROUNDS // 2):
        texts = ["a" + "".join(generator.choices([*PIECES[:14], " ", "é", "word"], k=6)) for _ in range(4)]
        if form == "\t":  # quoted lines that each hold a row's tabs are read as rows with stray quotes
            texts = [text.replace("\t", " ") for text in texts]
        rows = [{"stars": number, "review": text, "user": "ann"} for number, text in enumerate(texts)]
        with file.open("w", encoding="utf-8", newline="") as stream:
            if "json" in form:
                stream.write(json.dumps(rows) if form == "json" else "\n".join(map(json.dumps, rows)))
            else:
                csv.writer(stream, delimiter=form).writerows([rows[0], *map(dict.values, rows)])
        assert [review.text for review in read_reviews(file)] == texts


def test_a_damaged_model_file_is_refused_even_with_a_right_checksum():
    arrays = {
        "a": np.arange(6, dtype=np.float32).reshape(2, 3),
        "b": np.zeros(0, np.int8),
        "c": np.array(True),
    }
    whole, generator = container.pack({"learner": "x"}, arrays), random.Random(0)
    assert all(np.array_equal(container.unpack(whole, "m")[1][name], arrays[name]) for name in arrays)
    for _ in range(10 * ROUNDS):
        if (data := damaged(whole, generator)) != whole:
            with pytest.raises(ModelFileError):
                container.unpack(data, "m")
        head = damaged(whole[48 : whole.index(b"}") + 1], generator)
        body = head + bytes(64)
        with suppress(ModelFileError):
            signed = whole[:12] + len(head).to_bytes(4, "little") + hashlib.sha256(body).digest() + body
            assert all(array.nbytes <= 64 for array in container.unpack(signed, "m")[1].values())
