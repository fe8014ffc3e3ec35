import json
import random

import pytest
from click.testing import CliRunner

import opinionmill
from opinionmill.cli import main
from opinionmill.errors import InputError
from opinionmill.opine import discovery

CASES = {
    "It has a terrible battery.": [("battery", "terrible", "negative")],
    "The lens has problems.": [("lens", "problems", "negative")],
    "I hate the menu.": [("menu", "hate", "negative")],
    "The autofocus failed.": [("autofocus", "failed", "negative")],
    "The screen is not very good.": [("screen", "very good", "negative")],
    "THE SCREEN ISNT GOOD": [("SCREEN", "GOOD", "negative")],
    "I have had no problems with the zoom.": [("zoom", "problems", "positive")],
    "I couldn't be happier with the screen.": [("screen", "happier", "positive")],
    "The grip is a bit too soft.": [("grip", "a bit too soft", "negative")],
    "The battery life could be better.": [("battery life", "better", "negative")],
    "The zoom is okay.": [("zoom", "okay", "neutral")],
    "The lens is sharp but the strap is flimsy.": [
        ("lens", "sharp", "positive"),
        ("strap", "flimsy", "negative"),
    ],
    "The lens and the screen are excellent.": [
        ("lens", "excellent", "positive"),
        ("screen", "excellent", "positive"),
    ],
    "I tried the viewfinder. It was awful.": [("viewfinder", "awful", "negative")],
    "It is too expensive.": [(None, "too expensive", "negative")],
    "If the battery is bad, I will write again.": [],
    "I put the battery in the camera.": [],
}
ODD_ROWS = ["", "   ", None, "La batería es muy mala y la pantalla no se ve con el sol.", "!!!", "no", "👍"]


def verdicts(record):
    return [
        (each["aspect"] and each["aspect"]["text"], each["opinion"]["text"], each["polarity"])
        for each in record["opinions"]
    ]


def descendants(feature):
    for child in feature.children:
        yield feature.name, child
        yield from descendants(child)


@pytest.fixture(scope="module")
def found(camera_reviews):
    generator = random.Random(0)
    words = " ".join(camera_reviews).split()
    salads = [" ".join(generator.choices(words, k=generator.randrange(1, 130))) for _ in range(15)]
    rows = [*CASES, *ODD_ROWS, "I hate the menu.", *salads, *camera_reviews]
    return rows, opinionmill.discover(rows, "camera")


@pytest.mark.parametrize("text", CASES)
def test_each_construction_gets_its_verdict(found, text):
    rows, result = found
    assert verdicts(result.records[rows.index(text)]) == CASES[text]


def test_every_row_gets_a_record_whose_spans_are_its_own_text(found):
    rows, result = found
    assert [record["text"] for record in result.records] == [row or "" for row in rows]
    for record in result.records:
        for each in record["opinions"]:
            assert 0 <= each["confidence"] <= 1
            for span in filter(None, (each["aspect"], each["opinion"])):
                assert span["text"] and record["text"][span["start"] : span["end"]] == span["text"]


def test_a_foreign_row_is_skipped_and_counted(found):
    rows, result = found
    assert result.records[rows.index(ODD_ROWS[3])]["skipped"] == "not English"
    assert result.account.empty == 3 and result.account.skipped >= 1


def test_repeated_rows_get_equal_opinions_that_share_nothing(found):
    first, second = (record for record in found[1].records if record["text"] == "I hate the menu.")
    assert first["opinions"] == second["opinions"] and first["opinions"][0] is not second["opinions"][0]


def test_the_tree_tells_parts_from_properties_and_nests_them(found):
    places = {child.name: (parent, child.kind) for parent, child in descendants(found[1].tree)}
    assert places["battery"] == ("camera", "part")
    assert places["battery life"] == ("battery", "property")
    assert not {"time", "thing", "day"} & places.keys()


def test_the_tree_counts_each_opinion_once_and_ranks_by_strength(found):
    result = found[1]
    assert result.tree.total == sum(len(record["opinions"]) for record in result.records)
    for _, feature in descendants(result.tree):
        strengths = [each.strength for each in feature.opinions]
        assert strengths == sorted(strengths, reverse=True)


def test_an_unnamed_opinion_is_filed_under_its_implicit_feature(found):
    price = next(child for _, child in descendants(found[1].tree) if child.name == "price")
    assert "too expensive" in [each.phrase for each in price.opinions]


def test_a_word_takes_its_orientation_from_the_feature():
    good, bad = ["clean", "wonderful", "excellent", "pleasant"], ["dirty", "awful", "noisy", "smelly"]
    rows = [
        f"{opening}{verb} {clause}."
        for opening in ("The ", "Our ", "Sadly or not, the ", "On arrival the ")
        for verb, clause in [
            *(("water was", f"hot and {word}") for word in good),
            *(("room was", f"hot and {word}") for word in bad),
            *((f"{noun} was", word) for noun in ("water", "room", "bed") for word in good + bad),
        ]
    ]
    records = opinionmill.discover(["The water was hot.", "The room was hot.", *rows], "hotel").records
    assert verdicts(records[0]) == [("water", "hot", "positive")]
    assert verdicts(records[1]) == [("room", "hot", "negative")]


def test_an_amount_is_judged_by_what_it_measures(camera_reviews):
    texts = ["The price is high.", "The battery life is long.", "The price is not high."]
    records = opinionmill.discover([*texts, *camera_reviews], "camera").records
    assert [verdicts(record)[0][2] for record in records[:3]] == ["negative", "positive", "positive"]


@pytest.mark.parametrize("rows", [[], [""], ["Great lens.", "Bad strap."]])
def test_too_few_reviews_get_a_message_that_says_so(rows):
    with pytest.raises(InputError, match="Too few reviews to count from"):
        opinionmill.discover(rows, "camera")


def test_background_text_makes_a_few_reviews_enough(camera_reviews):
    result = opinionmill.discover(camera_reviews[:30], "camera", background=camera_reviews)
    assert len(result.records) == 30 and result.tree.total > 5


def test_texts_with_no_noun_and_no_opinion_give_empty_records():
    result = opinionmill.discover([f"{number}." for number in range(200)], "camera")
    assert result.tree.total == 0 and len(result.records) == 200


def test_too_much_text_is_refused_before_parsing(camera_reviews, monkeypatch):
    monkeypatch.setattr(discovery, "MOST_CHARACTERS", 1000)
    with pytest.raises(InputError, match="Give it a sample"):
        opinionmill.discover(camera_reviews, "camera")


def test_the_command_writes_records_and_the_tree(camera_reviews, tmp_path):
    source, records, tree = tmp_path / "in.txt", tmp_path / "out.jsonl", tmp_path / "tree.json"
    source.write_text("\n".join(camera_reviews[:120]), "utf-8")
    arguments = ["discover", str(source), "--product", "[red]camera", "--tree", str(tree), "-o"]
    result = CliRunner().invoke(main, [*arguments, str(records)])
    assert result.exit_code == 0, result.output
    assert len(records.read_text("utf-8").splitlines()) == 120
    assert json.loads(tree.read_text("utf-8"))["children"]
    assert "[red]camera (product)" in result.stderr and "120 read" in result.stderr
    for clash in (source, tree):
        assert CliRunner().invoke(main, [*arguments, str(clash)]).exit_code == 1
