"""Each text's language, by telling words and by CLD2. Short or sloppy English passes as English."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain, repeat

import numpy as np

from opinionmill.system.compiled import compiled
from opinionmill.text.lexical import language_clues as clues
from opinionmill.text.record import Record
from opinionmill.text.tokens import Tokens

ENGLISH, UNDETERMINED = "en", "und"
# XLM-R's languages that are written with spaces in Latin, Cyrillic or Greek letters or in Devanagari.
SUPPORTED = frozenset(
    """
    af az be bg br bs ca cs cy da de el en eo es et eu fi fr fy ga gd gl ha hi hr hu id is it jv kk ku ky la
    lt lv mg mk mn mr ms ne nl nn no om pl pt ro ru sa sk sl so sq sr su sv sw tl tr uk uz vi xh
    """.split()  # noqa: SIM905
)
# CLD2 gives misspelt English to rare languages, so the shorter a text, the fewer languages are believed.
_BELIEVED_IN_TWO_WORDS = frozenset({"fr", "es", "pt", "it", "de"})
_BELIEVED_IN_A_FEW = _BELIEVED_IN_TWO_WORDS | {
    "nl",
    "sv",
    "da",
    "no",
    "fi",
    "pl",
    "cs",
    "ro",
    "hu",
    "tr",
    "id",
}
# CLD2 confuses these with each other, even in a long text.
_CLOSE = ({"cs", "sk"}, {"da", "no", "nn"}, {"bs", "hr", "sr"}, {"id", "ms"}, {"es", "gl"}, {"gl", "pt"})
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "un": UNDETERMINED}
_CLD2_CODES = {"jv": "jw"}
_MOST_EXPECTED = 8  # languages; to expect more says nothing of a text
_PLAIN_SHARE = 0.25  # of a text's words that are English, one beyond doubt, from which no more is asked
_FEW, _SHORT = 4, 10  # words; one English word of opinion makes a short text English
_LOOKED_AT, _WORDS_LOOKED_AT = 600, 100  # characters; tokens
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_OTHER_SCRIPT = re.compile(r"[^\W\0-\u036f\u1d00-\u1eff]")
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
    doubtful = (english < _PLAIN_SHARE * sizes) & (sizes > 1) | (foreign > 3 * english)
    for code in (code for code in expected if code in clues.CLUE_ORDER):  # its own words often settle it
        is_own = np.fromiter(map(clues.words_of(code).__contains__, words), np.int8, len(words))
        own = _tally(tokens.ids, bounds, kinds, is_own)[0]
        settled = doubtful & (english == 0) & (own == foreign) & (own >= _PLAIN_SHARE * sizes) & (own > 1)
        for text in np.flatnonzero(settled).tolist():
            found[text] = code
        doubtful &= ~settled
    for text in np.flatnonzero(doubtful).tolist():
        ids = tokens.ids[bounds[text] : bounds[text + 1]][:_WORDS_LOOKED_AT].tolist()
        sample = _DoubtfulText(tokens.texts[text][:_LOOKED_AT], [words[word] for word in ids], english[text])
        found[text] = sample.language(expected) or found[text]
    return found


def is_supported(code: str) -> bool:
    """Whether the tokeniser and the multilingual teacher can read a language."""
    return code in SUPPORTED


def language_name(code: str) -> str:
    """The English name of a code that `languages` gives."""
    import pycld2

    names = {_ISO_CODES.get(each, each): name.replace("_", " ").title() for name, each in pycld2.LANGUAGES}
    return (names | {UNDETERMINED: "an unknown language", "zh": "Chinese", "nn": "Nynorsk"}).get(code, code)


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


class _DoubtfulText:
    """The start of a text that is not plainly English. `english` counts the whole text's English words."""

    def __init__(self, text: str, folded: list[str], english: int) -> None:
        self.english, self.is_ascii, self.is_other_script = english, text.isascii(), False
        self.votes = Counter(chain.from_iterable(map(clues.languages_of_words().get, folded, repeat(()))))
        if not self.is_ascii:
            text = unicodedata.normalize("NFKC", text)
            letters = _OTHER_SCRIPT.findall(text)
            self.is_other_script = len(set(letters)) > 1 and 3 * len(letters) > sum(map(str.isalpha, text))
            self.votes.update(
                map(clues.LANGUAGE_OF_LETTER.__getitem__, clues.LANGUAGE_OF_LETTER.keys() & text.lower())
            )
        self.words = _WORD.findall(text.lower())
        self.is_name = self.is_ascii and 2 < len(self.words) <= _FEW and text.istitle()
        own = [word for word in self.words if word not in clues.BORROWED]
        self.size = len(own)
        self.text = "".join(filter(str.isprintable, text)) if self.is_other_script else " ".join(own)

    def language(self, expected: list[str]) -> str | None:
        """None where nothing shows one."""
        guess, reliable = self._guess()
        code = self._by_clues(guess, expected) or self._believed(guess, reliable)
        if code in expected or expected == [ENGLISH]:
            return code
        if code in (None, ENGLISH):
            best = max(expected, key=self.votes.__getitem__)
            if self.votes[best] > (2 * self.english if ENGLISH in expected else self.english):
                return best
            if self.english or ENGLISH in expected:
                return code
        claims = (one for one in expected if one != ENGLISH and self.votes[one] >= self.votes[code or guess])
        return next((one for one in claims if self._may_be(one, code)), code)

    def _guess(self, hint: str | None = None) -> tuple[str, bool]:
        """CLD2's, and whether it calls that reliable."""
        import pycld2

        hints = {"hintLanguage": _CLD2_CODES.get(hint, hint)} if hint in SUPPORTED and hint else {}
        reliable, _, ((_, code, _, _), *_) = pycld2.detect(
            self.text, isPlainText=True, bestEffort=True, **hints
        )
        return UNDETERMINED if code.startswith("xx") else _ISO_CODES.get(code, code), reliable

    def _by_clues(self, guess: str, expected: list[str]) -> str | None:
        """The language with the most telling words and letters, if they outweigh CLD2's guess."""
        most = max(self.votes.values(), default=0)
        if most <= 3 * self.english:
            return None
        best = next(code for code in (*expected, guess, *clues.CLUE_ORDER) if self.votes[code] == most)
        if 2 * most >= self.size * (1 + self.is_name) or (
            most > 1 + self.is_ascii and guess == ENGLISH and 4 * most >= self.size
        ):
            if len(self.text) < 3 or (2 * most == self.size and clues.has_english_opinion(self.words, best)):
                return None
            return best if guess in clues.CLUE_ORDER or self.size <= _FEW or guess == ENGLISH else None
        return best if _are_close(best, guess) and guess in clues.CLUE_ORDER else None

    def _believed(self, guess: str, reliable: bool) -> str | None:
        count = len(self.words)
        if guess == ENGLISH:
            is_likely = count > 2 and not self.votes and not clues.SHARED.isdisjoint(self.words)
            return ENGLISH if count > _FEW or is_likely else None
        if self.is_name or (count <= _SHORT and clues.has_english_opinion(self.words, guess)):
            return None
        if self.is_other_script or (self.votes[guess] and not self.english and guess in _BELIEVED_IN_A_FEW):
            return guess
        if (count == 1 or (count == 2 and self.is_ascii)) and guess not in _BELIEVED_IN_TWO_WORDS:
            return None
        if guess not in _BELIEVED_IN_A_FEW and (count <= _FEW or not reliable or guess == UNDETERMINED):
            return None
        return guess

    def _may_be(self, expected: str, found: str | None) -> bool:
        return (found is not None and _are_close(expected, found)) or self._guess(expected)[0] == expected


def _are_close(one: str, other: str) -> bool:
    return one != other and any(one in group and other in group for group in _CLOSE)
