"""The commands tag, train, evaluate and suggest, and their Python twins."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import opinionmill
from opinionmill.cli import main
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.model import suggest

SAMPLE = Path(opinionmill.__file__).parent / "sample"
REVIEWS = (SAMPLE / "reviews.txt").read_text("utf-8").splitlines()


def run(*arguments, code=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "m.mill"
    run("train", "--seed", SAMPLE / "seed.jsonl", "--learner", "lhmm", "-o", file)
    return file


def test_the_command_and_the_function_train_one_model(model):
    trained = opinionmill.train(read_labelled(SAMPLE / "seed.jsonl"), learner="lhmm")
    assert trained.fingerprint() == opinionmill.load(model).fingerprint()


def test_evaluate_prints_what_the_function_returns(model):
    f1 = opinionmill.evaluate(SAMPLE / "dev.jsonl", model)["triplets"].f1
    assert (
        json.loads(run("evaluate", SAMPLE / "dev.jsonl", "--model", model, "--json").stdout)["triplets"]["f1"]
        == f1
    )
    assert f"{100 * f1:.1f}" in run("evaluate", SAMPLE / "dev.jsonl", "--model", model).stdout


def test_tag_writes_every_row_in_order_and_accounts_for_each(model):
    long = "The lens is excellent. " * 5
    texts = [long, "", long, "La lente es excelente, pero muy cara", "I came in May."]
    result = run("tag", "-", "--model", model, input="\n".join(texts))
    expected = [
        {"id": str(number), **record} for number, record in enumerate(opinionmill.load(model).tag(texts), 1)
    ]
    assert list(map(json.loads, result.stdout.splitlines())) == expected
    assert expected[3]["skipped"] == "not English"
    assert "5 read, 1 empty, 1 duplicate, 1 not English, 1 with no opinion, 1 with opinions" in result.stderr


def test_titles_are_tagged_and_other_columns_kept(model):
    result = run(
        "tag", "-", "--model", model, input="review,title,stars\nI came in May.,The lens is excellent.,5\n"
    )
    record = json.loads(result.stdout)
    assert record["title"]["opinions"][0]["aspect"]["text"] == "lens"
    assert (record["opinions"], record["fields"]) == ([], {"stars": "5"})
    assert "text = 'review', title = 'title'" in result.stderr


def test_the_output_is_the_same_whatever_the_jobs(model, tmp_path):
    (tmp_path / "r.txt").write_text("\n".join(REVIEWS * 9), "utf-8")
    one, two = (run("tag", tmp_path / "r.txt", "--model", model, "--jobs", jobs) for jobs in (1, 2))
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)
    assert one.stdout.count("\n") == 9 * len(REVIEWS)


def test_no_command_overwrites_its_input(model, tmp_path):
    file = tmp_path / "in.jsonl"
    file.write_bytes(before := (SAMPLE / "seed.jsonl").read_bytes())
    for command in (["tag", tmp_path], ["train", "--seed", file], ["suggest", file]):
        assert "also an input" in run(*command, "-o", file, code=1).stderr
    assert file.read_bytes() == before


def test_tag_highlights_on_a_terminal_and_imports_nothing_heavy(model):
    parent, child = pty.openpty()
    command = [sys.executable, "-X", "importtime", "-m", "opinionmill", "tag", "-", "--model", model]
    environment = {**os.environ, "NO_COLOR": ""}
    done = subprocess.run(
        command,
        input=b"The lens is excellent.",
        stdout=child,
        stderr=subprocess.PIPE,
        env=environment,
        check=True,
    )
    assert b"\x1b[32mexcellent" in os.read(parent, 1000)
    os.close(parent), os.close(child)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint(
        {"celery", "sqlalchemy", "spacy", "nltk", "rich", "arro3", "xlsxwriter", "python_calamine"}
    )


def test_a_model_tags_any_iterable(model):
    tagger = opinionmill.load(model)
    assert tagger.tag("The lens is excellent.") == tagger.tag(iter(["The lens is excellent."]))
    assert tagger.tag([None, float("nan")]) == [{"text": "", "opinions": []}] * 2


def test_a_suggested_sheet_is_a_seed_and_the_next_one_differs(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["suggest", SAMPLE / "reviews.txt", "--model", model, "-n", 20]
    run(*command)
    run(*command, "--seed", "suggestions.csv", "-o", "next.xlsx")
    first, second = (
        {record["text"] for record in read_labelled(name)} for name in ("suggestions.csv", "next.xlsx")
    )
    assert len(first) == len(second) == len(first | second) / 2 == 20
    assert opinionmill.train(["suggestions.csv", "next.xlsx"], learner="lhmm").provenance["seed_texts"] == 40


def test_suggestions_favour_opinions_on_words_not_yet_covered(model):
    texts = ["I came in May.", "The lens is excellent.", "The lens is excellent!", "The battery is terrible."]
    chosen = opinionmill.suggest(texts, opinionmill.load(model), count=2)
    assert {passage["opinions"][0]["aspect"]["text"] for passage in chosen} == {"lens", "battery"}


def test_a_large_pool_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(suggest, "MOST_CHARACTERS", 1000)
    texts = (RatedText(f"{number:05}") for number in range(20_000))
    sample = [int(each.text) for each in suggest._sample(texts, 0)]
    assert 100 < len(sample) <= 200
    assert min(sample) < 2000 < 18_000 < max(sample)
