"""What the heads should say about some sentences: certain from labels, or soft from a teacher."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from opinionmill.neural.heads import lattice
from opinionmill.neural.heads.lattice import ASPECT, OPINION, SENTENCE, START, STOP, TAG_COUNT
from opinionmill.neural.heads.negation import negated_starts
from opinionmill.neural.heads.pairs import candidates
from opinionmill.text.record import KINDS, POLARITIES
from opinionmill.text.tagged import ABSENT, Tagged
from opinionmill.text.tokens import ranges
from opinionmill.text.training_set import teaches_opinion_words, teaches_unnamed_aspects

UNLINKED = len(POLARITIES)  # a pair's class where the two spans have nothing to do with each other
DETAILS = (("category", ASPECT), ("orientation", OPINION), ("explicit", OPINION), ("kind", OPINION))
_STRAY_NEGATIONS = 0.01  # of a seed's opinions; with more that leave their negation out, that is its style


@dataclass(frozen=True, slots=True)
class Scheme:
    """What a seed teaches, and so what its model gives."""

    categories: tuple[str, ...] = ()
    orientation: bool = False
    explicit: bool = False
    unnamed_aspects: bool = True
    opinion_words: bool = True
    polarities: tuple[int, ...] = (0, 1, 2)
    kind: bool = False
    whole_negations: bool = True  # is a negation part of the opinion that it turns?

    @classmethod
    def of(cls, examples: Tagged) -> Self:
        triplets = examples.triplets
        cut_off = negated_starts(examples.tokens, triplets) < triplets["opinion_start"]
        return cls(
            examples.categories,
            bool((triplets["orientation"] != ABSENT).any()),
            bool((triplets["explicit"] != ABSENT).any()),
            teaches_unnamed_aspects(triplets),
            teaches_opinion_words(triplets),
            tuple(np.unique(triplets["polarity"]).tolist()),
            bool((triplets["kind"] != ABSENT).any()),
            bool(cut_off.mean() < _STRAY_NEGATIONS),
        )

    @classmethod
    def from_settings(cls, settings: dict) -> Self:
        categories = tuple(map(str, settings["categories"]))
        polarities = tuple(polarity for polarity in range(UNLINKED) if polarity in settings["polarities"])
        if not polarities:
            raise ValueError("the model knows no polarity")
        flags = ("orientation", "explicit", "unnamed_aspects", "opinion_words", "kind", "whole_negations")
        return cls(categories, polarities=polarities, **{flag: bool(settings[flag]) for flag in flags})

    def settings(self) -> dict:
        return asdict(self)

    def detail_sizes(self) -> dict[str, int]:
        """How many values each taught detail of a span can take."""
        sizes = (
            len(self.categories),
            len(POLARITIES) * self.orientation,
            2 * self.explicit,
            len(KINDS) * self.kind,
        )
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


def joined(parts: list[Targets]) -> Targets:
    """The parts' sentences, one after another."""
    shifted, sentences, tokens = [], 0, 0
    for part in parts:
        spans = part.spans + np.array([sentences, tokens, tokens, 0], np.int32)
        links = (part.links, part.link_sentences + sentences)
        shifted.append((part.bounds[:-1] + tokens, part.tags, part.partial, spans, part.details, *links))
        sentences, tokens = sentences + len(part.partial), tokens + int(part.bounds[-1])
    bounds, tags, partial, spans, *rest = map(np.concatenate, zip(*shifted, strict=True))
    return Targets(np.append(bounds, tokens), tags, partial, np.asfortranarray(spans), *rest)


def labelled_targets(examples: Tagged, scheme: Scheme) -> Targets:
    """Certain targets. Where two spans overlap, the shorter one gets the tags, and both are paired."""
    bounds = examples.tokens.sentence_starts
    details: dict[tuple[int, int, int, int], tuple[int, ...]] = {}
    polarities = {}
    partial = np.full(len(bounds) - 1, not scheme.opinion_words)
    for triplet in examples.triplets.tolist():
        sentence, left, right, start, end, polarity, category, orientation, explicit, kind, _ = triplet
        aspect = phrase = None
        if left != ABSENT:
            aspect = (sentence, left, right, ASPECT)
            details[aspect] = (category, ABSENT, ABSENT, ABSENT)
        if start != ABSENT and scheme.opinion_words:
            phrase = (sentence, start, end, OPINION)
            details[phrase] = (ABSENT, orientation, explicit, kind)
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
