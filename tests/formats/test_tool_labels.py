"""Seeds as other tools and shared tasks write them, and the kind of an opinion."""

import json
from pathlib import Path

import pytest

from opinionmill.errors import InputError
from opinionmill.formats.labels.any_labels import labelled_records, read_labelled
from opinionmill.formats.output.highlighting import highlighted
from opinionmill.formats.output.writing import write_records, write_sheet
from opinionmill.formats.tables.cells import csv_bytes

EXPORTS = Path(__file__).with_name("exports")
TEXT = "😀 Sharp lens, but the battery died."
PAIRS = [("lens", "Sharp", "positive"), ("battery", "died", "negative")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="seed.txt"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_labelled(tmp_path / name)

    return read


def found(records):
    return [
        (*(span and span["text"] for span in (each["aspect"], each["opinion"])), each["polarity"])
        for record in records
        for each in record["opinions"]
    ]


def at(words, shift=0):
    return TEXT.index(words) + shift, TEXT.index(words) + len(words) + shift


def test_pyabsas_two_formats_give_the_same_aspects():
    marked, tagged = (
        read_labelled(EXPORTS / name) for name in ("seed_pyabsa_dollar_T.txt", "seed_pyabsa.atepc")
    )
    assert marked == tagged
    assert found(marked)[:2] == [("zip", None, "negative"), ("fabric", None, "positive")]
    assert len(found(marked)) == 6


def test_pyabsas_copies_of_a_sentence_are_one_text(read):
    copy = "nice O -100\nzoom B-ASP {0}\nlens I-ASP {0}\nbad O -100\ncap B-ASP {1}\n\n"
    expected = [("zoom lens", None, "positive"), ("cap", None, "negative")]
    for content in (
        copy.format("Positive", -100) + copy.format(-100, "Negative"),
        "nice $T$ bad cap\nzoom lens\n1\nnice zoom lens bad $T$\ncap\n-1\n",
        "nice $T$ bad cap\nzoom lens\n2\nnice zoom lens bad $T$\ncap\n0\n",
    ):
        assert (len(records := read(content)), found(records)) == (1, expected)
    with pytest.raises(InputError, match="from 0 or from -1"):
        read("nice $T$\nlens\n1\nbad $T$\ncap\n0\n")
    with pytest.raises(InputError, match="line 1: expected three lines"):
        read("nice $T$\nlens\nbad $T$\ncap\nNegative\n")


def test_acos_quadruples(read):
    records = read_labelled(EXPORTS / "seed_acos_quads.tsv")
    assert (len(records), len(found(records))) == (8, 9)
    assert found(records)[-3:] == [
        (None, None, "positive"),
        ("buttons", "nice", "positive"),
        ("cuffs", "thin", "negative"),
    ]
    assert records[0]["opinions"][0]["aspect"]["category"] == "SHIRT#QUALITY"
    assert found(read('"so so" lens\t2,3 A#B 1 -1,-1\n', "s.tsv")) == [("lens", None, "neutral")]
    with pytest.raises(InputError, match="line 1: 2,4 is not a span"):
        read("a good lens\t2,4 A#B 1 -1,-1\n", "s.tsv")


def test_semeval_2016_keeps_categories_and_leaves_out_what_was_not_labelled(read):
    xml = """<?xml version="1.0"?><Reviews><Review><sentences>
    <sentence id="a"><text>Good fish.</text><Opinions>
    <Opinion target="fish" category="FOOD#QUALITY" polarity="positive" from="5" to="9"/></Opinions></sentence>
    <sentence id="b" OutOfScope="TRUE"><text>The other place is awful.</text></sentence>
    <sentence id="c"><text>We came in May.</text></sentence></sentences></Review>
    <Review><sentences><sentence id="d"><text>Rude staff.</text></sentence></sentences>
    <Opinions><Opinion category="SERVICE#GENERAL" polarity="negative"/></Opinions></Review></Reviews>"""
    with pytest.warns(UserWarning, match="whole review.*line 7"):
        records = read(xml, "s.xml")
    assert ([record["id"] for record in records], found(records)) == (
        ["a", "c"],
        [("fish", None, "positive")],
    )
    assert records[0]["opinions"][0]["aspect"]["category"] == "FOOD#QUALITY"


@pytest.mark.parametrize("shift", [0, 1], ids=["code points", "UTF-16 units"])
def test_doccano_spans_and_relations(read, shift):
    names = {"lens": "ASPECT", "Sharp": "POSITIVE", "battery": "ASPECT", "died": "Opinion-Neg"}
    spans = [[*at(words, shift), label] for words, label in names.items()]
    assert found(read({"id": 1, "text": TEXT, "label": spans, "Comments": []}, "all.jsonl")) == PAIRS
    entities = [
        {"id": id, "start_offset": start, "end_offset": end, "label": "opinion" if id % 2 else "aspect"}
        for id, (start, end, _) in enumerate(spans)
    ]
    links = [{"from_id": 0, "to_id": 1, "type": "positive"}, {"from_id": 3, "to_id": 2, "type": "negative"}]
    assert found(read({"text": TEXT, "entities": entities, "relations": links}, "all.jsonl")) == PAIRS
    with pytest.raises(InputError, match="line 1: 'Sharp' has no polarity"):
        read({"text": TEXT, "entities": entities, "relations": []}, "all.jsonl")


def test_spans_labelled_only_with_a_polarity_are_told_by_their_words(read):
    for words, expected in (("lens", ("lens", None, "positive")), ("Sharp", (None, "Sharp", "positive"))):
        assert found(read({"text": TEXT, "label": [[*at(words), "positive"]]}, "a.jsonl")) == [expected]


def test_label_studio_tasks_in_full_and_in_short(read):
    def value(words, **more):
        return dict(zip(("start", "end"), at(words), strict=True), text=words, **more)

    results = [
        *(
            {"id": words, "type": "labels", "value": value(words, labels=["Aspect"])}
            for words in ("lens", "battery")
        ),
        *(
            {"id": words, "type": "labels", "value": value(words, labels=["Opinion"])}
            for words in ("Sharp", "died")
        ),
        {"id": "died", "type": "choices", "value": value("died", choices=["Negative"])},
        {
            "type": "relation",
            "from_id": "lens",
            "to_id": "Sharp",
            "direction": "right",
            "labels": ["Positive"],
        },
        {"type": "relation", "from_id": "died", "to_id": "battery", "direction": "right"},
    ]
    tasks = [
        {"data": {"review": TEXT, "shop": "a"}, "annotations": [{"result": results, "was_cancelled": False}]},
        {"data": {"review": "Skipped."}, "annotations": [{"result": [], "was_cancelled": True}]},
        {"data": {"review": "I came in May."}, "annotations": [{"result": []}]},
    ]
    with pytest.warns(UserWarning, match="skipped.*record 2"):
        records = read(tasks, "project.json")
    assert (found(records), len(records)) == (PAIRS, 2)
    short = [{"text": TEXT, "annotation_id": 1, "spans": [value("lens", labels=["Optics positive"])]}]
    [record] = read(short, "project.json")
    assert (found([record]), record["opinions"][0]["aspect"]["category"]) == (
        [("lens", None, "positive")],
        "Optics",
    )


@pytest.mark.parametrize("write", [write_records, write_sheet])
@pytest.mark.parametrize("name", ["k.jsonl", "k.csv", "k.xlsx"])
def test_an_opinions_kind_is_written_and_read_back(tmp_path, write, name):
    rows = [
        {"text": TEXT, "aspect": "lens", "opinion": "Sharp", "polarity": "pos", "kind": ""},
        {"text": TEXT, "aspect": "battery", "opinion": "died", "polarity": "neg", "kind": "Event"},
    ]
    write(records := labelled_records(rows), tmp_path / name)
    assert [each.get("kind") for each in read_labelled(tmp_path / name)[0]["opinions"]] == [None, "event"]
    assert "(event)" in highlighted(records[0])
    with pytest.raises(InputError, match="row 1: the kind is 'rant'"):
        labelled_records([rows[0] | {"kind": "rant"}])


@pytest.mark.parametrize(("name", "separator", "spell"), [("s.csv", ",", json.dumps), ("s.tsv", "\t", repr)])
def test_label_studios_tables_are_read(read, name, separator, spell):
    spans = [
        {"start": at(words)[0], "end": at(words)[1], "text": words, "labels": [label]}
        for aspect, opinion, polarity in PAIRS
        for words, label in ((aspect, "Aspect"), (opinion, f"Opinion {polarity}"))
    ]
    header = ["annotation_id", "annotator", "created_at", "id", "label", "lead_time", "said", "updated_at"]
    when = "2024-05-01T10:00:00.000000Z"
    rows = [[1, 1, when, 1, f" {spell(spans)}", 3.5, TEXT, when], [2, 1, when, 2, "", 1.5, "It came.", when]]
    with pytest.warns(UserWarning, match="no annotation"):
        records = read(
            csv_bytes([header, *rows, ["", "", "", 3, "", "", "To do", ""]], separator).decode(), name
        )
    assert [record["text"] for record in records] == [TEXT, "It came."]
    assert found(records) == PAIRS
    rows[0][4] = rows[0][4][:-5]
    with pytest.raises(InputError, match="row 2: the spans in the column 'label'"):
        read(csv_bytes([header, *rows], separator).decode(), name)
