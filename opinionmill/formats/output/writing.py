"""Writing records, in the format that the output's suffix names."""

import gzip
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import click
import orjson

from opinionmill.errors import InputError, OpinionmillError
from opinionmill.formats.labels.label_sheet import sheet_table
from opinionmill.formats.output.flat import FlatTable
from opinionmill.formats.output.highlighting import highlighted
from opinionmill.formats.output.spreadsheets import TABLE_WRITERS
from opinionmill.formats.tables.any_table import JSON
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.json_rows import mended
from opinionmill.formats.tables.streams import STANDARD_INPUT, suffix_of
from opinionmill.system.overwriting import RECORDS, SHEET, check_replaceable, guarded
from opinionmill.text.record import Passage, Record

Output = str | os.PathLike[str] | None  # None and "-" are standard output

_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".html", ".xml", ".pdf", ".mill", ".zip")
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
_BATCH_RECORDS, _BATCH_BYTES = 1000, 1 << 20


def check_output(
    output: Output, inputs: Iterable[Output], kind: str | None = None, *, force: bool = False
) -> None:
    """Refuse, before any work, an output that is an input, cannot be written, or is no `kind` of ours."""
    if is_standard_output(output):
        target, path = _status(sys.stdout), None
    else:
        path = Path(output or "")
        target = _status(path)
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise InputError(f"{path} is a folder. Name a file to write.")
        if target is None and not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):  # noqa: PTH120
            raise InputError(f"Cannot write {path}: its folder is missing or read-only.")
        if target is not None and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only.")
    for given in filter(None, inputs):
        source = _status(sys.stdin if Path(given) == STANDARD_INPUT else Path(given))
        if target and source and os.path.samestat(source, target) and stat.S_ISREG(target.st_mode):
            raise InputError(
                f"{path or 'Standard output'} is also an input, and would be lost. Choose another name."
            )
    if path and kind == RECORDS:
        _check_suffix(path)
    if path and kind:
        check_replaceable(path, kind, force=force)


def is_standard_output(output: Output) -> bool:
    return output is None or Path(output) == STANDARD_INPUT


def write_records(records: Iterable[Passage], output: Output, *, force: bool = False) -> None:
    remaining = iter(records)
    write_lines(iter(lambda: json_lines(islice(remaining, _BATCH_RECORDS)), b""), output, force=force)


def write_sheet(passages: Sequence[Passage], output: Output, *, force: bool = False) -> None:
    """A labelling sheet: CSV, unless the suffix names another table or JSON Lines."""
    suffix = suffix_of(Path(output or ""))
    with _opened(output, SHEET, force) as stream:
        if suffix in JSON:
            stream.write(json_lines(passages))
            return
        header, rows = sheet_table(passages)
        TABLE_WRITERS.get(suffix, TABLE_WRITERS[".csv"])(stream, dict.fromkeys(header, str), [rows])


def json_lines(records: Iterable[Passage]) -> bytes:
    lines = []
    for record in records:
        try:
            lines.append(orjson.dumps(record, as_text, _OPTIONS))
        except TypeError:
            lines.append(_mended_line(record))
    return b"".join(lines)


def _mended_line(record: Passage) -> bytes:
    try:
        return orjson.dumps(mended(record), as_text, _OPTIONS)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"The review {record.get('id')!r} has a cell that JSON cannot hold: {error}."
        ) from error


def write_lines(chunks: Iterable[bytes], output: Output, *, force: bool = False) -> None:
    """`chunks` are records as `json_lines` gives them, which processes pass on cheaply."""
    if output is None and sys.stdout.isatty():
        for chunk in chunks:
            click.echo("\n".join(map(highlighted, _records(chunk))), color=not os.environ.get("NO_COLOR"))
        return
    suffix = suffix_of(Path(output or ""))
    with _opened(output, RECORDS, force) as stream:
        if suffix in TABLE_WRITERS:
            _write_table(chunks, stream, suffix)
        else:
            stream.writelines(chunks)


@contextmanager
def _opened(output: Output, kind: str, force: bool) -> Iterator[BinaryIO]:
    """Standard output, or a file that is replaced only if all goes well. `.gz` is compressed."""
    if output is None or is_standard_output(output):
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # as with `| head`; click ends quietly
            raise
        except OSError as error:
            raise OpinionmillError(f"Could not write to standard output: {error.strerror}.") from error
        return
    _check_suffix(Path(output))
    with guarded(output, kind, force=force) as stream:
        if Path(output).suffix.lower() != ".gz":
            yield stream
            return
        with gzip.GzipFile("", "wb", 3, stream, mtime=0) as packed:
            yield packed  # type: ignore[misc]


def _check_suffix(path: Path) -> None:
    if (suffix := suffix_of(path)) in _NOT_WRITTEN:
        raise InputError(f"Cannot write {suffix} files. Choose .jsonl, {', '.join(TABLE_WRITERS)}.")


def _write_table(chunks: Iterable[bytes], stream: BinaryIO, suffix: str) -> None:
    """The last record may bring a new column, so all wait in a temporary file."""
    table = FlatTable()
    with tempfile.TemporaryFile() as waiting:
        for chunk in chunks:
            table.learn(_records(chunk))
            waiting.write(chunk)
        waiting.seek(0)
        runs = iter(lambda: waiting.readlines(_BATCH_BYTES), [])
        TABLE_WRITERS[suffix](
            stream, table.columns(), (list(table.rows(map(orjson.loads, run))) for run in runs)
        )


def _records(chunk: bytes) -> Iterator[Record]:
    return map(orjson.loads, chunk.splitlines())


def _status(file: object) -> os.stat_result | None:
    try:
        return file.stat() if isinstance(file, Path) else os.fstat(file.fileno())  # type: ignore[attr-defined]
    except OSError, ValueError, AttributeError:
        return None
