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
_QUOTE, _GUILLEMET, _MIDDLE_DOT, _L, _SIGMA, _FINAL_SIGMA = (ord(character) for character in '"»·lσς')


def packed(*words: str) -> np.ndarray:
    """Words of up to eight letters as integers, which compiled code compares in one step."""
    letters = (bytes(code if code < 128 else code & 127 | 128 for code in map(ord, word)) for word in words)
    return np.array([int.from_bytes(each, "big", signed=len(each) == 8) for each in letters], np.int64)


_CLITICS = packed("s", "m", "d", "re", "ve", "ll")
_CANNOT = int(packed("cannot")[0])
_BARE_CONTRACTIONS = packed(*BARE_CONTRACTIONS)
# Before one of these, "dont" is French and "cant" is Catalan or Romanian.
_ROMANCE_WORDS = packed(
    *("le", "la", "les", "l", "je", "j", "tu", "il", "ils", "elle", "elles", "on", "nous", "vous", "une"),
    *("ce", "cet", "cette", "ces", "mon", "ma", "mes", "certains", "celle", "celui", "deux", "tout", "dels"),
)
_BEFORE_DUTCH_T = packed("in", "van", "aan", "en", "ben", "kan", "dan", "toen")  # "in 't hotel"
# These keep the apostrophe of an elision: French, Catalan, Italian, Greek. A space may follow the first.
_ELIDED_ANYWHERE = packed(
    *("l", "d", "j", "c", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "quelqu", "presqu"),
    *("nell", "sull", "dall", "quell", "anch", "senz", "tutt", "nessun", "mezz"),
    *("σ", "μ", "τ", "ν", "θ", "απ", "γι", "κατ", "παρ", "επ", "αφ", "καθ", "υπ"),
)
_ELIDED = packed(
    "m", "n", "s", "t", "un", "all", "dell", "coll", "quest", "com", "dov", "cos", "bell", "buon"
)
_VOWELS = packed(*"aeiouyh")
_NT = int(packed("nt")[0])
_EMPTY, _ONE = np.uint64(0xCBF29CE484222325), np.uint64(1)  # the first is the digest of no letters
_AUJOURD = int(packed("aujourd")[0])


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
def _is_cyrillic(character: int) -> bool:
    return 0x400 <= character < 0x500


@inlined
def _joins(plain: np.ndarray, kinds: np.ndarray, at: int, key: int) -> bool:
    """Whether the symbol at `at` is inside a word: "3.5", "aujourd'hui", "п'ять", "col·legi"."""
    if plain[at] == _APOSTROPHE:
        return key == _AUJOURD or (_is_cyrillic(plain[at - 1]) and _is_cyrillic(plain[at + 1]))
    if plain[at] == _MIDDLE_DOT:
        return plain[at - 1] == _L and plain[at + 1] == _L
    return kinds[at + 1] == DIGIT and kinds[at - 1] == DIGIT and (plain[at] == _DOT or plain[at] == _COMMA)


@inlined
def _word_end(plain: np.ndarray, kinds: np.ndarray, at: int) -> tuple[int, int]:
    """Where the word or number at `at` ends, and its last eight letters, packed."""
    key = 0
    while True:
        kind = kinds[at]
        if _is_alphanumeric(kind):
            code = np.int64(plain[at])
            key = (key << 8) | int(code & 127 | (code > 127) << 7)
        elif kind != FILLER and not (kind == SYMBOL and _joins(plain, kinds, at, key)):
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


@compiled
def _elision_end(plain: np.ndarray, kinds: np.ndarray, start: int, end: int, key: int) -> int:
    """For a word that an apostrophe follows: past it if the word is elided ("l'eau"), or else `end`."""
    past = following = _past_fillers(kinds, end + 1)
    if _among(key, _ELIDED_ANYWHERE):
        quoted = plain[start - 1] == _APOSTROPHE
        following += kinds[past] == SPACE and not quoted
    elif not _among(key, _ELIDED):
        return end
    is_letter = LOWER <= kinds[following] <= UPPER
    return past if is_letter and (plain[following] > 127 or _among(plain[following], _VOWELS)) else end


@compiled
def _romance_follows(plain: np.ndarray, kinds: np.ndarray, at: int) -> bool:
    return kinds[at] == SPACE and _among(_word_end(plain, kinds, at + 1)[1], _ROMANCE_WORDS)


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
    length = capitals = run = 0
    for at in range(start, end):
        kind, character = kinds[at], plain[at]
        if kind < LOWER or length == LONGEST_WORD:
            continue
        capitals += kind == UPPER
        run = run + 1 if length and word[length - 1] == character and kind != DIGIT else 1
        # "goooood" is "good" and "!!!" is "!!"; a repeated emoji is the emoji; "Schifffahrt" stays.
        if run <= (3 if kind != SYMBOL else 2 if character < 128 else 1):
            word[length] = character
            length += 1
        elif run == 4 and kind != SYMBOL:
            length -= 1
    if word[0] == _ELLIPSIS:
        word[0] = word[1] = _DOT
        length = 2
    elif word[0] == _GUILLEMET:
        word[0] = _QUOTE
    elif word[length - 1] == _SIGMA and length > 1:
        word[length - 1] = _FINAL_SIGMA
    return length, ALL_CAPITALS if capitals > 1 and capitals >= length - 1 else int(kinds[start] == UPPER)


@inlined
def _may_fold(word: np.ndarray, length: int) -> bool:
    found = False
    for at in range(length):
        found |= word[at] > 127 or (at > 1 and word[at] == word[at - 1] == word[at - 2])
    return found


@inlined
def _hashed(digest: np.uint64, character: int) -> np.uint64:
    return (digest ^ np.uint64(character)) * np.uint64(0x100000001B3)  # FNV-1a


@inlined
def _plain_word(plain: np.ndarray, kinds: np.ndarray, start: int) -> tuple[int, np.uint64]:
    """The end and the digest of a word, in one pass, as if no rule changed it. The digest is 0 if one may."""
    at, digest, key = np.uint64(start) + _ONE, _hashed(_EMPTY, plain[start]), np.int64(plain[start])
    while kinds[at] == LOWER:
        digest, key = _hashed(digest, plain[at]), key << 8 | np.int64(plain[at])
        at += _ONE
    ends = (kinds[at] == SPACE) | (plain[at] == _DOT) | (plain[at] == _COMMA)
    may_negate = (
        (plain[at + _ONE] == _APOSTROPHE)
        | (kinds[at + _ONE] == FILLER)
        | (key & 0xFFFF == _NT)
        | (key == _CANNOT)
    )
    return int(np.int64(at)), digest if ends & ~may_negate else np.uint64(0)


@compiled
def scan(plain: np.ndarray, kinds: np.ndarray, text_ends: np.ndarray) -> tuple[np.ndarray, ...]:
    """Tokens of texts that are joined by two line breaks.

    Returns each token's word number, start, end, case and gap; each text's first token; the characters
    of the distinct words, each closed by a line break; and the numbers of those that folding may change.
    """
    size = len(plain)
    ids, starts, ends = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    cases, gaps = np.empty(size, np.uint8), np.empty(size, np.uint8)
    first_tokens = np.zeros(len(text_ends) + 1, np.int32)
    spellings, spelt = np.empty(3 * size, np.uint32), 0
    slots, numbers = np.zeros(256, np.uint64), np.zeros(256, np.int32)  # each word's number, by digest
    word = np.empty(LONGEST_WORD, np.uint32)
    foldable = np.empty(size, np.int32)
    count = words = foldables = origin = 0
    for text in range(len(text_ends)):
        at, gap, negation_end = origin, NEW_LINE, 0
        while at < text_ends[text]:
            kind = kinds[at]
            if kind < LOWER:
                gap = NEW_LINE if kind == NEWLINE else max(gap, SPACED)
                at += 1
                continue
            if kind <= UPPER and not negation_end:
                # Most words are spelt as they are typed. If that spelling was met before, no more is needed.
                end, digest = _plain_word(plain, kinds, at)
                slot = find_slot(slots, digest)
                if digest and slots[slot]:
                    ids[count], starts[count], ends[count] = numbers[slot], at - origin, end - origin
                    cases[count], gaps[count] = kind == UPPER, gap
                    count += 1
                    at, gap = (end + 1, SPACED) if kinds[end] == SPACE else (end, GLUED)
                    continue
            if kind == SYMBOL:
                end = _symbol_end(plain, kinds, at)
                if plain[at] == _GUILLEMET and gap == SPACED and not _is_alphanumeric(kinds[end]):
                    gap = GLUED  # French sets a closing quote apart
            elif negation_end:
                end = negation_end
            else:
                end, key = _word_end(plain, kinds, at)
                if plain[end] == _APOSTROPHE:
                    end = _elision_end(plain, kinds, at, end, key)
                if plain[end - 1] == _N:
                    negation_end = _negation_end(plain, kinds, end)
                    if negation_end and kinds[end] == SPACE and _among(key, _BEFORE_DUTCH_T):
                        negation_end = 0
                    elif negation_end:
                        end = end - 1 if end - 1 > at else negation_end
                elif plain[end - 1] == _T and end - at <= 8:
                    if key == _CANNOT and end - at == 6:
                        end -= 3
                    elif _among(key, _BARE_CONTRACTIONS) and not _romance_follows(plain, kinds, end):
                        negation_end, end = end, end - 2
            length, case = _spell(plain, kinds, at, end, word)
            if end == negation_end:
                word[0], word[1], word[2] = _N, _APOSTROPHE, _T
                length, negation_end = 3, 0

            digest = _EMPTY
            for index in range(length):
                digest = _hashed(digest, word[index])
            slot = find_slot(slots, digest)
            number = numbers[slot]
            if not slots[slot]:
                number, numbers[slot], slots[slot] = words, words, digest
                foldable[foldables] = words
                foldables += _may_fold(word, length)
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
        foldable[:foldables],
    )
