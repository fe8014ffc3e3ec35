"""Labelled texts in any of their formats, checked. A file's first lines tell which it is."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.labels import acos, hu_liu, inline, pyabsa, triplets
from opinionmill.formats.labels.checks import Findings, Located, checked_opinions
from opinionmill.formats.labels.label_sheet import read_sheet
from opinionmill.formats.labels.marked_spans import read_marked_spans
from opinionmill.formats.labels.semeval import read_semeval
from opinionmill.formats.labels.tool_exports import as_summary, is_label_studio_row, is_tool_export
from opinionmill.formats.reviews.inputs import GIVEN, Source, given_rows, is_frame, resolved
from opinionmill.formats.tables.any_table import (
    DELIMITED,
    SUFFIXES,
    files_in,
    main_sheet,
    sheets_of,
    text_of,
    text_rows,
    with_first_block,
)
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.delimited.separators import has_header
from opinionmill.formats.tables.header_row import TOP, Row
from opinionmill.formats.tables.json_rows import cause, json_values, parse_json
from opinionmill.formats.tables.streams import LONGEST_REVIEW, name_of, split_lines, suffix_of
from opinionmill.text.record import Passage, Record

_Parser = Callable[[str, Callable[[str], None]], Record | None]  # of a line, with a way to remark on it


def read_labelled(path: str | os.PathLike[str]) -> list[Record]:
    return labelled_records(path)


def labelled_records(source: Source) -> list[Record]:
    """From a file, a folder, several of those, or records. One InputError lists every bad line."""
    return [record for _, record in located_records(source)]


def labelled_files(paths: Iterable[Path]) -> list[Path]:
    return files_in(paths, (*SUFFIXES, ".xml", ".atepc", ".apc"))


def located_records(source: Source) -> list[Located]:
    findings = Findings()
    paths, given = resolved(source)
    if paths is None:
        records = _from_python(given, findings)
    else:
        records = [each for path in labelled_files(paths) for each in _read(path, findings)]
    for where, record in records:
        with findings.at(where):
            if len(record["text"]) > LONGEST_REVIEW:
                raise ValueError(f"longer than the limit of {LONGEST_REVIEW:,} characters for a review")
    findings.settle()
    if paths and not records:
        raise InputError(f"There is no labelled text in {', '.join(map(name_of, paths))}.")
    return records


def _from_python(given: Any, findings: Findings) -> list[Located]:
    """Records, or a sheet as a frame, a dictionary of columns or a list of rows."""
    is_table = is_frame(given) or isinstance(given, Mapping) or hasattr(given, "read")
    values = [cells for _, cells in given_rows(given)] if is_table else list(given)
    first = values[0] if values else None
    if isinstance(first, dict) and "opinions" not in first and (is_table or "polarity" in first):
        return read_sheet(given_rows(values), GIVEN, findings)
    return list(_given(enumerate(values, 1), "record", findings))


def _read(path: Path, findings: Findings) -> Iterable[Located]:
    file = name_of(path)
    first, blocks, packed = with_first_block(path)
    if packed:
        return _table(main_sheet(sheets_of(path, first, blocks), file), file, findings)
    pieces = list(text_of(blocks, file))
    lines = split_lines(pieces, file)
    top = list(islice((line for line in split_lines(pieces, file) if line.strip()), TOP))
    start = "".join(top[:2]).lstrip()
    parse: _Parser
    if not top:
        return []
    if any(map(acos.LINE.match, top)):
        return _by_line(lines, lambda line, remark: acos.parse_quads(line), file, findings)
    if suffix_of(path) in DELIMITED:
        return _table(text_rows(iter(pieces), file, suffix_of(path)), file, findings)
    if start.startswith(("<?xml", "<sentences", "<Reviews")):
        return read_semeval(pieces, file, findings)
    if (start.startswith("[") and start[1:].lstrip().startswith("{")) or top[0].strip() == "{":
        return _given(json_values(iter(pieces), file), f"{file}, record", findings)
    if 2 * sum(line.lstrip().startswith("{") for line in top) >= len(top):
        if _is_tool_line(top[0]):
            return _given(json_values(iter(pieces), file), f"{file}, line", findings)
        parse = _parse_record
    elif 2 * sum(bool(pyabsa.TOKEN_LINE.fullmatch(line)) for line in top) > len(top):
        return pyabsa.read_tagged_words(lines, file, findings)
    elif any(pyabsa.MARK in line for line in top):
        return pyabsa.read_marked_sentences(lines, file, findings)
    elif any(triplets.MARK in line for line in top):
        parse = lambda line, remark: triplets.parse_triplets(line)  # noqa: E731
    elif any(inline.TAG.search(line) for line in top):
        parse = inline.parse_inline
    elif any(hu_liu.LINE.match(line) for line in top):
        parse = hu_liu.parse_hu_liu
    elif has_header(top):
        return _table(text_rows(iter(pieces), file, ""), file, findings)
    else:
        raise InputError(
            f"{file} holds no labels that can be read. The formats are: records (JSON Lines), a sheet, Jin & "
            "Ho's inline tags, ASTE, DMASTE, ACOS, SemEval XML, Hu & Liu's, PyABSA's, and the exports of "
            "doccano and Label Studio. `opinionmill suggest` makes a sheet."
        )
    return _by_line(lines, parse, file, findings)


def _table(rows: Iterator[Row], file: str, findings: Findings) -> Iterable[Located]:
    top = list(islice(rows, 1))
    if not (top and is_label_studio_row(top[0][1])):
        return read_sheet(chain(top, rows), file, findings)
    summaries = []
    for number, row in chain(top, rows):
        with findings.at(where := f"{file}, row {number}"):
            summaries.append((where, as_summary(row)))
    return read_marked_spans(summaries, findings)


def _by_line(lines: Iterable[str], parse: _Parser, file: str, findings: Findings) -> Iterator[Located]:
    for number, line in enumerate(lines, 1):
        where, record = f"{file}, line {number}", None
        if line.strip():
            with findings.at(where):
                record = parse(line.rstrip(), partial(findings.remark, where))
        if record:
            yield where, record


def _given(values: Iterable[tuple[int, Any]], noun: str, findings: Findings) -> Iterator[Located]:
    located = [(f"{noun} {number}", value) for number, value in values]
    if located and is_tool_export(located[0][1]):
        yield from read_marked_spans(located, findings)
        return
    for where, value in located:
        with findings.at(where):
            yield where, _checked(value)


def _is_tool_line(line: str) -> bool:
    try:
        return is_tool_export(parse_json(line))
    except ValueError:
        return False


def _parse_record(line: str, remark: Callable[[str], None]) -> Record:
    try:
        value = parse_json(line)
    except ValueError as error:
        raise ValueError(f"not valid JSON ({cause(error)})") from error
    return _checked(value)


def _checked(value: Any) -> Record:
    record: Record = {**_passage(value)}
    if value.get("id") is not None:
        record["id"] = as_text(value["id"])
    if isinstance(value.get("title"), dict):
        record["title"] = _passage(value["title"])
    return record


def _passage(value: Any) -> Passage:
    if not isinstance(value, dict):
        raise ValueError(f'expected an object with "text" and "opinions", not {str(value)[:40]!r}')
    opinions = checked_opinions(value.get("text"), value.get("opinions"))
    return {"text": value["text"], "opinions": opinions}
