"""Each text's language, by telling words and by CLD2. Short or sloppy English passes as English."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import repeat

import numpy as np

from opinionmill.system.compiled import compiled
from opinionmill.text.lexical import language_clues as clues
from opinionmill.text.lexical.cld2 import ENGLISH, UNDETERMINED, language_name
from opinionmill.text.lexical.doubtful_text import DoubtfulText
from opinionmill.text.record import Record
from opinionmill.text.tokens import Tokens

__all__ = [
    "ENGLISH",
    "SUPPORTED",
    "UNDETERMINED",
    "is_english_only",
    "is_supported",
    "language_name",
    "languages",
    "set_language",
    "skip_reason",
]

# XLM-R's languages that are written with spaces in Latin, Cyrillic or Greek letters or in Devanagari.
SUPPORTED = frozenset(
    """
    af az be bg br bs ca cs cy da de el en eo es et eu fi fr fy ga gd gl ha hi hr hu id is it jv kk ku ky la
    lt lv mg mk mn mr ms ne nl nn no om pl pt ro ru sa sk sl so sq sr su sv sw tl tr uk uz vi xh
    """.split()  # noqa: SIM905
)
_MOST_EXPECTED = 8  # languages; to expect more says nothing of a text
_PLAIN_SHARE = 0.25  # of a text's words that are English, one beyond doubt, from which no more is asked
_LOOKED_AT, _WORDS_LOOKED_AT = 600, 100  # characters; tokens
_NO_CLUE, _SURE, _SHARED, _FOREIGN, _BORROWED = range(5)  # what a word shows; the second and third, English


def languages(tokens: Tokens, expected: Collection[str] = (ENGLISH,)) -> list[str]:
    """Each text's ISO 639 code, which never depends on the other texts.

    Doubt is settled for the `expected` languages, such as a model's, but for English only where that is the
    first of them. A text that shows no language, even one with no words, is in the first.
    """
    first, *others = expected if 0 < len(expected) <= _MOST_EXPECTED else [ENGLISH]
    expected = [first, *(code for code in others if code != ENGLISH)]
    words, bounds = tokens.folded, tokens.sentence_starts[tokens.text_starts]
    kinds = np.fromiter(map(_word_kinds().get, words, repeat(_NO_CLUE)), np.int8, len(words))
    weights = np.fromiter(map(str.isalpha, words), np.int8, len(words)) - (kinds == _BORROWED)
    for word in np.flatnonzero(~np.fromiter(map(str.isascii, tokens.words), bool, len(words))).tolist():
        weights[word] = 2 * words[word][0].isalpha()  # one such word is enough to ask
    sizes, english, foreign = _tally(tokens.ids, bounds, kinds, weights)

    found = np.where(english > 0, ENGLISH, first).tolist()
    doubtful = (english < _PLAIN_SHARE * sizes) & (sizes > 1) | (foreign > english)
    for code in (code for code in expected if code in clues.CLUE_ORDER):  # its own words often settle it
        is_own = np.fromiter(map(clues.words_of(code).__contains__, words), np.int8, len(words))
        own = _tally(tokens.ids, bounds, kinds, is_own)[0]
        settled = doubtful & (english == 0) & (own == foreign) & (own >= _PLAIN_SHARE * sizes) & (own > 1)
        for text in np.flatnonzero(settled).tolist():
            found[text] = code
        doubtful &= ~settled
    for text in np.flatnonzero(doubtful).tolist():
        ids = tokens.ids[bounds[text] : bounds[text + 1]][:_WORDS_LOOKED_AT].tolist()
        sample = DoubtfulText(tokens.texts[text][:_LOOKED_AT], [words[word] for word in ids], english[text])
        found[text] = sample.language(expected) or found[text]
    return found


def is_supported(code: str) -> bool:
    """Whether the tokeniser and the multilingual teacher can read a language."""
    return code in SUPPORTED


def is_english_only(codes: Iterable[str]) -> bool:
    return set(codes) == {ENGLISH}


def skip_reason(known: Iterable[str]) -> str:
    """Why a model of these languages skips a text."""
    return "not English" if is_english_only(known) else "not in the model's languages"


def set_language(record: Record, language: str, skipped: str | None) -> None:
    """A record with a reason to be skipped loses its opinions."""
    record["language"] = language
    if skipped:
        record["opinions"], record["skipped"] = [], skipped
        if "title" in record:
            record["title"]["opinions"] = []


@cache
def _word_kinds() -> dict[str, int]:
    return (
        dict.fromkeys(clues.SHARED, _SHARED)
        | dict.fromkeys(clues.languages_of_words(), _FOREIGN)
        | dict.fromkeys(clues.english_words(), _SURE)
        | dict.fromkeys(clues.BORROWED, _BORROWED)
    )


@compiled
def _tally(ids: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Three rows: each text's size in words, its English words, and its words of other languages."""
    tallies = np.empty((3, len(bounds) - 1), np.int32)
    for text in range(len(bounds) - 1):
        size = sure = shared = foreign = 0
        for at in range(bounds[text], bounds[text + 1]):
            kind = kinds[ids[at]]
            size += weights[ids[at]]
            sure += kind == _SURE
            shared += kind == _SHARED
            foreign += kind == _FOREIGN
        tallies[0, text], tallies[1, text], tallies[2, text] = size, sure + shared * (sure > 0), foreign
    return tallies
