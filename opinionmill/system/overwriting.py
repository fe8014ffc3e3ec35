"""Which old files may be replaced without `--force`: only the program's own, of the same kind.

Models and pages are known by their first bytes. People edit every other kind, so a checksum of each such
file is noted in the user's state folder when it is written, and the file must still match it.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from opinionmill.errors import InputError
from opinionmill.system.atomic import replacing

MODEL, PAGE, RECORDS, SHEET = "model", "report", "file of tagged reviews", "labelling sheet"
MODEL_MAGIC = b"\x89MILL\r\n\x1a"

_SIGNATURES = {MODEL: MODEL_MAGIC, PAGE: b"<title>What reviewers say"}
_BLOCK = 1 << 18
_HEAD = 4096  # bytes in which a signature stands


def check_replaceable(path: str | os.PathLike[str], kind: str, *, force: bool = False) -> None:
    """Raise InputError if writing a `kind` of file to `path` could destroy a person's work."""
    if force or not _holds_data(path) or is_own_file(path, kind):
        return
    what = f"a {kind}" if kind in _SIGNATURES else f"an unchanged {kind} from opinionmill, so may hold edits"
    raise InputError(f"{path} exists and is not {what}. Choose another name, or replace it with --force.")


def is_own_file(path: str | os.PathLike[str], kind: str) -> bool:
    """Whether a file is of this kind and, for a kind that people edit, still as it was written."""
    try:
        if kind not in _SIGNATURES:
            return _Checksum.of_file(path, kind).receipt().exists()
        with Path(path).open("rb") as file:
            return _SIGNATURES[kind] in file.read(_HEAD)
    except OSError:
        return False


@contextmanager
def guarded(path: str | os.PathLike[str], kind: str, *, force: bool = False) -> Iterator[BinaryIO]:
    """`replacing`, refused as `check_replaceable` does. `kind` is a noun, such as "list of terms"."""
    check_replaceable(path, kind, force=force)
    written = _Checksum(kind)
    with replacing(path, written.add) as stream:
        yield stream
        check_replaceable(path, kind, force=force)  # it may have been edited meanwhile
    if kind not in _SIGNATURES and _holds_data(path):
        with suppress(OSError):  # with no receipt, the next write asks for --force
            is_in_order = written.size == Path(path).stat().st_size  # a workbook's writer goes back
            receipt = (written if is_in_order else _Checksum.of_file(path, kind)).receipt()
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()


def _holds_data(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(path) and Path(path).stat().st_size > 0  # noqa: PTH113 (never raises)


class _Checksum:
    """Of a kind of file and a file's content."""

    def __init__(self, kind: str) -> None:
        self._hash, self.size = hashlib.sha256(kind.encode()), 0

    @classmethod
    def of_file(cls, path: str | os.PathLike[str], kind: str) -> Self:
        checksum = cls(kind)
        with Path(path).open("rb") as file:
            while block := file.read(_BLOCK):
                checksum.add(block)
        return checksum

    def add(self, data: bytes | memoryview) -> None:
        self._hash.update(data)
        self.size += len(data)

    def receipt(self) -> Path:
        """The empty file that is named for it."""
        from platformdirs import user_state_path

        return user_state_path("opinionmill") / "written" / self._hash.hexdigest()[:32]
