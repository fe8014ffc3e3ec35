"""Which problem each complaint belongs to."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from opinionmill.report.encoders.choice import Encoders
from opinionmill.report.mentions import Mention
from opinionmill.report.problems.classifier import RidgeClassifier, WordFeatures
from opinionmill.report.problems.clustering import NO_CLUSTER
from opinionmill.report.problems.complaints import Complaint, distinct_complaints, shuffled
from opinionmill.report.problems.discovery import ProblemFinder
from opinionmill.report.problems.lexicon import EnglishLexicon, Lexicon, NeutralLexicon
from opinionmill.report.problems.matching import GENERAL_ROW, Matcher
from opinionmill.report.problems.naming import Namer
from opinionmill.report.problems.problem_list import Problem
from opinionmill.report.problems.triage import general_verdicts, product_terms, triage
from opinionmill.report.themes import GENERAL, REQUESTS, UNGROUPED
from opinionmill.text.language import ENGLISH

SAMPLE = 3000  # distinct complaints, in which problems are found
DOUBTFUL = 2000  # more that are encoded, of those which the classifier is least sure of
_RECENT_SAMPLE = 1000
_MOST_ROUNDS = 5


class ProblemRules:
    """Call `learn` on the sample, and then `assign` on any other mentions.

    `subjects` are the keys of the English words for the product itself.
    """

    def __init__(self, given: Sequence[Problem], subjects: set[str]) -> None:
        self.problems = list(given)  # and, once they are learned, those that were found
        self._by_name = {problem.name.casefold(): problem for problem in given}
        self._subjects, self._reads_foreign = subjects, True
        self._rows = list(given)
        self._encoded: dict[tuple, tuple[int, float]] = {}  # the row and fit of a complaint's `key`
        self._classifier: tuple[WordFeatures, RidgeClassifier] | None = None

    def learn(
        self, sample: Sequence[Mention], encoders: Encoders, since: date | None, *, is_whole: bool
    ) -> None:
        """Find the problems beside those given, and assign the sample.

        What is found is first written as a list, and then counted as any list is. So it counts alike when
        given. Past the complaints that are encoded, a classifier that learns from them does the counting.
        """
        self._reads_foreign = encoders.foreign is not None
        if not (complaints := shuffled(self._concrete(sample))):
            return
        lexicon: Lexicon = EnglishLexicon(self._subjects)
        founders = [complaint for complaint in complaints if complaint.language == ENGLISH]
        if encoders.main.multilingual:
            codes = Counter(complaint.language for complaint in complaints)
            used = [code for code in codes if codes[code] >= 0.05 * len(complaints)]
            lexicon, founders = NeutralLexicon(used, product_terms(sample)), complaints
        with threadpool_limits(1):  # so that sums, and thus ties, do not depend on the number of cores
            matcher = Matcher(general_verdicts(sample), encoders, lexicon)
            matcher.add(self.problems)
            if founders := _founders(founders, since):
                namer = Namer(founders, self._subjects, lexicon, encoders.main)
                _discover(
                    ProblemFinder(founders, matcher, namer, lexicon, encoders.main), broad=not self.problems
                )
            self._rows = matcher.problems
            self._encode(complaints, matcher, lexicon, is_whole)
            used_rows = set(self._place_all(complaints))
        self.problems = [one for row, one in enumerate(self._rows) if row in used_rows or not one.found]

    def assign(self, mentions: Sequence[Mention]) -> None:
        """Give each negative mention its `problem`."""
        self._place_all(self._concrete(mentions))

    def _concrete(self, mentions: Sequence[Mention]) -> list[Complaint]:
        """Settle the complaints that need no encoder, and return the rest."""
        concrete = []
        for mention in mentions:
            if mention.polarity != "negative":
                continue
            mention.problem = triage(mention, self._subjects)
            if mention.category and (problem := self._by_name.get(mention.category.casefold())):
                _place(mention, problem, 1)
            elif mention.problem in (UNGROUPED, REQUESTS):
                mention.request = UNGROUPED if mention.problem == REQUESTS else ""
                if self._reads_foreign or mention.language == ENGLISH:
                    concrete.append(mention)
        return distinct_complaints(concrete)

    def _encode(
        self, complaints: list[Complaint], matcher: Matcher, lexicon: Lexicon, is_whole: bool
    ) -> None:
        rows, encoded = np.full(len(complaints), NO_CLUSTER), np.zeros(len(complaints), bool)

        def encode(places: np.ndarray) -> None:
            some = [complaints[place] for place in places]
            found, fits = matcher.match(some)
            rows[places], encoded[places] = found, True
            pairs = zip(found.tolist(), fits.tolist(), strict=True)
            self._encoded |= zip((complaint.key for complaint in some), pairs, strict=True)

        is_few = len(complaints) <= SAMPLE + DOUBTFUL
        encode(np.arange(len(complaints) if is_few else SAMPLE))
        if is_few and is_whole:
            return
        features = WordFeatures(complaints, lexicon)
        if not is_few:
            leads = RidgeClassifier(features.of_sample[encoded], rows[encoded]).leads(
                features.of_sample[~encoded]
            )
            encode(SAMPLE + np.argsort(leads, kind="stable")[:DOUBTFUL])
        self._classifier = features, RidgeClassifier(features.of_sample[encoded], rows[encoded])

    def _place_all(self, complaints: list[Complaint]) -> list[int]:
        """Returns each one's row."""
        known = [self._encoded.get(complaint.key) for complaint in complaints]
        others = [complaint for complaint, found in zip(complaints, known, strict=True) if found is None]
        guesses = iter(self._classified(others))
        rows = []
        for complaint, found in zip(complaints, known, strict=True):
            row, fit = found or (next(guesses), 0.0)
            rows.append(row)
            for mention in complaint.mentions:
                if row == GENERAL_ROW:
                    mention.problem, mention.request = GENERAL, ""
                elif row != NO_CLUSTER:
                    _place(mention, self._rows[row], fit)
        return rows

    def _classified(self, complaints: list[Complaint]) -> list[int]:
        if not (complaints and self._classifier):
            return [NO_CLUSTER] * len(complaints)
        features, classifier = self._classifier
        rows = classifier.labels(features.of(complaints))
        requests = [row for row, problem in enumerate(self._rows) if problem.kind == "request"]
        rows[~np.array([one.is_request for one in complaints]) & np.isin(rows, requests)] = NO_CLUSTER
        return rows.tolist()


def _place(mention: Mention, problem: Problem, fit: float) -> None:
    mention.fit = fit
    mention.problem, mention.request = (
        (REQUESTS, problem.name) if problem.kind == "request" else (problem.name, "")
    )


def _founders(complaints: list[Complaint], since: date | None) -> list[Complaint]:
    """A large file's newest complaints are added, since a problem that they began is rare in the whole."""
    recent = (
        complaint
        for complaint in complaints[SAMPLE:]
        if since and any(one.review.date and one.review.date >= since for one in complaint.mentions)
    )
    return [*complaints[:SAMPLE], *islice(recent, _RECENT_SAMPLE)]


def _discover(finder: ProblemFinder, *, broad: bool) -> None:
    if broad:
        finder.add_broad()
    for _ in range(_MOST_ROUNDS):
        if not finder.add_tight("problem") | finder.add_tight("request"):
            break
