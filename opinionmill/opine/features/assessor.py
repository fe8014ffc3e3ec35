"""The feature assessor: PMI scores, made binary, for a Naive Bayes classifier with bootstrapped seeds."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

YES, NO, UNKNOWN = 1, 0, -1
_EXPECTED_HITS = 0.5
_SMOOTHING = 20.0
_INDEPENDENCE = 0.5  # discriminators overlap, so each counts for less than Naive Bayes would have it


def binary_pmi(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Whether each candidate's PMI with a discriminator is above that of all candidates together.

    PMI(f, d) is hits(d + f) / (hits(d) * hits(f)), and hits(d) is the same for all. The result is UNKNOWN
    for a candidate with no hit that is too rare to expect one.
    """
    expected = _expected(hits, totals)
    return np.where(hits > expected, YES, np.where(expected >= _EXPECTED_HITS, NO, UNKNOWN))


def z_score(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each candidate's hits above the expected number, in approximate standard deviations."""
    expected = _expected(hits, totals)
    return (hits - expected) / np.sqrt(expected + 1)


def _expected(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return totals * hits.sum() / max(totals.sum(), 1)


def assess(evidence: Sequence[np.ndarray], seeds: np.ndarray, prior: float) -> np.ndarray:
    """Each candidate's probability of being a feature, from how the `seeds` differ from the rest.

    An array of `evidence` holds a small whole number for each candidate, or UNKNOWN.
    """
    odds = np.full(len(seeds), np.log(prior / (1 - prior)))
    for values in evidence:
        known = values != UNKNOWN
        size = values.max(initial=0) + 1
        rest, seeded = (np.bincount(values[known & side], minlength=size) for side in (~seeds, seeds))
        usual = (rest + 1) / (rest + 1).sum()
        typical = (seeded + _SMOOTHING * usual) / (seeded.sum() + _SMOOTHING)
        odds[known] += _INDEPENDENCE * np.log(typical / usual)[values[known]]
    return expit(odds)
