"""The language of a text that is not plainly English, from its telling words and CLD2's guess.

English that is taken for another language goes unread, and CLD2 gives misspelt English to any language.
So the shorter a text, the more is asked of it.
"""

import re
import unicodedata
from collections import Counter
from itertools import chain

from opinionmill.text.lexical import language_clues as clues
from opinionmill.text.lexical.cld2 import ENGLISH, UNDETERMINED, are_close, detect

_BELIEVED_IN_TWO_WORDS = frozenset({"fr", "es", "pt", "it", "de"})
_LIKE_MISSPELT_ENGLISH = frozenset({"nl", "da", "no"})
_BELIEVED_IN_A_FEW = frozenset({"sv", "fi", "pl", "cs", "ro", "hu", "tr", "id"}).union(
    _BELIEVED_IN_TWO_WORDS, _LIKE_MISSPELT_ENGLISH
)
_FEW, _SHORT = 4, 10  # words; one English word of opinion makes a short text English
_TOO_BRIEF, _BRIEF = 12, 32  # characters, with no accent and no telling word
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_OTHER_SCRIPT = re.compile(r"[^\W\0-\u036f\u1d00-\u1eff]")


class DoubtfulText:
    """The start of a text, and its folded tokens. `english` counts the whole text's English words."""

    def __init__(self, text: str, folded: list[str], english: int) -> None:
        self.english, self.is_ascii, self.is_other_script = english, text.isascii(), False
        known = clues.languages_of_words()
        self.telling = [word for word in folded if word in known]
        self.votes = Counter(chain.from_iterable(map(known.__getitem__, self.telling)))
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
        """None where nothing shows one. Doubt is settled for the `expected` languages."""
        guess, reliable = detect(self.text)
        code = self._shown(guess, reliable, expected)
        if code in expected or expected == [ENGLISH]:
            return code
        if code in (None, ENGLISH):
            best = max(expected, key=self.votes.__getitem__)
            if self.votes[best] > (2 * self.english if ENGLISH in expected else self.english):
                return best
            if self.english or ENGLISH in expected:
                return code
        claims = (one for one in expected if one != ENGLISH and self.votes[one] >= self.votes[code or guess])
        return next((one for one in claims if are_close(one, code) or detect(self.text, one)[0] == one), code)

    def _shown(self, guess: str, reliable: bool, expected: list[str]) -> str | None:
        if guess != ENGLISH and sum(map(clues.HINGLISH.__contains__, self.words)) > self.votes[guess] // 2:
            return None
        if self._has_only_weak_clues():
            return self._believed(guess, reliable, 0)
        return self._by_clues(guess, expected) or self._believed(guess, reliable, self.votes[guess])

    def _has_only_weak_clues(self) -> bool:
        distinct, needed = set(self.telling), 3 if len(self.words) < _FEW else 2
        return self.is_ascii and len(distinct) < needed and all(map(clues.is_weak, distinct))

    def _by_clues(self, guess: str, expected: list[str]) -> str | None:
        """The language with the most telling words and letters, if they outweigh CLD2's guess."""
        most = max(self.votes.values(), default=0)
        best = next(code for code in (*expected, guess, *clues.CLUE_ORDER) if self.votes[code] == most)
        if most <= 3 * self.english:
            return best if guess in (best, ENGLISH) and self._has_only_loan_words(best) else None
        if 2 * most >= self.size * (1 + self.is_name) or (
            most > 1 + self.is_ascii and guess == ENGLISH and 4 * most >= self.size
        ):
            if len(self.text) < 3 or (2 * most == self.size and clues.has_english_opinion(self.words, best)):
                return None
            return best if guess in clues.CLUE_ORDER or self.size <= _FEW or guess == ENGLISH else None
        return best if are_close(best, guess) and guess in clues.CLUE_ORDER else None

    def _has_only_loan_words(self, code: str) -> bool:
        """Whether its English is a word of opinion in a foreign sentence: "un très bon support"."""
        weight = len(clues.words_of(code).intersection(self.telling)) if code in clues.CLUE_ORDER else 0
        weight += not self.is_ascii and self.size > _FEW
        return weight > max(self.english, 2) and clues.COMMON_ENGLISH.isdisjoint(self.words)

    def _believed(self, guess: str, reliable: bool, votes: int) -> str | None:
        """CLD2's guess, if the text is long enough for it. `votes` are the guess's."""
        count = len(self.words)
        if guess in (ENGLISH, "sco"):
            is_likely = count > 2 and not self.votes and not clues.SHARED.isdisjoint(self.words)
            return ENGLISH if count > _FEW or is_likely else None
        if self.is_name or (count <= _SHORT and clues.has_english_opinion(self.words, guess)):
            return None
        if self.is_other_script or (votes and not self.english and guess in _BELIEVED_IN_A_FEW):
            return guess
        if self.is_ascii and not votes:
            is_distinctive = guess in _BELIEVED_IN_A_FEW and guess not in _LIKE_MISSPELT_ENGLISH
            if len(self.text) < (_TOO_BRIEF if is_distinctive else _BRIEF):
                return None
        if (count == 1 or (count == 2 and self.is_ascii)) and guess not in _BELIEVED_IN_TWO_WORDS:
            return None
        if guess not in _BELIEVED_IN_A_FEW and (count <= _FEW or not reliable or guess == UNDETERMINED):
            return None
        return guess
