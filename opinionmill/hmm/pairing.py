"""Pairing opinions with entities.

Algorithm 1 gives each entity its nearest opinion. That is the prior here. Links fall into a few hundred
kinds, and each kind's probability is estimated from the labels. So both words of "sharp and light" are
linked to the lens, and an opinion two clauses away is not.
"""

import numpy as np

from opinionmill.hmm.orientation import AND, BUT, ONLY
from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.tagged import ABSENT, blank_triplets

_RIVAL, _CONJOINED, _NEAREST = range(3)  # what one end of a link is to the other
# What the opinion is to the entity, the reverse, the divider between them, which comes first, distance.
KINDS = (3, 3, 3, 2, 6)
_DISTANCES = np.array([0, 1, 2, 3, 3, 4, 4, 4, 5])
_DIVIDER_COST = 2  # words that a comma or "and" adds to a distance; twice that for "but" or a stop
_PRIOR = 4.0  # the pseudo-count of the coarser estimate


def estimate_links(
    spans: np.ndarray, roles: np.ndarray, triplets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each kind of link, the probability that it is right, smoothed from coarse kinds to fine."""
    entities, opinions, kinds = _propose(spans, roles)
    starts, width = spans["start"], np.int64(len(roles) + 1)
    labelled = triplets["aspect_start"] * width + triplets["opinion_start"]
    right, weights = np.isin(starts[entities] * width + starts[opinions], labelled), weights[starts[entities]]
    successes, trials = (
        np.bincount(kinds, each, np.prod(KINDS)).reshape(KINDS) for each in (right * weights, weights)
    )
    estimate = np.where(np.indices(KINDS)[0] == _NEAREST, 0.9, 0.3)
    for pooled in ((2, 3, 4), (3, 4), (4,), ()):
        estimate = (successes.sum(pooled, keepdims=True) + _PRIOR * estimate) / (
            trials.sum(pooled, keepdims=True) + _PRIOR
        )
    return estimate.ravel().astype(np.float32)


def match(
    spans: np.ndarray,
    roles: np.ndarray,
    link_probabilities: np.ndarray,
    posteriors: np.ndarray,
    null_aspects: bool,
    null_opinions: bool,
) -> np.ndarray:
    """Triplets, as yet with no polarity, for the links that are more likely right than wrong.

    With `null_aspects`, an opinion that is left over makes a triplet alone. With `null_opinions`, every
    entity makes one triplet, with its likeliest opinion or with none.
    """
    entities, opinions, kinds = _propose(spans, roles)
    probability, is_opinion = link_probabilities[kinds], spans["orientation"] != ABSENT
    if null_opinions:
        order, likeliest = probability.argsort(kind="stable"), np.full(len(spans), ABSENT)
        likeliest[entities[order]] = opinions[order]
        (entities,) = np.nonzero(~is_opinion)
        opinions, probability = likeliest[entities], np.ones(len(entities))
    else:
        likely = probability >= 0.5
        entities, opinions, probability = entities[likely], opinions[likely], probability[likely]
        is_opinion[opinions] = False
        (alone,) = np.nonzero(is_opinion & null_aspects)
        entities = np.concatenate([entities, np.full(len(alone), ABSENT)])
        opinions, probability = (
            np.concatenate([opinions, alone]),
            np.concatenate([probability, np.ones(len(alone))]),
        )
        order = opinions.argsort(kind="stable")
        entities, opinions, probability = entities[order], opinions[order], probability[order]
    triplets = blank_triplets(len(probability))
    triplets["confidence"] = probability
    _fill(triplets, spans, entities, opinions, posteriors)
    return triplets


@compiled
def _fill(
    triplets: np.ndarray,
    spans: np.ndarray,
    entities: np.ndarray,
    opinions: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    for index in range(len(triplets)):
        triplet = triplets[index]
        for number in (entities[index], opinions[index]):
            if number == ABSENT:
                continue
            span = spans[number]
            triplet["sentence"] = span["sentence"]
            triplet["confidence"] *= min(posteriors[span["start"]], posteriors[span["stop"] - 1])
            if span["orientation"] == ABSENT:
                triplet["aspect_start"], triplet["aspect_end"] = span["start"], span["stop"]
                triplet["category"] = span["category"]
            else:
                triplet["opinion_start"], triplet["opinion_end"] = span["start"], span["stop"]
                triplet["orientation"], triplet["explicit"] = span["orientation"], span["explicit"]


@inlined
def _gap(spans: np.ndarray, roles: np.ndarray, one: int, other: int) -> tuple[int, int, bool]:
    """Between two spans: how many words, the strongest divider, and whether all could stand in a list."""
    start, stop = spans[min(one, other)]["stop"], spans[max(one, other)]["start"]
    divider, listed = 0, True
    for at in range(start, stop):
        divider = max(divider, 2 if roles[at] >= BUT else int(roles[at] >= AND))
        listed &= ONLY <= roles[at] <= BUT
    return stop - start, divider, listed


@inlined
def _is_opinion(spans: np.ndarray, number: int) -> bool:
    return spans[number]["orientation"] != ABSENT


@compiled
def _neighbours(spans: np.ndarray, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each span, the first of its list, and its sentence's nearest span of the other role."""
    lists, nearest = np.arange(len(spans)), np.full(len(spans), ABSENT)
    for one in range(len(spans)):
        least = len(roles) + 3 * _DIVIDER_COST
        for step in (-1, 1):
            other = one + step
            while 0 <= other < len(spans) and spans[other]["sentence"] == spans[one]["sentence"]:
                if _is_opinion(spans, one) != _is_opinion(spans, other):
                    words, divider, _ = _gap(spans, roles, one, other)
                    if words + _DIVIDER_COST * divider < least:
                        least, nearest[one] = words + _DIVIDER_COST * divider, other
                    break
                if other == one - 1 and _gap(spans, roles, one, other)[2]:
                    lists[one] = lists[other]
                other += step
    return lists, nearest


@compiled
def _propose(spans: np.ndarray, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Entity, opinion and kind of each link where one end is, or is listed with, the other's nearest."""
    lists, nearest = _neighbours(spans, roles)
    entities, opinions, kinds = [], [], []
    first = 0
    for entity in range(len(spans)):
        if spans[entity]["sentence"] != spans[first]["sentence"]:
            first = entity
        if _is_opinion(spans, entity):
            continue
        for opinion in range(first, len(spans)):
            if spans[opinion]["sentence"] != spans[first]["sentence"]:
                break
            if not _is_opinion(spans, opinion):
                continue
            to_entity = int(lists[nearest[entity]] == lists[opinion]) + int(nearest[entity] == opinion)
            to_opinion = int(lists[nearest[opinion]] == lists[entity]) + int(nearest[opinion] == entity)
            if to_entity == _RIVAL and to_opinion == _RIVAL:
                continue
            left = min(entity, opinion)
            while lists[left + 1] == lists[left]:  # lists are measured from their facing ends
                left += 1
            words, divider, _ = _gap(spans, roles, left, lists[max(entity, opinion)])
            kind = ((to_entity * KINDS[1] + to_opinion) * KINDS[2] + divider) * KINDS[3] + int(
                entity < opinion
            )
            entities.append(entity)
            opinions.append(opinion)
            kinds.append(kind * KINDS[4] + _DISTANCES[min(words, len(_DISTANCES) - 1)])
    return np.array(entities), np.array(opinions), np.array(kinds)
