"""Our tokens as a pretrained encoder's word pieces."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from opinionmill.text.scanner import LOWER_CASE
from opinionmill.text.tokens import Tokens

_GLUED = frozenset({"n't", "'s", "'m", "'d", "'re", "'ve", "'ll", "..", "!!", "??", *".,!?:;)%।॥"})
_OPENING = ("¿", "¡")
SPACE = "▁"  # SentencePiece gives it the offsets of the letter that follows
MOST_PIECES = 512  # a sentence has at most 100 tokens, so only gibberish comes near


def load_tokenizer(path: Path) -> Tokenizer:
    return unpadded(Tokenizer.from_file(str(path)))


def unpadded(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_PIECES)
    return tokenizer


def spelt_out(word: str) -> str:
    """An emoji as its name, which encoders know better; any other word as it is."""
    if len(word) == 1 and unicodedata.category(word) == "So":
        return unicodedata.name(word, word).lower()
    return word


def knows_accents(tokenizer: Tokenizer) -> bool:
    """Whether an encoder is multilingual, by its SentencePiece or WordPiece vocabulary."""
    return any(tokenizer.token_to_id(piece) is not None for piece in (f"{SPACE}très", "très"))


def word_pieces(tokenizer: Tokenizer, tokens: Tokens, sentence: int) -> tuple[list[int], np.ndarray]:
    """A sentence's pieces, and for each token the place of its first one.

    The sentence is written afresh from its tokens, so the way in which it was typed changes nothing.
    """
    first = tokens.sentence_starts[sentence]
    text, anchors = "", []
    words, spaced = tokens.sentence_words(sentence, folded=not knows_accents(tokenizer)), False
    for word, case in zip(words, tokens.cases[first:], strict=False):
        if spaced and word not in _GLUED:
            text += " "
        spaced = word not in _OPENING and not (word[-1] == "'" and word[0].isalpha())  # "l'"
        anchors.append(len(text) + (word == "n't"))
        text += spelt_out(word) if case == LOWER_CASE or word in _GLUED else word.capitalize()
    encoding = tokenizer.encode(text)
    ends = np.maximum.accumulate(
        [end * (piece != SPACE) for piece, (_, end) in zip(encoding.tokens, encoding.offsets, strict=True)]
    )
    return encoding.ids, np.minimum(ends.searchsorted(anchors, "right"), len(ends) - 1)


def joined_pieces(
    tokenizer: Tokenizer, tokens: Tokens, sentences: Iterable[int]
) -> tuple[list[list[int]], np.ndarray]:
    """Each sentence's pieces, and the place of each token's first one when they are laid end to end."""
    sequences, firsts, start = [], [], 0
    for sentence in sentences:
        pieces, places = word_pieces(tokenizer, tokens, sentence)
        sequences.append(pieces)
        firsts.append(start + places)
        start += len(pieces)
    return sequences, np.concatenate(firsts)
