"""The labelling sheet: a row for each opinion, with the columns text, aspect, opinion and polarity.

It has no offsets. Where words stand twice in a text, the closest aspect and opinion are meant, and
`good (2)` picks the second.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product

from opinionmill.errors import InputError
from opinionmill.formats.labels.checks import (
    SENTENCE_END,
    Findings,
    Located,
    Place,
    distance,
    kind_named,
    occurrences,
    opinion_at,
    place_of,
    polarity_named,
)
from opinionmill.formats.tables.cells import abridged, as_text, revived
from opinionmill.formats.tables.column_names import words_of
from opinionmill.formats.tables.header_row import Row
from opinionmill.text.record import Opinion, Passage, Span

COLUMNS = ("text", "aspect", "opinion", "polarity")

_ALIASES = {
    "text": ("text", "sentence", "review", "reviewtext"),
    "aspect": ("aspect", "aspectterm"),
    "opinion": ("opinion", "opinionterm", "opinionword"),
    "polarity": ("polarity", "sentiment"),
    "category": ("category",),
    "kind": ("kind",),
    "title": ("title",),  # these are in the tables that `tag` writes
    "found_in": ("foundin",),
    "aspect_start": ("aspectstart",),
    "opinion_start": ("opinionstart",),
}
_NUMBERED = re.compile(r"(.*\S) ?\((\d{1,4})\)", re.DOTALL)
_NOTHING = frozenset({"", "-", "–", "—", "n/a", "na", "none", "null", "nan", "(none)"})
_MOST_OCCURRENCES = 100


def is_labelling_sheet(names: list[str]) -> bool:
    """Whether a table's columns start as those of a sheet that `suggest` wrote."""
    return tuple(names[: len(COLUMNS)]) == COLUMNS


def read_sheet(rows: Iterator[Row], file: str, findings: Findings) -> list[Located]:
    """Rows with one text make one record. A blank text is that of the row above."""
    if (first := next(rows, None)) is None:
        return []
    columns = _columns(list(first[1]), file)
    records: dict[str, Located] = {}
    text = ""
    table = [
        (number, {role: revived(as_text(row.get(name))) for role, name in columns.items()})
        for number, row in chain([first], rows)
    ]
    whole = {
        short: cell for _, cells in table for cell in cells.values() if (short := abridged(cell)) != cell
    }
    for number, cells in table:
        where = f"{file}, row {number}"
        given = cells.get("title", "") if cells.get("found_in") == "title" else cells["text"]
        text = whole.get(given, given) if given.strip() else text
        if given.strip():
            records.setdefault(text, (where, {"text": text, "opinions": []}))
        with findings.at(where):
            add_opinion(records[text][1] if text else {"text": "", "opinions": []}, cells)
    return list(records.values())


def add_opinion(passage: Passage, cells: dict[str, str]) -> Opinion | None:
    """Add the opinion in a row's cells, and return it, if it has one that is new. Raises ValueError."""
    aspect, words, polarity = (cells.get(role, "").strip() for role in COLUMNS[1:])
    if {aspect.lower(), words.lower(), polarity.lower()} <= _NOTHING:
        return None
    text, opinions = passage["text"], passage["opinions"]
    if not text:
        raise ValueError("the text is missing")
    places = _at_offsets(text, cells) or _places(text, aspect, words, opinions)
    opinion = opinion_at(text, *places, polarity_named(polarity))
    if opinion["aspect"] and (category := cells.get("category", "").strip().lower()):
        opinion["aspect"]["category"] = category
    if cells.get("kind", "").strip().lower() not in _NOTHING:
        opinion["kind"] = kind_named(cells["kind"])
    if opinion in opinions[-_MOST_OCCURRENCES:]:
        return None
    opinions.append(opinion)
    return opinion


def sheet_table(passages: Sequence[Passage]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows that `read_sheet` reads back as these passages."""
    rows = []
    for passage in passages:
        text, opinions = passage["text"], passage["opinions"]
        for place, opinion in enumerate(opinions):
            category = opinion["aspect"].get("category", "") if opinion["aspect"] else ""
            words = _spelt(opinion, text, opinions[:place])
            rows.append([text, *words, opinion["polarity"], opinion.get("kind", ""), category])
        if not opinions:
            rows.append([text, "", "", "", "", ""])
    header = [*COLUMNS, "kind", "category"]
    kept = [at for at, name in enumerate(header) if name in COLUMNS or any(row[at] for row in rows)]
    return [header[at] for at in kept], [[row[at] for at in kept] for row in rows]


def _spelt(opinion: Opinion, text: str, earlier: list[Opinion]) -> list[str]:
    """An opinion's aspect and words, numbered only if they would be found elsewhere."""
    spans = opinion["aspect"], opinion["opinion"]
    aspect, words = (span["text"] if span else "" for span in spans)
    with suppress(ValueError):
        if _places(text, aspect, words, earlier) == tuple(map(place_of, spans)):
            return [aspect, words]
    return [_numbered(span, text) for span in spans]


def _columns(names: list[str], file: str) -> dict[str, str]:
    spelt = {"".join(words_of(name)): name for name in reversed(names)}
    columns = {
        role: spelt[one] for role, aliases in _ALIASES.items() for one in reversed(aliases) if one in spelt
    }
    if not {"text", "polarity"} <= columns.keys() or columns.keys().isdisjoint(("aspect", "opinion")):
        raise InputError(
            f"{file} holds no labels: a sheet has the columns {', '.join(COLUMNS)}, and this one has "
            f"{', '.join(map(repr, names[:20]))}. `opinionmill suggest` makes one from raw reviews."
        )
    return columns


def _at_offsets(text: str, cells: dict[str, str]) -> tuple[Place | None, Place | None] | None:
    """The places that `tag` wrote, unless the row's words have been corrected since."""
    places = []
    for role in ("aspect", "opinion"):
        words, start = cells.get(role, ""), cells.get(f"{role}_start", "")
        if words and not (start.isdecimal() and text.startswith(words, int(start[:9]))):
            return None
        places.append((int(start), int(start) + len(words)) if words else None)
    return (places[0], places[1]) if any(places) else None


def _places(text: str, aspect: str, words: str, earlier: list[Opinion]) -> tuple[Place | None, Place | None]:
    """The closest pair in one sentence. A second row with the same words takes their next mention."""
    aspects, phrases = _candidates(aspect, "aspect", text), _candidates(words, "opinion", text)
    pairs = [(place_of(each["aspect"]), place_of(each["opinion"])) for each in earlier]
    taken = {place for pair in pairs if pair[0] in aspects and pair[1] in phrases for place in pair if place}

    def cost(pair: tuple[Place | None, Place | None]) -> tuple[bool, bool, bool, int]:
        one, other = pair
        used = not taken.isdisjoint(pair)
        if one is None or other is None:
            return False, used, any(other == phrase for _, phrase in pairs), 0
        apart = SENTENCE_END.search(text, min(one[1], other[1]), max(one[0], other[0]) + 1) is not None
        return apart, used, one[0] < other[1] and other[0] < one[1], distance(one, other)

    best = min(product(aspects, phrases), key=cost)
    if best == (None, None):
        raise ValueError("there is a polarity, but neither aspect nor opinion; clear it, or give the words")
    return best


def _candidates(words: str, role: str, text: str) -> list[Place] | list[None]:
    if words.lower() in _NOTHING and not (role == "opinion" and words.isalpha() and occurrences(words, text)):
        return [None]
    found = occurrences(words, text)
    if not found and (match := _NUMBERED.fullmatch(words)):
        found = occurrences(match[1], text)[int(match[2]) - 1 : int(match[2])]
    if not found:
        raise ValueError(
            f"the {role} {words[:60]!r} is not in the text; copy whole words as they stand there"
        )
    return found[:_MOST_OCCURRENCES]


def _numbered(span: Span | None, text: str) -> str:
    if span is None:
        return ""
    found = occurrences(span["text"], text)
    place = span["start"], span["end"]
    return f"{span['text']} ({found.index(place) + 1})" if place in found and len(found) > 1 else span["text"]
