"""A file or standard input as bytes, then as lines, with limits on what it may unfold into."""

import codecs
import gzip
import io
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from opinionmill.errors import InputError

STANDARD_INPUT = Path("-")
LONGEST_REVIEW = 2_000_000  # characters
LONGEST_LINE = 10 * LONGEST_REVIEW  # leaves room for escapes, other columns and opinions
MOST_INFLATION = 100  # real reviews shrink 3 to 30 times

_BLOCK = 1 << 20
_WINDOWS = ("cp1250", "cp1251", "cp1252", "cp1253")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", *_WINDOWS)


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path).encode(errors="replace").decode()


def suffix_of(path: Path) -> str:
    """The suffix that names a file's format, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def too_long(name: str, where: str) -> InputError:
    return InputError(
        f"{name}, {where}: longer than the limit of {LONGEST_REVIEW:,} characters for a review."
    )


def read_blocks(path: Path) -> Iterator[bytes]:
    """A file's bytes, inflated if it is gzip."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            head = file.read(_BLOCK)
            if head.startswith(b"\x1f\x8b"):
                with suppress(EOFError):  # a trial on the head alone refuses a bomb before any row is tagged
                    deque(_inflated(_Rewound(head, io.BytesIO()), path), maxlen=0)
                yield from _inflated(_Rewound(head, file), path)
            elif head:
                yield head
                if len(head) == _BLOCK:  # a terminal would wait for a second end of input
                    yield from iter(lambda: file.read(_BLOCK), b"")
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name_of(path)} is a damaged or incomplete gzip file: {error}.") from error
    except OSError as error:
        raise InputError(f"Could not read {name_of(path)}: {error.strerror or error}.") from error


def _inflated(packed: _Rewound, path: Path) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=packed)
    while block := stream.read(_BLOCK):
        if stream.tell() > MOST_INFLATION * max(packed.taken, _BLOCK // 2):
            raise zip_bomb_error(name_of(path))
        yield block


def zip_bomb_error(name: str) -> InputError:
    return InputError(f"{name} unpacks to over {MOST_INFLATION} times its size, like a zip bomb. Not read.")


def decoded(blocks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Bytes as text. The first block that is not plain ASCII tells the encoding."""
    decoder = _decoder(encoding) if encoding else None
    line = 1
    for block in chain(blocks, [b""]):
        if decoder is None and (not block.isascii() or b"\0" in block):
            import chardet

            encoding = chardet.detect(block, max_bytes=_BLOCK, include_encodings=_ENCODINGS)["encoding"]
            if encoding is None:
                raise InputError(f"{name} is a binary file, not text.")
            if codecs.lookup(encoding).name in _WINDOWS and _is_damaged_utf8(block):
                encoding = "utf-8"  # so that the bad line is named, and the good ones are not garbled
            decoder = _decoder(encoding)
        try:
            text = decoder.decode(block, not block) if decoder else block.decode()
        except UnicodeError as error:
            line += block.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(
                f"{name}, line {line}: not {encoding} text. Mend that line, or give --encoding."
            ) from error
        yield text.removeprefix("\ufeff") if line == 1 else text
        line += text.count("\n")


def _is_damaged_utf8(block: bytes) -> bool:
    """Whether a fair share of the bytes beyond ASCII spell UTF-8, as those of a code page seldom do."""
    text = block.decode(errors="replace")
    bad = text.count("\ufffd")
    return 10 * (len(text) - len(text.encode("ascii", "ignore")) - bad) >= bad


def split_lines(pieces: Iterable[str], name: str) -> Iterator[str]:
    """Lines with their ends. Only CR and LF end a line."""

    def runs() -> Iterator[list[str]]:
        rest, count = "", 0
        for piece in pieces:
            lines = (text := rest + piece).splitlines(keepends=True)
            if len(lines) != text.count("\n") + (not text.endswith("\n")):  # it split at something else too
                lines = io.StringIO(text, newline="").readlines()
            rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            count += len(lines)
            yield lines
            if len(rest) > LONGEST_LINE:
                raise too_long(name, f"line {count + 1}")
        yield [rest] if rest else []

    return chain.from_iterable(runs())


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # refuses codecs, such as hex, that are not for text
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"There is no text encoding named {encoding!r}.") from error


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self.taken = 0

    def read(self, size: int = -1) -> bytes:
        data = self._head.read(size) or self._rest.read(size)
        self.taken += len(data)
        return data
