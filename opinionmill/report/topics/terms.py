"""An aspect's words, less what does not tell one aspect from another."""

import re
from functools import lru_cache

from opinionmill.report.phrases import EDGE_MARKS, plain_spelling
from opinionmill.report.words import stop_words
from opinionmill.text.language import ENGLISH
from opinionmill.text.lexical.wordnet import lemma, parts_of_speech

_LEADING = re.compile(r"^(?:(?:the|an?|this|these|that|those|my|our|your|ur|his|her|its|their|all|both) )+")
_POSSESSIVE = re.compile(r" ?'s\b")
_SHORT_WORD = re.compile(r"([^ ']{1,3})[ ']+")  # an article, perhaps
_PRONOUN = re.compile(
    r"it|its|it's|this|these|that|those|they|them|i|we|you|he|she|one|ones|every ?thing|all"
)


@lru_cache(maxsize=1 << 16)
def plain_term(words: str, language: str = ENGLISH) -> str:
    """As it is shown: "The Batteries" is "batteries". A pronoun names nothing, and is ""."""
    term = plain_spelling(words).strip(f"{EDGE_MARKS}()*-")
    if language == ENGLISH:
        term = _LEADING.sub("", _POSSESSIVE.sub("", term))
        term = "" if _PRONOUN.fullmatch(term) else term
    else:
        while (short := _SHORT_WORD.match(term)) and short[1] in stop_words(language):
            term = term[short.end() :]
    return term if any(map(str.isalnum, term)) else ""


@lru_cache(maxsize=1 << 16)
def base_words(term: str) -> tuple[str, ...]:
    """Each word without its plural, or its tense where it can only be a verb."""
    return tuple(map(_base, re.findall(r"[^\W_]+", term))) or (term,)


@lru_cache(maxsize=1 << 16)
def term_key(term: str) -> str:
    """The same for "set-ups", "set up" and "setup"."""
    return "".join(base_words(term))


@lru_cache(maxsize=1 << 16)
def is_noun(word: str) -> bool:
    """Whether it is one more often than not. WordNet's shortest nouns are symbols: "in", "at"."""
    return len(word) > 2 and parts_of_speech(term_key(word))[:1] == ["n"]


@lru_cache(maxsize=1 << 16)
def _base(word: str) -> str:
    if "n" in parts_of_speech(noun := lemma(word, "n")):
        singular = re.sub("(?<=...[^s])s$", "", noun)  # WordNet lists some plurals: "colours", "controls"
        return singular if "n" in parts_of_speech(singular) else noun
    if parts_of_speech(word):
        return word  # an adjective, perhaps: "used", "padded"
    if (verb := lemma(word, "v")) != word:
        return verb
    return word[:-1] if len(word) > 2 and re.search("[^sui]s$", word) else word
