"""Matching complaints to the rows of a list, by meaning and by keywords. Other reviews play no part."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from opinionmill.report.encoders.minilms import WIDTH
from opinionmill.report.encoders.spans import Excerpt, SpanEncoder, unit
from opinionmill.report.problems.clustering import CLOSE_FIT, LEAST_FIT, NO_CLUSTER
from opinionmill.report.problems.complaints import Complaint
from opinionmill.report.problems.problem_list import Problem
from opinionmill.report.problems.triage import content_stems

GENERAL_ROW = -2
_LEAST_GENERAL_FIT = 0.6
_KEYWORD_SHARE = 0.25  # of a row's wordings, that have the word
_KEYWORD_WEIGHT = 0.1
_MOST_KEYWORDS = 1.5
_DESCRIBED_MARGIN = 0.05  # a description brings all complaints nearer, so its row asks for more


class Matcher:
    """`means` has a row for each of `problems`, and `general` one for each way to name the product."""

    def __init__(self, general_verdicts: list[list[str]], encoder: SpanEncoder) -> None:
        self._encoder = encoder
        self.problems: list[Problem] = []
        self.means = np.empty((0, WIDTH), np.float32)
        self.general = self._means(general_verdicts)
        self._rows_by_keyword: dict[str, list[int]] = {}

    def add(self, problems: Sequence[Problem]) -> None:
        for row, problem in enumerate(problems, len(self.problems)):
            uses = Counter(word for text in problem.wordings for word in content_stems(text))
            for word, count in uses.items():
                if count >= _KEYWORD_SHARE * len(problem.wordings):
                    self._rows_by_keyword.setdefault(word, []).append(row)
        self.problems += problems
        self.means = np.vstack([self.means, self._means([problem.wordings for problem in problems])])

    def named_rows(self) -> list[int]:
        """The user's rows that have few examples, and so only loose matches."""
        return [row for row, one in enumerate(self.problems) if not (one.found or one.has_enough_examples)]

    def match(self, complaints: Sequence[Complaint]) -> tuple[np.ndarray, np.ndarray]:
        """Each complaint's row, NO_CLUSTER or GENERAL_ROW, and its fit: a cosine, raised by shared keywords.

        Only a request matches a request, and it must be close to a row of examples. A found problem takes
        nothing from one of the `named_rows`.
        """
        vectors = self._encoder.vectors([complaint.excerpt for complaint in complaints])
        is_request = np.array([complaint.is_request for complaint in complaints], bool)
        for_all = np.array([problem.kind == "problem" for problem in self.problems], bool)
        is_found = np.array([problem.found for problem in self.problems], bool)
        is_named = np.isin(range(len(self.problems)), self.named_rows())
        scores = vectors @ unit(self.means).T + _KEYWORD_WEIGHT * self._keywords(complaints)
        scores -= _DESCRIBED_MARGIN * is_named * [len(problem.wordings) > 1 for problem in self.problems]
        scores[~np.where(is_request[:, None], is_named | (scores >= CLOSE_FIT), for_all)] = -1
        rows, fits = _best(scores)
        own_rows, own_fits = _best(np.where(is_found, -1, scores))
        kept = np.isin(own_rows, self.named_rows())
        rows, fits = np.where(kept, own_rows, rows), np.where(kept, own_fits, fits)
        general = (vectors @ unit(self.general).T).max(axis=1)
        is_general = (general >= _LEAST_GENERAL_FIT) & ((general > fits) | (rows == NO_CLUSTER))
        return np.where(is_general, GENERAL_ROW, rows), np.where(is_general, general, fits)

    def _keywords(self, complaints: Sequence[Complaint]) -> np.ndarray:
        """Each row's keywords in a complaint's spans and sentence, on average. Rows divide a shared one."""
        counts = np.zeros((len(complaints), 2, len(self.problems)), np.float32)
        for place, complaint in enumerate(complaints):
            for part, words in enumerate(complaint.stems):
                for rows in filter(None, map(self._rows_by_keyword.get, words)):
                    counts[place, part, rows] += 1 / len(rows)
        return np.minimum(counts, _MOST_KEYWORDS).mean(axis=1)

    def _means(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        vectors = self._encoder.vectors([Excerpt(text) for group in groups for text in group])
        parts = np.split(vectors, np.cumsum([len(group) for group in groups]))[:-1]
        return np.array([part.mean(axis=0) for part in parts], np.float32).reshape(-1, WIDTH)


def _best(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.column_stack([np.full(len(scores), LEAST_FIT), scores])  # column 0 stands for no row
    return padded.argmax(axis=1) + NO_CLUSTER, padded.max(axis=1)
