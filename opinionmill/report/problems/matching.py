"""Matching complaints to the rows of a list by meaning. A match depends on nothing but the two."""

from collections.abc import Sequence

import numpy as np

from opinionmill.report.problems.clustering import CLOSE_FIT, LEAST_FIT, NO_CLUSTER
from opinionmill.report.problems.encoder import WIDTH, Excerpt, SpanEncoder, unit
from opinionmill.report.problems.problem_list import Problem

GENERAL_ROW = -2
_LEAST_GENERAL_FIT = 0.6


class Matcher:
    """`means` has a row for each of `problems`, and `general` one for each way to name the product."""

    def __init__(self, general_verdicts: list[list[str]], encoder: SpanEncoder) -> None:
        self._encoder = encoder
        self.problems: list[Problem] = []
        self.means = np.empty((0, WIDTH), np.float32)
        self.general = self._means(general_verdicts)

    def add(self, problems: Sequence[Problem]) -> None:
        self.problems += problems
        self.means = np.vstack([self.means, self._means([problem.wordings for problem in problems])])

    def named_rows(self) -> list[int]:
        """The user's rows that have few examples, and so only loose matches."""
        return [row for row, one in enumerate(self.problems) if not (one.found or one.has_enough_examples)]

    def match(self, vectors: np.ndarray, is_request: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each complaint's row, NO_CLUSTER or GENERAL_ROW, and its cosine.

        Only a request matches a request, and it must be close to a row of examples. A found
        problem takes nothing from one of the `named_rows`.
        """
        for_all = np.array([problem.kind == "problem" for problem in self.problems], bool)
        is_found = np.array([problem.found for problem in self.problems], bool)
        cosines = vectors @ unit(self.means).T
        is_loose = np.isin(range(len(for_all)), self.named_rows())
        cosines[~np.where(is_request[:, None], is_loose | (cosines >= CLOSE_FIT), for_all)] = -1
        rows, fits = _nearest(cosines)
        own_rows, own_fits = _nearest(np.where(is_found, -1, cosines))
        kept = np.isin(own_rows, self.named_rows())
        rows, fits = np.where(kept, own_rows, rows), np.where(kept, own_fits, fits)
        general = (vectors @ unit(self.general).T).max(axis=1)
        is_general = (general >= _LEAST_GENERAL_FIT) & ((general > fits) | (rows == NO_CLUSTER))
        return np.where(is_general, GENERAL_ROW, rows), np.where(is_general, general, fits)

    def _means(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        vectors = self._encoder.vectors([Excerpt(text) for group in groups for text in group])
        parts = np.split(vectors, np.cumsum([len(group) for group in groups]))[:-1]
        return np.array([part.mean(axis=0) for part in parts], np.float32).reshape(-1, WIDTH)


def _nearest(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.column_stack([np.full(len(cosines), LEAST_FIT), cosines])  # column 0 stands for no row
    return padded.argmax(axis=1) + NO_CLUSTER, padded.max(axis=1)
