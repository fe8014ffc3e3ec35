import itertools
import re

import numpy as np
import pytest

from opinionmill.neural.heads import lattice

_SPAN = "1|23*4|5|67*8"


def well_formed_paths(scores):
    for path in itertools.product(range(lattice.TAG_COUNT), repeat=len(scores)):
        spelt = "".join(map(str, path))
        if re.fullmatch(f"(0|{_SPAN})*", spelt):
            spans = [
                (*match.span(), int(match[0] > "5" or match[0] == "5")) for match in re.finditer(_SPAN, spelt)
            ]
            yield path, spans, scores[np.arange(len(path)), path].sum()


@pytest.mark.parametrize("seed", range(12))
def test_the_lattice_agrees_with_brute_force(seed):
    scores = np.random.default_rng(seed).normal(0, 2, (1 + seed % 4, lattice.TAG_COUNT)).astype(np.float32)
    bounds = np.array([0, len(scores)], np.int32)
    paths = list(well_formed_paths(scores))
    total = sum(np.exp(score) for _, _, score in paths)
    expected = np.zeros(scores.shape)
    for path, _, score in paths:
        expected[np.arange(len(path)), path] += np.exp(score) / total
    tags = lattice.marginals(lattice.potentials(scores), bounds)
    np.testing.assert_allclose(tags, expected, atol=1e-5)

    spans = lattice.best_spans(scores, bounds, 0.5)
    _, best, _ = max(paths, key=lambda path: path[2] + 0.5 * len(path[1]))
    assert [tuple(span[1:]) for span in spans.tolist()] == best
    chances = [sum(np.exp(score) for _, some, score in paths if span in some) / total for span in best]
    np.testing.assert_allclose(lattice.span_probabilities(tags, spans), chances, atol=1e-5)
