"""Every potential opinion in the reviews, as the (word, feature, sentence) tuples that get a label."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from opinionmill.opine.features.noun_phrases import NounPhrase, resolve_pronouns
from opinionmill.opine.morphology import Word, keyword_sign
from opinionmill.opine.opinions.neighbours import PROXIMITY, is_contrasted, syntactic_links
from opinionmill.opine.syntax.dependencies import Parse, Tree
from opinionmill.opine.syntax.rules import Rule, potential_opinions, unnamed_opinions
from opinionmill.opine.syntax.scope import phrase_of, scope_of
from opinionmill.opine.syntax.word_classes import DEGREES, LIGHT_VERBS, NEGATIONS, PLAIN_WORDS
from opinionmill.text.tagged import ABSENT

_PARTS = {"J": "a", "R": "r", "V": "v", "N": "n"}
_NEVER_OPINIONS = PLAIN_WORDS | LIGHT_VERBS | NEGATIONS


@dataclass(frozen=True, slots=True)
class Candidates:
    """A *use* is one token that may head an opinion. A *candidate* joins a use to a feature, or to none.

    Spans are in tokens. Candidates are in the order of their sentences.
    """

    vocabulary: list[Word]
    signs: np.ndarray  # of each word, where it is a keyword
    names: list[str]
    # For each use:
    word_of_use: np.ndarray
    token_of_use: np.ndarray
    span_of_use: np.ndarray
    scope_of_use: np.ndarray
    links: np.ndarray  # rows of: use, use, kind, whether a contrast parts them
    # For each candidate:
    use: np.ndarray
    name: np.ndarray  # a place in `names`, or ABSENT
    feature_span: np.ndarray
    rule: np.ndarray
    distance: np.ndarray


def find_candidates(
    parse: Parse, features: Sequence[list[NounPhrase]], keywords: Mapping[str, int]
) -> Candidates:
    """Apply the rules around the `features` of each sentence."""
    vocabulary: dict[Word, int] = {}
    names: dict[str, int] = {}
    uses, links, rows = array("i"), array("i"), array("i")
    first_sentences = set(parse.tokens.text_starts.tolist())
    earlier = None
    last_opinion = ABSENT  # the use that closed the sentence before, if it looked like an opinion
    for number, (tree, mentions) in enumerate(zip(parse.trees(), features, strict=True)):
        words = _possible_heads(tree, mentions, keywords)
        joins = list(_joins(tree, mentions, None if number in first_sentences else earlier, words, keywords))
        earlier = tree, mentions
        heads, base, first = sorted({join[0] for join in joins}), len(uses) // 5, tree.first
        for head in heads:
            start, end = phrase_of(tree, head)
            word = vocabulary.setdefault(words[head], len(vocabulary))
            uses.extend((word, first + head, first + start, first + end, scope_of(tree, head)))
        for left, right, kind, contrasted in syntactic_links(tree, heads):
            links.extend((base + left, base + right, kind, contrasted))
        likely_opinions = [
            (base + place, head) for place, head in enumerate(heads) if _may_be_opinion(words[head], keywords)
        ]
        if likely_opinions and last_opinion != ABSENT and number not in first_sentences:
            likely_opinions.insert(0, (last_opinion, 0))
        for (use, left), (next_use, right) in pairwise(likely_opinions):
            links.extend((use, next_use, PROXIMITY, is_contrasted(tree, left, right)))
        last_opinion = likely_opinions[-1][0] if likely_opinions else ABSENT
        for head, origin, mention, rule, distance in joins:
            feature = (ABSENT, ABSENT, ABSENT)
            if mention:
                feature = (
                    names.setdefault(mention.name, len(names)),
                    origin + mention.start,
                    origin + mention.end,
                )
            rows.extend((base + heads.index(head), *feature, rule, distance))
    used, row = np.array(uses).reshape(-1, 5), np.array(rows).reshape(-1, 6)
    signs = np.array([keyword_sign(word, keywords) for word in vocabulary], int)
    return Candidates(
        list(vocabulary), signs, list(names),
        used[:, 0], used[:, 1], used[:, 2:4], used[:, 4], np.array(links).reshape(-1, 4),
        row[:, 0], row[:, 1], row[:, 2:4], row[:, 4], row[:, 5],
    )  # fmt: skip


def _may_be_opinion(word: Word, keywords: Mapping[str, int]) -> bool:
    return word[1] == "a" or keyword_sign(word, keywords) != 0


def _possible_heads(tree: Tree, mentions: list[NounPhrase], keywords: Mapping[str, int]) -> dict[int, Word]:
    """The open-class words outside features, but for those that only grade another."""
    named = {word for mention in mentions for word in range(mention.start, mention.end)}
    found = {}
    for place, (spelling, tag) in enumerate(zip(tree.words, tree.tags, strict=True)):
        part = _PARTS.get(tag[0]) or ("a" if spelling in keywords and spelling != "like" else None)
        if spelling == "no":
            found[place] = spelling, "r"
        plain = spelling in _NEVER_OPINIONS and not (spelling in ("pretty", "enough") and part == "a")
        if part is None or place in named or plain or not spelling[0].isalpha():
            continue
        relation = tree.dependencies[place]
        if _only_grades(tree, place, part) or (
            relation == "compound" and part == "n" and spelling not in keywords
        ):
            continue
        if spelling == "well" and (tree.words[place - 1 : place] == ["as"] or tag == "UH" or not place):
            continue
        if relation == "acomp" or (relation == "amod" and part == "n"):
            part = "a"
        found[place] = spelling, part
    return found


def _only_grades(tree: Tree, place: int, part: str) -> bool:
    """Whether the word is like "awfully" in "awfully good"."""
    head = tree.heads[place]
    return (
        head == place + 1
        and tree.dependencies[place] in ("advmod", "npadvmod", "amod")
        and tree.tags[head][0] in "JR"
        and (part == "r" or tree.words[place] in DEGREES)
        and tree.words[head] not in _NEVER_OPINIONS
    )


def _joins(
    tree: Tree,
    mentions: list[NounPhrase],
    earlier: tuple[Tree, list[NounPhrase]] | None,
    words: dict[int, Word],
    keywords: Mapping[str, int],
) -> Iterator[tuple[int, int, NounPhrase | None, Rule, int]]:
    """Head, the first token of the feature's sentence, feature, rule, and how far apart the two are."""
    found: dict[tuple[int, int, NounPhrase], Rule] = {}
    for mention in mentions:
        for head, rule in potential_opinions(tree, mention.start, mention.end, mention.head):
            if head in words:
                key = head, tree.first, mention
                found[key] = min(rule, found.get(key, rule))
    for pronoun, own_tree, mention in resolve_pronouns(tree, mentions, earlier):
        for head, _ in potential_opinions(tree, pronoun, pronoun + 1, pronoun):
            if head in words:
                found.setdefault((head, own_tree.first, mention), Rule.PRONOUN)
    for (head, origin, mention), rule in found.items():
        yield head, origin, mention, rule, 0
    unnamed = set(unnamed_opinions(tree))
    for head, word in words.items():
        if _may_be_opinion(word, keywords):
            yield head, tree.first, None, Rule.UNNAMED if head in unnamed else Rule.LOOSE, 0
            for mention in mentions:
                gap = max(mention.start - head, head - mention.end + 1)
                if gap <= 15 and (head, tree.first, mention) not in found:
                    yield head, tree.first, mention, Rule.NEARBY, gap + 2 * tree.distance(head, mention.head)
