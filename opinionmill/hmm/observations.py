"""Each token's observed features, and the prefixes of the keys under which counts are stored."""

from typing import NamedTuple

import numpy as np

from opinionmill.hmm.variants import Variant
from opinionmill.text.hashing import SHAPE, spelling_keys
from opinionmill.text.lexical import pos
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.scanner import LOWER_CASE
from opinionmill.text.tokens import Tokens

TRANSITION, PART, WORD, KNOWN, UNKNOWN = range(5)  # each key begins with one of these
SUFFIX_LEVELS = 3
NO_PART = 0
PART_COUNT = pos.COUNT + 1


class Observations(NamedTuple):
    spellings: np.ndarray  # hashing.spelling_keys of the distinct words
    ids: np.ndarray
    shapes: np.ndarray  # kinds of character, capitals and the lexicon's sign, in one number
    parts: np.ndarray  # parts of speech, counted from 1
    sentence_starts: np.ndarray


def observe(tokens: Tokens, variant: Variant) -> Observations:
    spellings = spelling_keys(tokens.folded)
    word_shapes = spellings[:, SHAPE].astype(np.int8) * 3 + 1
    if variant.lexicon:
        word_shapes += lexicon_signs(tokens.folded)
    cases = tokens.cases.copy()
    cases[tokens.sentence_starts[:-1]] = LOWER_CASE  # a sentence's first capital is no feature
    if variant.parts_of_speech:
        parts = pos.parts_of_speech(tokens, spellings) + 1
    else:
        parts = np.full(len(tokens.ids), NO_PART, np.uint8)
    shapes = word_shapes.view(np.uint8).take(tokens.ids) * 3 + cases
    return Observations(spellings, tokens.ids, shapes, parts, tokens.sentence_starts)


def lexicon_signs(words: list[str]) -> np.ndarray:
    sign = opinion_lexicon().get
    return np.array([sign(word, 0) for word in words], np.int8)
