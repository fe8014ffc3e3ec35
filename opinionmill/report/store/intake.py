"""The first pass over the input: every row is accounted for, tagged if need be, and stored."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from opinionmill.formats.reviews.accounting import Account, Fate, blank_rows
from opinionmill.formats.reviews.duplicates import identities
from opinionmill.formats.reviews.parts import settled
from opinionmill.formats.reviews.rows import Batch, CellReader
from opinionmill.formats.reviews.sources import Reviews
from opinionmill.formats.tables.nested_json import is_tagged
from opinionmill.model.model import Model
from opinionmill.model.parallel import map_with_model
from opinionmill.model.tagging import shares_for
from opinionmill.report.mentions import Entry, Mention
from opinionmill.report.store.catalogue import Catalogue
from opinionmill.report.store.chunks import (
    Chunk,
    FlatOpinion,
    ReviewColumns,
    flat_opinions,
    flattened,
    packed,
)
from opinionmill.report.store.spool import ArraySpool
from opinionmill.text.language import ENGLISH, languages
from opinionmill.text.record import Part
from opinionmill.text.tagged import Tagged
from opinionmill.text.tokens import tokenise

_STRAY_SHARE, _STRAY_CHARACTERS = 0.05, 50  # less text than this in other languages may be misread English


@dataclass
class ReviewStore:
    """The reviews that a report counts."""

    chunks: ArraySpool[Chunk] = field(default_factory=lambda: ArraySpool(Chunk))
    catalogue: Catalogue = field(default_factory=Catalogue)
    reviews: int = 0
    characters: int = 0
    questions: dict[str, None] = field(default_factory=dict)  # in the order in which they were met
    categories: set[str] = field(default_factory=set)

    def __len__(self) -> int:
        return self.reviews

    def mentions(self, chunk: Chunk, places: np.ndarray | None = None) -> tuple[list[Entry], list[Mention]]:
        """As `Chunk.mentions`, with every field of the reviews filled."""
        entries, mentions = chunk.mentions(places)
        self.catalogue.fill(entries, chunk.cells if places is None else chunk.cells[places])
        return entries, mentions


class _Reading(NamedTuple):
    """What a model, or a tagged record, says of a row. A row that was skipped has no `opinions`."""

    language: str
    title_opinions: list[FlatOpinion]
    opinions: list[FlatOpinion] | None


class _Rows(NamedTuple):
    """Columns of neighbouring rows."""

    ids: list[str]
    titles: list[str]
    texts: list[str]
    parts: list[list[Part]]
    readings: list[_Reading | None]  # None where the row needs tagging
    cells: np.ndarray
    blank: np.ndarray
    repeated: np.ndarray


class _PackedRows(NamedTuple):
    chunk: Chunk  # of the rows that are used
    languages: list[str]  # of all the rows
    skipped: np.ndarray
    categories: list[str]


def take_in(
    reviews: Reviews, account: Account, model: Callable[[], Model], *, retag: bool, jobs: int | None
) -> ReviewStore:
    """`model` is called only if a review needs tagging: it has no opinions yet, or `retag` is set."""
    store = ReviewStore()

    def read(batch: Batch, reader: CellReader) -> _Rows:
        keys, texts = identities(batch), batch.column("text")
        columns = batch.ids(), batch.column("title"), texts, batch.parts()
        readings = _given_readings(batch, reader, retag)
        cells = store.catalogue.cells(batch, reader, keys)
        return _Rows(*columns, readings, cells, blank_rows(batch), account.repeated(batch, reviews, keys))

    batches = (read(*pair) for pair in reviews.with_readers())
    for rows, (chunk, codes, skipped, categories) in _tagged(batches, model, jobs):
        fates = account.count(rows.blank, rows.repeated, codes, skipped)
        used = (fates == Fate.USED).tolist()
        store.catalogue.add(chunk.cells, rows.cells[fates == Fate.DUPLICATE])
        store.reviews += len(chunk.cells)
        store.characters += int(chunk.cells["characters"].sum())
        store.questions |= dict.fromkeys(map(_question, chain.from_iterable(compress(rows.parts, used))))
        store.categories.update(categories)
        if len(chunk.cells):
            store.chunks.append(chunk)
    account.forget_rows()
    store.catalogue.settle()
    return store


def _given_readings(batch: Batch, reader: CellReader, retag: bool) -> list[_Reading | None]:
    """A record that states no language is skipped if it has no opinions and is not English.

    With opinions it is read, and among records that are nearly all English it counts as English.
    """
    if retag or not any(map(is_tagged, batch.cells)):
        return [None] * len(batch.cells)
    rows = list(batch.reviews(reader))
    unstated = [_body(row.title, row.text) for row in rows if row.language is None]
    codes = languages(tokenise(unstated))
    foreign = sum(len(text) for text, code in zip(unstated, codes, strict=True) if code != ENGLISH)
    is_english = foreign < max(_STRAY_CHARACTERS, _STRAY_SHARE * sum(len(row.text) for row in rows))
    found = iter(codes)
    readings: list[_Reading | None] = []
    for row in rows:
        opinions, title_opinions, language = row.opinions, row.title_opinions or [], row.language
        is_skipped = row.is_skipped
        if language is None:
            language = next(found)
            is_skipped = language != ENGLISH
            if is_english and (opinions or title_opinions):
                language = ENGLISH
        if opinions is None:
            readings.append(None)
        else:
            is_read = opinions or title_opinions or not is_skipped
            readings.append(
                _Reading(language, flattened(title_opinions), flattened(opinions) if is_read else None)
            )
    return readings


def _tagged(
    batches: Iterator[_Rows], model: Callable[[], Model], jobs: int | None
) -> Iterator[tuple[_Rows, _PackedRows]]:
    for first in batches:
        if None in first.readings:
            parts = (
                _Rows._make(column[share] for column in rows)
                for rows in chain([first], batches)
                for share in shares_for(model(), rows.texts)
            )
            yield from map_with_model(_tag_and_pack, model(), parts, jobs)
        else:
            yield first, _pack(first, list(filter(None, first.readings)))


def _tag_and_pack(model: Model, rows: _Rows) -> _PackedRows:
    """A blank row or a duplicate is not tagged, but its language decides how it is counted."""
    readings, is_spare = list(rows.readings), (rows.blank | rows.repeated).tolist()
    raw = [place for place, reading in enumerate(readings) if reading is None]
    spare, new = ([place for place in raw if is_spare[place] == wanted] for wanted in (True, False))
    bodies = list(map(_body, rows.titles, rows.texts, strict=True))
    if spare:
        codes = languages(tokenise([bodies[place] for place in spare]), model.languages)
        for place, code in zip(spare, codes, strict=True):
            readings[place] = _Reading(code, [], [] if code in model.languages else None)
    texts = list(dict.fromkeys(["", *(part[place] for part in (rows.texts, rows.titles) for place in new)]))
    has_parts = any(rows.parts)
    found: list[Any]
    found, codes, _ = model.find(texts, form=Tagged.opinions if has_parts else flat_opinions)
    numbers = dict(zip(texts, range(len(texts)), strict=True))
    for place in new:
        text, body = rows.texts[place], numbers[bodies[place]]
        in_title, in_text = found[numbers[rows.titles[place]]] or [], found[numbers[text]] or []
        if has_parts:
            in_text = settled(in_text, text, rows.parts[place], codes[body])
        flat: list[Any] = [flattened(each) if has_parts else each for each in (in_title, in_text)]
        readings[place] = _Reading(codes[body], flat[0], None if found[body] is None else flat[1])
    return _pack(rows, list(filter(None, readings)))


def _pack(rows: _Rows, readings: list[_Reading]) -> _PackedRows:
    skipped = np.array([reading.opinions is None for reading in readings])
    used = (~(rows.blank | rows.repeated | skipped)).tolist()
    ids, titles, texts = (list(compress(column, used)) for column in (rows.ids, rows.titles, rows.texts))
    answers = [
        [(_question(part), part["start"], part["end"]) for part in parts] if parts else []
        for parts in compress(rows.parts, used)
    ]
    codes, title_opinions, opinions = zip(*readings, strict=True)
    columns = ReviewColumns(ids, titles, texts, list(compress(codes, used)), answers)
    lines, found, categories = packed(columns, compress(title_opinions, used), compress(opinions, used))
    cells = rows.cells[used]
    spellings = [(title + text).encode(errors="replace") for title, text in zip(titles, texts, strict=True)]
    cells["characters"] = [len(title) + len(text) for title, text in zip(titles, texts, strict=True)]
    cells["text_hash"] = [zlib.crc32(spelling) << 32 | zlib.adler32(spelling) for spelling in spellings]
    return _PackedRows(Chunk(lines, found, cells), list(codes), skipped, categories)


def _body(title: str, text: str) -> str:
    """What decides a row's language."""
    return text if not title or text.strip() else title


def _question(part: Part) -> str:
    return part.get("question", part["column"])
