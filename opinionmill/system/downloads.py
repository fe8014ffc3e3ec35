"""Fetching a conda-forge package on first use, into the user's cache folder."""

import asyncio
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from opinionmill.errors import UnavailableError

_CHANNEL = "conda-forge"
_MOST_SECONDS = 300  # for one package and its dependencies, which are under 30 MB


def conda_package(name: str, *, dependencies: bool = True) -> Path:
    """The folder that holds a package, such as `valkey-server` or `some-model 3.8.*`.

    With its dependencies, that is a prefix whose programs are in `bin`. Without, it is the package's
    own files. The network is used only the first time, and by one process while others wait.
    """
    cache = user_cache_path("opinionmill") / "conda"
    folder = cache / re.sub(r"[^\w.]+", "-", name).strip("-.")
    finished = folder / ".finished"
    if finished.exists():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)  # what an interrupted download left
                fetch = (_install if dependencies else _unpack)(name, folder, cache)
                with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
                    thread.submit(asyncio.run, asyncio.wait_for(fetch, _MOST_SECONDS)).result()
                finished.touch()
    except Exception as error:  # rattler's errors have no common base
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, TimeoutError):
            cause = f"It did not finish in {_MOST_SECONDS} seconds."
        raise UnavailableError(
            f"Could not fetch {name} from {_CHANNEL} into {cache}. "
            f"It is downloaded once, which needs a network connection. ({cause})"
        ) from error
    return folder


async def _install(name: str, folder: Path, cache: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache / "index")
    records = await solve([_CHANNEL], [name], gateway, virtual_packages=VirtualPackage.detect())
    await install(records, folder, cache / "packages", show_progress=False)


async def _unpack(name: str, folder: Path, cache: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache / "index").query([_CHANNEL], ["noarch"], [name], recursive=False)
    records = [record for records in found for record in records]
    if not records:
        raise LookupError("no such package")
    newest = max(records, key=lambda record: (record.version, record.build_number))
    await download_and_extract(Client(), newest.url, folder, newest.sha256)
