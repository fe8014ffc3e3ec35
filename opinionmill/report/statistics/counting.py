"""What is praised and complained about, counted in reviews: saying a thing twice counts once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from opinionmill.report.statistics.significance import Share
from opinionmill.report.store.blocks import Block
from opinionmill.report.store.codebook import Codebook
from opinionmill.report.themes import THEME_KINDS, UNGROUPED, ThemeKind, is_specific
from opinionmill.text.record import POLARITIES

# By the polarities that a review has, as bits in the order of POLARITIES.
_MOODS = ("silent", "positive", "negative", "mixed", "neutral", "positive", "negative", "mixed")


@dataclass(frozen=True, slots=True)
class PhraseCount:
    words: str
    reviews: int
    strength: float


@dataclass(frozen=True, slots=True)
class Theme:
    """A review that both praises the theme and complains about it counts on both sides."""

    name: str
    mentioned: Share
    shares: dict[str, Share]  # by polarity
    phrases: dict[str, list[PhraseCount]]  # by polarity, commonest first, then most typical or strongest
    terms: dict[str, int]  # of a topic, commonest first


class Counts:
    """The reviews of the blocks that have each of the codebook's themes, wordings and terms."""

    def __init__(self, blocks: Iterable[Block], codebook: Codebook) -> None:
        self._codebook, self.reviews = codebook, 0
        self.days: Counter[date] = Counter()
        self.ratings: set[float] = set()
        self._moods = np.zeros(len(_MOODS), int)
        self._complaints = np.zeros(len(codebook.themes["problem"]), int)  # not reviews
        self._reviews = {name: np.zeros(size, int) for name, size in self._sizes().items()}
        for block in blocks:
            self._add(block)

    def _sizes(self) -> dict[str, int]:
        book = self._codebook
        return {
            "term": len(book.terms),
            **{kind: len(book.themes[kind]) for kind in THEME_KINDS},
            **{f"{kind}_sided": len(POLARITIES) * len(book.themes[kind]) for kind in THEME_KINDS},
            **{f"{kind}_wording": len(book.wordings[kind]) for kind in THEME_KINDS},
        }

    def _add(self, block: Block) -> None:
        labels, (days, sizes) = block.labels, np.unique(block.reviews["day"], return_counts=True)
        self.reviews += len(block.reviews)
        self.days.update({day: size for day, size in zip(days.tolist(), sizes.tolist(), strict=True) if day})
        self.ratings.update(np.unique(block.reviews["rating"][~np.isnan(block.reviews["rating"])]).tolist())
        reviews, polarities = labels["review"].astype(np.int64), labels["polarity"]
        bits = np.zeros(len(block.reviews), np.int8)
        for polarity in range(len(POLARITIES)):
            bits[reviews[polarities == polarity]] |= 1 << polarity
        self._moods += np.bincount(bits, minlength=len(_MOODS))
        self._complaints += np.bincount(labels["problem"], minlength=len(self._complaints))
        for name, counts in self._reviews.items():
            codes = labels[name.removesuffix("_sided")]
            listed = codes > 0
            if name.endswith("_sided"):
                codes = codes * len(POLARITIES) + polarities
            pairs = np.sort((reviews * len(counts) + codes)[listed])
            counts += np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % len(counts), minlength=len(counts))

    def moods(self) -> dict[str, Share]:
        """Each review in one of five kinds, by what its text says."""
        return {
            mood: Share(int(self._moods[np.array(_MOODS) == mood].sum()), self.reviews) for mood in _MOODS
        }

    def left_over(self) -> Share:
        """The complaints that fit no problem, among those that could."""
        counts = dict(zip(self._codebook.themes["problem"].keys, self._complaints.tolist(), strict=True))
        left = counts.get(UNGROUPED, 0)
        return Share(left, left + sum(count for name, count in counts.items() if is_specific(name)))

    def themes(self, kind: ThemeKind, listed: Collection[str]) -> list[Theme]:
        """The most mentioned first, with no phrases or terms. Those `listed` need no mention."""
        names, total = self._codebook.themes[kind].keys, self.reviews
        sided = self._reviews[f"{kind}_sided"].reshape(len(names), -1).tolist()
        themes = [
            Theme(
                name,
                Share(count, total),
                dict(zip(POLARITIES, map(Share, sides, [total] * 3, strict=True), strict=True)),
                {},
                {},
            )
            for name, count, sides in zip(names, self._reviews[kind].tolist(), sided, strict=True)
            if count or name in listed
        ]
        return sorted(themes, key=lambda theme: (-theme.mentioned.count, theme.name))

    def with_words(self, kind: ThemeKind, themes: list[Theme], most: int | None) -> list[Theme]:
        """The themes with their terms, and with at `most` so many phrases of each polarity."""
        book, wanted = self._codebook, {theme.name for theme in themes}
        phrases: dict[tuple[str, str], list[PhraseCount]] = defaultdict(list)
        terms: dict[str, dict[str, int]] = defaultdict(dict)
        wordings, strengths = book.wordings[kind].keys, book.strengths[kind]
        for code, count in _commonest(self._reviews[f"{kind}_wording"]):
            name, polarity, words = wordings[code]
            if name in wanted and len(some := phrases[name, polarity]) != most:
                some.append(PhraseCount(words, count, float(strengths[code])))
        for code, count in _commonest(self._reviews["term"]) if kind == "topic" else ():
            name, term = book.terms.keys[code]
            terms[name][term] = count
        return [
            replace(
                one, phrases={side: phrases[one.name, side] for side in POLARITIES}, terms=terms[one.name]
            )
            for one in themes
        ]


def _commonest(counts: np.ndarray) -> Iterable[tuple[int, int]]:
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return zip(order.tolist(), counts[order].tolist(), strict=True)
