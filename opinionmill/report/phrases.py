"""An opinion's words in one spelling, without their padding."""

import re
import unicodedata
from functools import lru_cache

from opinionmill.text.language import ENGLISH

EDGE_MARKS = ".,!?;:\"' ¡¿«»„“”…।"
_NEGATION = re.compile(r"n ?['`;]?t\b|not")
_CONTRACTION = re.compile(r"\b(do|does|did|is|are|was|were|ca|wo|would|could|should|have|has) ?n ?['`;]?t\b")
_AUXILIARY = re.compile(r"^(?:is|are|was|were)(?:n't| not)\b")
_SPELT_OUT = re.compile(r"\b(?:(do|does|did|would|could) |(ca)n ?)not\b")
_PADDING = re.compile(
    r"(?:(?:a little|a bit|a|an|the|very|really|so(?! far| so)|super|extremely|absolutely|"
    r"quite|pretty|just|totally|incredibly|truly|fairly|highly|definitely|simply|is|are|was|it's|its) )+"
)


def plain_spelling(words: str) -> str:
    """In lower case, with single spaces, straight apostrophes and composed accents."""
    if not words.isascii():
        words = unicodedata.normalize("NFC", words).replace("’", "'")
    return " ".join(words.lower().split())


@lru_cache(maxsize=1 << 16)
def plain_phrase(words: str, language: str = ENGLISH) -> str:
    """In English, one spelling for "Very good!" and "good", and for "doesnt work" and "does not work"."""
    phrase = plain_spelling(words).strip(EDGE_MARKS)
    if language != ENGLISH:
        return phrase
    if _NEGATION.search(phrase):
        phrase = _AUXILIARY.sub("not", _CONTRACTION.sub(_contracted, phrase))
        phrase = _SPELT_OUT.sub(_contracted, phrase)
    if padding := _PADDING.match(phrase):
        phrase = phrase[padding.end() :]
    return phrase.rpartition(" ")[0] if phrase.endswith((" it", " them", " this")) else phrase


def _contracted(verb: re.Match[str]) -> str:
    return f"{verb[verb.lastindex or 0]}n't"
