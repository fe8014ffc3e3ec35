"""The compiled pass from plain characters to tokens, each numbered by its spelling."""

import numpy as np

from opinionmill.system.compiled import compiled, inlined
from opinionmill.system.hash_table import build_table, find_slot
from opinionmill.text.characters import DIGIT, FILLER, LOWER, NEWLINE, SPACE, SYMBOL, UPPER
from opinionmill.text.negation import BARE_CONTRACTIONS

LOWER_CASE, CAPITALISED, ALL_CAPITALS = range(3)
GLUED, SPACED, NEW_LINE = range(3)  # what stands before a token
LONGEST_WORD = 32  # a spelling is cut here; its span is not
PADDING = 8  # spaces that must follow the last text, so that looking ahead is safe

_APOSTROPHE, _DOT, _COMMA, _N, _T = (ord(character) for character in "'.,nt")
_BANG, _QUESTION, _ELLIPSIS = (ord(character) for character in "!?…")


def packed(*words: str) -> np.ndarray:
    """Words of up to eight letters as integers, which compiled code compares in one step."""
    return np.array([int.from_bytes(word.encode(), "big") for word in words], np.int64)


_CLITICS = packed("s", "m", "d", "re", "ve", "ll")
_CANNOT = int(packed("cannot")[0])
_BARE_CONTRACTIONS = packed(*BARE_CONTRACTIONS)


@inlined
def _is_alphanumeric(kind: int) -> bool:
    return LOWER <= kind <= DIGIT


@inlined
def _past_fillers(kinds: np.ndarray, at: int) -> int:
    while kinds[at] == FILLER:
        at += 1
    return at


@inlined
def _among(key: int, keys: np.ndarray) -> bool:
    found = False
    for index in range(len(keys)):
        found |= keys[index] == key
    return found


@inlined
def _word_end(plain: np.ndarray, kinds: np.ndarray, at: int) -> tuple[int, int]:
    """Where the word or number at `at` ends, and its last eight letters, packed."""
    key = 0
    while True:
        kind = kinds[at]
        if _is_alphanumeric(kind):
            key = (key << 8) | min(int(np.int64(plain[at])), 127)
        elif kind != FILLER and not (
            kinds[at + 1] == DIGIT and kinds[at - 1] == DIGIT and (plain[at] == _DOT or plain[at] == _COMMA)
        ):
            return at, key
        at += 1


@inlined
def _negation_end(plain: np.ndarray, kinds: np.ndarray, at: int) -> int:
    """The end of "'t" or " 't" at `at`, or 0."""
    if kinds[at] == SPACE:
        at = _past_fillers(kinds, at + 1)
    if plain[at] != _APOSTROPHE:
        return 0
    at = _past_fillers(kinds, at + 1)
    return at + 1 if plain[at] == _T and not _is_alphanumeric(kinds[at + 1]) else 0


@inlined
def _symbol_end(plain: np.ndarray, kinds: np.ndarray, start: int) -> int:
    """A run of one symbol is one token, and so is "! ! !". A clitic keeps its apostrophe."""
    symbol, end = plain[start], _past_fillers(kinds, start + 1)
    if symbol == _APOSTROPHE and _is_alphanumeric(kinds[end]):
        word_end, key = _word_end(plain, kinds, end)
        return word_end if _among(key, _CLITICS) else end
    spaced = symbol in (_DOT, _BANG, _QUESTION)
    while True:
        following = end + 1 if spaced and kinds[end] == SPACE else end
        if plain[following] != symbol:
            return end
        end = _past_fillers(kinds, following + 1)


@inlined
def _spell(plain: np.ndarray, kinds: np.ndarray, start: int, end: int, word: np.ndarray) -> tuple[int, int]:
    """Write a token's spelling into `word`; return its length and its case."""
    length = capitals = 0
    for at in range(start, end):
        kind, character = kinds[at], plain[at]
        if kind < LOWER or length == LONGEST_WORD:
            continue
        capitals += kind == UPPER
        # "goooood" is "good" and "!!!!" is "!!"; a repeated emoji is the emoji.
        kept = 1 if kind == SYMBOL and character > 127 else 2
        if (
            kind == DIGIT
            or length < kept
            or word[length - 1] != character
            or word[length - kept] != character
        ):
            word[length] = character
            length += 1
    if word[0] == _ELLIPSIS:
        word[0] = word[1] = _DOT
        length = 2
    return length, ALL_CAPITALS if capitals > 1 and capitals >= length - 1 else int(kinds[start] == UPPER)


@compiled
def scan(plain: np.ndarray, kinds: np.ndarray, text_ends: np.ndarray) -> tuple[np.ndarray, ...]:
    """Tokens of texts that are joined by two line breaks.

    Returns each token's word number, start, end, case and gap; each text's first token; and the
    characters of the distinct words, each closed by a line break.
    """
    size = len(plain)
    ids, starts, ends = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    cases, gaps = np.empty(size, np.uint8), np.empty(size, np.uint8)
    first_tokens = np.zeros(len(text_ends) + 1, np.int32)
    spellings, spelt = np.empty(3 * size, np.uint32), 0
    slots, numbers = np.zeros(256, np.uint64), np.zeros(256, np.int32)  # each word's number, by digest
    word = np.empty(LONGEST_WORD, np.uint32)
    count = words = origin = 0
    for text in range(len(text_ends)):
        at, gap, negation_end = origin, NEW_LINE, 0
        while at < text_ends[text]:
            kind = kinds[at]
            if kind < LOWER:
                gap = NEW_LINE if kind == NEWLINE else max(gap, SPACED)
                at += 1
                continue
            if kind == SYMBOL:
                end = _symbol_end(plain, kinds, at)
            elif negation_end:
                end = negation_end
            else:
                end, key = _word_end(plain, kinds, at)
                if plain[end - 1] == _N:
                    negation_end = _negation_end(plain, kinds, end)
                    if negation_end:
                        end = end - 1 if end - 1 > at else negation_end
                elif plain[end - 1] == _T and end - at <= 8:
                    if key == _CANNOT and end - at == 6:
                        end -= 3
                    elif _among(key, _BARE_CONTRACTIONS):
                        negation_end, end = end, end - 2
            length, case = _spell(plain, kinds, at, end, word)
            if end == negation_end:
                word[0], word[1], word[2] = _N, _APOSTROPHE, _T
                length, negation_end = 3, 0

            digest = np.uint64(0xCBF29CE484222325)  # FNV-1a
            for index in range(length):
                digest = (digest ^ np.uint64(word[index])) * np.uint64(0x100000001B3)
            slot = find_slot(slots, digest)
            number = numbers[slot]
            if not slots[slot]:
                number, numbers[slot], slots[slot] = words, words, digest
                words += 1
                for index in range(length):
                    spellings[spelt + index] = word[index]
                spellings[spelt + length] = 10
                spelt += length + 1
                if 4 * words > len(slots):
                    slots, numbers = build_table(slots, numbers)
            ids[count], starts[count], ends[count] = number, at - origin, end - origin
            cases[count], gaps[count] = case, gap
            count += 1
            at, gap = end, GLUED
        origin = text_ends[text] + 2
        first_tokens[text + 1] = count
    return (
        ids[:count].copy(),
        starts[:count].copy(),
        ends[:count].copy(),
        cases[:count].copy(),
        gaps[:count],
        first_tokens,
        spellings[:spelt],
    )
