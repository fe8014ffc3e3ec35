import random
import sys
import tempfile

import psutil
import pytest

from opinionmill.system import scratch


@pytest.fixture(autouse=True)
def small_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(scratch, "_IN_MEMORY", 50)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("seed", range(5))
def test_every_piece_comes_back_whether_it_is_in_memory_or_on_disk(seed):
    rng, file, pieces = random.Random(seed), scratch.ScratchFile(), []
    for _ in range(40):
        data = rng.randbytes(rng.choice([0, 1, 7, 30]))
        pieces.append((file.append(data), data))
        start, data = rng.choice(pieces)
        assert file.read(start, len(data)) == data


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_file_has_no_name_and_is_closed_with_its_object(tmp_path):
    process, file = psutil.Process(), scratch.ScratchFile()
    before = process.num_fds()
    file.append(bytes(100))
    assert (process.num_fds(), list(tmp_path.iterdir())) == (before + 1, [])
    del file
    assert process.num_fds() == before
