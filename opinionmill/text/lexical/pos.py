"""Parts of speech, from a greedy averaged perceptron whose weights training/pos_table.py learns from MASC.

The tags are the Penn Treebank's, with rare ones merged. Capitals are ignored, since reviewers use them
freely, so a proper noun is a noun.
"""

from functools import cache
from pathlib import Path

import numpy as np

from opinionmill.system.compiled import compiled, inlined
from opinionmill.system.hash_table import build_table, look_up
from opinionmill.text.hashing import WHOLE, combine, spelling_keys
from opinionmill.text.tokens import Tokens

TABLE = Path(__file__).parent / "tables" / "pos.npz"
_TAGS = """NN NNS JJ JJR JJS RB RBR RBS VB VBD VBG VBN VBP VBZ MD DT
    PRP PRP$ IN TO CC CD WDT WP WRB RP POS UH EX . , SYM"""
PARTS_OF_SPEECH = tuple(_TAGS.split())
COUNT = len(PARTS_OF_SPEECH)
# A word's features: each of its spelling keys, then the parts of speech that a dictionary allows it.
# A feature has a row of weights for the word itself, for the word after it and for the word before it.
OWN, AS_PREVIOUS, AS_NEXT = range(3)


def parts_of_speech(tokens: Tokens, spellings: np.ndarray | None = None) -> np.ndarray:
    """Each token's place in PARTS_OF_SPEECH. Pass the words' `spellings` if they are at hand."""
    spellings = spelling_keys(tokens.folded) if spellings is None else spellings
    return _tag(spellings, tokens.ids, tokens.sentence_starts, *_table())


@cache
def _table() -> tuple[np.ndarray, ...]:
    with np.load(TABLE) as table:
        return *build_table(table["keys"], table["rows"]), table["weights"], table["history"]


@inlined
def feature_key(spellings: np.ndarray, word: int, feature: int) -> np.uint64:
    return combine(feature, spellings[word, feature if feature < spellings.shape[1] else WHOLE])


@compiled
def _tag(
    spellings: np.ndarray,
    ids: np.ndarray,
    sentence_starts: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    history: np.ndarray,
) -> np.ndarray:
    """`history[before last, last]` scores the next tag; COUNT stands for the start of the sentence."""
    edge = len(spellings)  # stands beyond the ends of a sentence, and scores nothing
    sums = np.zeros((edge + 1, 3 * COUNT), np.int16)
    for word in range(edge):
        for feature in range(spellings.shape[1] + 1):
            row = look_up(slots, rows, feature_key(spellings, word, feature))
            for column in range(3 * COUNT):
                sums[word, column] += weights[row, column]
    parts = np.empty(len(ids), np.uint8)
    for sentence in range(len(sentence_starts) - 1):
        previous, last, before_last, stop = edge, COUNT, COUNT, sentence_starts[sentence + 1]
        for at in range(sentence_starts[sentence], stop):
            word, following = ids[at], ids[at + 1] if at + 1 < stop else edge
            best = np.int32(-(2**31))
            for part in range(COUNT):  # the score's low bits hold the tag, so one maximum finds both
                score = sums[word, part] + sums[previous, AS_PREVIOUS * COUNT + part]
                score += sums[following, AS_NEXT * COUNT + part] + history[before_last, last, part]
                best = max(best, np.int32(score * COUNT + part))
            previous, last, before_last = word, int(best) & (COUNT - 1), last
            parts[at] = last
    return parts
