"""Matching complaints to the rows of a list, by meaning and by keywords. Other reviews play no part."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from opinionmill.report.encoders.choice import Encoders
from opinionmill.report.encoders.minilms import WIDTH
from opinionmill.report.encoders.spans import Excerpt, SpanEncoder, unit, verdict_scores
from opinionmill.report.problems.clustering import CLOSE_FIT, LEAST_FIT, NO_CLUSTER
from opinionmill.report.problems.complaints import Complaint
from opinionmill.report.problems.lexicon import Lexicon
from opinionmill.report.problems.problem_list import Problem
from opinionmill.report.problems.triage import general_requests
from opinionmill.text.language import ENGLISH

GENERAL_ROW = -2
_LEAST_GENERAL_FIT = 0.6
_PLEA_BONUS = 0.1  # pleas are worded more freely than verdicts
# Of a complaint and of a request to a row of examples, by whether it is English. In other languages,
# neighbours lie closer, and the encoder is shown the words that ask ("it would be nice").
_LEAST_FITS = {True: (LEAST_FIT, CLOSE_FIT), False: (0.45, 0.65)}
_SHORT_STATEMENT = 3  # words
_SHORT_VERDICT_FIT = 0.65  # a row that fits better has the verdict's cause: "a pity that it is in English"
_KEYWORD_SHARE = 0.25  # of a row's wordings, that have the word
_KEYWORD_WEIGHT = 0.1
_MOST_KEYWORDS = 1.5
_DESCRIBED_MARGIN = 0.05  # a description brings all complaints nearer, so its row asks for more


class Matcher:
    """`means` has a row for each of `problems`."""

    def __init__(self, general_verdicts: list[list[str]], encoders: Encoders, lexicon: Lexicon) -> None:
        self._encoders, self._lexicon = encoders, lexicon
        self._stems: dict[Excerpt, tuple[list[str], list[str]]] = {}
        self.problems: list[Problem] = []
        self.means = np.empty((0, WIDTH), np.float32)
        self._verdicts, self._pleas = map(unit, map(self._means, (general_verdicts, general_requests())))
        self._rows_by_keyword: dict[str, list[int]] = {}

    def add(self, problems: Sequence[Problem]) -> None:
        for row, problem in enumerate(problems, len(self.problems)):
            uses = Counter(word for text in problem.wordings for word in self._lexicon.keywords(text))
            for word, count in uses.items():
                if count >= _KEYWORD_SHARE * len(problem.wordings):
                    self._rows_by_keyword.setdefault(word, []).append(row)
        self.problems += problems
        self.means = np.vstack([self.means, self._means([problem.wordings for problem in problems])])

    def generality(self, vectors: np.ndarray, is_request: np.ndarray) -> np.ndarray:
        """Each one's cosine to the nearest general verdict or, for a request, plea: "please fix it"."""
        verdict, plea = ((vectors @ examples.T).max(axis=1) for examples in (self._verdicts, self._pleas))
        return np.maximum(verdict, (plea + _PLEA_BONUS) * is_request)

    def named_rows(self) -> list[int]:
        """The user's rows that have few examples, and so only loose matches."""
        return [row for row, one in enumerate(self.problems) if not (one.found or one.has_enough_examples)]

    def match(self, complaints: Sequence[Complaint]) -> tuple[np.ndarray, np.ndarray]:
        """Each complaint's row, NO_CLUSTER or GENERAL_ROW, and its fit: a cosine, raised by shared keywords.

        Only a request matches a request, and it must be close to a row of examples. A found problem takes
        nothing from one of the `named_rows`.
        """
        vectors, verdict_fits = self._read(complaints)
        is_request = np.array([complaint.is_request for complaint in complaints], bool)
        for_all = np.array([problem.kind == "problem" for problem in self.problems], bool)
        is_found = np.array([problem.found for problem in self.problems], bool)
        is_named = np.isin(range(len(self.problems)), self.named_rows())
        scores = vectors @ unit(self.means).T + _KEYWORD_WEIGHT * self._keywords(complaints)
        scores -= _DESCRIBED_MARGIN * is_named * [len(problem.wordings) > 1 for problem in self.problems]
        least = np.array([_LEAST_FITS[one.language == ENGLISH][one.is_request] for one in complaints])
        is_near, is_allowed = is_named | (scores >= least[:, None]), for_all | is_request[:, None]
        scores[~(is_near & is_allowed)] = -1
        rows, fits = _best(scores)
        own_rows, own_fits = _best(np.where(is_found, -1, scores))
        kept = np.isin(own_rows, self.named_rows())
        rows, fits = np.where(kept, own_rows, rows), np.where(kept, own_fits, fits)
        general = np.maximum(verdict_fits, self.generality(vectors, is_request))
        is_general = (general >= _LEAST_GENERAL_FIT) & ((general > fits) | (rows == NO_CLUSTER))
        return np.where(is_general, GENERAL_ROW, rows), np.where(is_general, general, fits)

    def stems(self, complaint: Complaint) -> tuple[list[str], list[str]]:
        """The keywords of its spans, and those of its sentence. Another encoder's complaint has none."""
        if not (complaint.language == ENGLISH or self._encoders.main.multilingual):
            return [], []
        if (excerpt := complaint.excerpt) not in self._stems:
            own = " ".join(excerpt.text[start:end] for start, end in excerpt.spans)
            keywords = self._lexicon.keywords
            self._stems[excerpt] = sorted(keywords(own)), sorted(keywords(excerpt.text))
        return self._stems[excerpt]

    def _read(self, complaints: Sequence[Complaint]) -> tuple[np.ndarray, np.ndarray]:
        """Their vectors, and the `_verdict_fits` of those in another language than English."""
        vectors, verdict_fits = np.zeros((len(complaints), WIDTH), np.float32), np.zeros(len(complaints))
        is_english = np.array([complaint.language == ENGLISH for complaint in complaints], bool)
        english = [one.excerpt for one in complaints if one.language == ENGLISH]
        foreign = [one for one in complaints if one.language != ENGLISH]
        vectors[is_english] = self._encoders.main.vectors(english)
        if foreign and (encoder := self._encoders.foreign):
            vectors[~is_english] = encoder.vectors([one.excerpt for one in foreign])
            verdict_fits[~is_english] = _verdict_fits(foreign, encoder)
        return vectors, verdict_fits

    def _keywords(self, complaints: Sequence[Complaint]) -> np.ndarray:
        """Each row's keywords in a complaint's spans and sentence, on average. Rows divide a shared one."""
        counts = np.zeros((len(complaints), 2, len(self.problems)), np.float32)
        cells = []
        for place, complaint in enumerate(complaints):
            for part, words in enumerate(self.stems(complaint)):
                for rows in filter(None, map(self._rows_by_keyword.get, words)):
                    cells += [(place, part, row, len(rows)) for row in rows]
        *places, sharers = np.array(cells, int).reshape(-1, 4).T
        np.add.at(counts, tuple(places), (1 / sharers).astype(np.float32))
        return np.minimum(counts, _MOST_KEYWORDS).mean(axis=1)

    def _means(self, groups: Sequence[Sequence[str]]) -> np.ndarray:
        vectors = self._encoders.main.vectors([Excerpt(text) for group in groups for text in group])
        parts = np.split(vectors, np.cumsum([len(group) for group in groups]))[:-1]
        return np.array([part.mean(axis=0) for part in parts], np.float32).reshape(-1, WIDTH)


def _verdict_fits(complaints: Sequence[Complaint], encoder: SpanEncoder) -> np.ndarray:
    """The fit that a row must beat for each not to be a general verdict. Short ones are judged alone too."""
    fits = np.where(verdict_scores(encoder.means([one.excerpt for one in complaints])) > 0, np.inf, 0)
    statements = [one.mentions[0].statement.lower() for one in complaints]
    short = [
        place for place in np.flatnonzero(fits == 0) if len(statements[place].split()) <= _SHORT_STATEMENT
    ]
    alone = encoder.means([Excerpt(statements[place]) for place in short])
    fits[short] = _SHORT_VERDICT_FIT * (verdict_scores(alone) > 0)
    return fits


def _best(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.column_stack([np.full(len(scores), LEAST_FIT), scores])  # column 0 stands for no row
    return padded.argmax(axis=1) + NO_CLUSTER, padded.max(axis=1)
