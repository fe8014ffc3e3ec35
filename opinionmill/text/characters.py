"""Text to arrays of plain characters and their kinds. Length never changes, so offsets stay valid."""

import html
import re
import unicodedata

import numpy as np

from opinionmill.system.compiled import compiled

# A FILLER adds nothing to a word but belongs to its span: a skin tone, the rest of an entity, or an accent
# that has been composed with its letter or cannot be.
UNSEEN, SPACE, NEWLINE, FILLER, LOWER, UPPER, DIGIT, SYMBOL = range(8)

_FILL = "\u200d"
# A tag has attributes or nothing after its name, so "<a month and >" stays text.
_MARKUP = re.compile(r"&(?:amp;){0,3}#?\w{1,10};|</?([A-Za-z]{1,6}[1-6]?)(?: +[\w-]+=[^<>\n]{0,500}| ?/?)>")
_BLOCK_TAGS = frozenset({"br", "p", "div", "li", "ul", "ol", "tr", "hr", *(f"h{n}" for n in range(1, 7))})
_INLINE_TAGS = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "img", "input", "td", "table"})
_PLAIN = {
    **dict.fromkeys("‘’‚‛′`´ʼ", "'"),
    **dict.fromkeys("“”„«‹″", '"'),
    **dict.fromkeys("»›", "»"),  # the scanner spells it as a plain quote
    **dict.fromkeys("‐‑‒–—―−", "-"),
}
_DECOMPOSED = re.compile(r".[\u0300-\u036f\u093c]+")
# Devanagari letters with a nukta, which NFC leaves in two parts.
_WITH_NUKTA = {unicodedata.normalize("NFD", chr(code)): chr(code) for code in range(0x958, 0x960)}
_UNACCENTED = {"ß": "ss", "œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_TRIPLE = re.compile(r"([^\W\d])\1\1+")

# Filled as characters are met: classifying all of Unicode would cost every start a second.
_kinds = np.zeros(0x110000, np.uint8)
_plain = np.zeros(0x110000, np.uint32)


def without_markup(text: str) -> str:
    """HTML's tags as spaces or line breaks, and its entities as their characters and fillers."""
    return _MARKUP.sub(_blank_markup, text)


def plain_characters(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Each character in lower case and composed with its accents, and its kind."""
    codes = code_points(text)
    if not text.isascii() and _has_combining_marks(codes):
        codes = code_points(_DECOMPOSED.sub(_composed, text))
    plain, kinds, complete = _look_up(codes, _plain, _kinds)
    if not complete:
        for code in set(codes[kinds == UNSEEN].tolist()):
            _plain[code], _kinds[code] = _classify(chr(code))
        plain, kinds, _ = _look_up(codes, _plain, _kinds)
    return plain, kinds


def fold(word: str) -> str:
    """A word without accents, and with no letter three times running: as English models know it."""
    return _TRIPLE.sub(r"\1\1", word.translate(_unaccented))


class _Unaccented(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        base = unicodedata.normalize("NFD", character)[0] if character.isalpha() else character
        self[code] = _UNACCENTED.get(base, base)
        return self[code]


_unaccented = _Unaccented()


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@compiled
def _has_combining_marks(codes: np.ndarray) -> bool:
    found = False
    for at in range(len(codes)):
        found |= (codes[at] >= 0x300) & (codes[at] < 0x370) | (codes[at] == 0x93C)
    return found


def _composed(match: re.Match[str]) -> str:
    typed = match[0]
    if not typed[0].isalpha():
        return typed
    letter = _WITH_NUKTA.get(typed[:2]) or unicodedata.normalize("NFC", typed[:4])[0]
    return letter.ljust(len(typed), _FILL)


@compiled
def _look_up(codes: np.ndarray, plain: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    found_plain, found_kinds = np.empty(len(codes), np.uint32), np.empty(len(codes), np.uint8)
    complete = True
    for at in range(len(codes)):
        found_plain[at], found_kinds[at] = plain[codes[at]], kinds[codes[at]]
        complete &= found_kinds[at] != UNSEEN
    return found_plain, found_kinds, complete


def _blank_markup(match: re.Match[str]) -> str:
    markup = match[0]
    if match[1] is None:
        character = html.unescape(re.sub("&(amp;)+(?=.)", "&", markup))
        return character.ljust(len(markup), _FILL) if len(character) == 1 else markup
    tag = match[1].lower()
    if tag in _BLOCK_TAGS:
        return "\n".ljust(len(markup))
    return " " * len(markup) if tag in _INLINE_TAGS else markup


def _classify(character: str) -> tuple[int, int]:
    category = unicodedata.category(character)
    if character in "\n\r\v\f\x85\u2028\u2029":
        return ord("\n"), NEWLINE
    if category[0] == "Z" or category in ("Cc", "Cs") or character == "\u200b":
        return ord(" "), SPACE
    if "\u0900" <= character <= "\u0963" and category[0] in "LM":  # Devanagari: vowel signs count as letters
        return ord(character), LOWER
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return 0, FILLER
    if character in _PLAIN:
        return ord(_PLAIN[character]), SYMBOL
    if category[0] == "L" or category == "Nd":
        base = unicodedata.normalize("NFKC", character).lstrip()[0]
        kind = DIGIT if category == "Nd" else UPPER if base.isupper() else LOWER
        return ord(base.lower()[0].replace("ς", "σ")), kind  # the scanner restores a final sigma
    base = unicodedata.normalize("NFKC", character)
    return ord(base if len(base) == 1 and not base.isalnum() else character), SYMBOL
