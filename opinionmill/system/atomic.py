"""Writing a file so that a failure leaves the old one whole."""

import io
import os
import secrets
import shutil
import threading
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from opinionmill.errors import OpinionmillError

_SAVED_AT_ONCE = 4 << 20  # bytes


@contextmanager
def replacing(
    path: str | os.PathLike[str], on_write: Callable[[memoryview], object] = len
) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block raises nothing. `on_write` sees each write."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is written, not replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        try:
            with io.BufferedWriter(_Draft(draft, on_write)) as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OpinionmillError(f"Could not write {path}: {error.strerror or error}.") from error


class _Draft(io.FileIO):
    """A new file that Linux starts to save as it grows, which leaves the final sync little to do."""

    def __init__(self, path: Path, on_write: Callable[[memoryview], object]) -> None:
        self._on_write, self._saved, self._saver = on_write, 0, threading.Thread()
        super().__init__(path, "xb")

    def write(self, data: Buffer, /) -> int:
        size = super().write(data)
        self._on_write(memoryview(data)[:size])
        if (unsaved := self.tell() - self._saved) >= _SAVED_AT_ONCE and not self._saver.is_alive():
            self._saver = threading.Thread(target=self._start_saving, args=(self._saved, unsaved))
            self._saver.start()
            self._saved += unsaved
        return size

    def close(self) -> None:
        if self._saver.is_alive():
            self._saver.join()
        super().close()

    def _start_saving(self, start: int, size: int) -> None:
        """This waits while the disk is busy, so it has a thread."""
        with suppress(OSError, AttributeError):  # another system
            os.posix_fadvise(self.fileno(), start, size, os.POSIX_FADV_DONTNEED)
