"""From a front end's token vectors to the heads' predictions, and from those to triplets."""

from dataclasses import dataclass

import numpy as np

from opinionmill.neural.heads import lattice
from opinionmill.neural.heads.lattice import ASPECT, SENTENCE, START, STOP
from opinionmill.neural.heads.scores import link_scores, span_vectors
from opinionmill.neural.layers import Weights, linear, softmax
from opinionmill.neural.training.targets import DETAILS, UNLINKED, Scheme
from opinionmill.system.compiled import compiled
from opinionmill.text.tagged import ABSENT, TRIPLET

SPAN_BONUS = 1.0  # doubtful spans are offered to the pairing head; their triplets are judged later


@dataclass(frozen=True, slots=True)
class Predictions:
    tags: np.ndarray  # a probability for each token and tag
    spans: np.ndarray
    details: np.ndarray  # for each span, its likeliest DETAILS
    pairs: np.ndarray
    links: np.ndarray  # a probability for each pair and class


def forward(
    weights: Weights, scheme: Scheme, hidden: np.ndarray, cues: np.ndarray, bounds: np.ndarray
) -> Predictions:
    scores, _ = linear(weights, "tags", hidden)
    spans = lattice.best_spans(scores, bounds, SPAN_BONUS)
    vectors, _ = span_vectors(hidden, spans)
    pairs = scheme.pairs(spans)
    links, _ = link_scores(weights, vectors, spans, pairs, cues)
    for polarity in range(UNLINKED):
        if polarity not in scheme.polarities:
            links[:, polarity] = -np.inf
    details = np.full((len(spans), len(DETAILS)), ABSENT, np.int32)
    sizes = scheme.detail_sizes()
    for column, (name, _) in enumerate(DETAILS):
        if name in sizes:
            details[:, column] = linear(weights, name, vectors[:-1])[0].argmax(axis=1)
    return Predictions(
        lattice.marginals(lattice.potentials(scores), bounds), spans, details, pairs, softmax(links)
    )


def decode(
    predictions: Predictions, sentences: np.ndarray, shifts: np.ndarray, least_chance: float
) -> np.ndarray:
    """Triplets, whose confidence is their raw chance. Each sentence's tokens move by its shift."""
    chances = lattice.span_probabilities(predictions.tags, predictions.spans)
    rows = _choose(
        predictions.spans,
        chances,
        predictions.details,
        predictions.pairs,
        predictions.links,
        sentences,
        shifts,
        least_chance,
    )
    return rows.view(TRIPLET)[:, 0]


@compiled
def _choose(
    spans: np.ndarray,
    chances: np.ndarray,
    details: np.ndarray,
    pairs: np.ndarray,
    links: np.ndarray,
    sentences: np.ndarray,
    shifts: np.ndarray,
    least_chance: float,
) -> np.ndarray:
    """An opinion takes its likeliest partner, or none; with a partner, also every other likely one."""
    rows, count = np.full((len(pairs), 10), ABSENT, np.int32), 0
    confidences = rows.view(np.float32)
    first = 0
    while first < len(pairs):
        opinion, best, stop = pairs[first, 1], first, first + 1
        while opinion != ABSENT and stop < len(pairs) and pairs[stop, 1] == opinion:
            if links[stop, UNLINKED] < links[best, UNLINKED]:
                best = stop
            stop += 1
        for pair in range(first, stop):
            named = pairs[pair, ASPECT] != ABSENT and pairs[best, ASPECT] != ABSENT
            if pair != best and not (named and links[pair, UNLINKED] < 0.5):
                continue
            polarity = np.argmax(links[pair, :UNLINKED])
            chance = links[pair, polarity]
            for span in pairs[pair]:
                chance *= chances[span] if span != ABSENT else np.float32(1)
            if not chance >= least_chance:
                continue
            row = rows[count]
            for role in range(2):
                span = pairs[pair, role]
                if span != ABSENT:
                    sentence = spans[span, SENTENCE]
                    row[0] = sentences[sentence]
                    row[1 + 2 * role] = spans[span, START] + shifts[sentence]
                    row[2 + 2 * role] = spans[span, STOP] + shifts[sentence]
                    if role == ASPECT:
                        row[6] = details[span, 0]
                    else:
                        row[7], row[8] = details[span, 1], details[span, 2]
            row[5], confidences[count, 9] = polarity, chance
            count += 1
        first = stop
    return rows[:count]
