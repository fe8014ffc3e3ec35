"""Hu & Liu's (2004) feature miner, on the same parse that OPINE gets."""

from collections import Counter
from itertools import combinations, pairwise

from opinionmill.opine.morphology import singular
from opinionmill.opine.syntax.dependencies import Parse, Tree

MINIMUM_SUPPORT = 0.01  # of sentences
LONGEST_ITEMSET = 3
COMPACT_DISTANCE = 3
COMPACT_SENTENCES = 2
MINIMUM_PURE_SUPPORT = 3
STOP_WORDS = {
    "one",
    "something",
    "anything",
    "everything",
    "nothing",
    "anyone",
    "everyone",
    "someone",
    "other",
}

Feature = frozenset[str]


def mine(parse: Parse) -> tuple[set[Feature], set[Feature]]:
    """The frequent features after both prunings, and those with the infrequent features added."""
    trees = list(parse.trees())
    nouns = [_nouns(tree) for tree in trees]
    frequent = _pruned(_frequent_itemsets(nouns), nouns)
    opinion_words, featureless = set(), []
    for tree, places in zip(trees, nouns, strict=True):
        present = {word for feature in frequent if feature <= set(places.values()) for word in feature}
        adjectives = [place for place, tag in enumerate(tree.tags) if tag.startswith("JJ")]
        if not present:
            featureless.append((tree, places, adjectives))
        for place, word in places.items():
            if word in present and adjectives:
                opinion_words.add(tree.words[min(adjectives, key=lambda other: abs(other - place))])
    infrequent = {
        _nearest_phrase(places, adjective)
        for tree, places, adjectives in featureless
        for adjective in adjectives
        if places and tree.words[adjective] in opinion_words
    }
    return frequent, frequent | infrequent


def _nouns(tree: Tree) -> dict[int, str]:
    pairs = enumerate(zip(tree.words, tree.tags, strict=True))
    return {
        place: singular(word)
        for place, (word, tag) in pairs
        if tag.startswith("NN") and len(word) > 1 and word[0].isalpha() and singular(word) not in STOP_WORDS
    }


def _frequent_itemsets(nouns: list[dict[int, str]]) -> set[Feature]:
    least = MINIMUM_SUPPORT * len(nouns)
    singles = Counter(word for places in nouns for word in set(places.values()))
    support = Counter(
        frozenset(itemset)
        for places in nouns
        for size in range(1, LONGEST_ITEMSET + 1)
        for itemset in combinations({word for word in places.values() if singles[word] >= least}, size)
    )
    return {itemset for itemset, count in support.items() if count >= least}


def _pruned(itemsets: set[Feature], nouns: list[dict[int, str]]) -> set[Feature]:
    def is_compact(itemset: Feature, places: dict[int, str]) -> bool:
        runs = combinations([place for place, word in places.items() if word in itemset], len(itemset))
        return any(
            {places[place] for place in run} == itemset
            and all(right - left <= COMPACT_DISTANCE for left, right in pairwise(run))
            for run in runs
        )

    kept = {
        each for each in itemsets if sum(is_compact(each, places) for places in nouns) >= COMPACT_SENTENCES
    }
    sentences = [set(places.values()) for places in nouns]

    def is_redundant(itemset: Feature) -> bool:
        larger = [other for other in kept if itemset < other]
        pure = sum(itemset <= words and not any(other <= words for other in larger) for words in sentences)
        return bool(larger) and pure < MINIMUM_PURE_SUPPORT

    return {each for each in kept if not is_redundant(each)}


def _nearest_phrase(nouns: dict[int, str], place: int) -> Feature:
    start = end = min(nouns, key=lambda other: (abs(other - place), -other))
    while start - 1 in nouns:
        start -= 1
    while end + 1 in nouns:
        end += 1
    return frozenset(nouns[each] for each in range(start, end + 1))
