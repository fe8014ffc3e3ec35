"""A dependency parse as flat arrays beside our tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from opinionmill.text.tokens import Tokens

# The Penn Treebank's tags and ClearNLP's relations. Any other label is stored as the first.
_TAGS = """X CC CD DT EX FW HYPH IN JJ JJR JJS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"""
_DEPENDENCIES = """dep ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound
    conj csubj dative det dobj expl intj mark neg nmod npadvmod nsubj nsubjpass nummod oprd parataxis pcomp
    pobj poss preconj predet prep prt punct quantmod relcl xcomp"""
TAGS, DEPENDENCIES = tuple(_TAGS.split()), tuple(_DEPENDENCIES.split())


@dataclass(frozen=True, slots=True)
class Parse:
    """Token `t` is a `TAGS[tags[t]]`, and the `DEPENDENCIES[dependencies[t]]` of token `heads[t]`.

    A root is its own head. A run-on sentence may have several.
    """

    tokens: Tokens
    tags: np.ndarray
    dependencies: np.ndarray
    heads: np.ndarray

    def trees(self) -> Iterator[Tree]:
        """Each sentence in turn."""
        tokens = self.tokens
        words = np.array(tokens.folded, object)[tokens.ids]
        tags, dependencies = (
            np.array(TAGS, object)[self.tags],
            np.array(DEPENDENCIES, object)[self.dependencies],
        )
        for first, stop in pairwise(tokens.sentence_starts.tolist()):
            part, heads = slice(first, stop), (self.heads[first:stop] - first).tolist()
            yield Tree(first, words[part].tolist(), tags[part].tolist(), dependencies[part].tolist(), heads)


class Tree:
    """One sentence as lists, for rules to walk. Its word `w` is token `first + w`."""

    __slots__ = ("children", "dependencies", "first", "heads", "tags", "words")

    def __init__(
        self, first: int, words: list[str], tags: list[str], dependencies: list[str], heads: list[int]
    ) -> None:
        self.first = first
        self.words = words
        self.tags = tags
        self.dependencies = dependencies
        self.heads = heads
        self.children: list[list[int]] = [[] for _ in words]
        for word, head in enumerate(heads):
            if head != word:
                self.children[head].append(word)

    def dependents(self, word: int, *relations: str) -> list[int]:
        return [child for child in self.children[word] if self.dependencies[child] in relations]

    def has_subject(self, word: int) -> bool:
        return bool(self.dependents(word, "nsubj", "nsubjpass", "expl", "csubj"))

    def ancestors(self, word: int) -> Iterator[int]:
        """The word, its head, and so on to the root."""
        yield word
        while self.heads[word] != word:
            word = self.heads[word]
            yield word

    def distance(self, word: int, other: int) -> int:
        """Steps along the tree. Separate roots count as one step apart."""
        above, others = list(self.ancestors(word)), list(self.ancestors(other))
        shared = len(set(above) & set(others))
        return len(above) + len(others) - (2 * shared or 1)
