import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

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


@pytest.mark.parametrize("dependencies", [True, False])
def test_a_stalled_server_is_given_up_on_and_the_lock_is_freed(monkeypatch, tmp_path, dependencies):
    with socket.create_server(("127.0.0.1", 0)) as never_answers:
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(
            downloads, "_CHANNEL", f"http://127.0.0.1:{never_answers.getsockname()[1]}/channel"
        )
        monkeypatch.setattr(downloads, "_MOST_SECONDS", 0.3)
        with pytest.raises(UnavailableError, match=r"did not finish in 0\.3 seconds"):
            downloads.conda_package("tool", dependencies=dependencies)
    with FileLock(tmp_path / "cache" / "conda" / "tool.lock", timeout=0) as lock:
        assert lock.is_locked
