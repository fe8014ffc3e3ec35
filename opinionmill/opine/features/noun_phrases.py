"""Noun phrases, which are the candidate features, and the simple pronouns that stand for them."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from opinionmill.opine.features.corpus import Corpus
from opinionmill.opine.morphology import is_relational, is_usually_adjective, singular
from opinionmill.opine.syntax.dependencies import Tree
from opinionmill.opine.syntax.rules import Rule, potential_opinions
from opinionmill.opine.syntax.word_classes import KEYWORDS, PLAIN_WORDS

LONGEST_NAME = 4  # tokens
GRADABLE = 0.04  # a word that follows "very" or its like this often is no part of a name
_PLURAL_PRONOUNS = {"it": False, "they": True, "he": False, "she": False}
_ORDERING_VERBS = {"had", "ordered", "tried", "got", "try", "order", "get"}


class NounPhrase(NamedTuple):
    """A noun phrase at `start:end` of its sentence. Its `name` is in lower case and singular."""

    start: int
    end: int
    head: int
    name: str


def noun_phrase_at(tree: Tree, start: int, end: int) -> NounPhrase:
    outermost = (word for word in range(end - 1, start - 1, -1) if not start <= tree.heads[word] < end)
    return NounPhrase(start, end, next(outermost, end - 1), " ".join(map(singular, tree.words[start:end])))


class Chunker:
    """Finds noun phrases without their opinions: "optical zoom" in "the great optical zoom"."""

    def __init__(self, corpus: Corpus, keywords: Mapping[str, int]) -> None:
        self._corpus = corpus
        self._keywords = keywords
        self._can_name = cache(self._can_name_uncached)
        self._classifies = cache(self._classifies_uncached)

    def noun_phrases(self, tree: Tree) -> list[NounPhrase]:
        words, tags, relations = tree.words, tree.tags, tree.dependencies
        found = []
        end = len(words)
        while end > 0:
            start = end - 1
            if tags[start][0] == "N" and self._can_name(words[start]):
                while start and end - start < LONGEST_NAME:
                    before = start - 1 - (start > 1 and tags[start - 1] == "HYPH")
                    inside = before < tree.heads[before] < end or tree.heads[before] == tree.heads[end - 1]
                    if tags[before][0] == "N" and self._can_name(words[before]):
                        joins = relations[before] in ("compound", "nmod", "amod") and tags[before] != "NNS"
                    else:
                        joins = relations[before] in ("compound", "amod") and self._classifies(
                            words[before], words[before + 1]
                        )
                    if not (inside and joins and end - before <= LONGEST_NAME):
                        break
                    start = before
                found.append(noun_phrase_at(tree, start, end))
            end = start
        return found[::-1]

    def is_judged(self, tree: Tree, mention: NounPhrase) -> bool:
        """Whether a keyword or a gradable adjective is said of the phrase."""
        for word, rule in potential_opinions(tree, mention.start, mention.end, mention.head):
            spelling = tree.words[word]
            if rule >= Rule.SHARED or spelling in PLAIN_WORDS:
                continue
            gradable = rule == Rule.COMPLEMENT or self._corpus.graded_share(spelling) > GRADABLE
            if spelling in self._keywords or (gradable and tree.tags[word][0] == "J"):
                return True
        return False

    def _can_name_uncached(self, word: str) -> bool:
        judges = word in KEYWORDS or self._keywords.get(word, 0) < 0
        describes = is_usually_adjective(word) and (
            word in self._keywords or self._corpus.graded_share(word) > GRADABLE
        )
        return len(word) > 1 and word[0].isalpha() and not (judges or describes or word in PLAIN_WORDS)

    def _classifies_uncached(self, adjective: str, noun: str) -> bool:
        """Whether the two words name a kind of thing, as "hard drive" does and "good drive" does not."""
        corpus = self._corpus
        if adjective in PLAIN_WORDS or adjective in KEYWORDS or not adjective.isalpha():
            return False
        together = corpus.pair_count(adjective, noun)
        shares = together / corpus.count(adjective), together / corpus.count(noun)
        if together >= 5 and min(shares) > 0.05 and max(shares) > 0.3:
            return True
        if adjective in self._keywords or corpus.graded_share(adjective) > GRADABLE / 4:
            return False
        return is_relational(adjective) or adjective.endswith("ed") or (together >= 3 and shares[0] > 0.1)


def resolve_pronouns(
    tree: Tree, mentions: list[NounPhrase], earlier: tuple[Tree, list[NounPhrase]] | None
) -> Iterator[tuple[int, Tree, NounPhrase]]:
    """Each subject pronoun with its antecedent, in this sentence or the `earlier` one.

    The antecedent is the last subject, or thing ordered or tried, that agrees in number.
    """
    for word, spelling in enumerate(tree.words):
        if spelling not in _PLURAL_PRONOUNS or tree.dependencies[word] not in ("nsubj", "nsubjpass"):
            continue
        options = [(tree, each) for each in mentions if each.end <= word]
        if earlier and not options and word < 3:
            options = [(earlier[0], each) for each in earlier[1]]
        for own_tree, mention in reversed(options):
            relation, governor = (
                own_tree.dependencies[mention.head],
                own_tree.words[own_tree.heads[mention.head]],
            )
            salient = relation in ("nsubj", "nsubjpass", "ROOT") or (
                relation == "dobj" and governor in _ORDERING_VERBS
            )
            if salient and own_tree.tags[mention.head].endswith("S") == _PLURAL_PRONOUNS[spelling]:
                yield word, own_tree, mention
                break
