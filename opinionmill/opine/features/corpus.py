"""Hit counts, from the reviews and any background text, where the paper asked a search engine."""

from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from opinionmill.opine.syntax.word_classes import CONTRASTS, GRADERS, NEGATIONS
from opinionmill.text.tokens import Tokens

BREAK = 0  # the word number that closes each text
_NEAR = 8  # tokens on either side
_NEGATION_REACH = 3
_CLAUSE_ENDS = {"", ".", ",", "!", "?", "but"}
_PRIOR_HITS = 12  # a rare word's PMI is drawn towards zero as if by this many ordinary hits


class Corpus:
    """Texts end to end, as numbers in one vocabulary. Nothing here needs a parse."""

    def __init__(self, parts: Iterable[Tokens]) -> None:
        self.numbers: dict[str, int] = {"": BREAK}
        pieces = []
        for tokens in parts:
            renumbered = [self.numbers.setdefault(word, len(self.numbers)) for word in tokens.folded]
            text_ends = tokens.sentence_starts[tokens.text_starts[1:]]
            pieces.append(np.insert(np.array(renumbered, np.int32)[tokens.ids], text_ends, BREAK))
        self.words = list(self.numbers)
        self.ids = np.concatenate(pieces)
        self.counts = self.hits(np.ones(len(self.ids)))
        graded = self.hits(shifted(self.among(GRADERS), 1))
        self._graded_shares = (graded / (self.counts + 2)).tolist()
        self._pairs, self._pair_counts = np.unique(
            self._pair_keys(self.ids[:-1], self.ids[1:]), return_counts=True
        )

    def among(self, words: Container[str]) -> np.ndarray:
        """For each token, whether it is one of `words`."""
        return np.array([word in words for word in self.words])[self.ids]

    def hits(self, weights: np.ndarray) -> np.ndarray:
        """For each word, the sum of its tokens' weights."""
        return np.bincount(self.ids, weights, len(self.words))

    def count(self, word: str) -> float:
        return self.counts[self.numbers[word]]

    def pair_count(self, first: str, second: str) -> int:
        key = self.numbers[first] * len(self.words) + self.numbers[second]
        place = min(int(self._pairs.searchsorted(key)), len(self._pairs) - 1)
        return self._pair_counts[place] if self._pairs[place] == key else 0

    def graded_share(self, word: str) -> float:
        """How often a word follows "very" or its like, as opinions do and "digital" does not."""
        return self._graded_shares[self.numbers[word]]

    def keywords_near(self, keywords: Mapping[str, int]) -> tuple[np.ndarray, np.ndarray]:
        """For each token, the nearby keywords that make it look positive, and negative.

        The window stops at the end of a text and at a "but". Negating either word swaps the two counts.
        """
        negations, clauses = self.among(NEGATIONS), np.cumsum(self.among(_CLAUSE_ENDS), dtype=np.int32)
        reach = range(1, _NEGATION_REACH + 1)
        negated = np.any(
            [shifted(negations, step) & (shifted(clauses, step) == clauses) for step in reach], 0
        )
        signs = np.array([keywords.get(word, 0) for word in self.words], np.int8)[self.ids]
        signs[negated] *= -1
        stretches = np.cumsum(self.among(CONTRASTS | {""}), dtype=np.int32)
        positive, negative = np.zeros((2, len(signs)), np.int8)
        for step in (*range(-_NEAR, 0), *range(1, _NEAR + 1)):
            neighbours = shifted(signs, step) * (shifted(stretches, step) == stretches)
            positive += neighbours > 0
            negative += neighbours < 0
        return np.where(negated, negative, positive), np.where(negated, positive, negative)

    def orientation_scores(self, words: Sequence[str], keywords: Mapping[str, int]) -> np.ndarray:
        """Turney's score of each word: its PMI with positive keywords less its PMI with negative ones."""
        positive, negative = (self.hits(near) for near in self.keywords_near(keywords))
        numbers = [self.numbers[word] for word in words]
        return pmi_difference(positive[numbers], negative[numbers], positive.sum(), negative.sum())

    def _pair_keys(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first.astype(np.int64) * len(self.words) + second


def pmi_difference(
    positive: np.ndarray, negative: np.ndarray, all_positive: float, all_negative: float
) -> np.ndarray:
    share = (all_positive + 1) / (all_positive + all_negative + 2)
    return np.log((positive / share + _PRIOR_HITS) / (negative / (1 - share) + _PRIOR_HITS))


def shifted(values: np.ndarray, step: int) -> np.ndarray:
    """For each place, the value `step` places before it; zero past either end."""
    moved = np.roll(values, step)
    moved[slice(step) if step >= 0 else slice(step, None)] = 0
    return moved
