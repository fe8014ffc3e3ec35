"""An opinion's words as a person would quote them: with their negation, and without their padding."""

import re
from functools import lru_cache

from opinionmill.text.negation import NEGATOR_PATTERN
from opinionmill.text.record import Polarity, Span

_FILLER = (
    r"a|an|the|as|at|all|be|been|so|too|that|very|really|quite|even|any|always|have|had|particularly|much"
)
_NEGATED = re.compile(rf"{NEGATOR_PATTERN}\s+(?:(?:{_FILLER})\s+){{0,3}}$", re.IGNORECASE)
_WISHED = re.compile(
    r"\b(?:wish(?:ed)?|(?:could|should|would) (?:be|have been))\s+(?:[\w'’]+\s+){0,5}$", re.I
)
_HAS_NEGATOR = re.compile(NEGATOR_PATTERN, re.IGNORECASE)
_REACH = 60  # characters before the opinion's own

_CONTRACTION = re.compile(r"\b(do|does|did|is|are|was|were|ca|wo|would|could|should|have|has) ?n ?['’`;]?t\b")
_AUXILIARY = re.compile(r"^(?:is|are|was|were)n't\b|^(?:is|are|was|were) not\b")
_PADDING = re.compile(
    r"^(?:(?:a little|a bit|a|an|the|very|really|so(?! far| so)|super|extremely|absolutely|"
    r"quite|pretty|just|totally|incredibly|truly|fairly|highly|definitely|simply|is|are|was|it's|its) )+"
    r"(?=\S)|(?<=\S) (?:it|them|this)$"
)


def quoted_start(text: str, phrase: Span, polarity: Polarity) -> int:
    """Where the opinion begins once a negation or wish that its span leaves out is counted in."""
    start = phrase["start"]
    if _HAS_NEGATOR.search(phrase["text"]):
        return start
    left = max(0, start - _REACH)
    found = _NEGATED.search(text, left, start)
    if not found and polarity == "negative":
        found = _WISHED.search(text, left, start)
    return found.start() if found else start


@lru_cache(maxsize=1 << 16)
def plain_phrase(words: str) -> str:
    """One spelling for "Very good!" and "good", and for "doesnt work" and "does not work"."""
    phrase = " ".join(words.lower().replace("’", "'").split()).strip(".,!?;:\"' ")
    phrase = _CONTRACTION.sub(r"\1n't", phrase)
    phrase = re.sub(r"\b(do|does|did|would|could) not\b", r"\1n't", _AUXILIARY.sub("not", phrase))
    phrase = re.sub(r"\bcan ?not\b", "can't", phrase)
    return _PADDING.sub("", phrase)
