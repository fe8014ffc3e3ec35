"""Platt scaling: from the heads' raw chance of an opinion to the share of such opinions that are right."""

from collections.abc import Sequence

import numpy as np

from opinionmill.text.tagged import ABSENT, Tagged

UNCHANGED = (1.0, 0.0)  # a slope and a shift, on the log odds
# Fine-tuning leaves a network too sure of itself. This serves where there is no dev set to measure by.
AFTER_FINE_TUNING = (0.6, 0.0)
_PRIOR_WEIGHT = 5.0  # how firmly a small dev set is held to the calibration that it starts from


def calibrated(chances: np.ndarray, calibration: Sequence[float]) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh((calibration[0] * _log_odds(chances) + calibration[1]) / 2)


def fit_calibration(raw: Tagged, gold: Tagged, prior: Sequence[float]) -> tuple[float, float]:
    """Logistic regression, by Newton's method, on whether `gold` has each of `raw`'s points."""
    chances, right = raw.triplets["confidence"], _are_points(raw.triplets, gold.triplets)
    features = np.column_stack([_log_odds(chances), np.ones(len(chances))])
    # The curvature's upper bound stands in for the curvature, so that no step can overshoot.
    curvature = features.T @ features / 4 + _PRIOR_WEIGHT * np.eye(2)
    found = np.array(prior, float)
    for _ in range(200):
        slope = features.T @ (calibrated(chances, found.tolist()) - right) + _PRIOR_WEIGHT * (found - prior)
        found -= np.linalg.solve(curvature, slope)
    return max(round(float(found[0]), 3), 0.05), round(float(found[1]), 3)


def _are_points(found: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Whether a gold triplet of the same polarity overlaps each. With no opinion words, aspects count."""
    right = np.zeros(len(found))
    firsts, stops = (gold["sentence"].searchsorted(found["sentence"], side) for side in ("left", "right"))
    for number, triplet in enumerate(found):
        for other in gold[firsts[number] : stops[number]]:
            role = "aspect" if ABSENT in (triplet["opinion_start"], other["opinion_start"]) else "opinion"
            start, end = f"{role}_start", f"{role}_end"
            if (
                triplet["polarity"] == other["polarity"]
                and triplet[start] < other[end]
                and other[start] < triplet[end]
            ):
                right[number] = 1
    return right


def _log_odds(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(1e-4, 1 - 1e-4)
    return np.log(chances / (1 - chances))
