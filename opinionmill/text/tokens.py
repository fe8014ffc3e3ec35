"""Texts as flat arrays of tokens, with offsets into the originals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from opinionmill.text.characters import fold, plain_characters, without_markup
from opinionmill.text.scanner import PADDING, scan
from opinionmill.text.sentences import split_sentences, word_roles

# Models record this. Raise it whenever any text would give other tokens or sentences.
TOKENISER_VERSION = 3


@dataclass(frozen=True, slots=True)
class Tokens:
    """Token `t` is spelt `words[ids[t]]` and stands at `starts[t]:ends[t]` of its own text.

    Sentence `s` is tokens `sentence_starts[s]:sentence_starts[s + 1]`, and is never empty.
    Text `n` is sentences `text_starts[n]:text_starts[n + 1]`, and may have none.
    """

    texts: Sequence[str]
    words: list[str]  # distinct and normalised: lower case, plain quotes, composed accents
    folded: list[str]  # the same words as English models know them: see `characters.fold`
    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    cases: np.ndarray  # scanner.LOWER_CASE, CAPITALISED or ALL_CAPITALS
    sentence_starts: np.ndarray
    text_starts: np.ndarray

    @property
    def sentence_count(self) -> int:
        return len(self.sentence_starts) - 1

    def text_of_sentences(self) -> np.ndarray:
        """For each sentence, the number of its text."""
        return np.repeat(np.arange(len(self.texts)), np.diff(self.text_starts))

    def sentence_words(self, sentence: int, *, folded: bool = False) -> list[str]:
        first, stop = self.sentence_starts[sentence : sentence + 2]
        words = self.folded if folded else self.words
        return [words[number] for number in self.ids[first:stop].tolist()]

    def sentence_texts(self) -> list[str]:
        """Each sentence as it was written."""
        starts = self.starts[self.sentence_starts[:-1]].tolist()
        ends = self.ends[self.sentence_starts[1:] - 1].tolist()
        texts = self.text_of_sentences().tolist()
        return [self.texts[text][start:end] for text, start, end in zip(texts, starts, ends, strict=True)]


def tokenise(texts: Sequence[str]) -> Tokens:
    """Split texts into sentences and tokens. A text's tokens never depend on its neighbours."""
    bare = [without_markup(text) if "&" in text or "<" in text else text for text in texts]
    plain, kinds = plain_characters("\n\n".join([*bare, " " * PADDING]))
    text_ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 2) - 2
    ids, starts, ends, cases, gaps, first_tokens, spellings, foldable = scan(plain, kinds, text_ends)
    words = spellings.tobytes().decode("utf-32-le").split("\n")[:-1]
    folded, not_plain = words.copy(), foldable.tolist()
    for word in not_plain:
        folded[word] = fold(words[word])
    roles = word_roles(words, not_plain)
    sentence_starts, text_starts = split_sentences(roles[ids], starts, cases, gaps, first_tokens)
    return Tokens(texts, words, folded, ids, starts, ends, cases, sentence_starts, text_starts)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The integers of each range `start:start + length`, one range after another."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
