"""Labelled triplets as hybrid tags, and lexicon words as substitutes for unlabelled opinion words."""

import numpy as np

from opinionmill.errors import InputError
from opinionmill.hmm.observations import lexicon_signs
from opinionmill.hmm.orientation import NEGATION, opposite, reversals
from opinionmill.hmm.tags import to_hybrid
from opinionmill.text.record import POLARITIES
from opinionmill.text.tagged import ABSENT, NEGATIVE, NEUTRAL, POSITIVE
from opinionmill.text.tokens import Tokens, ranges

MOST_CATEGORIES = 100
_NEGATION_WINDOW = 3  # words after a negation whose sign it reverses
_SEARCH_WINDOW = 10  # words on either side of an aspect in which its unknown opinion is sought


def label_tokens(tokens: Tokens, triplets: np.ndarray, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The basic tags that the triplets use, and each token's hybrid tag.

    An opinion is tagged as it would be without any negation, so that "not good" teaches "good". Where the
    triplets give no orientation, Algorithm 1 is run backwards from the polarity.
    """
    if (categories := triplets["category"].max() + 1) > MOST_CATEGORIES:
        raise InputError(f"The labels have {categories} categories, and lhmm takes up to {MOST_CATEGORIES}.")
    named, worded = (triplets[triplets[f"{role}_start"] != ABSENT] for role in ("aspect", "opinion"))
    bounds = np.r_[_bounds(named, "aspect"), _bounds(worded, "opinion")]
    inside, outside = reversals(worded, roles, _covered(tokens, bounds), tokens.sentence_starts)
    given = worded["orientation"] != ABSENT
    orientations = np.where(given, worded["orientation"], opposite(worded["polarity"], outside))
    details = np.r_[
        np.c_[named["category"], np.full((len(named), 2), ABSENT)],
        np.c_[np.full(len(worded), ABSENT), opposite(orientations, inside), worded["explicit"]],
    ]
    _, firsts, numbers = np.unique(details @ (25, 5, 1), return_index=True, return_inverse=True)
    return details[firsts].astype(np.int32), to_hybrid(
        np.c_[bounds, numbers].astype(np.int32), len(tokens.ids)
    )


def guess_opinion_words(tokens: Tokens, triplets: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """Where an opinion is unknown, take the nearest word of the lexicon that explains the polarity."""
    triplets, starts = triplets.copy(), tokens.sentence_starts
    if (triplets["opinion_start"] != ABSENT).all():
        return triplets
    in_aspect = _covered(tokens, _bounds(triplets, "aspect"))
    signs = lexicon_signs(tokens.folded)[tokens.ids] * ~in_aspect
    for distance in range(_SEARCH_WINDOW):
        for places in (triplets["aspect_start"] - 1 - distance, triplets["aspect_end"] + distance):
            within = (starts[triplets["sentence"]] <= places) & (places < starts[triplets["sentence"] + 1])
            (open_rows,) = np.nonzero(within & (triplets["opinion_start"] == ABSENT))
            rows = open_rows[signs[places[open_rows]] != 0]
            guesses = triplets[rows]
            guesses["opinion_start"], guesses["opinion_end"] = places[rows], places[rows] + 1
            _, outside = reversals(guesses, roles, in_aspect, starts)
            polarities = opposite(np.where(signs[places[rows]] > 0, POSITIVE, NEGATIVE), outside)
            explains = polarities == guesses["polarity"]
            triplets[rows[explains]] = guesses[explains]
    return triplets


def sentence_signs(tokens: Tokens, roles: np.ndarray) -> np.ndarray:
    """For each sentence, the sign of its lexicon words after negation, as an index into POLARITIES."""
    negations = np.r_[0, np.cumsum(roles == NEGATION)]
    firsts, places = tokens.sentence_starts[:-1], np.arange(len(roles))
    reach = np.maximum(places - _NEGATION_WINDOW, firsts.repeat(np.diff(tokens.sentence_starts)))
    signs = lexicon_signs(tokens.folded)[tokens.ids] * np.where(negations[places] > negations[reach], -1, 1)
    totals = np.add.reduceat(signs - (roles == NEGATION) / 2, firsts)  # a negation alone is negative
    return np.select([totals > 0, totals < 0], [POSITIVE, NEGATIVE], NEUTRAL)


def polarity_by_sign(tokens: Tokens, triplets: np.ndarray, roles: np.ndarray) -> list[int]:
    """The commonest polarity in the sentences of each sign, or the sign itself where there are none."""
    counts = np.eye(len(POLARITIES)) / 2
    np.add.at(counts, (sentence_signs(tokens, roles)[triplets["sentence"]], triplets["polarity"]), 1)
    return counts.argmax(1).tolist()


def _bounds(triplets: np.ndarray, role: str) -> np.ndarray:
    return np.c_[triplets[f"{role}_start"], triplets[f"{role}_end"]]


def _covered(tokens: Tokens, bounds: np.ndarray) -> np.ndarray:
    covered = np.zeros(len(tokens.ids), np.bool_)
    covered[ranges(bounds[:, 0], bounds[:, 1] - bounds[:, 0])] = True
    return covered
