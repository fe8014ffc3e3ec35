"""Which opinion belongs to which entity.

Algorithm 1 gives each entity its nearest opinion. That is the starting belief here. Links fall into a few
hundred kinds, and labelled examples overrule the belief for the kinds that they hold: so "sharp and light"
both reach the lens, and an opinion two clauses away does not.
"""

import numpy as np

from opinionmill.hmm.orientation import AND, BUT, ONLY
from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.tagged import ABSENT, blank_triplets

_RIVAL, _CONJOINED, _NEAREST = range(3)  # what one end of a link is to the other
# The entity's view, the opinion's view, what divides them, which comes first, distance.
KINDS = (3, 3, 3, 2, 6)
_DISTANCES = np.array([0, 1, 2, 3, 3, 4, 4, 4, 5])
_DIVIDER_COST = 2  # words that a comma or "and" adds to a distance; twice that for "but" or a stop
_PRIOR = 4.0  # examples that a belief is worth


def estimate_links(
    spans: np.ndarray, roles: np.ndarray, triplets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each kind of link, the chance that it is right, smoothed from coarse kinds to fine."""
    entities, opinions, kinds = _propose(spans, roles)
    starts, width = spans["start"], np.int64(len(roles) + 1)
    labelled = triplets["aspect_start"] * width + triplets["opinion_start"]
    right, weights = np.isin(starts[entities] * width + starts[opinions], labelled), weights[starts[entities]]
    hits, tries = (
        np.bincount(kinds, each, np.prod(KINDS)).reshape(KINDS) for each in (right * weights, weights)
    )
    belief = np.where(np.indices(KINDS)[0] == _NEAREST, 0.9, 0.3)
    for pooled in ((2, 3, 4), (3, 4), (4,), ()):
        belief = (hits.sum(pooled, keepdims=True) + _PRIOR * belief) / (
            tries.sum(pooled, keepdims=True) + _PRIOR
        )
    return belief.ravel().astype(np.float32)


def match(
    spans: np.ndarray,
    roles: np.ndarray,
    chances: np.ndarray,
    posteriors: np.ndarray,
    null_aspects: bool,
    wordless: bool,
) -> np.ndarray:
    """Triplets, as yet with no polarity, for the links that are more likely right than wrong.

    With `null_aspects`, an opinion that is left over makes a triplet alone. With `wordless`, every entity
    makes one triplet, with its likeliest opinion or with none.
    """
    entities, opinions, kinds = _propose(spans, roles)
    chance, is_opinion = chances[kinds], spans["orientation"] != ABSENT
    if wordless:
        order, likeliest = chance.argsort(kind="stable"), np.full(len(spans), ABSENT)
        likeliest[entities[order]] = opinions[order]
        (entities,) = np.nonzero(~is_opinion)
        opinions, chance = likeliest[entities], np.ones(len(entities))
    else:
        likely = chance >= 0.5
        entities, opinions, chance = entities[likely], opinions[likely], chance[likely]
        is_opinion[opinions] = False
        (alone,) = np.nonzero(is_opinion & null_aspects)
        entities = np.concatenate([entities, np.full(len(alone), ABSENT)])
        opinions, chance = np.concatenate([opinions, alone]), np.concatenate([chance, np.ones(len(alone))])
        order = opinions.argsort(kind="stable")
        entities, opinions, chance = entities[order], opinions[order], chance[order]
    triplets = blank_triplets(len(chance))
    triplets["confidence"] = chance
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
    """For each span, the first of the list that it is in, and its sentence's nearest of the other sort."""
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
            mine = int(lists[nearest[entity]] == lists[opinion]) + int(nearest[entity] == opinion)
            its = int(lists[nearest[opinion]] == lists[entity]) + int(nearest[opinion] == entity)
            if mine == _RIVAL and its == _RIVAL:
                continue
            left = min(entity, opinion)
            while lists[left + 1] == lists[left]:  # lists are measured from their facing ends
                left += 1
            words, divider, _ = _gap(spans, roles, left, lists[max(entity, opinion)])
            kind = ((mine * KINDS[1] + its) * KINDS[2] + divider) * KINDS[3] + int(entity < opinion)
            entities.append(entity)
            opinions.append(opinion)
            kinds.append(kind * KINDS[4] + _DISTANCES[min(words, len(_DISTANCES) - 1)])
    return np.array(entities), np.array(opinions), np.array(kinds)
