"""What the heads should say about some sentences: certain from labels, or soft from a teacher."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from opinionmill.neural.heads import lattice
from opinionmill.neural.heads.lattice import ASPECT, OPINION, SENTENCE, START, STOP, TAG_COUNT
from opinionmill.neural.heads.pairs import candidates
from opinionmill.text.record import POLARITIES
from opinionmill.text.tagged import ABSENT, Tagged
from opinionmill.text.tokens import ranges

UNLINKED = len(POLARITIES)  # a pair's class where the two spans have nothing to do with each other
DETAILS = (("category", ASPECT), ("orientation", OPINION), ("explicit", OPINION))


@dataclass(frozen=True, slots=True)
class Scheme:
    """What a seed teaches, and so what its model gives."""

    categories: tuple[str, ...] = ()
    orientation: bool = False
    explicit: bool = False
    unnamed_aspects: bool = True
    opinion_words: bool = True
    polarities: tuple[int, ...] = (0, 1, 2)

    @classmethod
    def of(cls, examples: Tagged) -> Self:
        triplets = examples.triplets
        return cls(
            examples.categories,
            bool((triplets["orientation"] != ABSENT).any()),
            bool((triplets["explicit"] != ABSENT).any()),
            bool((triplets["aspect_start"] == ABSENT).mean() >= 0.01),
            bool((triplets["opinion_start"] != ABSENT).mean() >= 0.1),
            tuple(np.unique(triplets["polarity"]).tolist()),
        )

    @classmethod
    def from_settings(cls, settings: dict) -> Self:
        categories = tuple(map(str, settings["categories"]))
        polarities = tuple(polarity for polarity in range(UNLINKED) if polarity in settings["polarities"])
        if not polarities:
            raise ValueError("the model knows no polarity")
        flags = ("orientation", "explicit", "unnamed_aspects", "opinion_words")
        return cls(categories, polarities=polarities, **{flag: bool(settings[flag]) for flag in flags})

    def settings(self) -> dict:
        return asdict(self)

    def detail_sizes(self) -> dict[str, int]:
        """How many values each taught detail of a span can take."""
        sizes = (len(self.categories), len(POLARITIES) * self.orientation, 2 * self.explicit)
        return {name: size for (name, _), size in zip(DETAILS, sizes, strict=True) if size}

    def pairs(self, spans: np.ndarray) -> np.ndarray:
        return candidates(spans, self.unnamed_aspects, self.opinion_words)


@dataclass(frozen=True, slots=True)
class Targets:
    """`links` has a row for each of `scheme.pairs(spans)`; a row of zeros teaches nothing."""

    bounds: np.ndarray  # each sentence's first token
    tags: np.ndarray  # a probability for each tag; in a partial sentence, 1 for each tag allowed
    partial: np.ndarray  # for each sentence: are its opinion words unknown?
    spans: np.ndarray
    details: np.ndarray  # for each span, its DETAILS
    links: np.ndarray
    link_sentences: np.ndarray

    def take(self, sentences: np.ndarray) -> Self:
        """Those sentences alone, numbered afresh."""
        starts = self.bounds[sentences]
        lengths = self.bounds[sentences + 1] - starts
        bounds = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
        span_rows, owners = _rows_of(self.spans[:, SENTENCE], sentences)
        spans = self.spans[span_rows]
        spans[:, SENTENCE] = owners
        spans[:, START : STOP + 1] += (bounds[:-1] - starts)[owners, None]
        link_rows, link_sentences = _rows_of(self.link_sentences, sentences)
        return replace(
            self,
            bounds=bounds,
            tags=self.tags[ranges(starts, lengths)],
            partial=self.partial[sentences],
            spans=spans,
            details=self.details[span_rows],
            links=self.links[link_rows],
            link_sentences=link_sentences,
        )


def _rows_of(owners: np.ndarray, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that belong to the sentences, and each row's place in `sentences`."""
    sentences = sentences.astype(owners.dtype)
    starts = owners.searchsorted(sentences)
    counts = owners.searchsorted(sentences, "right") - starts
    return ranges(starts, counts), np.repeat(np.arange(len(sentences), dtype=np.int32), counts)


def labelled_targets(examples: Tagged, scheme: Scheme) -> Targets:
    """Certain targets. Where two spans overlap, the shorter one gets the tags, and both are paired."""
    bounds = examples.tokens.sentence_starts
    details: dict[tuple[int, int, int, int], tuple[int, int, int]] = {}
    polarities = {}
    partial = np.full(len(bounds) - 1, not scheme.opinion_words)
    for (
        sentence,
        left,
        right,
        start,
        end,
        polarity,
        category,
        orientation,
        explicit,
        _,
    ) in examples.triplets.tolist():
        aspect = phrase = None
        if left != ABSENT:
            aspect = (sentence, left, right, ASPECT)
            details[aspect] = (category, ABSENT, ABSENT)
        if start != ABSENT and scheme.opinion_words:
            phrase = (sentence, start, end, OPINION)
            details[phrase] = (ABSENT, orientation, explicit)
        partial[sentence] |= phrase is None
        polarities[aspect, phrase] = polarity

    tags = np.zeros((bounds[-1], TAG_COUNT), np.float16)
    free = np.ones(len(tags), bool)
    for _, start, end, role in sorted(details, key=lambda span: (span[2] - span[1], span)):
        if free[start:end].all():
            free[start:end] = False
            middles = [lattice.MIDDLE] * (end - start - 2)
            patterns = [lattice.SINGLE] if end - start == 1 else [lattice.BEGIN, *middles, lattice.END]
            tags[np.arange(start, end), 4 * role + np.array(patterns)] = 1
    tags[free, lattice.BACKGROUND] = 1
    tags[free & np.repeat(partial, np.diff(bounds)), 4 * OPINION + 1 :] = 1

    keys = sorted(details)
    spans = np.array(keys, np.int32).reshape(-1, 4)
    pairs = scheme.pairs(spans)
    named = [*keys, None]  # ABSENT, being -1, names the last
    classes = [polarities.get((named[aspect], named[phrase]), UNLINKED) for aspect, phrase in pairs.tolist()]
    links = np.eye(UNLINKED + 1, dtype=np.float16)[classes]
    link_sentences = spans[pairs.max(axis=1), SENTENCE]
    links[partial[link_sentences] & (links[:, UNLINKED] == 1)] = 0
    span_details = np.array([details[key] for key in keys], np.int32).reshape(-1, len(DETAILS))
    # Column order keeps the sentence numbers together, which `take` searches at every step.
    return Targets(bounds, tags, partial, np.asfortranarray(spans), span_details, links, link_sentences)
