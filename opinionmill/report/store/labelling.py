"""The second pass: topics and problems are learned from a sample, and then given to every opinion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import NamedTuple

import numpy as np

from opinionmill.report.encoders.choice import choose_encoders
from opinionmill.report.mentions import Entry, Mention
from opinionmill.report.problems.assignment import ProblemRules
from opinionmill.report.problems.problem_list import Problem
from opinionmill.report.store.blocks import Block
from opinionmill.report.store.chunks import Chunk
from opinionmill.report.store.codebook import Codebook
from opinionmill.report.store.intake import ReviewStore
from opinionmill.report.store.sampling import Sample, draw_sample
from opinionmill.report.store.spool import ArraySpool
from opinionmill.report.themes import THEME_KINDS
from opinionmill.report.topics.assignment import TopicRules
from opinionmill.report.topics.term_sheet import TermSheet
from opinionmill.system.processes import map_here, map_in_processes, plan_processes, usable_cores

_LEAST_CHUNKS = 16  # fewer are done before processes have started


@dataclass(frozen=True, slots=True)
class LabellingOptions:
    problems: Sequence[Problem]  # the user's list
    sheet: TermSheet
    product: str | None
    since: date | None
    jobs: int | None


@dataclass(frozen=True, slots=True)
class Labelling:
    blocks: ArraySpool[Block]  # one for each of the store's chunks
    codebook: Codebook
    topics: TopicRules
    problems: list[Problem]  # the user's, and then those that were found
    warnings: list[str]


class _Labelled(NamedTuple):
    answers: np.ndarray
    labels: np.ndarray
    unmet: list[str]


@dataclass(frozen=True)
class _ChunkLabeller:
    topics: TopicRules
    problems: ProblemRules
    codebook: Codebook
    unmet: list[str]  # the terms of the user's sheet that no opinion of the sample is about

    def label(self, chunk: Chunk) -> _Labelled:
        reviews, mentions = chunk.mentions()
        self.problems.assign(self.topics.assign(mentions))
        return self.encode(chunk, reviews, mentions)

    def encode(self, chunk: Chunk, reviews: Sequence[Entry], mentions: Sequence[Mention]) -> _Labelled:
        labels = self.codebook.labels(mentions, chunk.opinions)
        return _Labelled(self.codebook.answers(reviews), labels, self.topics.unmet(self.unmet, mentions))


def label_store(store: ReviewStore, options: LabellingOptions) -> Labelling:
    sample = draw_sample(store, options.since)
    labeller = _learn(store, sample, options)
    results = (
        _encoded(store, sample, labeller) if sample.is_whole else _labelled(store, labeller, options.jobs)
    )
    del sample  # before any process starts
    blocks, unmet = ArraySpool(Block), labeller.unmet
    for chunk, labelled in results:
        blocks.append(Block(*store.catalogue.listed(chunk.cells), labelled.answers, labelled.labels))
        unmet = [term for term in unmet if term in labelled.unmet]
    topics = labeller.topics
    return Labelling(blocks, labeller.codebook, topics, labeller.problems.problems, topics.warnings(unmet))


def _learn(store: ReviewStore, sample: Sample, options: LabellingOptions) -> _ChunkLabeller:
    """It labels the sample as it goes."""
    wordings = [text for problem in options.problems for text in problem.wordings]
    encoders = choose_encoders(sample.mentions, wordings, options.jobs or usable_cores())
    topics = TopicRules(sample.reviews, sample.mentions, options.sheet, options.product, encoders.foreign)
    counted = topics.assign(sample.mentions)
    problems = ProblemRules(options.problems, topics.subjects)
    problems.learn(counted, encoders, options.since, is_whole=sample.is_whole)
    named = {kind: [one.name for one in problems.problems if one.kind == kind] for kind in THEME_KINDS}
    named |= {"topic": list(options.sheet.topics.values()), "category": list(store.categories)}
    unmet = topics.unmet(list(options.sheet.typed), sample.mentions)
    return _ChunkLabeller(topics, problems, Codebook(counted, named, store.questions), unmet)


def _encoded(
    store: ReviewStore, whole: Sample, labeller: _ChunkLabeller
) -> Iterator[tuple[Chunk, _Labelled]]:
    reviews, mentions = iter(whole.reviews), iter(whole.mentions)
    for chunk in store.chunks:
        own = list(islice(reviews, len(chunk.cells))), list(islice(mentions, len(chunk.opinions)))
        yield chunk, labeller.encode(chunk, *own)


def _labelled(
    store: ReviewStore, labeller: _ChunkLabeller, jobs: int | None
) -> Iterator[tuple[Chunk, _Labelled]]:
    chunks, processes = plan_processes(store.chunks, jobs if len(store.chunks) >= _LEAST_CHUNKS else 1, 1)
    if processes == 1:
        return map_here(_ChunkLabeller.label, labeller, chunks)
    return map_in_processes(_ChunkLabeller.label, _itself, labeller, chunks, processes)


def _itself(labeller: _ChunkLabeller) -> _ChunkLabeller:
    return labeller
