"""Bytes that wait on disk, so that memory holds only their places."""

import tempfile
import threading
import weakref
from functools import cached_property
from typing import IO

from opinionmill.errors import OpinionmillError

_IN_MEMORY = 4 << 20  # bytes; a small job needs no temporary folder


class ScratchFile:
    """It holds users' text, so the file has no name, and goes with this object or its process."""

    def __init__(self) -> None:
        self._head = bytearray()  # the first pieces
        self._size, self._lock = 0, threading.Lock()

    def append(self, data: bytes) -> int:
        """Returns where it starts."""
        with self._lock:
            start = self._size
            if start + len(data) <= _IN_MEMORY:
                self._head += data
            else:
                self._write(memoryview(data), start - len(self._head))
            self._size += len(data)
        return start

    def read(self, start: int, size: int) -> bytes:
        """All or part of what one `append` was given."""
        with self._lock:
            if start + size <= len(self._head):
                return bytes(self._head[start : start + size])
            self._file.seek(start - len(self._head))
            return self._file.read(size)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  # a buffer would fail again on closing
        weakref.finalize(self, file.close)
        return file

    def _write(self, unwritten: memoryview, offset: int) -> None:
        try:
            self._file.seek(offset)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise OpinionmillError(
                f"Could not write to {tempfile.tempdir or 'a temporary folder'}: {error.strerror}. "
                "Set TMPDIR to a folder with room for several times the input."
            ) from error
