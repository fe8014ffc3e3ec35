"""Backward passes against finite differences of a loss that is written out here on its own."""

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

from opinionmill.neural import layers
from opinionmill.neural.frontends.compact import Compact
from opinionmill.neural.frontends.encoder import Encoder
from opinionmill.neural.heads.pairs import word_cues
from opinionmill.neural.heads.scores import link_scores, loss_gradient, span_vectors
from opinionmill.neural.layers import linear
from opinionmill.neural.network import SentenceBatch
from opinionmill.neural.training.targets import DETAILS, Scheme, labelled_targets
from opinionmill.text.tagged import align

FROM, TO = np.array([0, 0, 0, 1, 1, 0, 0, 2, 2]), np.array([0, 0, 1, 1, 0, 0, 2, 2, 0])


def log_total(scores):
    states = np.array([0, -1e9, -1e9])
    for row in scores:
        states = np.array([logsumexp((states[FROM] + row)[state == TO]) for state in range(3)])
    return states[0]


def loss(network, hidden, cues, targets):
    weights, spans = network.weights, np.ascontiguousarray(targets.spans)
    scores = linear(weights, "tags", hidden)[0].astype(float)
    allowed = np.where(targets.tags > 0, scores, -1e9)
    cuts = targets.bounds[1:-1]
    total = sum(map(log_total, np.split(scores, cuts))) - sum(map(log_total, np.split(allowed, cuts)))
    vectors, _ = span_vectors(hidden, spans)
    links, _ = link_scores(weights, vectors, spans, network.scheme.pairs(spans), cues)
    total -= (log_softmax(links.astype(float), axis=1) * targets.links).sum()
    for column, (name, _) in enumerate(DETAILS):
        known = np.flatnonzero(targets.details[:, column] >= 0)
        chances = log_softmax(linear(weights, name, vectors)[0].astype(float), axis=1)
        total -= chances[known, targets.details[known, column]].sum()
    return total / len(targets.partial)


@pytest.mark.parametrize("learner", [Compact, Encoder])
def test_every_gradient_matches_finite_differences(learner, seed, monkeypatch):
    # Rounding to integers would blur small steps.
    monkeypatch.setattr(
        layers.Weights, "affine", lambda weights, inputs, name, bias: inputs @ weights[name] + bias
    )
    records = [record for record in seed if len(record["text"]) < 50][:8]
    opinionated = next(record for record in records if record["opinions"] and record["opinions"][0]["aspect"])
    records.append({**opinionated, "opinions": [{**opinionated["opinions"][0], "opinion": None}]})
    examples = align(
        [{**each, "opinions": [{**o, "kind": "event"} for o in each["opinions"]]} for each in records]
    )
    scheme, tokens = Scheme.of(examples), examples.tokens
    network = learner.start(scheme, "points", np.random.default_rng(0), None)
    network.weights.update(
        layers.random_weights(learner.shapes(network.architecture, scheme), np.random.default_rng(0))
    )
    batch = SentenceBatch.of(tokens, np.argsort(-np.diff(tokens.sentence_starts)))
    targets = labelled_targets(examples, scheme).take(batch.sentences)
    read, cues = network.reader(tokens), word_cues(tokens.words)[tokens.ids][batch.places]
    assert targets.partial.any()

    hidden, backward = read(batch, np.random.default_rng(1))
    backward(loss_gradient(network.weights, scheme, hidden, cues, targets))
    assert set(network.weights.gradients) == set(network.weights)
    for name, gradient in network.weights.gradients.items():
        rows, original, losses = network.weights.touched_rows.get(name, ...), network.weights[name].copy(), []
        length = np.linalg.norm(gradient)
        for step in (4e-3, -4e-3):
            network.weights[name][rows] = original[rows] + step * gradient / length
            network.weights.changed()
            losses.append(loss(network, read(batch, np.random.default_rng(1))[0], cues, targets))
        network.weights[name] = original
        network.weights.changed()
        assert (losses[0] - losses[1]) / 8e-3 == pytest.approx(length, rel=0.05, abs=2e-3), name
