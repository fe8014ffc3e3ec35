"""From a front end's token vectors to the heads' predictions, and from those to triplets."""

from dataclasses import dataclass

import numpy as np

from opinionmill.neural.heads import lattice
from opinionmill.neural.heads.lattice import ASPECT, OPINION, SENTENCE, START, STOP
from opinionmill.neural.heads.proposals import propose_spans
from opinionmill.neural.heads.scores import link_scores, span_vectors
from opinionmill.neural.layers import Weights, linear, softmax
from opinionmill.neural.training.targets import DETAILS, UNLINKED, Scheme
from opinionmill.system.compiled import compiled
from opinionmill.text.tagged import ABSENT, blank_triplets


@dataclass(frozen=True, slots=True)
class Predictions:
    tags: np.ndarray  # a probability for each token and tag
    spans: np.ndarray
    chances: np.ndarray  # for each span, that one of its role overlaps it
    details: np.ndarray  # for each span, its likeliest DETAILS
    pairs: np.ndarray
    links: np.ndarray  # a probability for each pair and class


def forward(
    weights: Weights,
    scheme: Scheme,
    hidden: np.ndarray,
    cues: np.ndarray,
    bounds: np.ndarray,
    cut_off: float = 0,
) -> Predictions:
    """An opinion whose chance is under `cut_off` gets no pairs, since `decode` would write none of them."""
    tags = lattice.marginals(lattice.potentials(linear(weights, "tags", hidden)[0]), bounds)
    spans, chances = propose_spans(tags, bounds)
    vectors, _ = span_vectors(hidden, spans)
    pairs = scheme.pairs(spans)
    pairs = pairs[(pairs[:, OPINION] == ABSENT) | (chances[pairs[:, OPINION]] >= cut_off)]
    links, _ = link_scores(weights, vectors, spans, pairs, cues)
    for polarity in range(UNLINKED):
        if polarity not in scheme.polarities:
            links[:, polarity] = -np.inf
    details = np.full((len(spans), len(DETAILS)), ABSENT, np.int32)
    sizes = scheme.detail_sizes()
    for column, (name, _) in enumerate(DETAILS):
        if name in sizes:
            details[:, column] = linear(weights, name, vectors[:-1])[0].argmax(axis=1)
    return Predictions(tags, spans, chances, details, pairs, softmax(links))


def decode(
    predictions: Predictions, scheme: Scheme, sentences: np.ndarray, shifts: np.ndarray, cut_off: float
) -> np.ndarray:
    """Triplets, whose confidence is their raw chance. Each sentence's tokens move by its shift."""
    whole_points = scheme.kind and scheme.unnamed_aspects
    chosen, polarities, chances = _choose(
        predictions.chances, predictions.pairs, predictions.links, whole_points, cut_off
    )
    pairs, triplets = predictions.pairs[chosen], blank_triplets(len(chosen))
    owners = predictions.spans[pairs.max(axis=1), SENTENCE]
    triplets["sentence"], triplets["polarity"], triplets["confidence"] = (
        sentences[owners],
        polarities,
        chances,
    )
    for role, name in ((ASPECT, "aspect"), (OPINION, "opinion")):
        absent, spans = pairs[:, role] == ABSENT, predictions.spans[pairs[:, role]]
        triplets[f"{name}_start"] = np.where(absent, ABSENT, spans[:, START] + shifts[owners])
        triplets[f"{name}_end"] = np.where(absent, ABSENT, spans[:, STOP] + shifts[owners])
    for column, (name, role) in enumerate(DETAILS):
        triplets[name] = np.where(
            pairs[:, role] == ABSENT, ABSENT, predictions.details[pairs[:, role], column]
        )
    return triplets


@compiled
def _choose(
    span_chances: np.ndarray, pairs: np.ndarray, links: np.ndarray, whole_points: bool, cut_off: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs to write, with the polarity and the chance of each.

    An opinion takes its likeliest aspect, or none; with an aspect, also every other likely one. With
    `whole_points` it makes sense alone, so doubt about its aspect is no doubt about the point.
    """
    chosen, polarities = np.empty(len(pairs), np.int64), np.empty(len(pairs), np.int32)
    chances, linked = np.empty(len(pairs), np.float32), np.empty(len(pairs), np.float32)
    support = np.empty(len(pairs), np.float32)
    for pair in range(len(pairs)):
        linked[pair] = links[pair, 0] + links[pair, 1] + links[pair, 2]
        support[pair] = linked[pair] * (
            1 if pairs[pair, ASPECT] == ABSENT else span_chances[pairs[pair, ASPECT]]
        )
    first = count = 0
    while first < len(pairs):
        opinion, best, stop = pairs[first, OPINION], first, first + 1
        while opinion != ABSENT and stop < len(pairs) and pairs[stop, OPINION] == opinion:
            if support[stop] > support[best]:
                best = stop
            stop += 1
        for pair in range(first, stop):
            named = pairs[pair, ASPECT] != ABSENT and pairs[best, ASPECT] != ABSENT
            if pair != best and not (named and support[pair] > 0.5):
                continue
            polarity = 0
            for other in range(1, UNLINKED):
                polarity = other if links[pair, other] > links[pair, polarity] else polarity
            chance = (
                links[pair, polarity] / linked[pair] * (1 if opinion == ABSENT else span_chances[opinion])
            )
            if pair != best or not whole_points:
                chance *= support[pair]
            if chance >= cut_off:
                chosen[count], polarities[count], chances[count] = pair, polarity, chance
                count += 1
        first = stop
    return chosen[:count], polarities[:count], chances[:count]
