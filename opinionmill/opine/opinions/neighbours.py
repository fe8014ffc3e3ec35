"""Links between opinion words: by syntax in a sentence, or by morphology and WordNet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from opinionmill.opine.morphology import Word, related_words, root_form
from opinionmill.opine.opinions.relaxation import Relation, linked
from opinionmill.opine.syntax.dependencies import Tree
from opinionmill.opine.syntax.word_classes import CONTRASTS

CONJUNCTION, DEPENDENCY, PROXIMITY = range(3)
SYNTAX_WEIGHTS = (1.0, 0.5, 0.5)
_WORDNET_WEIGHTS = {"synonym": 0.5, "similar": 0.5, "antonym": 0.5, "hypernym": 0.2, "derived": 0.5}
_MORPHOLOGY_WEIGHT = 2.0
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "dis", "non")
_TEMPLATE_RELATIONS = {"amod", "advmod", "acomp", "attr", "dobj", "nsubj", "xcomp", "compound"}


def syntactic_links(tree: Tree, words: Sequence[int]) -> Iterator[tuple[int, int, int, bool]]:
    """Pairs of places in the sorted `words`, each with its kind of link and whether a contrast parts them."""
    for first, left in enumerate(words):
        for second, right in enumerate(words[first + 1 : first + 4], first + 1):
            if (kind := _kind_of_link(tree, left, right)) != PROXIMITY:
                yield first, second, kind, is_contrasted(tree, left, right)


def is_contrasted(tree: Tree, left: int, right: int) -> bool:
    between = tree.words[left:right]
    concedes = tree.words[0] in ("although", "though", "while", "despite")
    return not CONTRASTS.isdisjoint(between) or (concedes and "," in between)


def _kind_of_link(tree: Tree, left: int, right: int) -> int:
    heads, relations = tree.heads, tree.dependencies
    above_left, above_right = heads[left], heads[right]
    # "hot and stuffy", "hot room and broken fan", "the room was hot and the fan was broken"
    for later in (right, above_right):
        if relations[later] == "conj" and heads[later] in (left, above_left):
            return CONJUNCTION
    if above_left == above_right and relations[left] == relations[right] == "amod":
        return CONJUNCTION
    # The paper's templates: dep(w, w'); dep(w, v) and dep(v, w'); dep(w, v) and dep(w', v).
    for lower, upper in ((left, right), (right, left)):
        if relations[lower] in _TEMPLATE_RELATIONS:
            middle = heads[lower]
            if middle == upper or (relations[middle] in _TEMPLATE_RELATIONS and heads[middle] == upper):
                return DEPENDENCY
    if above_left == above_right and {relations[left], relations[right]} <= _TEMPLATE_RELATIONS:
        return DEPENDENCY
    return PROXIMITY


def lexical_relations(words: Sequence[Word]) -> list[Relation]:
    """Links between the words of a vocabulary that hold whatever the sentence."""
    by_spelling, by_root = defaultdict(list), defaultdict(list)
    for number, word in enumerate(words):
        by_spelling[word[0]].append(number)
        by_root[root_form(word)].append(number)

    def relation(pairs: list[tuple[int, int]], opposed: bool, weight: float) -> Relation:
        return Relation(linked(np.array(pairs, int).reshape(-1, 2), len(words)).sign(), opposed, weight)

    same_root = [pair for family in by_root.values() for pair in combinations(family, 2)]
    negated_forms = [
        (number, other)
        for number, (spelling, part) in enumerate(words)
        if part == "a"
        for plain in _without_negative_affix(spelling)
        for other in by_spelling.get(plain, ())
    ]
    relations = [
        relation(same_root, False, _MORPHOLOGY_WEIGHT),
        relation(negated_forms, True, _MORPHOLOGY_WEIGHT),
    ]
    for name, weight in _WORDNET_WEIGHTS.items():
        pairs = [
            (number, other)
            for number, word in enumerate(words)
            for spelling in related_words(word, name)
            for other in by_spelling.get(spelling, ())
            if name == "derived" or words[other][1] == word[1]
        ]
        relations.append(relation(pairs, name == "antonym", weight))
    return relations


def _without_negative_affix(spelling: str) -> list[str]:
    forms = [spelling.removeprefix(prefix) for prefix in _NEGATIVE_PREFIXES if spelling.startswith(prefix)]
    if spelling.endswith("less"):
        forms.append(spelling.removesuffix("less") + "ful")
    return [form for form in forms if len(form) > 3]
