from pathlib import Path

import pytest

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled

SAMPLE = Path(opinionmill.__file__).parent / "sample"


@pytest.fixture(scope="session")
def seed():
    return read_labelled(SAMPLE / "seed.jsonl")


@pytest.fixture(scope="session")
def dev():
    return read_labelled(SAMPLE / "dev.jsonl")
