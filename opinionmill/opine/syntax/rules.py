"""The dependency rules that lead from a feature to the heads of its potential opinion phrases."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain

from opinionmill.opine.syntax.dependencies import Tree
from opinionmill.opine.syntax.word_classes import EMPTY_NOUNS, LIGHT_VERBS

_SUBJECTS = ("nsubj", "nsubjpass")
_VAGUE_PRONOUNS = {"it", "this", "that", "they", "them", "these"}
_RELATIVES = {"which", "that", "who"}
_LINKING_VERBS = LIGHT_VERBS | {"tastes", "tasted", "looks", "looked", "feels", "felt", "sounds", "sounded"}
_TOPIC_PREPOSITIONS = {"with", "by", "about", "of"}
_SEPARATORS = {"-", "--", ":", "=", "(", "–", "—"}
_LIST_SEPARATORS = _SEPARATORS | {",", "and", "but", "yet", "or", "..", "&"}


class Rule(IntEnum):
    """From the most reliable to the least. The first four are the paper's published ones."""

    MODIFIER = 0  # an *expensive* scanner
    OBJECT = 1  # the lamp has *problems*
    GOVERNOR = 2  # I *hate* this scanner
    PREDICATE = 3  # the program *crashed*
    COMPLEMENT = 4  # the lens is *sharp*; it works *well*
    CLAUSE = 5  # a menu that is *confusing*
    TOPIC = 6  # *impressed* with the zoom; *easy* to use
    EQUATION = 7  # the only *drawback* is the price
    FRAGMENT = 8  # service: *slow*
    # These are used only for a feature that the rules above leave with no opinion.
    SHARED = 9  # a *great* selection of wines
    PRONOUN = 10  # I had the soup and it was *cold*
    NEARBY = 11  # the nearest opinion word
    # These join a word to no feature.
    UNNAMED = 12  # *love* it
    LOOSE = 13  # never output, but a neighbour in relaxation labelling


Found = Iterator[tuple[int, Rule]]


def potential_opinions(tree: Tree, start: int, end: int, head: int) -> Found:
    """The words that may judge the feature at `start:end`."""
    for word in range(start, end):
        yield from ((found, Rule.MODIFIER) for found in _modifiers(tree, word) if not start <= found < end)
    if start and tree.words[start - 1] == "no" and tree.dependencies[head] not in _SUBJECTS:
        yield start - 1, Rule.SHARED
    if tree.tags[head][0] == "V":
        yield from _predicated(tree, head)
    if end + 1 < len(tree.words):
        following = end + (tree.words[end] in _SEPARATORS)
        while tree.dependencies[following] == "advmod" and tree.heads[following] == following + 1:
            following += 1
        modifies = tree.dependencies[following] in ("amod", "compound") and tree.heads[following] > following
        if tree.tags[following][0] == "J" and not modifies:
            yield from ((found, Rule.FRAGMENT) for found in _with_conjuncts(tree, following))
    yield from _around(tree, head)


def unnamed_opinions(tree: Tree) -> Iterator[int]:
    """The words that may judge something left unnamed: "love it", "too expensive", "a great experience"."""
    for word, (spelling, relation) in enumerate(zip(tree.words, tree.dependencies, strict=True)):
        head = tree.heads[word]
        if spelling in _VAGUE_PRONOUNS or spelling in EMPTY_NOUNS:
            found = potential_opinions(tree, word, word + 1, word)
        elif (spelling in ("i", "we") and relation in _SUBJECTS) or (
            head == word and not tree.has_subject(word)
        ):
            if any(tree.tags[noun][0] == "N" for noun in tree.dependents(head, "dobj")):
                continue
            found = chain(
                _predicated(tree, head), ((each, Rule.FRAGMENT) for each in _with_conjuncts(tree, head))
            )
        else:
            continue
        yield from (each for each, rule in found if rule < Rule.SHARED)


def _around(tree: Tree, noun: int, depth: int = 0) -> Found:
    """What the rest of the sentence says of a noun."""
    for clause in tree.dependents(noun, "relcl", "acl"):
        if all(tree.words[word] in _RELATIVES for word in tree.dependents(clause, *_SUBJECTS)):
            yield from ((found, max(rule, Rule.CLAUSE)) for found, rule in _predicated(tree, clause))
        else:
            yield clause, Rule.CLAUSE
    relation, head = tree.dependencies[noun], tree.heads[noun]
    if relation in _SUBJECTS:
        yield from _predicated(tree, head)
    elif relation == "dobj":
        yield head, Rule.GOVERNOR
        if tree.dependencies[head] in ("xcomp", "pcomp"):
            yield tree.heads[head], Rule.SHARED
        yield from ((found, Rule.SHARED) for found in _complements(tree, head) if found != noun)
    elif relation == "attr":
        for subject in tree.dependents(head, "nsubj"):
            yield from ((found, Rule.EQUATION) for found in (subject, *_modifiers(tree, subject)))
    elif relation in ("xcomp", "npadvmod") or (relation == "advcl" and tree.tags[head][0] == "J"):
        yield head, Rule.TOPIC
    elif relation in ("conj", "appos", "compound", "nmod", "poss") and depth < 8:
        own = relation == "compound" or relation == "conj"
        if relation == "compound":
            yield head, Rule.TOPIC
        if relation == "conj" and tree.tags[head][0] in "JV" and tree.tags[noun][0] == "N":
            return
        shares = Rule.MODIFIER if relation == "compound" else Rule.SHARED
        yield from ((found, shares) for found in _modifiers(tree, head) if found < noun)
        for found, rule in _around(tree, head, depth + 1):
            yield found, rule if own and rule != Rule.CLAUSE else Rule.SHARED
    elif relation == "pobj" and depth < 8:
        governor = tree.heads[head]
        if tree.words[head] == "like" and not any(map(tree.has_subject, (governor,))):
            yield head, Rule.GOVERNOR
        yield governor, Rule.TOPIC if tree.words[head] in _TOPIC_PREPOSITIONS else Rule.SHARED
        if tree.tags[governor][0] == "N" or tree.tags[governor] in ("DT", "CD"):
            yield from ((found, Rule.SHARED) for found in _modifiers(tree, governor))
            yield from ((found, Rule.SHARED) for found, _ in _around(tree, governor, depth + 1))
        else:
            yield from ((found, Rule.SHARED) for found in _complements(tree, governor))


def _predicated(tree: Tree, predicate: int, depth: int = 0) -> Found:
    """What a predicate, and those conjoined with it, say of their subject."""
    yield predicate, Rule.PREDICATE
    yield from ((found, Rule.COMPLEMENT) for found in _complements(tree, predicate))
    for noun in tree.dependents(predicate, "dobj"):
        rule = Rule.OBJECT if tree.words[predicate] in LIGHT_VERBS else Rule.SHARED
        yield from ((found, rule) for found in (noun, *_modifiers(tree, noun)))
    for other in tree.dependents(predicate, "conj", "xcomp"):
        if not tree.has_subject(other) and tree.tags[other][0] != "N" and depth < 8:
            yield from _predicated(tree, other, depth + 1)


def _complements(tree: Tree, predicate: int) -> Iterator[int]:
    for complement in tree.dependents(predicate, "acomp", "attr", "oprd", "advmod"):
        for word in _with_conjuncts(tree, complement):
            yield word
            if tree.tags[word][0] in "NJ":
                yield from _modifiers(tree, word)
            if tree.words[word] in ("one", "some"):  # "one of the best"
                for preposition in tree.dependents(word, "prep"):
                    for noun in tree.dependents(preposition, "pobj"):
                        yield from (noun, *_modifiers(tree, noun))
    if tree.words[predicate] in _LINKING_VERBS:
        for preposition in tree.dependents(predicate, "prep"):
            if preposition <= predicate + 2:
                yield from tree.dependents(preposition, "pobj")


def _modifiers(tree: Tree, noun: int) -> Iterator[int]:
    for child in tree.children[noun]:
        relation = tree.dependencies[child]
        if relation in ("amod", "compound", "nmod") or (relation == "advmod" and tree.tags[noun][0] != "J"):
            yield from _with_conjuncts(tree, child)
            if relation != "advmod":
                yield from tree.dependents(child, "amod")
                if tree.tags[child][0] == "V":
                    yield from tree.dependents(child, "advmod")


def _with_conjuncts(tree: Tree, word: int) -> list[int]:
    """A word and those conjoined after it, but for any that start a clause of their own."""
    found = [word]
    for each in found:
        others = [other for other in tree.dependents(each, "conj") if not tree.has_subject(other)]
        if tree.tags[each][0] == "J" and (following := _next_in_series(tree, each)):
            others.append(following)
        found += [other for other in others if other not in found]
    return found


def _next_in_series(tree: Tree, adjective: int) -> int | None:
    """The adjective that goes on a list such as "good - prompt, very attentive", which parses badly."""
    words = tree.words
    place = adjective + 1
    while place < len(words) and (words[place] in _LIST_SEPARATORS or tree.tags[place] == "RB"):
        place += 1
    if place == adjective + 1 or place == len(words) or tree.tags[place] not in ("JJ", "JJR", "VBN"):
        return None
    modifies = tree.heads[place] > place and tree.tags[tree.heads[place]][0] == "N"
    if modifies or (place + 1 < len(words) and tree.tags[place + 1][0] == "N"):
        return place if tree.heads[place] == tree.heads[adjective] else None
    return place
