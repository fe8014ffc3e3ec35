import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from opinionmill.errors import UnavailableError
from opinionmill.system import downloads


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "user_cache_path", lambda name: tmp_path / "cache")


def test_callers_at_once_share_one_download(monkeypatch):
    calls = []

    async def fetch(name, folder, cache):
        calls.append(name)
        await asyncio.sleep(0.1)
        folder.mkdir()

    monkeypatch.setattr(downloads, "_install", fetch)
    with ThreadPoolExecutor(3) as threads:
        folders = set(threads.map(downloads.conda_package, ["tool 1.*"] * 3))
    assert len(folders) == len(calls) == 1


def test_a_channel_that_cannot_be_read_gives_a_clear_error_each_time(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "_CHANNEL", (tmp_path / "missing").as_uri())
    for dependencies in (True, False):
        with pytest.raises(UnavailableError, match="needs a network connection"):
            downloads.conda_package("tool", dependencies=dependencies)
