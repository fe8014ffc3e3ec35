"""A network's probabilities as targets for another, and as JSON that can travel with a sentence."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypedDict

import numpy as np

from opinionmill.neural.heads.decoding import Predictions
from opinionmill.neural.heads.lattice import SENTENCE, START, STOP, TAG_COUNT
from opinionmill.neural.training.schedule import SentenceBatch
from opinionmill.neural.training.targets import DETAILS, UNLINKED, Scheme, Targets, joined, labelled_targets
from opinionmill.text.tagged import ABSENT
from opinionmill.text.training_set import TrainingSet


class SoftLabel(TypedDict):
    """One sentence. Tokens and spans are numbered within it."""

    tags: list[list[float]]  # a probability for each token and tag
    spans: list[list[int]]  # start, stop, role, then each of DETAILS
    pairs: list[list[int]]  # an aspect and an opinion, either of which may be ABSENT
    links: list[list[float]]  # for each pair, a probability for each polarity and for UNLINKED


def predicted_targets(predicted: Iterable[tuple[SentenceBatch, Predictions]]) -> Targets:
    """In the order of the sentences, of which there must be some."""
    order, parts = [], []
    for batch, each in predicted:
        order.append(batch.sentences)
        partial, owners = np.zeros(len(batch.sentences), bool), each.spans[each.pairs.max(axis=1), SENTENCE]
        tags, links = each.tags.astype(np.float16), each.links.astype(np.float16)
        parts.append(Targets(batch.bounds, tags, partial, each.spans, each.details, links, owners))
    return joined(parts).take(np.concatenate(order).argsort())


def to_soft_labels(targets: Targets, scheme: Scheme) -> list[SoftLabel]:
    spans, numbers = np.ascontiguousarray(targets.spans), np.arange(len(targets.bounds))
    span_bounds, link_bounds = (
        spans[:, SENTENCE].searchsorted(numbers),
        targets.link_sentences.searchsorted(numbers),
    )
    pairs = scheme.pairs(spans)
    pairs = np.where(pairs == ABSENT, ABSENT, pairs - span_bounds[targets.link_sentences, None])
    spans[:, START : STOP + 1] -= targets.bounds[spans[:, SENTENCE], None]

    def cut(rows: np.ndarray, bounds: np.ndarray) -> list[list]:
        listed = (rows.astype(float).round(3) if rows.dtype.kind == "f" else rows).tolist()
        return [listed[first:stop] for first, stop in pairwise(bounds.tolist())]

    columns = (
        cut(targets.tags, targets.bounds),
        cut(np.hstack([spans[:, START:], targets.details]), span_bounds),
        cut(pairs, link_bounds),
        cut(targets.links, link_bounds),
    )
    return [
        SoftLabel(tags=tags, spans=spans, pairs=pairs, links=links)
        for tags, spans, pairs, links in zip(*columns, strict=True)
    ]


def from_soft_labels(labels: Sequence[SoftLabel], scheme: Scheme) -> Targets:
    """Targets for a network of `scheme`. A pair that the labels do not judge teaches nothing."""
    bounds = np.cumsum([0, *(len(label["tags"]) for label in labels)], dtype=np.int32)
    tags = np.array([row for label in labels for row in label["tags"]], np.float32).reshape(-1, TAG_COUNT)
    rows: list[list[int]] = []
    judged = {}
    for sentence, (label, first) in enumerate(zip(labels, bounds.tolist(), strict=False)):
        for pair, link in zip(label["pairs"], label["links"], strict=True):
            judged[tuple(span if span == ABSENT else span + len(rows) for span in pair)] = link
        rows += [[sentence, first + start, first + stop, *rest] for start, stop, *rest in label["spans"]]
    spans, details = np.hsplit(np.array(rows, np.int32).reshape(-1, 4 + len(DETAILS)), [4])
    pairs, nothing = scheme.pairs(np.ascontiguousarray(spans)), [0.0] * (UNLINKED + 1)
    links = np.array([judged.get(tuple(pair), nothing) for pair in pairs.tolist()], np.float16)
    return Targets(
        bounds,
        (tags / tags.sum(axis=1, keepdims=True)).astype(np.float16),
        np.zeros(len(labels), bool),
        np.asfortranarray(spans),
        details,
        links.reshape(-1, UNLINKED + 1),
        spans[pairs.max(axis=1), SENTENCE],
    )


def training_targets(training_set: TrainingSet, scheme: Scheme) -> Targets:
    """Soft targets for the texts that have them and are one sentence of those tokens; labels for the rest."""
    tokens, targets = training_set.examples.tokens, labelled_targets(training_set.examples, scheme)
    sizes, counts = np.diff(tokens.sentence_starts[tokens.text_starts]), np.diff(tokens.text_starts)
    soft = {
        text: label
        for text, label in training_set.soft_labels.items()
        if counts[text] == 1 and sizes[text] == len(label["tags"])
    }
    if not soft:
        return targets
    order = np.arange(tokens.sentence_count)
    order[tokens.text_starts[[*soft]]] = len(order) + np.arange(len(soft))
    return joined([targets, from_soft_labels([*soft.values()], scheme)]).take(order)
