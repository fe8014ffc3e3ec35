"""Explicit features: the parts and properties of a product, theirs in turn, and related concepts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Literal

import numpy as np
from scipy import sparse

from opinionmill.opine.features.assessor import UNKNOWN, assess, binary_pmi, z_score
from opinionmill.opine.features.corpus import Corpus
from opinionmill.opine.features.discriminators import Hits, count_hits
from opinionmill.opine.morphology import is_property
from opinionmill.opine.syntax.word_classes import EMPTY_NOUNS
from opinionmill.text.lexical import wordnet

Kind = Literal["product", "part", "property", "related"]

_PRONOUNS = ("it", "they")  # "it comes with a case" is about the product
_STRONG_MERONYMY = ("M of C", "C's M", "C has M", "C comes with M", "C contains M")
_SEED_Z_SCORE = 1.0
_PRIOR = 0.45
_MOST_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class ExplicitFeature:
    """`parent` is the feature that this one belongs to, or None for the product."""

    kind: Kind
    parent: str | None
    probability: float


def find_features(
    mentioned: Counter[str],
    judged: Counter[str],
    product_names: list[str],
    corpus: Corpus,
    keywords: Mapping[str, int],
) -> dict[str, ExplicitFeature]:
    """Assess the reviews' noun phrases, given how often each is `mentioned` there, and `judged`."""
    classes = list(dict.fromkeys([*product_names, *_PRONOUNS]))
    names = classes + sorted(mentioned.keys() - set(classes), key=lambda name: (-mentioned[name], name))
    hits = count_hits(corpus, names, keywords)
    is_class = np.arange(len(names)) < len(classes)
    counts, judged_counts = (
        np.array([tally[name] for name in names]) * ~is_class for tally in (mentioned, judged)
    )
    strong_hits = reduce(add, (hits.meronymy[name] for name in _STRONG_MERONYMY)).tocsc()
    probabilities = _probabilities(names, is_class, counts, judged_counts, hits, strong_hits)
    accepted = probabilities > 0.5

    belongs = reduce(add, hits.meronymy.values())[accepted | is_class].sum(0) > 0
    features = dict.fromkeys(product_names, ExplicitFeature("product", None, 1.0))
    # Short names first, then common ones, so that a parent comes before its children.
    for place in sorted(np.flatnonzero(accepted).tolist(), key=lambda place: names[place].count(" ")):
        name, column = names[place], slice(*strong_hits.indptr[place : place + 2])
        wholes = zip(strong_hits.indices[column].tolist(), strong_hits.data[column].tolist(), strict=True)
        parent = _parent(name, {names[whole]: count for whole, count in wholes}, classes, features)
        physical = wordnet.noun_classes(name.split()[-1])[:1] == ["part"]
        kind: Kind = "part" if belongs[place] or parent or physical else "related"
        if is_property(name.split()[-1]):
            kind = "property"
        features[name] = ExplicitFeature(kind, parent, float(probabilities[place]))
    return features


def _probabilities(
    names: list[str],
    is_class: np.ndarray,
    counts: np.ndarray,
    judged_counts: np.ndarray,
    hits: Hits,
    strong_hits: sparse.csc_array,
) -> np.ndarray:
    """Assess against the product, then against the features found so far, until no more are found."""
    totals = hits.totals * ~is_class
    heads = [name.split()[-1] for name in names]
    possible = np.array([head not in EMPTY_NOUNS for head in heads]) & ~is_class
    discriminators = {
        name: counted[is_class].sum(0) for name, counted in hits.meronymy.items()
    } | hits.contexts
    discriminators = {name: counted * ~is_class for name, counted in discriminators.items()}

    support = reduce(add, (discriminators[name] for name in (*_STRONG_MERONYMY, "its M", "M is great")))
    seeds = (
        possible & (counts > 1) & (z_score(support, totals) + z_score(judged_counts, counts) > _SEED_Z_SCORE)
    )
    kinds = [(wordnet.noun_kinds(head) or [""])[0] for head in heads]
    evidence = [binary_pmi(counted, totals) for counted in discriminators.values()]
    evidence += [binary_pmi(judged_counts, counts), np.unique(kinds, return_inverse=True)[1]]
    evidence += [np.digitize(counts, (2, 4, 8)), np.digitize(judged_counts, (1, 2, 4))]

    places = {name: place for place, name in enumerate(names)}
    head_places = np.array(
        [places.get(head, 0) * (head != name) for name, head in zip(names, heads, strict=True)]
    )
    probabilities = assess(evidence, seeds, _PRIOR) * possible
    for _ in range(_MOST_ROUNDS):
        found = probabilities > 0.5
        of_a_feature = binary_pmi(strong_hits[found].sum(0) * ~is_class, totals)
        kind_of_a_feature = np.where(head_places > 0, found[head_places], UNKNOWN)  # "lobster ravioli"
        probabilities = assess([*evidence, of_a_feature, kind_of_a_feature], seeds, _PRIOR) * possible
        if ((probabilities > 0.5) == found).all():
            break
    return probabilities


def _parent(
    name: str, wholes: Mapping[str, float], classes: list[str], features: Mapping[str, ExplicitFeature]
) -> str | None:
    """The feature inside the name ("battery life"), or else the whole with the most hits."""

    def is_feature(other: str) -> bool:
        return other in features and features[other].kind != "product"

    first, _, rest = name.partition(" ")
    leading, _, last = name.rpartition(" ")
    inside = (leading, first, rest, last) if is_property(last) else (rest, last, leading, first)
    if parent := next(filter(is_feature, inside), None):
        return parent
    best = max(filter(is_feature, wholes), key=wholes.__getitem__, default=None)
    of_product = sum(wholes.get(each, 0) for each in classes)
    return best if best and wholes[best] >= 2 and wholes[best] > of_product else None
