from pathlib import Path
from uuid import uuid4

import pytest
from click.testing import CliRunner

from benchmarks.rig import SAMPLE
from opinionmill.cli import main
from opinionmill.cli.runs import bootstrap
from opinionmill.model.training import train
from opinionmill.runs.destination import Destination
from opinionmill.storage.run_folder import RunFolder


@pytest.fixture(scope="module")
def models():
    return [train(SAMPLE / name, learner="lhmm") for name in ("seed.jsonl", "dev.jsonl")]


@pytest.fixture
def destination(tmp_path, monkeypatch):
    monkeypatch.setenv("OPINIONMILL_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return Destination(1, RunFolder(uuid4()))


def test_another_homes_model_keeps_its_name(destination, models):
    own, other = models
    other.save("run-1.mill")
    destination.choose(None)
    assert destination.write(own) == destination.write(own) == Path("run-1-2.mill")
    assert Path("run-1.mill").read_bytes() == other.to_bytes()


def test_a_typed_name_replaces_the_model_that_was_there_and_no_later_one(destination, models):
    own, other = models
    other.save("shop.mill")
    destination.choose(Path("shop.mill"))
    destination.choose(None)  # as a bare `resume` does
    assert destination.write(own) == destination.write(own) == Path("shop.mill")
    other.save("shop.mill")
    assert destination.write(own) == Path("shop-2.mill")
    assert Path("shop.mill").read_bytes() == other.to_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "--seed a --seed b --reviews x --reviews y --dev d",
        "--reviews x y --seed a b --dev=d",
        "--seed=a b --dev d --reviews x -o m.mill y",
        "x --dev d --seed a b --paper -- y",
    ],
)
def test_every_file_goes_to_the_option_that_it_follows(line, monkeypatch):
    given = []

    def start(files, reading, *, seed, dev, **options):
        given.extend([path.name for path in paths] for paths in (files, seed, dev))

    monkeypatch.setattr(bootstrap, "start_run", start)
    assert CliRunner().invoke(main, ["bootstrap", *line.split()]).exit_code == 0
    assert given == [["x", "y"], ["a", "b"], ["d"]]
