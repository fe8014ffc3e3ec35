from pathlib import Path

import pytest
from click.testing import CliRunner

import opinionmill
from benchmarks.rig import SAMPLE
from opinionmill.cli import main
from opinionmill.formats.labels.any_labels import read_labelled


@pytest.fixture(autouse=True)
def reviews(private_home, monkeypatch):
    monkeypatch.setattr("opinionmill.llm.labeller.SAMPLE_TEXTS", 30)
    lines = (SAMPLE / "reviews.txt").read_text().splitlines()[:100]
    Path("reviews.txt").write_text("\n".join(lines))


def command(line):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_suggest_sends_nothing_without_the_flag_and_keeps_its_guess_for_an_unusable_answer(stub):
    command("suggest reviews.txt -n 5 -o plain.csv")
    assert not stub.requests
    first, *others = read_labelled("plain.csv")
    stub.script[first["text"]] = ["No.", "No."]
    assert "Sending 5 texts" in command("suggest reviews.txt -n 5 -o asked.csv --llm m")
    kept, *answered = read_labelled("asked.csv")
    assert kept == first
    assert [each["text"] for each in answered] == [each["text"] for each in others]
    assert all([one["polarity"] for one in each["opinions"]] == ["negative"] for each in answered)


def test_a_run_takes_its_seed_and_dev_from_the_answers_and_keeps_no_key(stub):
    output = command("bootstrap --reviews reviews.txt --llm m --learner lhmm --final lhmm --processes 1")
    assert output.index("Sending 30 texts") < output.index("Seed: 20 texts, with labels by m. Dev: 10 texts")
    assert len(stub.requests) == 30
    assert opinionmill.load("run-1.mill").provenance["bootstrap"]["llm"] == "m"
    files = [file for file in Path().rglob("*") if file.is_file()]
    assert {"log", "runs.sqlite"} < {file.name for file in files}
    assert not any(stub.key.encode() in file.read_bytes() for file in files)
