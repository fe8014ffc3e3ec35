"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from opinionmill.errors import OpinionmillError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block raises nothing."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is written, not replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as stream:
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


def start_saving(stream: BinaryIO, size: int) -> None:
    """Have Linux start writing the last `size` bytes to disk, which leaves the final sync less to do."""
    with suppress(OSError, AttributeError):  # a pipe, or another system
        os.posix_fadvise(stream.fileno(), stream.tell() - size, size, os.POSIX_FADV_DONTNEED)
