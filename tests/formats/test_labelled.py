import json
from pathlib import Path

import pytest

import opinionmill
from opinionmill.errors import InputError
from opinionmill.formats.labels.any_labels import labelled_records, read_labelled
from opinionmill.formats.output.writing import write_sheet
from opinionmill.model.training import passages

SEED = Path(opinionmill.__file__).parent / "sample" / "seed.jsonl"


@pytest.fixture
def read(tmp_path):
    def read(content, name="seed.txt"):
        (tmp_path / name).write_text(content, "utf-8")
        return read_labelled(tmp_path / name)

    return read


def triplets(records, key="text"):
    return [
        (*(span and span[key] for span in (each["aspect"], each["opinion"])), each["polarity"])
        for record in records
        for each in record["opinions"]
    ]


def test_aste_lists_words_and_dmaste_gives_their_ends(read):
    records = read(
        "The hard disk drive is slow####[([1, 2, 3], [5], 'NEG')]\n"
        "The hard disk drive , love it####[([1, 3], [5], 'POS'), ([-1], [5, 6], 'NEU')]####Electronics\n"
    )
    assert triplets(records) == [
        ("hard disk drive", "slow", "negative"),
        ("hard disk drive", "love", "positive"),
        (None, "love it", "neutral"),
    ]


def test_the_papers_tags_give_text_categories_and_verdicts(read):
    records = read(
        "<BG>I</BG><OPINION_POS_EXP>love</OPINION_POS_EXP><BG>the</BG><PROD_FEAT-BOE>battery</PROD_FEAT-BOE>"
        "<PROD_FEAT-EOE>life</PROD_FEAT-EOE>\n"
        "The <PROD_PARTS>lens</PROD_PARTS> and <PROD_FUNCTION>zoom</PROD_FUNCTION> aren't "
        "<OPINION_POS_IMP>fast</OPINION_POS_IMP>.\nI bought it in May.\n"
    )
    assert [record["text"] for record in records] == [
        "I love the battery life",
        "The lens and zoom aren't fast.",
        "I bought it in May.",
    ]
    assert triplets(records) == [
        ("battery life", "love", "positive"),
        ("lens", "fast", "negative"),
        ("zoom", "fast", "negative"),
    ]
    last = records[1]["opinions"][1]
    assert (last["aspect"]["category"], last["opinion"]["orientation"], last["opinion"]["explicit"]) == (
        "function",
        "positive",
        False,
    )


def test_semeval_conflicts_are_kept_and_said(read):
    xml = """<?xml version="1.0"?><sentences><sentence id="9"><text>Fish &amp; chips vary.</text>
        <aspectTerm term="chips" polarity="conflict" from="7" to="12"/></sentence></sentences>"""
    with pytest.warns(UserWarning, match="conflict.*1 label.*line 2"):
        assert triplets(read(xml, "s.xml")) == [("chips", None, "positive"), ("chips", None, "negative")]
    with pytest.raises(InputError, match="entities"):
        read('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><sentences/>', "s.xml")


def test_hu_and_lius_slips_are_said_and_their_titles_skipped(read):
    with pytest.warns(UserWarning, match=r"neither \+ nor -.*line 4"):
        records = read(
            "* a\n[t]b\npicture[+2], size[-1][u]##Sharp Pictures , but bulky .\nlook[2]##it looks ok\n"
        )
    assert triplets(records) == [("Pictures", None, "positive"), (None, None, "negative")]
    assert len(records) == 2


def test_a_sheet_finds_its_words_as_a_person_means_them(read):
    records = read(
        "Text;Aspect;Opinion;Polarity\n"
        "Good food, and the service isn’t good.;FOOD;good;Positive\n"
        ";service;isn't good;neg\n"
        "Nice room. Nice, nice staff.;room;nice;+\n"
        "Nice room. Nice, nice staff.;staff;nice (2);positive\n"
        "I came in May.;;;\n",
        "sheet.csv",
    )
    assert triplets(records, "start") == [
        (5, 0, "positive"),
        (19, 27, "negative"),
        (5, 0, "positive"),
        (22, 11, "positive"),
    ]
    assert [len(record["opinions"]) for record in records] == [2, 2, 0]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx", "sheet.jsonl"])
def test_a_written_sheet_reads_back_with_the_same_spans(tmp_path, name):
    words = {"text": "cheap", "start": 2, "end": 7}
    listed = {
        "text": "- cheap, so cheap",
        "opinions": [{"aspect": None, "opinion": words, "polarity": "neutral"}],
    }
    records = [*read_labelled(SEED), listed]
    write_sheet(records, tmp_path / name)
    again = read_labelled(tmp_path / name)
    assert [record["text"] for record in again] == [record["text"] for record in records]
    assert triplets(again, "start") == triplets(records, "start")


def record(**changes):
    opinion = {"aspect": {"text": "lens", "start": 0, "end": 4}, "opinion": None, "polarity": "positive"}
    return json.dumps({"text": "lens", "opinions": [opinion | changes]})


@pytest.mark.parametrize(
    ("name", "lines", "causes"),
    [
        (
            "a.jsonl",
            [
                record(),
                record(polarity="good"),
                "{oops",
                record(aspect={"text": "lens", "start": 1, "end": 4}),
            ],
            ["line 2: the polarity is 'good'", "line 3: not valid JSON", "line 4: .*at 1:4 is 'ens'"],
        ),
        (
            "a.txt",
            ["a b####[([0], [2], 'POS')]", "a b"],
            ["line 1: .2. is not a span", "line 2: there is no ####"],
        ),
        (
            "a.txt",
            ["<PROD_FEAT>a", "<PROD_X>a</PROD_X>"],
            ["line 1: .* not closed", "line 2: there is no tag"],
        ),
        (
            "a.csv",
            ["text,aspect,opinion,polarity", "Good lenses,lens,good,pos", "Good,,good,", "Hm,,,neg"],
            ["row 2: the aspect 'lens' is not in", "row 3: the polarity is missing", "row 4: .*neither"],
        ),
        ("a.txt", ["Just a review."], ["holds no labels"]),
    ],
)
def test_all_bad_lines_are_named_at_once(read, name, lines, causes):
    with pytest.raises(InputError, match="(?s)" + ".*".join(f"{name}.*{cause}" for cause in causes)):
        read("\n".join(lines), name)


def test_records_in_memory_are_checked_too():
    with pytest.raises(InputError, match='record 2: "opinions" is missing'):
        labelled_records([json.loads(record()), {"text": "a"}])


def test_training_says_once_which_labels_it_cannot_keep(read, tmp_path):
    read(
        "text,aspect,opinion,polarity\nA lens. So sharp.,lens,sharp,pos\nA case. Ugly.,case,ugly,neg",
        "a.csv",
    )
    with pytest.warns(UserWarning, match="outside its opinion's sentence.*2 labels.*row 2; row 3") as caught:
        passages(tmp_path / "a.csv")
    assert len(caught) == 1
