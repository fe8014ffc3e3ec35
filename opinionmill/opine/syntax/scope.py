"""The scope of negation, excess, wishes and conditions over an opinion, and its phrase's extent."""

from enum import IntFlag

from opinionmill.opine.syntax.dependencies import Tree
from opinionmill.opine.syntax.word_classes import DEGREES, EXCESSES, NEGATIONS

_TRANSPARENT = {"acomp", "attr", "amod", "advmod", "dobj", "oprd", "xcomp", "compound", "npadvmod", "nmod"}
_NEG_RAISING_VERBS = {"think", "say", "find", "feel", "believe", "call", "consider", "seem"}
_CEASING = {"stop", "stops", "stopped", "quit", "fail", "fails", "failed", "refused", "refuses", "unable"}
_LACKING = {"lack", "lacks", "lacked", "lacking", "less", "zero"}
_WISHING = {"wish", "wished", "needs", "hoping", "hoped", "expected", "expecting"}
_SEEKING = {"looking", "searching", "want", "wanted", "wants", "need", "needed", "hope", "heard", "told"}
_NEGATION_BLOCKERS = {"forget", "mention", "mind", "expected"}  # "do not forget the great pizza"
_STANDARDS = {"average", "par", "standard"}
_PEOPLE = {"i", "we", "you", "he", "she", "they", "that", "this", "who", "which"}
_IRREALIS_MODALS = {"could", "should", "would", "'d"}
_CLAUSE_ENDS = {",", ";", ":", "but", "and", "because", "(", ")", "-", "--", "so", "..", "just", "only"}


class Scope(IntFlag):
    NEGATED = 1  # not good
    EXCESSIVE = 2  # too sweet
    WISHED = 4  # could be better
    UNASSERTED = 8  # if it is good
    ABSENCE = 16  # there is *no* charger; it is below *par*
    EXPECTED = 32  # what a good product would do or deserve: it does not *charge*; *try* the soup


NEGATED, EXCESSIVE, WISHED, UNASSERTED, ABSENCE, EXPECTED = map(int, Scope)


def scope_of(tree: Tree, word: int) -> int:
    """The `Scope` flags of the opinion whose head is `word`."""
    if tree.words[word] == "no":
        return ABSENCE
    if tree.words[word] in _STANDARDS and word and tree.words[word - 1] in ("above", "below"):
        return EXPECTED if tree.words[word - 1] == "above" else ABSENCE
    words, chain = tree.words, _clause_chain(tree, word)
    modals = {words[child] for link in chain for child in tree.dependents(link, "aux")}
    comparative = tree.tags[word] in ("JJR", "RBR") or words[word - 1] == "more"
    negated = _is_negated(tree, word, chain)
    flags = 0
    if word and words[word - 1] in EXCESSES:
        flags |= EXCESSIVE
    if tree.tags[word][0] == "V":
        subjects = tree.dependents(word, "nsubj")
        urged = words[word] == "try" and not subjects and "to" not in modals and not negated
        if urged or (negated and subjects and words[subjects[0]] not in _PEOPLE):
            flags |= EXPECTED
    if negated:
        never = any(words[child] == "never" for link in chain for child in tree.children[link])
        able = not modals.isdisjoint(("could", "can", "ca"))
        # "could not be happier", "never had better" and "cannot recommend it enough" all praise.
        if not ((comparative and (able or never)) or (able and "enough" in words[word : word + 5])):
            flags |= NEGATED
    elif modals & _IRREALIS_MODALS:
        irrealis = (
            "be" in words[max(chain[-1] - 1, 0) : chain[-1] + 1] or "been" in words[max(word - 3, 0) : word]
        )
        flags |= WISHED if comparative or irrealis else 0
    for ancestor in tree.ancestors(word):
        if ancestor < word and words[ancestor] in _WISHING and not negated:
            flags |= WISHED
        elif (ancestor < word and words[ancestor] in _SEEKING) or any(
            words[mark] in ("if", "unless", "whether") for mark in tree.dependents(ancestor, "mark")
        ):
            flags |= UNASSERTED
        if tree.dependencies[ancestor] in ("conj", "advcl", "parataxis") and tree.tags[ancestor][0] == "V":
            break
        if tree.dependencies[ancestor] == "ccomp" and ancestor < tree.heads[ancestor]:
            break
    return flags | (UNASSERTED if words[-1] == "?" else 0)


def phrase_of(tree: Tree, word: int) -> tuple[int, int]:
    """The head with its modifiers: "a bit too sweet", "well-made". Negation stays outside."""
    words, start, end = tree.words, word, word + 1
    if start > 1 and words[start - 1] == "-" and word in (tree.heads[start - 2], tree.heads[start - 1]):
        start -= 2
    if end + 1 < len(words) and words[end] == "-" and tree.heads[word] == end + 1:
        end += 2
    while start and words[start - 1] not in NEGATIONS and words[start - 1] not in ("as", "that"):
        modifies = tree.dependencies[start - 1] == "advmod" and start <= tree.heads[start - 1] <= word
        if not (words[start - 1] in DEGREES or (modifies and words[start - 1].endswith("ly"))):
            break
        start -= 1
    if start and words[word] in _STANDARDS and words[start - 1] in ("above", "below"):
        start -= 1
    if start and words[start - 1] == "a" and words[start] in ("bit", "little", "tad") and start < word:
        start -= 1
    return start, end


def _clause_chain(tree: Tree, word: int) -> list[int]:
    """The word and its heads, as far up as a negation could stand and still reach it."""
    chain = [word]
    for link in tree.ancestors(word):
        relation, head = tree.dependencies[link], tree.heads[link]
        if relation == "conj":
            if not any(tree.words[cc] in ("or", "nor") for cc in tree.dependents(head, "cc")):
                break
        elif relation == "ccomp":
            if tree.words[head] not in _NEG_RAISING_VERBS or head > link:
                break
        elif relation == "amod" and any(tree.words[det] == "the" for det in tree.dependents(head, "det")):
            if tree.dependencies[head] != "attr":  # "did not like the rude waiter" does not negate "rude"
                break
        elif relation not in _TRANSPARENT:
            break
        chain.append(head)
    return chain


def _is_negated(tree: Tree, word: int, chain: list[int]) -> bool:
    words = tree.words
    if word and words[word - 1] == "how":  # "could not believe how small it was"
        return False
    for link in chain:
        if link != word and words[link] in _NEGATION_BLOCKERS:
            return False
        if link != word and (words[link] in _CEASING or words[link] in _LACKING or words[link] == "nothing"):
            return True
        for child in tree.children[link]:
            if child < word and words[child] in NEGATIONS and words[child + 1] not in ("only", "just"):
                return "but" not in words[child:word]
    for before in range(word - 1, max(word - 4, -1), -1):
        if words[before] in _CLAUSE_ENDS:
            return False
        if words[before : before + 2] == ["far", "from"]:
            return True
        if words[before] in NEGATIONS or (words[before] in _LACKING and word - before < 3):
            return True
    return False
