"""Which problem each complaint belongs to."""

from collections.abc import Sequence
from datetime import date
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from opinionmill.report.encoders.spans import SpanEncoder
from opinionmill.report.mentions import Mention
from opinionmill.report.problems.classifier import classify, word_features
from opinionmill.report.problems.clustering import NO_CLUSTER
from opinionmill.report.problems.complaints import Complaint, distinct_complaints
from opinionmill.report.problems.discovery import ProblemFinder
from opinionmill.report.problems.matching import GENERAL_ROW, Matcher
from opinionmill.report.problems.problem_list import Problem
from opinionmill.report.problems.triage import general_verdicts, triage
from opinionmill.report.themes import GENERAL, REQUESTS, UNGROUPED

SAMPLE = 3000  # distinct complaints, in which problems are found
DOUBTFUL = 2000  # more that are encoded, of those which the classifier is least sure of
_RECENT_SAMPLE = 1000
_MOST_ROUNDS = 5


def assign_problems(
    mentions: Sequence[Mention],
    given: Sequence[Problem],
    subjects: set[str],
    since: date | None,
    threads: int,
) -> list[Problem]:
    """Give each negative mention its `problem`. Returns the `given` list, and then what was found beside it.

    What is found is first written as a list, and then counted as any list is. So it counts alike when given.
    """
    by_name = {problem.name.casefold(): problem for problem in given}
    concrete = []
    for mention in mentions:
        if mention.polarity != "negative":
            continue
        mention.problem = triage(mention, subjects)
        if problem := by_name.get(mention.category.casefold()):
            _place(mention, problem, 1)
        elif mention.problem in (UNGROUPED, REQUESTS):
            concrete.append(mention)
    if not (complaints := distinct_complaints(concrete)):
        return list(given)
    with threadpool_limits(1):  # so that sums, and thus ties, do not depend on the number of cores
        encoder = SpanEncoder(threads)
        matcher = Matcher(general_verdicts(mentions), encoder)
        matcher.add(given)
        _discover(ProblemFinder(_sample(complaints, since), matcher, subjects, encoder), broad=not given)
        rows, fits = _match_all(complaints, matcher)
    for complaint, row, fit in zip(complaints, rows.tolist(), fits.tolist(), strict=True):
        for mention in complaint.mentions:
            if row == GENERAL_ROW:
                mention.problem = GENERAL
            elif row != NO_CLUSTER:
                _place(mention, matcher.problems[row], fit)
            elif complaint.is_request:
                mention.request = UNGROUPED
    used = set(rows.tolist())
    return [problem for row, problem in enumerate(matcher.problems) if row in used or not problem.found]


def _place(mention: Mention, problem: Problem, fit: float) -> None:
    mention.fit = fit
    mention.problem, mention.request = (
        (REQUESTS, problem.name) if problem.kind == "request" else (problem.name, "")
    )


def _sample(complaints: list[Complaint], since: date | None) -> list[Complaint]:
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


def _match_all(complaints: list[Complaint], matcher: Matcher) -> tuple[np.ndarray, np.ndarray]:
    """Each complaint's row and fit. In a large file, a classifier that learns from the encoder does most."""
    rows, fits = np.full(len(complaints), NO_CLUSTER), np.zeros(len(complaints))
    is_request = np.array([complaint.is_request for complaint in complaints])
    encoded = np.zeros(len(complaints), bool)

    def encode(places: np.ndarray) -> None:
        rows[places], fits[places] = matcher.match([complaints[place] for place in places])
        encoded[places] = True

    if len(complaints) <= SAMPLE + DOUBTFUL:
        encode(np.arange(len(complaints)))
        return rows, fits
    encode(np.arange(SAMPLE))
    features = word_features(complaints)
    _, leads = classify(features[encoded], rows[encoded], features[~encoded])
    encode(SAMPLE + np.argsort(leads, kind="stable")[:DOUBTFUL])
    rows[~encoded], _ = classify(features[encoded], rows[encoded], features[~encoded])
    requests = [row for row, problem in enumerate(matcher.problems) if problem.kind == "request"]
    rows[~is_request & np.isin(rows, requests)] = NO_CLUSTER
    return rows, fits
