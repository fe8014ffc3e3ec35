"""What a caller may give as reviews or labels: paths, globs, open files, frames, texts or objects."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from pathlib import Path
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.tables.any_table import SUFFIXES, main_sheet, sheets_of, text_rows
from opinionmill.formats.tables.cells import as_text, encodable
from opinionmill.formats.tables.column_names import distinct_names
from opinionmill.formats.tables.header_row import Row
from opinionmill.formats.tables.json_rows import as_row, object_rows
from opinionmill.formats.tables.nested_json import unwrapped
from opinionmill.formats.tables.streams import suffix_of

Source = str | os.PathLike[str] | Iterable[Any]

GIVEN = "the input"  # the name, in messages, of what is not a file
_ENDINGS = tuple(suffix + packed for suffix in (*SUFFIXES, ".xml", ".atepc") for packed in ("", ".gz"))
_LOOKED_AT = 100  # items, to tell names of files from texts


def resolved(source: Any) -> tuple[list[Path] | None, Any]:
    """The paths that `source` names, or else None and what it holds, for `given_rows`.

    An iterator has been started, so use the one that is returned.
    """
    if isinstance(source, str | os.PathLike):
        return _expanded(source), None
    if isinstance(source, bytes | bytearray | memoryview):
        raise InputError(
            "Bytes are not reviews. Give a path, a list of texts, or a file such as io.BytesIO(data)."
        )
    if hasattr(source, "collect") and not hasattr(source, "iter_rows"):  # a Polars LazyFrame
        source = source.collect()
    if is_frame(source) or isinstance(source, Mapping) or hasattr(source, "read"):
        return None, source
    if not isinstance(source, Iterable):
        raise InputError(f"Expected paths, texts or a table, not {type(source).__name__}.")
    items = iter(source)
    top = list(islice(items, _LOOKED_AT))
    if are_paths(top):
        return [path for item in chain(top, items) for path in _expanded(item)], None
    return None, chain(top, items) if isinstance(source, Iterator) else source


def are_paths(items: list[Any]) -> bool:
    """Whether items name files: one is a Path or a file that exists, or half are spelt as files' names."""
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        return False
    names = [item for item in items if not isinstance(item, str) or is_file_name(item)]
    if any(not isinstance(name, str) or os.path.isfile(name) for name in names):  # noqa: PTH113 (never raises)
        return True
    folders = [item for item in items if item.strip(". /") and "\0" not in item and os.path.isdir(item)]  # noqa: PTH112
    return 2 * len(names) >= len(items) or len(folders) == len(items) or any(os.sep in one for one in folders)


def is_frame(source: Any) -> bool:
    """Whether this is a table of pandas, Polars or Arrow."""
    return any(hasattr(type(source), name) for name in ("itertuples", "iter_rows", "column_names"))


def can_be_read_again(source: Any) -> bool:
    return not (isinstance(source, Iterator) or hasattr(type(source), "read"))


def is_text(item: Any) -> bool:
    """Whether an item is one text, or a cell such as None or a number, and no row, path or bytes."""
    if isinstance(item, str):
        return True
    return not (isinstance(item, os.PathLike | Sized) or is_frame(item)) or hasattr(item, "as_py")


def as_given_text(item: Any, number: int) -> str:
    if not is_text(item):
        raise InputError(f"Item {number} is of type {type(item).__name__}, not a text.")
    return as_text(item)


def given_rows(source: Any) -> Iterator[Row]:
    """The rows of what `resolved` returned."""
    if is_frame(source):
        return enumerate(map(as_row, _frame_rows(source)), 1)
    if isinstance(source, Mapping):
        return object_rows(_mapping_rows(source), GIVEN)
    if hasattr(source, "read"):
        return _file_rows(source)
    return object_rows(map(_item, enumerate(source, 1)), GIVEN)


def is_file_name(text: str) -> bool:
    if len(text) > 1000 or not text.lower().endswith(_ENDINGS) or "\n" in text or "\0" in text:
        return False
    return " " not in text or text.startswith(("/", "./", "~")) or os.path.exists(text)  # noqa: PTH110


def _expanded(name: Any) -> list[Path]:
    """The files that a glob matches. Any other name stands for itself."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"Paths and a {type(name).__name__} are mixed. Give only paths, or only texts.")
    path = os.path.expanduser(name)  # noqa: PTH111
    if os.path.lexists(name) or "\0" in path or not set("*?[") & set(path):
        return [Path(name if os.path.lexists(name) else path)]
    if not (found := sorted(glob.glob(path, recursive=True))):  # noqa: PTH207
        raise InputError(f"No file matches {path}.")
    return list(map(Path, found))


def _frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if hasattr(type(frame), "itertuples"):
        names = distinct_names(list(map(str, frame.columns)))
        return (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))
    if hasattr(type(frame), "iter_rows"):
        return frame.iter_rows(named=True)
    return iter(frame.to_pylist() if hasattr(frame, "to_pylist") else frame)


def _mapping_rows(source: Mapping[Any, Any]) -> list[Any]:
    """The rows of a dictionary of columns, the reviews in parsed JSON, or the texts of a dictionary by id."""
    columns = {str(name): cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in source.items()}
    columns = {name: list(cell) if isinstance(cell, tuple) else cell for name, cell in columns.items()}
    if (
        source
        and all(isinstance(name, int) for name in source)
        and all(isinstance(one, str) for one in source.values())
    ):
        return [{"id": name, "text": text} for name, text in columns.items()]
    return unwrapped(_with_text_keys(columns))


def _with_text_keys(value: dict[Any, Any]) -> dict[str, Any]:
    return {str(key): _with_text_keys(cell) if type(cell) is dict else cell for key, cell in value.items()}


def _file_rows(stream: Any) -> Iterator[Row]:
    name, content = getattr(stream, "name", ""), stream.read()
    path = Path(name if isinstance(name, str) and suffix_of(Path(name)) else GIVEN)
    if isinstance(content, str):
        return text_rows(iter([content.removeprefix("\ufeff")]), GIVEN, suffix_of(path))
    return main_sheet(sheets_of(path, content, iter([content])), GIVEN)


def _item(numbered: tuple[int, Any]) -> Any:
    number, item = numbered
    if type(item) is str:
        return encodable(item)
    if hasattr(item, "_asdict"):
        item = item._asdict()
    if isinstance(item, Mapping):
        return _with_text_keys(dict(item))
    return encodable(as_given_text(item, number))
