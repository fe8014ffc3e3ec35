"""Records from a model's opinions: for plain texts, for rows of reviews, and for whatever a caller gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from opinionmill.errors import InputError
from opinionmill.formats.columns.roles import Asked
from opinionmill.formats.reviews.inputs import GIVEN, as_given_text, is_file_name, is_frame, is_text
from opinionmill.formats.reviews.parts import settled
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.formats.tables.streams import LONGEST_REVIEW, too_long
from opinionmill.text.language import set_language
from opinionmill.text.record import Opinion, Record


class BatchReading(NamedTuple):
    opinions: list[list[Opinion] | None]  # None for a text in none of the model's languages
    languages: list[str]
    skip_reason: str


Finder = Callable[[list[str]], BatchReading]

_BATCH_CHARACTERS = 500_000
_LOOKED_AT = 100  # items, to tell texts from anything else


def numbered_records(find: Finder, source: Any, columns: Asked | None) -> Iterator[tuple[int, Record]]:
    """A record for each text or row, with its number from 1.

    A string is always a text: it may come from anyone, so it is never opened as a file.
    """
    source = [source] if isinstance(source, str) else source
    if isinstance(source, Iterable) and not _is_table(source):
        items = iter(source)
        top = list(islice(items, _LOOKED_AT))
        if top and all(isinstance(item, str) and is_file_name(item) for item in top):
            raise InputError(f"{top[0]!r} looks like a file's name. To tag the file, give Path({top[0]!r}).")
        if all(map(is_text, top)):
            return enumerate(_text_records(find, chain(top, items)), 1)
        source = chain(top, items) if isinstance(source, Iterator) else source
    return (
        pair
        for batch in read_reviews(source, columns).batches()
        for pair in zip(batch.rows, add_opinions(find, batch.records()), strict=True)
    )


def add_opinions(find: Finder, records: list[Record]) -> list[Record]:
    """Fill in untagged records. A row's language is that of its text, or with none that of its title."""
    titles = [record["title"]["text"] for record in records if "title" in record]
    found, languages, reason = find([record["text"] for record in records] + titles)
    title_place = len(records)
    for record, opinions, language in zip(records, found, languages, strict=False):
        text, skipped, opinions = record["text"], opinions is None, opinions or []
        record["opinions"] = (
            settled(opinions, text, record["parts"], language) if "parts" in record else opinions
        )
        if "title" in record:
            record["title"]["opinions"] = found[title_place] or []
            if not text.strip():
                text, language = record["title"]["text"], languages[title_place]
                skipped = found[title_place] is None
            title_place += 1
        if text.strip():
            set_language(record, language, reason if skipped else None)
    return records


def _is_table(source: Any) -> bool:
    """Whether iterating would give column names, bytes or lines, and not reviews."""
    is_file = hasattr(type(source), "read") and not str(getattr(source, "name", "")).endswith(".txt")
    return is_file or is_frame(source) or isinstance(source, Mapping | bytes | bytearray | memoryview)


def _text_records(find: Finder, items: Iterable[Any]) -> Iterator[Record]:
    for texts in _batches(items):
        found, languages, reason = find(texts)
        for text, opinions, language in zip(texts, found, languages, strict=True):
            record: Record = {"text": text, "opinions": opinions or []}
            if text.strip():
                set_language(record, language, reason if opinions is None else None)
            yield record


def _batches(items: Iterable[Any]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for number, item in enumerate(items, 1):
        text = item if type(item) is str else as_given_text(item, number)
        if len(text) > LONGEST_REVIEW:
            raise too_long(GIVEN.capitalize(), f"text {number}")
        batch.append(text)
        size += len(text) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
