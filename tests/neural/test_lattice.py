import itertools
import re
from collections import Counter

import numpy as np
import pytest

from opinionmill.neural.heads import lattice
from opinionmill.neural.heads.proposals import propose_spans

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

    spans, chances = propose_spans(tags, bounds)
    exact = Counter()
    for _, some, score in paths:
        exact.update(dict.fromkeys(some, np.exp(score) / total))
    proposed = [tuple(span[1:]) for span in spans.tolist()]
    assert all(one[1] <= other[0] for one, other in itertools.pairwise(proposed))
    [(likeliest, _)] = exact.most_common(1)
    start, stop, role = likeliest
    summed = sum(
        share for span, share in exact.items() if span[2] == role and span[0] < stop and start < span[1]
    )
    assert chances[proposed.index(likeliest)] == pytest.approx(min(summed, 1), abs=0.02)


def test_a_point_with_doubtful_edges_is_still_sure():
    tags = np.zeros((6, lattice.TAG_COUNT), np.float32)
    for start, stop in itertools.product((0, 1, 2), (4, 5, 6)):  # nine spans, none likelier than a ninth
        patterns = [lattice.BEGIN, *[lattice.MIDDLE] * (stop - start - 2), lattice.END]
        tags[range(start, stop), 4 * lattice.OPINION + np.array(patterns)] += 1 / 9
    [span], [chance] = propose_spans(tags, np.array([0, 6], np.int32))
    assert span[lattice.ROLE] == lattice.OPINION
    assert chance == pytest.approx(1, abs=1e-3)
