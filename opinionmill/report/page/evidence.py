"""The data that the page's script works on: reviews' labels, and as many texts as a page can carry."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from opinionmill.report.page import layout
from opinionmill.report.page.selection import ShownCodes, is_drawn, label_step, with_text
from opinionmill.report.statistics.summary import LISTED_PHRASES, Summary
from opinionmill.report.store.blocks import Block
from opinionmill.report.store.catalogue import optional
from opinionmill.report.store.chunks import BOUNDS, Chunk
from opinionmill.report.store.codebook import Codebook, Codes
from opinionmill.report.themes import THEME_KINDS
from opinionmill.text.record import POLARITIES

if TYPE_CHECKING:
    from opinionmill.report.report import Report

_TELLING = 25, 220  # characters in a quote that says something and is quickly read


def evidence(report: Report, views: Sequence[Summary]) -> dict[str, Any]:
    """The layout is the one that static/reviews.js reads."""
    shown = _shown_codes(report, views)
    step, held = label_step(report), with_text(report, shown)
    packer, first = _RowPacker(report, shown), 0
    for chunk, block in zip(report.store.chunks, report.blocks, strict=True):
        drawn = is_drawn(first + np.arange(len(block.reviews)), step)
        has_text = np.zeros(len(drawn), bool)
        has_text[held[slice(*held.searchsorted([first, first + len(drawn)]))] - first] = True
        packer.add(chunk, block, drawn, has_text)
        first += len(drawn)
    book = report.settings.codebook
    labels = [packer.label(*codes) for codes in packer.labels]
    words = {words for label in labels for words in label} & book.languages.keys()
    return {
        "total": len(report.store),
        "labels": labels,
        "languages": [(one, book.languages[one]) for one in sorted(words)],
        "listings": [
            [(report.settings.products[code], stars) for code, stars in one] for one in packer.listings
        ],
        "questions": book.questions.keys,
        "reviews": orjson.Fragment(b"[%s]" % b",".join(packer.rows)),
    }


def _shown_codes(report: Report, views: Sequence[Summary]) -> ShownCodes:
    def mask(codes: Codes[Any], keys: Iterable[Any]) -> np.ndarray:
        found = np.zeros(len(codes), bool)
        found[codes.of(keys)] = True
        found[0] = False
        return found

    book, themes, wordings = report.settings.codebook, {}, {}
    shown = {
        kind: [theme for view in views if kind in view.breakdowns for theme in view.breakdowns[kind].shown]
        for kind in THEME_KINDS
    }
    for kind, some in shown.items():
        phrases = (
            (one.name, side, one.phrases[side][:LISTED_PHRASES]) for one in some for side in POLARITIES
        )
        themes[kind] = mask(book.themes[kind], (theme.name for theme in some))
        wordings[kind] = mask(
            book.wordings[kind], ((*key, one.words) for *key, top in phrases for one in top)
        )
    terms = ((theme.name, term) for theme in shown["topic"] for term in islice(theme.terms, LISTED_PHRASES))
    ranked = {product.name for product in layout.ranked_products(report.summary.topics.products)}
    products = np.array([name in ranked for name in report.settings.products])
    return ShownCodes(products, themes, wordings, mask(book.terms, terms))


class _RowPacker:
    """`labels` and `listings` number the distinct ones. Words that the page never lists are blank."""

    def __init__(self, report: Report, shown: ShownCodes) -> None:
        self._book: Codebook = report.settings.codebook
        self._shown, self._with_ids = shown, bool(report.column("id"))
        self._files = _short_names(report.store.catalogue.files)
        self.rows: list[bytes] = []  # as JSON, for each chunk
        self.labels: dict[tuple[int, ...], int] = {}
        self.listings: dict[tuple[tuple[int, float | None], ...], int] = {}

    def add(self, chunk: Chunk, block: Block, drawn: np.ndarray, has_text: np.ndarray) -> None:
        places = np.flatnonzero(drawn | has_text)
        reviews, listings, answers, labels = block.only(places)
        pairs = zip(listings["product"].tolist(), optional(listings["rating"]).tolist(), strict=True)
        numbers = [self.labels.setdefault(codes, len(self.labels)) for codes in self._codes(labels)]
        columns = (
            [
                self.listings.setdefault(tuple(one), len(self.listings))
                for one in _split(pairs, listings, len(places))
            ],
            reviews["day"].tolist(),
            optional(reviews["rating"]).tolist(),
            _split(numbers, labels, len(places)),
            _split(answers["question"].tolist(), answers, len(places)),
            drawn[places].astype(int).tolist(),
        )
        rows = list(map(list, zip(*columns, strict=True)))
        if has_text.any():
            texts = self._texts(chunk, has_text, labels.compress(has_text[places][labels["review"]]), places)
            for row, text in zip(compress(rows, has_text[places]), texts, strict=True):
                row += text
        if rows:
            self.rows.append(orjson.dumps(rows)[1:-1])

    def _texts(
        self, chunk: Chunk, has_text: np.ndarray, quoted: np.ndarray, places: np.ndarray
    ) -> Iterator[list[Any]]:
        """The rest of each row that has its text. `quoted` are their labels, numbered within `places`."""
        entries, _ = chunk.read(np.flatnonzero(has_text))
        quotes = _split(self._quotes(quoted, chunk.opinions[quoted["opinion"]]), quoted, len(places))
        sources = chunk.cells[["file", "row"]][has_text].tolist()
        for own, one, (file, row) in zip(compress(quotes, has_text[places]), entries, sources, strict=True):
            id = one.id if self._with_ids else ""
            yield [self._files[file], row, id, one.title, one.text, one.language, own]

    def label(self, polarity: int, question: int, term: int, *codes: int) -> tuple[str, ...]:
        """In the order of the script's LABEL_KEYS."""
        book = self._book
        themes = [book.themes[kind].keys[code] for kind, code in zip(THEME_KINDS, codes[:4], strict=True)]
        words = {
            kind: book.wordings[kind].keys[code][2] for kind, code in zip(THEME_KINDS, codes[4:], strict=True)
        }
        phrase = words.pop("topic")
        asked, named = book.questions.keys[question], book.terms.keys[term][1]
        return POLARITIES[polarity], *themes, asked, named, phrase, max(words.values())

    def _codes(self, labels: np.ndarray) -> Iterable[tuple[int, ...]]:
        """The arguments of `label`, for each."""
        shown, wordings = self._shown, {kind: labels[f"{kind}_wording"] for kind in THEME_KINDS}
        columns = [
            labels["polarity"],
            labels["question"],
            labels["term"] * shown.terms[labels["term"]],
            *(labels[kind] for kind in THEME_KINDS),
            *(codes * shown.wordings[kind][codes] for kind, codes in wordings.items()),
        ]
        return zip(*(column.tolist() for column in columns), strict=True)

    def _quotes(self, labels: np.ndarray, opinions: np.ndarray) -> list[list[int]]:
        """How clear each is, whether it is in the title, and the bounds of its sentence and spans."""
        length = opinions["sentence_end"] - opinions["sentence_start"]
        strength = self._book.strengths["topic"][labels["topic_wording"]]
        is_telling = (length >= _TELLING[0]) & (length < _TELLING[1])
        clarity = opinions["confidence"] + labels["fit"] + strength / 4 + is_telling / 2
        columns = [np.rint(30 * clarity), *(opinions[name] for name in ("in_title", *BOUNDS))]
        return np.column_stack(columns).astype(int).tolist()


def _split(items: Iterable[Any], rows: np.ndarray, count: int) -> list[list[Any]]:
    """An item for each of `rows`, as a list for each of `count` reviews."""
    remaining = iter(items)
    return [list(islice(remaining, size)) for size in np.bincount(rows["review"], minlength=count).tolist()]


def _short_names(files: Sequence[str]) -> list[str]:
    """Each file's path below the folder that all share, since a page is passed on. One file needs no name."""
    paths = [Path(file).absolute().parts for file in files]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))
    return ["/".join(path[shared:]) for path in paths]
