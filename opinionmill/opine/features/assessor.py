"""The feature assessor: PMI scores, made binary, for a Naive Bayes classifier that seeds itself."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

YES, NO, UNKNOWN = 1, 0, -1
_EXPECTED_HITS = 0.5
_SMOOTHING = 20.0
_INDEPENDENCE = 0.5  # discriminators overlap, so each counts for less than Naive Bayes would have it


def binary_pmi(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Whether each candidate's PMI with a discriminator is above that of all candidates together.

    PMI(f, d) is hits(d + f) / (hits(d) * hits(f)), and hits(d) is the same for all. Having no hit says
    nothing of a candidate so rare that none was to be expected.
    """
    expected = _expected(hits, totals)
    return np.where(hits > expected, YES, np.where(expected >= _EXPECTED_HITS, NO, UNKNOWN))


def surprise(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """By about how many standard deviations each candidate's hits pass what chance would give."""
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
