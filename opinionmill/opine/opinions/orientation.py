"""Semantic orientation in three stages: of a word, of a word with a feature, and of both in a sentence."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from opinionmill.opine.features.corpus import Corpus, shifted
from opinionmill.opine.opinions.candidates import Candidates
from opinionmill.opine.opinions.neighbours import CONJUNCTION, SYNTAX_WEIGHTS, lexical_relations
from opinionmill.opine.opinions.relaxation import Relation, linked, relax
from opinionmill.opine.syntax.rules import Rule
from opinionmill.opine.syntax.scope import ABSENCE, EXCESSIVE, EXPECTED, NEGATED
from opinionmill.opine.syntax.word_classes import AMOUNTS, EXCESSES, KEYWORDS, MEASURES

_PMI_SCALE = 3.0
_OPINION_ODDS = {"a": 0.3, "r": -2.0, "v": -2.5, "n": -3.0}  # log odds, for a word with no hits
_SMOOTHING = 0.05  # the uniform distribution's share in each stage's initial probabilities
_NEIGHBOUR_WEIGHTS = (0.5, 0.5, 0.5)  # for each stage
_PLAINLY_NEGATIVE = np.array([0.02, 0.93, 0.05])
_PLAINLY_POSITIVE = _PLAINLY_NEGATIVE[[1, 0, 2]]


class Stages(NamedTuple):
    """After each stage, every candidate's probabilities of positive, negative and neutral."""

    word: np.ndarray
    feature: np.ndarray
    sentence: np.ndarray


def orient(candidates: Candidates, corpus: Corpus, keywords: Mapping[str, int]) -> Stages:
    uses, size = candidates.use, len(candidates.word_of_use)
    first, second, kinds, contrasted = candidates.links.T
    negated = (candidates.scope_of_use & NEGATED) > 0
    opposed = contrasted ^ negated[first] ^ negated[second]
    syntax = [
        Relation(
            linked(candidates.links[(kinds == kind) & (opposed == flipped), :2], size),
            flipped,
            weight,
            kind == CONJUNCTION,
        )
        for kind, weight in enumerate(SYNTAX_WEIGHTS)
        for flipped in (False, True)
    ]

    # A use counts once as a neighbour, through the candidate that the best rule found.
    ranked = np.lexsort((candidates.distance, candidates.rule))
    primary = ranked[np.unique(uses[ranked], return_index=True)[1]]

    def among(objects: np.ndarray, members: np.ndarray) -> list[Relation]:
        """The links of the `members` candidates' uses, as links between their `objects`."""
        shape = objects.max(initial=0) + 1, size
        left = sparse.csr_array((np.ones(len(members)), (objects[members], uses[members])), shape).sign()
        right = sparse.csr_array((np.ones(size), (objects[primary], uses[primary])), shape).T.tocsr()
        products = [left @ each.links @ right for each in syntax]
        return [
            replace(each, links=links - sparse.diags_array(links.diagonal()))
            for each, links in zip(syntax, products, strict=True)
        ]

    words, every_candidate = candidates.word_of_use[uses], np.arange(len(uses))
    relations = among(words, primary) + lexical_relations(candidates.vocabulary)
    by_word = relax(initial_probabilities(candidates, corpus, keywords), relations, _NEIGHBOUR_WEIGHTS[0])[
        words
    ]

    keys = words.astype(np.int64) * (len(candidates.names) + 1) + candidates.name
    _, examples, pairs = np.unique(keys, return_index=True, return_inverse=True)
    joined = np.flatnonzero(candidates.rule < Rule.NEARBY)
    initial, amount_signs = _smoothed(by_word), _signs_of_amounts(candidates, words)
    initial[amount_signs < 0], initial[amount_signs > 0] = _PLAINLY_NEGATIVE, _PLAINLY_POSITIVE
    by_feature = relax(initial[examples], among(pairs, joined), _NEIGHBOUR_WEIGHTS[1])[pairs]

    initial, scopes = _smoothed(by_feature), candidates.scope_of_use[uses]
    initial[scopes & (EXCESSIVE | NEGATED) == EXCESSIVE] = _PLAINLY_NEGATIVE
    initial[scopes & ABSENCE > 0] = _PLAINLY_NEGATIVE
    expected = (scopes & EXPECTED > 0) & (candidates.signs[words] == 0)
    initial[expected] = _PLAINLY_POSITIVE
    return Stages(
        by_word, by_feature, relax(initial, among(every_candidate, every_candidate), _NEIGHBOUR_WEIGHTS[2])
    )


def initial_probabilities(candidates: Candidates, corpus: Corpus, keywords: Mapping[str, int]) -> np.ndarray:
    """From PMI with the keywords, with "too", and with degree words. A keyword keeps its own sign."""
    words, signs = candidates.vocabulary, candidates.signs
    spellings = [spelling for spelling, _ in words]
    numbers = [corpus.numbers[spelling] for spelling in spellings]
    scores = _PMI_SCALE * corpus.orientation_scores(spellings, keywords)
    excessive = (corpus.hits(shifted(corpus.among(EXCESSES), 1)) / (corpus.counts + 5))[numbers]
    graded = np.array([corpus.graded_share(spelling) for spelling in spellings])
    core = np.array([spelling in KEYWORDS for spelling in spellings], bool)
    odds = np.array([_OPINION_ODDS[part] for _, part in words])
    opinionated = expit(odds + 0.5 * np.abs(scores) + np.minimum(15 * graded, 2) + 4 * np.abs(signs))
    positive = expit(0.3 + scores - 6 * excessive + signs * np.where(core, 6, 2.5))
    return np.stack([opinionated * positive, opinionated * (1 - positive), 1 - opinionated], 1).clip(1e-4)


def _signs_of_amounts(candidates: Candidates, words: np.ndarray) -> np.ndarray:
    """1 for "high quality", -1 for "high price", else 0. A few hundred reviews cannot teach these."""
    amounts = np.array([AMOUNTS.get(spelling, 0) for spelling, _ in candidates.vocabulary], int)
    measures = [MEASURES.get(name.rpartition(" ")[2], 0) for name in candidates.names]
    return amounts[words] * np.array([*measures, 0])[candidates.name]  # index -1 (no feature) gives 0


def _smoothed(probabilities: np.ndarray) -> np.ndarray:
    return (1 - _SMOOTHING) * probabilities + _SMOOTHING / 3
